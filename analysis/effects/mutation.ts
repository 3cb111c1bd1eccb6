import type { Facts } from '../facts.js';
import type { Value } from '../flow/values.js';
import type { Node } from '../syntax/nodes.js';
import { type Binding, bindingOf } from '../syntax/scope.js';
import { closest, isFunction, isWritten, keyOf, methodCall, textOf, unwrap } from '../syntax/tree.js';

export interface Mutation {
  node: Node;
  /** The variable that is assigned, where it is one that is declared. */
  binding?: Binding | undefined;
  /** The expression whose object is changed. */
  target?: Node;
  /** What that object may be. */
  values: readonly Value[];
  /** The property, where it is fixed. */
  name?: string | undefined;
}

const MUTATORS = /^(push|pop|shift|unshift|splice|sort|reverse|fill|copyWithin|set|add|delete|clear)$/;
const MUTATES_ARGUMENT = /^(Object\.(assign|definePropert(y|ies)|setPrototypeOf)|Reflect\.(set|deleteProperty))$/;

/** What a node changes by itself, without following calls. Declaring a variable is no change. */
export function mutationAt(facts: Facts, node: Node): Mutation | undefined {
  const of = (target: Node, name?: string): Mutation => ({ node, target, name, values: facts.valuesOf(target) });
  if (node.type === 'Identifier') {
    if (!isWritten(node)) return undefined;
    const binding = bindingOf(node);
    return binding?.identifier === node ? undefined : { node, binding, values: [] };
  }
  if (node.type === 'MemberExpression') return isWritten(node) ? of(node.object, keyOf(node)) : undefined;
  const method = methodCall(node);
  if (!method) return undefined;
  const [first] = method.call.arguments;
  if (first && unwrap(method.object).type === 'Identifier' && MUTATES_ARGUMENT.test(textOf(method.member)))
    return of(first);
  if (!MUTATORS.test(method.name)) return undefined;
  // The project's own method of that name is followed like any other call.
  const values = facts.valuesOf(method.object).filter(({ kind }) => !/^(object|class|function)$/.test(kind));
  return values.length ? { node, target: method.object, values } : undefined;
}

/** Whether it only sets up an object that is still being constructed. */
export function isInitialisation({ node, target }: Mutation): boolean {
  if (!target || rootOf(target).type !== 'ThisExpression') return false;
  const owner = closest(node, isFunction)?.parent;
  return owner?.type === 'MethodDefinition' && owner.kind === 'constructor' && unwrap(target).type === 'ThisExpression';
}

/** `a` in `a.b[c].d`. */
export function rootOf(node: Node): Node {
  const bare = unwrap(node);
  return bare.type === 'MemberExpression' ? rootOf(bare.object) : bare;
}

/** These values and all that is stored in them. */
export function withContents(values: Iterable<Value>, found: Set<Value> = new Set()): Set<Value> {
  const pending = [...values];
  for (let value; (value = pending.pop());) {
    if (found.has(value)) continue;
    found.add(value);
    for (const cell of [...(value.fields?.values() ?? []), ...(value.parents ? [value.parents] : [])]) {
      for (const each of cell.values) pending.push(each);
    }
  }
  return found;
}

/** The place that makes a value, where it is in the project. */
export function originOf(value: Value): Node | undefined {
  return value.kind === 'external' ? value.site : 'node' in value ? value.node : undefined;
}
