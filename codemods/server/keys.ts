import type { Node } from '../../analysis/syntax/nodes.js';
import { keyOf, operandOf } from '../../analysis/syntax/tree.js';

/** The variable that a call's result goes into, which makes the key that a reader expects. */
export function variableTaking(call: Node): string | undefined {
  let at = call;
  while (/^(Await|Yield)Expression$/.test(at.parent.type) || operandOf(at.parent) === at) at = at.parent;
  const { parent } = at;
  if (parent.type === 'Property') return parent.value === at ? keyOf(parent) : undefined;
  const target =
    parent.type === 'VariableDeclarator' ? parent.id : parent.type === 'AssignmentExpression' && parent.left;
  return target && target.type === 'Identifier' ? target.name : undefined;
}
