// Where handlers' contexts go.
import { derive } from '../flow/facts.js';
import { isExternal, SDK, type Value } from '../flow/values.js';
import type { Node } from '../syntax/nodes.js';
import { isVariable } from '../syntax/scope.js';
import { isOnSdk1 } from './sides.js';

const HOLDERS = [
  'Identifier',
  'MemberExpression',
  'CallExpression',
  'ObjectPattern',
  'TSAsExpression',
  'TSTypeAssertion',
  'ConditionalExpression',
  'LogicalExpression',
  'AwaitExpression',
  'AssignmentExpression',
] as const;

export const isContext = (value: Value): boolean => isExternal(value, SDK, 'Context');

/** Every expression and pattern of code for SDK 1 whose value may be a handler's context. */
export const contextHoldersOf = derive((facts): Node[] => {
  const holdsContext = (node: Node): boolean =>
    (node.type !== 'Identifier' || isVariable(node)) && facts.valuesOf(node).some(isContext);
  return facts.files
    .filter((file) => isOnSdk1(facts, file))
    .flatMap((file) => HOLDERS.flatMap((type) => (file.nodesOf(type) as Node[]).filter(holdsContext)));
});
