import { isOptional, receiverOf } from '../../analysis/server/receivers.js';
import type { Call, Node } from '../../analysis/syntax/nodes.js';
import { closest, descendants, methodCall, statementOf, textOf, unwrap } from '../../analysis/syntax/tree.js';
import type { Editor, Part } from '../edit/editor.js';
import { indentOf, quoted, startsLine, styleOf } from '../edit/style.js';
import type { Migration } from '../migration.js';

/** Turns `receiver.method(...args)` into `helper(receiver, key, ...args)`, keeping the arguments as they are laid out. */
export function callHelperInstead(migration: Migration, call: Call, helper: string, key?: string): void {
  const { facts, edit, imports } = migration;
  const receiver = receiverOf(facts, call)!;
  const keys = key === undefined ? [] : [quoted(call.file, key)];
  if (receiver.kind === 'bound') {
    for (const bind of receiver.binds) {
      const bound = key === undefined ? '' : `, ${quoted(bind.file, key)}`;
      edit.replace(bind, `${imports.runtime(bind, helper)}.bind(null, `, bind.arguments[0]!, `${bound})`);
    }
    return;
  }

  if (receiver.kind === 'first') {
    const rest = [...keys, ...call.arguments.slice(1)].flatMap((each) => [', ', each]);
    return edit.replace(call, `${imports.runtime(call, helper)}(`, receiver.node, ...rest, ')');
  }

  // The assertion says what types the call has, so it stays, around a function that takes the same arguments.
  if (receiver.kind === 'object' && call.callee.type === 'TSAsExpression' && !isOptional(call.callee)) {
    const bound = keys.map((each) => `, ${each}`).join('');
    return edit.replace(
      unwrap(call.callee),
      `${imports.runtime(call, helper)}.bind(null, `,
      receiver.node,
      `${bound})`,
    );
  }

  // The runtime finds the request by a mark on the method, which a bound copy would lack.
  for (const bind of receiver.kind === 'function' ? receiver.binds : []) edit.replace(bind, methodCall(bind)!.object);

  const via: Part[] =
    receiver.kind === 'object'
      ? receiverParts(call, receiver.node)
      : ['{ mcpReq: { ', textOf(call.callee) === receiver.method ? '' : `${receiver.method}: `, call.callee, ' } }'];
  const [first] = call.arguments;
  const gap = first && startsLine(first) ? `\n${indentOf(first)}` : '';
  const leading = [gap, ...via, ...keys.map((each) => `,${gap || ' '}${each}`)];
  const rest: Part[] = first
    ? [gap ? ',' : ', ', { file: call.file, start: afterParenthesis(call), end: call.end }]
    : [')'];
  edit.replace(call, `${imports.runtime(call, helper)}(`, ...leading, ...rest);
  if (receiver.kind === 'object') keepShortCircuit(migration, call, receiver.node);
}

function afterParenthesis({ file, callee, typeArguments }: Call): number {
  const isInComment = (offset: number): boolean =>
    file.comments.some(({ start, end }) => start <= offset && offset < end);
  let offset = file.text.indexOf('(', (typeArguments ?? callee).end);
  while (isInComment(offset)) offset = file.text.indexOf('(', offset + 1);
  return offset + 1;
}

/** TypeScript cannot narrow a call's result by the test that `keepShortCircuit` puts in front. */
export function receiverParts(call: Call, receiver: Node): Part[] {
  const hasCall = descendants(receiver).some(({ type }) => type === 'CallExpression');
  const isUnnarrowed = call.file.isTypeScript && hasCall && isOptional(call.callee);
  if (!isUnnarrowed) return [receiver];
  return /^(Call|Member)Expression$/.test(receiver.type) ? [receiver, '!'] : ['(', receiver, ')!'];
}

/** `server?.elicitInput()` gives undefined where there is no server, and so must its replacement. */
export function keepShortCircuit({ edit }: Migration, call: Call, receiver: Node): void {
  const chain = closest(call, ({ type }) => type === 'ChainExpression');
  if (!chain || chain.start !== call.start || !isOptional(methodCall(call)!.member)) return;
  const test: Part[] = /^(Identifier|(Call|Member)Expression)$/.test(receiver.type) ? [receiver] : ['(', receiver, ')'];
  replaceByConditional(edit, chain, [...test, ' ? ', chain, ' : undefined']);
}

/** Adds the parentheses that the place needs. A statement may not begin with one where semicolons are left out. */
export function replaceByConditional(edit: Editor, node: Node, parts: Part[]): void {
  const { parent } = node;
  const standsAlone = /^(VariableDeclarator|ReturnStatement|IfStatement|Property|ArrowFunctionExpression)$/;
  if (standsAlone.test(parent.type)) return edit.replace(node, ...parts);
  const statement = statementOf(node);
  const opensStatement = statement.type === 'ExpressionStatement' && statement.start === node.start;
  const guard = styleOf(node.file).semicolon ? '' : ';';
  const lead = parent === statement ? 'void ' : opensStatement ? guard : '';
  edit.replace(node, lead, '(', ...parts, ')');
}
