// The method that a low-level handler is registered for: a string in SDK 2, and the schema of a whole message in SDK 1.
import { methodOfSchema } from '../catalog/protocol.js';
import type { Facts } from '../flow/facts.js';
import { isExternal, RUNTIME, SDK, type Value } from '../flow/values.js';
import type { Node } from '../syntax/nodes.js';
import { definitionOf } from '../syntax/scope.js';
import { keyOf, methodCall, stringOf, unwrap } from '../syntax/tree.js';

/** Several where a loop or a helper registers for more than one. None where the method cannot be seen. */
export function methodsNamedBy(facts: Facts, node: Node): string[] {
  return [...new Set(methodsIn(facts, node, new Set()))];
}

function methodsIn(facts: Facts, expression: Node, seen: Set<Node>): string[] {
  const node = definitionOf(expression);
  if (seen.has(node)) return [];
  seen.add(node);
  const text = stringOf(node);
  if (text !== undefined) return [text];
  const inner = (each: Node): string[] => methodsIn(facts, each, seen);
  if (node.type === 'ObjectExpression') {
    const parts = node.properties.flatMap((each) => {
      return each.type === 'Property' ? (keyOf(each) === 'method' ? each.value : []) : each.argument;
    });
    return lastFound(parts.map(inner));
  }
  // `Schema.shape.method` and its like.
  if (node.type === 'MemberExpression' && /^(shape|method|value)$/.test(keyOf(node) ?? '')) {
    const found = inner(node.object);
    if (found.length) return found;
  }
  // In `base.extend(shape)` and `z.object(shape).strict()`, what comes later overrides.
  if (node.type === 'CallExpression' && !facts.flow.edgesFrom(node).some(({ how }) => how === 'call')) {
    const isUnwrapping = facts.valuesOf(node.callee).some((each) => isExternal(each, RUNTIME));
    const receiver = isUnwrapping ? undefined : methodCall(node)?.object;
    const takesSchema = !/^(describe|meta|brand|refine|superRefine|omit|pick)$/.test(methodCall(node)?.name ?? '');
    return lastFound(
      [...(receiver ? [unwrap(receiver)] : []), ...(takesSchema ? node.arguments.slice(0, 1) : [])].map(inner),
    );
  }
  return facts.valuesOf(node).flatMap((value) => methodsOfValue(value, inner));
}

function methodsOfValue(value: Value, inner: (node: Node) => string[]): string[] {
  if (value.kind === 'constant') return [String(value.value)];
  if (value.kind === 'object' && value.node.type === 'ObjectExpression') return inner(value.node);
  if (value.kind !== 'external') return [];
  const method = value.module === SDK ? methodOfSchema(value.path) : undefined;
  return method ? [method] : value.site ? inner(value.site) : [];
}

function lastFound<Item>(lists: Item[][]): Item[] {
  return lists.findLast(({ length }) => length) ?? [];
}
