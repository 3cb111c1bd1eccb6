import type { Invocation } from '../analysis/syntax/nodes.js';
import { isFunction, statementOf, unwrap } from '../analysis/syntax/tree.js';
import type { Editor, Part } from './edit/editor.js';
import { styleOf } from './edit/style.js';

/** Puts a call around a server where it comes to be: at its `new`, its `super()`, or a framework's callback. */
export function wrapConstruction(edit: Editor, node: Invocation, opening: string, ...closing: Part[]): void {
  const { semicolon } = styleOf(node.file);
  if (node.type === 'NewExpression') return edit.replace(node, opening, node, ...closing);
  if (node.callee.type === 'Super') return edit.insertAfter(statementOf(node), opening, 'this', ...closing, semicolon);
  const given = node.arguments[0]!;
  const callback = unwrap(given);
  const server = isFunction(callback) ? callback.params[0] : undefined;
  const first = isFunction(callback) && callback.body?.type === 'BlockStatement' ? callback.body.body[0] : undefined;
  if (first && server?.type === 'Identifier')
    return edit.insertBefore(first, opening, server.name, ...closing, semicolon);
  const callee: Part[] = given.type === 'Identifier' ? [given] : ['(', given, ')'];
  edit.replace(given, '(server) => ', ...callee, '(', opening, 'server', ...closing, ')');
}
