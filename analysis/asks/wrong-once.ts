// Calls of `once` after which a replay would not go on as the first round did.
import { effectAt } from '../effects/effects.js';
import { type Filling, fillingsAround } from '../effects/first-time.js';
import { changeAround, mutationAt } from '../effects/mutation.js';
import { Run } from '../effects/state.js';
import { sourcesOf } from '../effects/trace-back.js';
import { isOpaque } from '../flow/contents.js';
import type { Facts } from '../flow/facts.js';
import { functionsAmong } from '../flow/hidden-calls.js';
import { nodesReachedFrom, withCallees } from '../flow/reach.js';
import { returnedExpressions } from '../flow/returns.js';
import type { Call, Node } from '../syntax/nodes.js';
import type { Binding } from '../syntax/scope.js';
import { type Body, bodyOf, contains, isFunction } from '../syntax/tree.js';
import type { ReplayHazard } from './replay.js';

/** @param calls those that the handler repeats */
export function wrongOnceCalls(facts: Facts, calls: Node[], handler: Body): ReplayHazard[] {
  return calls.flatMap((call): ReplayHazard[] => {
    if (call.type !== 'CallExpression') return [];
    const inside = new Run(facts, withCallees(facts, [call]));
    const skipped = skippedChanges(facts, call, inside);
    if (skipped.length) return skipped.map((node) => ({ node: changeAround(node), kind: 'skipped' }));
    return givesSharedObject(facts, call, inside, handler) ? [{ node: call, kind: 'copied' }] : [];
  });
}

/** As in `once('load', () => (rows = load()))`, after which a replay would go on without its rows. */
function skippedChanges(facts: Facts, call: Call, inside: Run): Node[] {
  // A helper that makes a value on first use makes it again where it is needed.
  const isLazy = (node: Node): boolean => !contains(call, node) && fillingsAround(facts, node).some(returnsIt);
  return inside.nodes.filter((node) => effectAt(facts, inside, node) === 'change' && !isLazy(node));
}

function returnsIt({ write }: Filling): boolean {
  const body = bodyOf(write);
  return isFunction(body) && returnedExpressions(body).length > 0;
}

/** As in `once('cart', () => carts.get(id))`, after which a replay would empty a copy of the cart. */
function givesSharedObject(facts: Facts, call: Call, inside: Run, handler: Body): boolean {
  const callbacks = functionsAmong(call.arguments.slice(1, 2).flatMap((each) => facts.valuesOf(each)));
  const results = callbacks.flatMap(returnedExpressions);
  const isObject = results
    .flatMap((each) => facts.valuesOf(each))
    .some((value) => !isOpaque(value) && /^(object|list|map)$/.test(value.kind) && !inside.owns(value));
  const isOuter = (binding: Binding): boolean => !inside.owns(binding) && bodyOf(binding.identifier) !== bodyOf(call);
  if (!isObject && !results.some((each) => sourcesOf(facts, each).bindings.some(isOuter))) return false;
  const changesResult = (node: Node): boolean => {
    const target = mutationAt(facts, node)?.target;
    return target !== undefined && sourcesOf(facts, target).nodes.includes(call);
  };
  return nodesReachedFrom(facts, [handler]).some(changesResult);
}
