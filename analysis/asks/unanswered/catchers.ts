// The code that would get the error of a failed ask, within the function that holds its promise.
import type { Facts } from '../../flow/facts.js';
import { callsWithTrait } from '../../effects/calls.js';
import { functionsAmong } from '../../flow/hidden-calls.js';
import { GLOBAL, isExternal, RUNTIME } from '../../flow/values.js';
import { isStateMachine } from '../../syntax/compiled.js';
import type { Call, FunctionNode, Node, NodeOf } from '../../syntax/nodes.js';
import { bindingOf, referencesTo } from '../../syntax/scope.js';
import { ancestors, bodyOf, contains, isFunction, isWritten, methodCall, ownNodes } from '../../syntax/tree.js';
import type { Hop } from '../call-paths/call-paths.js';
import { promiseUseOf } from '../call-paths/promise-use.js';
import { Continuation, isRejectFunction } from './continuation.js';

export type Catcher =
  | { kind: 'clause'; node: NodeOf<'CatchClause'>; thrownAt: Node }
  /** Given to `catch` or `then`. */
  | { kind: 'callback'; node: FunctionNode; call: Call }
  /** `allSettled`, a library, or anything else whose handling cannot be edited here. */
  | { kind: 'opaque'; node: Node };

const PASSES_ERRORS_ON = /^Promise\.(all|race|resolve)$/;

export function catchersAt(facts: Facts, { from, site, edge }: Hop): Catcher[] {
  const isInPackage = edge?.how === 'library' && !/^(<global>|<runtime>|node:)/.test(edge.via?.module ?? '');
  const hidden =
    (isInPackage && !callsWithTrait(facts, site, 'callsBackNow')) || isStateMachine(from.body) ? [opaque(site)] : [];
  return [...hidden, ...catchersOfPromise(facts, site, new Set())];
}

function opaque(node: Node): Catcher {
  return { kind: 'opaque', node };
}

function catchersOfPromise(facts: Facts, promise: Node, seen: Set<Node>): Catcher[] {
  if (seen.has(promise)) return [];
  seen.add(promise);
  const { parent } = promise;
  const further = (node: Node = parent): Catcher[] => catchersOfPromise(facts, node, seen);
  switch (parent.type) {
    case 'AwaitExpression':
    case 'YieldExpression':
      return catchersAround(parent);
    case 'ForOfStatement':
      return [...catchersAround(promise), ...catchersOfVariable(facts, parent.left, seen)];
    case 'VariableDeclarator':
      return catchersOfVariable(facts, parent.id, seen);
    case 'AssignmentExpression':
      return [...catchersOfVariable(facts, parent.left, seen), ...further()];
    case 'Property':
      return [opaque(parent)];
    case 'CallExpression':
    case 'NewExpression':
      if (parent.callee === promise) {
        const callbacks = callbacksOf(facts, parent);
        return callbacks.length && isSideBranch(facts, parent) ? callbacks : [...callbacks, ...further()];
      }
      return [...catchersInCallee(facts, parent, promise, seen), ...further()];
    default:
      return isFunction(parent) || /(Statement|Program)$/.test(parent.type) ? [] : further();
  }
}

/** As `job.catch(() => {})` beside `await job`: nothing goes on from what it gives. */
export function isSideBranch(facts: Facts, call: Node): boolean {
  return call.parent.type !== 'MemberExpression' && promiseUseOf(facts, call).end === 'dropped';
}

function catchersAround(thrownAt: Node): Catcher[] {
  const body = bodyOf(thrownAt);
  return ancestors(thrownAt).flatMap((node): Catcher[] => {
    if (node.type !== 'TryStatement' || !contains(body, node)) return [];
    const { block, handler, finalizer } = node;
    const exit = finalizer && ownNodes(finalizer).find(({ type }) => /^(Return|Break|Continue)Statement$/.test(type));
    const clauses: Catcher[] =
      handler && contains(block, thrownAt) ? [{ kind: 'clause', node: handler, thrownAt }] : [];
    return exit ? [...clauses, opaque(exit)] : clauses;
  });
}

/** A promise that outlives its function may be awaited by anyone. */
function catchersOfVariable(facts: Facts, place: Node, seen: Set<Node>): Catcher[] {
  const name = place.type === 'VariableDeclaration' ? place.declarations[0]!.id : place;
  const binding = name.type === 'Identifier' ? bindingOf(name) : undefined;
  if (!binding || bodyOf(binding.identifier) !== bodyOf(place)) return [opaque(place)];
  return referencesTo(binding).flatMap((use) => (isWritten(use) ? [] : catchersOfPromise(facts, use, seen)));
}

function callbacksOf(facts: Facts, node: Node): Catcher[] {
  const method = methodCall(node);
  const callback = method && { catch: method.call.arguments[0], then: method.call.arguments[1] }[method.name];
  if (!callback || !/^(catch|then)$/.test(method.name) || isRejectFunction(facts, callback)) return [];
  const values = facts.valuesOf(callback);
  const functions = functionsAmong(values);
  if (!values.length || functions.length < values.length) return [opaque(node)];
  return functions.map((each) => ({ kind: 'callback', node: each, call: method.call }));
}

/** A function of the project that is given the promise, as one that adds a time limit is, has to pass its error on. */
function catchersInCallee(facts: Facts, call: Node, argument: Node, seen: Set<Node>): Catcher[] {
  if (call.type !== 'CallExpression') return [opaque(call)];
  const callees = facts.valuesOf(call.callee);
  if (callees.some((each) => isExternal(each, GLOBAL, PASSES_ERRORS_ON) || isExternal(each, RUNTIME))) return [];
  const method = methodCall(call);
  if (method?.name === 'push') return catchersOfVariable(facts, method.object, seen);
  const targets = functionsAmong(callees);
  const passesOn = ({ params }: FunctionNode): boolean => {
    const parameter = params[(call.arguments as Node[]).indexOf(argument)];
    return !!parameter && catchersOfVariable(facts, parameter, seen).every((each) => alwaysThrows(facts, each));
  };
  return targets.length && targets.length === callees.length && targets.every(passesOn) ? [] : [opaque(call)];
}

function alwaysThrows(facts: Facts, catcher: Catcher): boolean {
  return catcher.kind !== 'opaque' && !continuationOf(facts, catcher).results.length;
}

export function continuationOf(facts: Facts, catcher: Exclude<Catcher, { kind: 'opaque' }>): Continuation {
  if (catcher.kind === 'callback') return Continuation.ofCallback(facts, catcher.node);
  return Continuation.ofClause(facts, catcher.node, catcher.thrownAt);
}
