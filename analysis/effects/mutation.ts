// What one node changes in the process's memory.
import { CHANGING_METHODS } from '../catalog/language.js';
import { SETTINGS_OF_CLIENT } from '../catalog/libraries/http-clients.js';
import { effectKindOf, hasTrait, makerOf } from '../catalog/lookup.js';
import type { Facts } from '../flow/facts.js';
import { GLOBAL, type Value } from '../flow/values.js';
import type { Node } from '../syntax/nodes.js';
import { type Binding, bindingOf } from '../syntax/scope.js';
import { bodyOf, closest, isFunction, isWritten, keyOf, methodCall, unwrap, withWrappers } from '../syntax/tree.js';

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

/** Calls are not followed. Declaring a variable is no change, and neither is a constructor's setting of a field. */
export function mutationAt(facts: Facts, node: Node): Mutation | undefined {
  const of = (target: Node, name?: string): Mutation => ({ node, target, name, values: facts.valuesOf(target) });
  if (node.type === 'Identifier') {
    if (!isWritten(node)) return undefined;
    const binding = bindingOf(node);
    return binding?.identifier === node ? undefined : { node, binding, values: [] };
  }
  if (node.type === 'MemberExpression') {
    return isWritten(node) && !isUnderConstruction(node.object) ? of(node.object, keyOf(node)) : undefined;
  }
  if (node.type !== 'CallExpression') return undefined;
  const libraries = facts.valuesOf(node.callee).filter((each) => each.kind === 'external');
  const [first] = node.arguments;
  if (first && libraries.some((each) => hasTrait(each, 'changesArgument'))) {
    return isUnderConstruction(first) ? undefined : of(first);
  }
  const method = methodCall(node);
  const callee = unwrap(node.callee);
  // A method that is picked at run time may be any of a collection's.
  if (!method && callee.type === 'MemberExpression' && !facts.flow.edgesFrom(node).length) {
    const values = facts.valuesOf(callee.object).filter(({ kind }) => kind === 'list' || kind === 'map');
    return values.length ? { node, target: callee.object, values } : undefined;
  }
  if (!method) return undefined;
  if (libraries.some((each) => hasTrait(each, 'changesReceiver'))) return of(method.object);
  if (first && borrowsChangingMethod(node) && !facts.valuesOf(method.object).some(({ kind }) => kind === 'function'))
    return of(first);
  if (!CHANGING_METHODS.has(method.name)) return undefined;
  // The project's own method of that name is followed like any other call, but a class may extend `Map`.
  const isInherited = libraries.some(({ module }) => module === GLOBAL);
  const hasOwnMethod = ({ kind }: Value): boolean =>
    kind === 'class' || kind === 'function' || (kind === 'object' && !isInherited);
  const receivers = method.object.type === 'Super' ? receiversOf(facts, node) : facts.valuesOf(method.object);
  const values = receivers.filter((each) => !hasOwnMethod(each) && !sendsRequest(each, method.name));
  return values.length ? { node, target: method.object, values } : undefined;
}

/** What the method around a node is called on. */
function receiversOf(facts: Facts, node: Node): Value[] {
  const calls = facts.flow.edgesTo(bodyOf(node)).flatMap(({ site }) => methodCall(site) ?? []);
  return calls.flatMap(({ object }) => facts.valuesOf(object));
}

/** `api.delete()` and `client.tags.add()` go to a server, where the client is known to hold only its settings. */
function sendsRequest(receiver: Value, name: string): boolean {
  if (receiver.kind !== 'external' || !/^(add|delete)$/.test(name) || SETTINGS_OF_CLIENT.test(receiver.path))
    return false;
  const maker = makerOf(receiver);
  return maker !== undefined && effectKindOf(maker) === 'setup' && !hasTrait(maker, 'holdsState');
}

/** As in `Array.prototype.push.call(list, item)` and `list.push.bind(list)`. */
export function borrowsChangingMethod(call: Node): boolean {
  const { object, name = '' } = methodCall(call) ?? {};
  const borrowed = /^(call|apply|bind)$/.test(name) ? unwrap(object!) : undefined;
  return borrowed?.type === 'MemberExpression' && CHANGING_METHODS.has(keyOf(borrowed) ?? '');
}

function isUnderConstruction(target: Node): boolean {
  const owner = unwrap(target).type === 'ThisExpression' ? closest(target, isFunction)?.parent : undefined;
  return owner?.type === 'MethodDefinition' && owner.kind === 'constructor';
}

/** The whole of `count++` or `a.b = c`, given what is written. */
export function changeAround(node: Node): Node {
  const outer = withWrappers(node);
  const isTarget = node.type !== 'CallExpression' && isWritten(node);
  return isTarget && /^(Assignment|Update|Unary)Expression$/.test(outer.parent.type) ? outer.parent : node;
}

/** By how much a mutation counts: 1 for up, -1 for down, and 0 where it is no count. */
export function directionOf({ node }: Mutation): number {
  const change = changeAround(node);
  const operator = 'operator' in change ? change.operator : '';
  return operator.startsWith('+') ? 1 : operator.startsWith('-') ? -1 : 0;
}

/** What a mutation puts in place. */
export function storedBy({ node }: Mutation): Node[] {
  const change = changeAround(node);
  if (change.type === 'AssignmentExpression') return [change.right];
  return change.type === 'CallExpression' ? change.arguments : [];
}
