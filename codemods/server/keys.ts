import type { Node } from '../../analysis/syntax/nodes.js';
import { operandOf } from '../../analysis/syntax/tree.js';

/** The variable that a call's result goes into, which makes the key that a reader expects. */
export function variableTaking(call: Node): string | undefined {
  let at = call;
  while (at.parent.type === 'AwaitExpression' || operandOf(at.parent) === at) at = at.parent;
  const { parent } = at;
  const target =
    parent.type === 'VariableDeclarator' ? parent.id : parent.type === 'AssignmentExpression' && parent.left;
  return target && target.type === 'Identifier' ? target.name : undefined;
}
