// `Promise.race` may let a handler answer while its question is still open, and the work after it still to come.
import { firstEffectIn } from '../effects/effects.js';
import type { Facts } from '../flow/facts.js';
import { returnedExpressions } from '../flow/returns.js';
import { GLOBAL, isExternal } from '../flow/values.js';
import type { Node } from '../syntax/nodes.js';
import { bindingOf, definitionOf, referencesTo } from '../syntax/scope.js';
import { contains, isFunction, ownNodes } from '../syntax/tree.js';
import { type Hop, hopsBelow } from './call-paths/call-paths.js';
import type { Frame } from './call-paths/frames.js';
import { Continuation } from './unanswered/continuation.js';
import { UNKNOWN } from './unanswered/known-values.js';

/** Whether another promise may win over the hop's, so that an effect which waits for the answer would be lost. */
export function mayBeOutrun(facts: Facts, hops: Map<Frame, Hop[]>, hop: Hop): boolean {
  if (!hop.promiseUse.mayCatchAt) return false;
  return ownNodes(hop.from.body).some((node) => {
    const runners = runnersOf(facts, node).map(definitionOf);
    const ours = runners.find((each) => contains(each, hop.site));
    if (!ours || runners.every((each) => each === ours || onlyRejects(facts, each))) return false;
    const inner = [...hopsBelow(hops, [hop])].slice(1);
    const chained = ownNodes(ours).filter((each) => !contains(hop.site, each));
    const later = inner.flatMap(({ site }) => [...Continuation.after(facts, site, UNKNOWN).reached]);
    return firstEffectIn(facts, [...chained, ...later]) !== undefined;
  });
}

function runnersOf(facts: Facts, node: Node): Node[] {
  if (node.type !== 'CallExpression' || node.arguments[0]?.type !== 'ArrayExpression') return [];
  const isRace = facts.valuesOf(node.callee).some((each) => isExternal(each, GLOBAL, /^Promise\.(race|any)$/));
  return isRace ? node.arguments[0].elements.flatMap((each) => each ?? []) : [];
}

/** A time limit that fails the call, after which nobody counts on the work being done. */
function onlyRejects(facts: Facts, promise: Node): boolean {
  const helpers = facts.flow
    .edgesFrom(promise)
    .flatMap(({ how, target }) => (how === 'call' && isFunction(target) ? target : []));
  const made = helpers.length ? helpers.flatMap(returnedExpressions).map(definitionOf) : [promise];
  return (
    made.length > 0 &&
    made.every((node) => {
      const executor = node.type === 'NewExpression' ? node.arguments[0] : undefined;
      const resolve = executor && isFunction(executor) ? executor.params[0] : undefined;
      return resolve?.type === 'Identifier' && !referencesTo(bindingOf(resolve)!).length;
    })
  );
}
