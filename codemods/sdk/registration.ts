// `.tool()`, `.prompt()` and `.resource()` become `register*()`, whose middle arguments are one object.
import { contextPosition } from '../../analysis/flow/sdk-model.js';
import type { Facts } from '../../analysis/facts.js';
import type { Call, Node } from '../../analysis/syntax/nodes.js';
import { definitionOf } from '../../analysis/syntax/scope.js';
import { methodCall } from '../../analysis/syntax/tree.js';
import type { Part } from '../edit/editor.js';
import { indentOf, startsLine, styleOf } from '../edit/style.js';
import { respell } from '../imports/write-lists.js';
import type { Migration } from '../migration.js';

export function moveRegistrations(migration: Migration): void {
  const { facts, edit } = migration;
  for (const { site } of facts.sdkCalls(/^McpServer\(\)\.(tool|prompt|resource)$/)) {
    const found = methodCall(site);
    if (!found) continue;
    const { call, member, name } = found;
    respell(edit, member.property, `register${name[0]!.toUpperCase()}${name.slice(1)}`);
    const between = call.arguments.slice(name === 'resource' ? 2 : 1, -1);
    if (!between.length) addEmptyConfig(migration, call);
    else if (name !== 'resource') gather(migration, between, keysOf(facts, name, between));
  }
}

function addEmptyConfig({ edit }: Migration, call: Call): void {
  const before = call.arguments.at(-2)!;
  edit.replace(before, before, startsLine(call.arguments.at(-1)!) ? `,\n${indentOf(before)}{}` : ', {}');
}

function keysOf(facts: Facts, kind: string, args: Node[]): string[] {
  const schema = kind === 'tool' ? 'inputSchema' : 'argsSchema';
  const described = args.length === (kind === 'tool' ? 3 : 2) || isText(facts, args[0]!);
  const rest = args.slice(described ? 1 : 0);
  const values = [[], rest[0] ? facts.valuesOf(rest[0]) : [], []].map((each) => ({ values: [...each] }));
  const isAnnotations =
    kind === 'tool' && rest.length === 1 && values[1]!.values.length && !contextPosition('.tool', values);
  return [...(described ? ['description'] : []), ...(isAnnotations ? ['annotations'] : [schema, 'annotations'])];
}

function isText(facts: Facts, node: Node): boolean {
  const { type } = definitionOf(node);
  if (/^(Literal|TemplateLiteral|BinaryExpression)$/.test(type)) return true;
  const values = facts.valuesOf(node);
  return type !== 'ObjectExpression' && values.length > 0 && values.every(({ kind }) => kind === 'data');
}

function gather({ edit }: Migration, args: Node[], keys: string[]): void {
  const first = args[0]!;
  const { file } = first;
  const range = { file, start: first.start, end: args.at(-1)!.end, serial: first.parent.serial };
  const gaps = args.map((arg, index) => ({ file, start: args[index - 1]?.end ?? arg.start, end: arg.start }));
  const fields = args.flatMap((arg, index): Part[] => {
    return [gaps[index]!, ...(arg.type === 'Identifier' && arg.name === keys[index] ? [] : [`${keys[index]}: `]), arg];
  });
  if (!startsLine(first)) return edit.replace(range, '{ ', ...fields, ' }');
  const from = indentOf(first);
  const to = from + styleOf(file).indent;
  edit.replace(range, `{\n${to}`, { parts: fields, from, to }, `,\n${from}}`);
}
