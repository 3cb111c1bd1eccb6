// A transport that was made once, and has options that have to hold, is made for each request instead.
import { connectGuardOf } from '../../analysis/http/connect-guard.js';
import { SESSION_OPTIONS } from '../../analysis/http/route.js';
import type { Verdict } from '../../analysis/http/verdict.js';
import { callOf, methodCall, statementOf, textOf } from '../../analysis/syntax/tree.js';
import type { Part } from '../edit/editor.js';
import { indentOf, styleOf } from '../edit/style.js';
import type { Migration } from '../migration.js';
import { separate } from './lines.js';
import { freeName } from './names.js';
import type { Removal } from './plan/removal.js';
import { isWholeStatement } from './plan/transport-code.js';

/** @param connecting the call that connects a new server to the transport */
export function openPerRequest({ edit }: Migration, { route }: Verdict, removal: Removal, connecting: Part[]): void {
  const { site, connects } = route.entry;
  const declaration = statementOf(site);
  const { semicolon, indent: step } = styleOf(site.file);
  const indent = indentOf(declaration);
  const name = freeName(declaration, site.file.ast, 'openTransport');
  const transport = textOf(connects[0]!.arguments[0]!);
  const body = [
    `\n${indent}`,
    declaration,
    `\n${indent}await `,
    ...connecting,
    `${semicolon}\n${indent}return ${transport}${semicolon}`,
  ];
  edit.replace(
    declaration,

    `async function ${name}() {`,
    { parts: body, from: indent, to: indent + step },
    `\n${indent}}`,
  );
  separate(edit, declaration);
  for (const option of route.optionsNamed(...SESSION_OPTIONS)) removal.properties.add(option);

  const guard = connectGuardOf(route);
  if (guard) removal.statements.add(guard);
  for (const call of [
    ...(guard ? [] : connects),
    ...route.membersNamed('close').flatMap((member) => callOf(member) ?? []),
  ]) {
    if (isWholeStatement(call)) removal.statements.add(statementOf(call));
    else edit.replace(call, 'Promise.resolve()');
  }
  for (const call of route.handles) {
    const isAwaited = call.parent.type === 'AwaitExpression' && isWholeStatement(call);
    if (isAwaited)
      edit.insertBefore(statementOf(call), 'const ', methodCall(call)!.object, ` = await ${name}()${semicolon}`);
    else edit.replace(call, `${name}().then((${transport}) => `, call, ')');
  }
}
