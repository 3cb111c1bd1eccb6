import type { Facts } from '../flow/facts.js';
import type { Invocation, Node, NodeOf } from '../syntax/nodes.js';
import { propertyOf } from '../syntax/tree.js';

/** The protocol's methods that the first argument of `request(...)` or `notification(...)` may name. */
export function methodsSentBy(facts: Facts, { arguments: [message] }: Invocation): string[] {
  const methods = message ? facts.flow.read(facts.valuesOf(message), 'method') : [];
  return methods.flatMap((method) => (method.kind === 'constant' ? String(method.value) : []));
}

/** Where the object literals that a node may be set a property. */
export function literalProperties(facts: Facts, node: Node, name: string): NodeOf<'Property'>[] {
  return facts.valuesOf(node).flatMap((value) => {
    return (value.kind === 'object' && value.node.type === 'ObjectExpression' && propertyOf(value.node, name)) || [];
  });
}
