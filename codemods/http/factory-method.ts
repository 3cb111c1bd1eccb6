// Moves the construction of a server that a class kept for all requests into a method.
import type { Field } from '../../analysis/http/shared/field.js';
import type { Node, NodeOf } from '../../analysis/syntax/nodes.js';
import { closest, contains, descendants, keyOf, methodCall, textOf, unwrap } from '../../analysis/syntax/tree.js';
import { isVariable } from '../../analysis/syntax/scope.js';
import type { Editor, Part } from '../edit/editor.js';
import { indentOf, isMultiline, startsLine, styleOf } from '../edit/style.js';
import { move } from './lines.js';
import type { Removal } from './plan/removal.js';

/** @param fields one for each route that shares the server */
export function extractMethod(edit: Editor, fields: Field[], removals: Removal[]): { isAsync: boolean } {
  const field = fields[0]!;
  const { value, statements, definition, declaration } = field;
  const anchor = closest(statements[0] ?? value, ({ parent }) => parent?.type === 'ClassBody')!;
  const members = (anchor.parent as NodeOf<'ClassBody'>).body.map((each) => 'key' in each && keyOf(each));
  const name = firstFree(['createServer', 'createMcpServer'], (each) => !members.includes(each));
  const variables = field.covered.flatMap(descendants).filter((node) => node.type === 'Identifier' && isVariable(node));
  const local = firstFree(['server', 'mcpServer'], (each) => !variables.some((node) => textOf(node) === each));
  const isAsync = field.nodes.some(({ type }) => type === 'AwaitExpression');
  const type = typeOf(field);
  passServer(edit, field, local, type);

  const isGone = (node: Node): boolean =>
    fields.some(({ root, closes }) => node === root || closes.some((call) => contains(call, node))) ||
    removals.some((removal) => removal.has(node));
  const isPrivate = declaration?.accessibility === 'private' || field.name.startsWith('#');
  const isStillUsed = !isPrivate || !field.names.every(isGone);
  const { semicolon, indent: step } = styleOf(value.file);
  const [indent, inner] = [indentOf(anchor), indentOf(anchor) + step];
  const call = `${isAsync ? 'await ' : ''}this.${name}()`;
  const last = statements.at(-1);
  // The shared server is built once all that it is built from exists.
  const setting = isStillUsed && last ? [`\n${indentOf(last)}this.${field.name} = ${call}${semicolon}`] : [];
  const moved = statements.map((each) => move(edit, each, inner, ...(each === last ? setting : [])));
  if (isStillUsed && !last) edit.replace({ ...value, serial: value.serial - 1 }, call);
  else if (definition) move(edit, definition, inner);
  if (!isStillUsed) move(edit, declaration!, inner);
  else if (last && !definition) {
    const head = declaration!.typeAnnotation ?? declaration!.key;
    const annotation = declaration!.typeAnnotation || !type ? [] : [': ', type];
    edit.replace(declaration!, { file: head.file, start: declaration!.start, end: head.end }, ...annotation, semicolon);
  }

  const isInside = fields.every(({ object }) => unwrap(object).type === 'ThisExpression');
  const modifiers = `${isInside && value.file.isTypeScript ? 'private ' : ''}${isAsync ? 'async ' : ''}`;
  const returns = type ? (isAsync ? [': Promise<', type, '>'] : [': ', type]) : [];
  const from = indentOf(definition ?? declaration!);
  edit.replace(
    anchor,
    anchor,
    `\n\n${indent}${modifiers}${name}()`,
    ...returns,
    ' {',
    { parts: [`\n${from}const ${local} = `, value, semicolon], from, to: inner },
    ...moved,
    `\n${inner}return ${local}${semicolon}\n${indent}}`,
  );
  for (const { root, object } of fields) callInPlaceOf(edit, root, [object, `.${name}()`], isAsync);
  return { isAsync };
}

export function callInPlaceOf(edit: Editor, root: Node, call: Part[], isAsync: boolean): void {
  const isReceiver = root.parent.type === 'MemberExpression' && methodCall(root.parent.parent)?.name !== 'connect';
  const awaited = isReceiver ? ['(await ', ...call, ')'] : ['await ', ...call];
  edit.replace(root, ...(isAsync ? awaited : call));
}

function firstFree(names: [string, string], isFree: (name: string) => boolean): string {
  let name = names.find(isFree);
  for (let suffix = 2; !name || !isFree(name); suffix++) name = `${names[0]}${suffix}`;
  return name;
}

/** The server's type, in TypeScript. */
function typeOf({ declaration, value }: Field): Node | undefined {
  if (!value.file.isTypeScript) return undefined;
  const declared = declaration?.typeAnnotation?.typeAnnotation;
  const types = declared?.type === 'TSUnionType' ? declared.types : [declared];
  return types.find((each) => each?.type === 'TSTypeReference') ?? (value as NodeOf<'NewExpression'>).callee;
}

/** The server comes first, since a method's last parameters may be optional. */
function passServer(edit: Editor, { reads, methods, calls }: Field, local: string, type: Node | undefined): void {
  const putFirst = (owner: Node, head: Node, [first]: Node[], ...parts: Part[]): void => {
    if (!first) return edit.insert(owner.file, owner.file.text.indexOf('(', head.end) + 1, ...parts);
    const isOnOwnLine = isMultiline(owner) && startsLine(first);
    edit.replace({ ...first, serial: first.serial - 1 }, ...parts, isOnOwnLine ? `,\n${indentOf(first)}` : ', ', first);
  };
  for (const read of reads) edit.replace(read.parent.type === 'TSNonNullExpression' ? read.parent : read, local);
  for (const call of calls) putFirst(call, call.typeArguments ?? call.callee, call.arguments, local);
  for (const method of methods) {
    const head = method.typeParameters ?? (method.parent as NodeOf<'MethodDefinition'>).key;
    putFirst(method, head, method.params, local, ...(type ? [': ', type] : []));
  }
}
