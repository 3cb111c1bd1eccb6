// `.tool()`, `.prompt()` and `.resource()` become `register*()`, whose middle arguments are one object.
import { newNameOf } from '../../analysis/sdk/registrations.js';
import type { Call, Node } from '../../analysis/syntax/nodes.js';
import type { Part } from '../edit/editor.js';
import { indentOf, quoted, startsLine, styleOf } from '../edit/style.js';
import { respell } from '../imports/write-lists.js';
import type { Migration } from '../migration.js';
import { movedRegistrationsOf } from './old-methods.js';
import { adapterFor, needsSchemaFor } from './schemas.js';

export function moveRegistrations(migration: Migration): void {
  const { names, calls } = movedRegistrationsOf(migration.facts);
  for (const { node, kind } of names) {
    respell(migration.edit, node, node.type === 'Identifier' ? newNameOf(kind) : quoted(node.file, newNameOf(kind)));
  }
  for (const { call, kind, keys } of calls) {
    const between = call.arguments.slice(kind === 'resource' ? 2 : 1, -1);
    if (!between.length) addEmptyConfig(migration, call);
    else if (kind !== 'resource') gather(migration, between, keys);
    if (call.typeArguments) migration.edit.replace(call.typeArguments);
  }
}

function addEmptyConfig({ edit }: Migration, call: Call): void {
  const before = call.arguments.at(-2)!;
  const handler = call.arguments.at(-1)!;
  edit.wrap(before, '', startsLine(handler) ? `,\n${indentOf(handler)}{}` : ', {}');
}

/** What stood between the arguments stays, so comments and line breaks do. */
function gather(migration: Migration, args: Node[], keys: string[]): void {
  const first = args[0]!;
  const { file } = first;
  const handler = (first.parent as Call).arguments.at(-1)!;
  const fields = args.flatMap((arg, index): Part[] => {
    const key = keys[index]!;
    const gap = index ? [{ file, start: args[index - 1]!.end, end: arg.start }] : [];
    const adapter = key.endsWith('Schema') && adapterFor(migration, arg, needsSchemaFor(migration.facts, handler));
    if (adapter) return [...gap, `${key}: ${adapter}(`, arg, ')'];
    return arg.type === 'Identifier' && arg.name === key ? [...gap, arg] : [...gap, `${key}: `, arg];
  });
  const range = { file, start: first.start, end: args.at(-1)!.end, serial: first.parent.serial };
  const isOneLine = !file.text.slice(range.start, range.end).includes('\n');
  if (!startsLine(first) || (isOneLine && range.end - range.start < 50))
    return migration.edit.replace(range, '{ ', ...fields, ' }');
  const from = indentOf(first);
  const to = from + styleOf(file).indent;
  migration.edit.replace(range, `{\n${to}`, { parts: fields, from, to }, `,\n${from}}`);
}
