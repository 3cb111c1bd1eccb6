import type { FunctionNode, Node } from '../syntax/nodes.js';
import { bindingOf } from '../syntax/scope.js';
import { append, type SourceFile } from '../syntax/source-file.js';
import { descendants, enclosingFunction, isWritten, operandOf } from '../syntax/tree.js';

const returnsByFile = new WeakMap<SourceFile, Map<Node | undefined, Node[]>>();

/** The expressions that a function may return. */
export function returnedExpressions(node: FunctionNode): Node[] {
  if (node.body && node.body.type !== 'BlockStatement') return [node.body];
  let returns = returnsByFile.get(node.file);
  if (!returns) {
    returnsByFile.set(node.file, (returns = new Map()));
    for (const { argument } of node.file.nodesOf('ReturnStatement')) {
      if (argument) append(returns, enclosingFunction(argument), argument);
    }
  }
  return returns.get(node) ?? [];
}

/** The operands whose value an expression gives as it is. Any other expression has none. */
export function alternativesOf(node: Node): Node[] {
  if (node.type === 'ConditionalExpression') return [node.consequent, node.alternate];
  if (node.type === 'LogicalExpression') return node.operator === '&&' ? [node.right] : [node.left, node.right];
  const operand = node.type === 'AwaitExpression' ? node.argument : operandOf(node);
  return operand ? [operand] : [];
}

/** Which of the parameters the node is, if the function never assigns to that. Otherwise -1. */
export function unchangedParameterIndex(node: Node, owner: FunctionNode, parameters: Node[]): number {
  if (node.type !== 'Identifier') return -1;
  const isNamed = (each: Node): boolean => each.type === 'Identifier' && each.name === node.name;
  const index = parameters.findIndex(isNamed);
  if (index === -1 || bindingOf(node)?.identifier !== parameters[index]) return -1;
  const isChanged = (each: Node): boolean =>
    isNamed(each) && (isWritten(each) || (each.parent.type === 'VariableDeclarator' && each.parent.id === each));
  return descendants(owner).some(isChanged) ? -1 : index;
}
