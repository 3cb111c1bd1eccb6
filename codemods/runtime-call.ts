import type { Facts } from '../analysis/flow/facts.js';
import { isExternal, RUNTIME } from '../analysis/flow/values.js';
import type { Call, Node } from '../analysis/syntax/nodes.js';

/** The call of a helper, left by an earlier run, that has this node for its first argument. */
export function runtimeCallAround(facts: Facts, node: Node, helper: string): Call | undefined {
  const { parent } = node;
  if (parent.type !== 'CallExpression' || parent.arguments[0] !== node) return undefined;
  return facts.valuesOf(parent.callee).some((each) => isExternal(each, RUNTIME, helper)) ? parent : undefined;
}
