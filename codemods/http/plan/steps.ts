// Sorts what a route does into the keeping of sessions, which can go with them, and everything else.
import { callsWithTrait, effectKindAt } from '../../../analysis/effects/calls.js';
import { isLogCall } from '../../../analysis/effects/logging.js';
import { mutationAt } from '../../../analysis/effects/mutation.js';
import { withCallees } from '../../../analysis/flow/reach.js';
import { GLOBAL, isExternal } from '../../../analysis/flow/values.js';
import type { Route } from '../../../analysis/http/route.js';
import { verdictOn } from '../../../analysis/http/verdict.js';
import type { Node } from '../../../analysis/syntax/nodes.js';
import { bodyOf, closest, isInvocation, methodCall } from '../../../analysis/syntax/tree.js';

/**
 * - `plumbing`: what every session map does, and logging.
 * - `upkeep`: a map's own logic, such as clocks and counters. It turns no request away.
 * - `answer`: a response or a `throw`.
 * - `unknown`: it may check the request or change it.
 */
export type StepKind = 'plumbing' | 'upkeep' | 'answer' | 'unknown';

/** What one node does, without what it calls. */
function stepKindOf(route: Route, node: Node): StepKind {
  const { facts } = route;
  const seen = verdictOn(facts, route.entry)!.passage!.shared.steps.get(node);
  if (seen || node.type === 'ThrowStatement') return seen ?? 'answer';
  const receiver = methodCall(node)?.object;
  if (receiver && (route.isStore(receiver) || route.isTransport(receiver))) return 'plumbing';
  if (route.isHook(node) || route.isPlumbingCall(node) || route.handshakeTests.has(node)) return 'plumbing';
  const mutation = mutationAt(facts, node);
  if (mutation?.target) return route.isStore(mutation.target) ? 'plumbing' : 'upkeep';
  if (mutation) return mutation.binding && bodyOf(mutation.binding.identifier) === bodyOf(node) ? 'plumbing' : 'upkeep';
  if (!isInvocation(node)) return 'plumbing';
  if (facts.valuesOf(node.callee).some((each) => isExternal(each, GLOBAL, /^(set|clear)(Timeout|Interval)/)))
    return 'upkeep';
  if (callsWithTrait(facts, node, 'clock'))
    return closest(node, (outer) => isLogCall(facts, outer)) ? 'plumbing' : 'upkeep';
  return /^(pure|log)$/.test(effectKindAt(facts, node)) || callsWithTrait(facts, node, 'random')
    ? 'plumbing'
    : 'unknown';
}

/** The nodes, and all that their calls may run, short of a logger's insides. */
export function withCalls({ facts }: Route, nodes: Node[]): Node[] {
  return withCallees(facts, nodes, ({ site }) => !isLogCall(facts, site));
}

export function consistsOf(route: Route, nodes: Node[], ...kinds: StepKind[]): boolean {
  return withCalls(route, nodes).every((node) => kinds.includes(stepKindOf(route, node)));
}
