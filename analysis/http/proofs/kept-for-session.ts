// Proof 2, in the route: what is made for a session and changed by its later requests would start afresh with each.
import { effectKindAt } from '../../effects/calls.js';
import { Changes } from '../../effects/changes.js';
import { changeAround, directionOf, type Mutation, mutationAt, storedBy } from '../../effects/mutation.js';
import { originOfOwner, type Place, placesChangedBy, type Run } from '../../effects/state.js';
import { Trace } from '../../effects/trace-forward.js';
import { withCallees } from '../../flow/reach.js';
import type { Node } from '../../syntax/nodes.js';
import { bare, bodyOf, isLoop, methodCall, ownNodes, textOf } from '../../syntax/tree.js';
import type { Fault } from '../fault.js';
import type { Route } from '../route.js';
import type { Passage } from './passage.js';

/**
 * @param built what the handshake runs
 * @param always what a request in a session runs
 */
export function keptStateFaultsOf({ route, later }: Passage, built: Run, always: Run): Fault[] {
  const { facts } = route;
  const walked = new Set<Node>(later.flatMap(({ entered }) => entered));
  const isOfSession = ({ owner, holdsData }: Place): boolean =>
    !holdsData && built.executes(originOfOwner(owner)) && !always.executes(originOfOwner(owner));
  // The walk has seen what the route decides by the fields of a session's own record.
  const decides = (mutation: Mutation, places: Place[]): boolean => {
    if (walked.has(bodyOf(mutation.node)) && mutation.target && route.isSession(mutation.target)) return false;
    const changes = new Changes(facts).addPlaces(places);
    const reads = always.nodes.filter((node) => changes.areReadAt(node, always)).map(changeAround);
    return reads.some((read) => new Trace(facts).reaches(read, ({ node }) => node.parent.type === 'IfStatement'));
  };
  return always.nodes.flatMap((node): Fault[] => {
    const mutation = mutationAt(facts, node);
    const places = mutation ? placesChangedBy(facts, mutation).filter(isOfSession) : [];
    if (!mutation || !places.length || !(storedBy(mutation).some(isPromise) || decides(mutation, places))) return [];
    return [
      { kind: 'id-in-route', node: changeAround(node), liftedBy: directionOf(mutation) ? [] : ['sessions-only'] },
    ];
  });
}

/** A session's requests may wait in line for it. */
function isPromise(value: Node): boolean {
  const made = bare(value);
  if (made.type === 'NewExpression') return textOf(made.callee) === 'Promise';
  return /^(then|catch|finally)$/.test(methodCall(made)?.name ?? '');
}

/** What a timer does for each open session, such as billing by the minute, would leave 2026-07-28 callers out. */
export function sweepFaultsOf(route: Route, requests: Run): Fault[] {
  const { facts, served } = route;
  const loops = [...facts.flow.nodesOf('ForOfStatement'), ...facts.flow.nodesOf('CallExpression')].filter((loop) => {
    const list =
      loop.type === 'ForOfStatement' ? loop.right : methodCall(loop)?.name === 'forEach' && methodCall(loop)!.object;
    return (
      list && !requests.executes(loop) && !served.has(loop) && !facts.isTest(loop.file) && route.mayHoldSessions(list)
    );
  });
  return loops.flatMap((loop): Fault[] => {
    const write = withCallees(facts, isLoop(loop) ? ownNodes(loop) : [loop]).find(
      (node) => effectKindAt(facts, node) === 'write',
    );
    return write ? [{ kind: 'effect-skipped', node: write, via: [loop], liftedBy: ['sessions-only'] }] : [];
  });
}
