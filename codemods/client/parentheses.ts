import type { Node } from '../../analysis/syntax/nodes.js';
import type { Part } from '../edit/editor.js';

/** Two conditions in the place of one, in parentheses where they would bind wrongly without. */
export function joined(place: Node, left: Part[], operator: '||' | '&&', right: Part[]): Part[] {
  const { parent, file, start, end } = place;
  const parts = [...left, ` ${operator} `, ...right];
  const isEnclosed = file.text[start - 1] === '(' && file.text[end] === ')';
  const bindsTighter =
    /^(Binary|Unary)Expression$/.test(parent.type) ||
    (parent.type === 'LogicalExpression' && parent.operator !== operator);
  return bindsTighter && !isEnclosed ? ['(', ...parts, ')'] : parts;
}

/** A node with the parentheses that the source has directly around it. */
export function withParentheses(node: Node): Part[] {
  const isOperand = /^(Identifier|Literal|(Member|Chain|Call|Unary|TSNonNull)Expression)$/.test(node.type);
  return isOperand ? [node] : ['(', node, ')'];
}
