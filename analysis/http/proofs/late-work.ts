// Proof 3, for work that goes on after its answer: closing now follows each request, and must not cut that work short.
import { isLeftRunning } from '../../asks/serving.js';
import { changesBy, mayRead } from '../../effects/changes.js';
import { changeAround, mutationAt } from '../../effects/mutation.js';
import { withContents } from '../../flow/contents.js';
import { deriveFor, type Facts } from '../../flow/facts.js';
import { nodesIn, nodesReachedFrom, withCallees } from '../../flow/reach.js';
import type { Value } from '../../flow/values.js';
import type { Node } from '../../syntax/nodes.js';
import { bodyOf, isFunction, methodCall, ownNodes } from '../../syntax/tree.js';
import type { Fault } from '../fault.js';
import type { Route } from '../route.js';
import type { Walk } from '../walk/walk.js';

const isTimerFunction = (verb: 'set' | 'clear', value: Value): boolean =>
  value.kind === 'external' && /^(Timeout|Interval|Immediate)$/.test(value.path.replace(verb, ''));

const siteOf = (value: Value): Node | undefined => (value.kind === 'external' ? value.site : undefined);

export const setsTimer = (facts: Facts, node: Node): boolean =>
  node.type === 'CallExpression' && facts.valuesOf(node.callee).some((each) => isTimerFunction('set', each));

/** @param modern the walk of a 2026-07-28 request, which tells what a hook does only in a session */
export function lateWorkFaultsOf(modern: Walk): Fault[] {
  if (!modern.events.some(({ kind }) => kind === 'arrival')) return [];
  const runs = (node: Node): boolean => {
    const body = bodyOf(node);
    return !isFunction(body) || !modern.entered.has(body) || modern.reached.has(changeAround(node));
  };
  return endsOfLateWork(modern.route, runs).map((node) => ({ kind: 'done-on-closing', node: changeAround(node) }));
}

/** Where closing clears a handler's timer, or changes what its background job reads. */
export function endsOfLateWork(route: Route, runs: (node: Node) => boolean = () => true): Node[] {
  const { facts } = route;
  const hooks = route.hasSessions ? route.hooks('onclose') : [];
  if (!hooks.length || !lateWorkOf(facts, route).starts.size) return [];
  const { starts, nodes } = lateWorkOf(facts, route);
  const clearsTimer = (node: Node): boolean => {
    if (node.type !== 'CallExpression') return false;
    const parts = [node.callee, ...node.arguments, methodCall(node)?.object].flatMap((each) =>
      each ? facts.valuesOf(each) : [],
    );
    return (
      parts.some((each) => isTimerFunction('clear', each)) &&
      [...withContents(parts)].some((each) => starts.has(siteOf(each)))
    );
  };
  const changesWhatIsRead = (node: Node): boolean => {
    const mutation = mutationAt(facts, node);
    if (!mutation || (mutation.target && route.isStore(mutation.target))) return false;
    const changes = changesBy(facts, mutation);
    // An abort signal is a part of its controller.
    const makers = mutation.values.flatMap((each) => siteOf(each) ?? []);
    const isPart = (read: Node): boolean => facts.valuesOf(read).some((each) => makers.includes(siteOf(each)!));
    return nodes.some((read) => changes.areReadAt(read, { owns: () => false }) || isPart(read));
  };
  return withCallees(facts, hooks.flatMap(nodesIn), ({ site }) => runs(site)).filter(
    (node) => (clearsTimer(node) || changesWhatIsRead(node)) && runs(node),
  );
}

/** The timers and the calls that handlers do not wait for, and the reads in what those run. */
const lateWorkOf = deriveFor((facts: Facts, route: Route) => {
  // A subscription has a server of its own, which closes when the client stops listening.
  const bodies = route.handlers.flatMap(({ method, bodies }) => (method === 'resources/subscribe' ? [] : bodies));
  const isLate = (call: Node): boolean =>
    setsTimer(facts, call) || facts.flow.edgesFrom(call).some((edge) => isLeftRunning(facts, edge));
  const starts = nodesReachedFrom(facts, bodies).filter(isLate);
  const nodes = withCallees(facts, starts.flatMap(ownNodes)).filter((node) => mayRead(facts, node));
  return { starts: new Set<Node | undefined>(starts), nodes };
});
