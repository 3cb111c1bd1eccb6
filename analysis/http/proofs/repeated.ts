// Proofs 3 and 5: opening and closing, which now run for each request, have no effect, and neither has what would run
// again for each answer to a question.
import { directionOf, type Mutation, mutationAt } from '../../effects/mutation.js';
import { readsOfVariable } from '../../effects/reads.js';
import { isOnlyLogged } from '../../effects/trace-forward.js';
import { propertyReadAt } from '../../flow/contents.js';
import type { Node } from '../../syntax/nodes.js';
import { isWritten, keyOf, methodCall, stringOf, textOf } from '../../syntax/tree.js';
import type { Fault, ProofFault } from '../fault.js';
import { FALSE } from '../walk/conditions.js';
import { From, only, roleOf } from '../walk/terms.js';
import type { Event, Walk } from '../walk/walk.js';
import { eventsOf, succeedsIn } from './outcomes.js';
import type { Walks } from './passage.js';
import type { FoundEffect } from './request-run.js';
import { isAtSamePlace, isOnRequest, missingFrom, type RouteEffects } from './route-effects.js';

/** @param hasRounds whether a handler may still be waiting for an answer when its request closes */
export function repeatedEffectsOf(effects: RouteEffects, walks: Walks, hasRounds: boolean): Fault[] {
  const faults = walks.modern.flatMap((own, index) => {
    const inSession = walks.later[index]!;
    const added = missingFrom(inSession, own, succeedsIn(walks, index));
    const mutations = added.flatMap(({ node }) => mutationAt(own.facts, node) ?? []);
    // Where both eras run the same code with other values, that is reported as what the older one did.
    const isInBothEras = (event: Event): boolean =>
      inSession.events.some((other) => isAtSamePlace(event, other) && other.key !== event.key);
    return added.flatMap((event) => {
      const isClosing = event.phase === 'closing';
      if (!isClosing && isInBothEras(event)) return [];
      if (!isClosing && isRequestsOwn(own, event)) return markFaultsOf(effects, event, walks);
      const found = isClosing && hasRounds ? effects.withOwnWrite(event, true) : effects.of(event, true);
      return found.flatMap((each) => faultFor(effects, event, each, own, mutations));
    });
  });
  return [...faults, ...evictionsIn(walks)];
}

/** A cap that ends another caller's session to make room would do so for a request that needs none. */
function evictionsIn({ modern, later }: Walks): Fault[] {
  const isOfOther = ({ subject }: Event): boolean => !!subject && roleOf(subject) === 'otherSession';
  const endings = eventsOf(modern[0]!, 'ending').filter(isOfOther);
  const isByClock = ({ when }: Event): boolean =>
    modern[0]!.conditions.atomsIn(when).some(({ traits }) => traits & From.Clock);
  return endings
    .filter((event) => !isByClock(event) && !later[0]!.events.some((other) => isAtSamePlace(event, other)))
    .map(({ node, via }) => ({ kind: 'effect-on-opening', node, via, liftedBy: ['no-effect'] }));
}

/** Not so `req.user`, which may be a row of a table that all requests share. */
function isRequestsOwn({ shared }: Walk, { subject, keyedBy }: Event): boolean {
  if (keyedBy && roleOf(keyedBy) === 'exchange') return true;
  return subject?.kind === 'symbol' && (subject.role === 'exchange' || subject.key === shared.name('the locals'));
}

/** Neither handlers nor the checks of a call ever saw what only the handshake's request was given, and would now. */
function markFaultsOf({ route }: RouteEffects, { node, via }: Event, { inSession }: Walks): Fault[] {
  const name = nameAt(node);
  const readsMark = (each: Node): boolean =>
    nameAt(each) === name && each !== node && !isWritten(each) && !isOnlyLogged(route.facts, each);
  const isGivenToTransport = route.handles.some((call) => call === node);
  if (!isGivenToTransport && (name === undefined || inSession.nodes.some(readsMark)))
    return [{ kind: 'marked-on-opening', node, via }];
  const isForSdk = node.type !== 'MemberExpression' || keyOf(node) === 'auth';
  const isRead = (each: Node): boolean => route.facts.sdkValuesOf(each, /^Context\.(http\.)?authInfo$/).length > 0;
  return isForSdk && [...route.served].some(isRead) ? [{ kind: 'set-on-opening', node, via }] : [];
}

/** As in `req.user` and Hono's `c.get('user')`. */
function nameAt(node: Node): string | undefined {
  return propertyReadAt(node)?.name ?? stringOf(methodCall(node)?.call.arguments[0]);
}

function faultFor(effects: RouteEffects, event: Event, found: FoundEffect, own: Walk, others: Mutation[]): Fault[] {
  const mutation = effects.mutationIn(found);
  const isSeenByHandlers = !!mutation && effects.isReadByHandlers(mutation);
  const isPlumbing = found.node === event.node && effects.isUpkeep(event) && !isSeenByHandlers;
  if (isPlumbing || (mutation && isUndone(mutation, others))) return [];
  if (mutation && event.phase !== 'closing' && isCountForLogs(own, mutation)) return [];
  const isLimit = mutation ? effects.isReadByRoute(mutation, own) : found.effect === 'write' && isTested(own, event);
  return [
    effects.fault(kindOf(event, isLimit, isSeenByHandlers), found, isLimit || isSeenByHandlers ? [] : ['no-effect']),
  ];
}

function kindOf({ phase }: Event, isLimit: boolean, isSeenByHandlers: boolean): ProofFault {
  if (phase === 'closing') return 'done-on-closing';
  if (isLimit) return 'limit-on-opening';
  return isSeenByHandlers ? 'set-on-opening' : 'effect-on-opening';
}

/** A count that goes up on opening and down on closing is as before once a request is over. */
function isUndone(mutation: Mutation, others: Mutation[]): boolean {
  const direction = directionOf(mutation);
  const undoes = (other: Mutation): boolean =>
    directionOf(other) === -direction && textOf(other.node) === textOf(mutation.node);
  return direction !== 0 && others.some(undoes);
}

function isCountForLogs({ facts }: Walk, mutation: Mutation): boolean {
  if (!mutation.binding || !directionOf(mutation)) return false;
  const { reads, isExported } = readsOfVariable(facts, mutation.binding);
  return !isExported && reads.every(({ node }) => isOnlyLogged(facts, node));
}

/** Whether the route refuses by what a call gives. */
function isTested(walk: Walk, { node }: Event): boolean {
  const results = (walk.reached.get(node) ?? []).flatMap(([, value]) => value);
  const tests = new Set(results.map(([, term]) => walk.truthOf(only(term), node)));
  const atoms = eventsOf(walk, 'answer').flatMap(({ when }) => walk.conditions.atomsIn(when));
  return atoms.some(({ condition }) => tests.has(condition));
}

/** What is done by the method or the body of a call, which may now be several requests. */
export function effectsOfEachRound(effects: RouteEffects, walks: Walks): Fault[] {
  const [call, other = call] = walks.modern as [Walk, Walk?];
  const { conditions } = call;
  const succeeds = succeedsIn(walks, 0);
  const byMethod = missingFrom(other, call, succeeds);
  const isByBody = ({ when, traits }: Event): boolean => {
    const mayBeLeftOut = conditions.forSome(conditions.without(succeeds, when), (atom) => !!(atom.traits & From.Body));
    return !!(traits & (From.Body | From.Method)) || conditions.and(when, succeeds, mayBeLeftOut) !== FALSE;
  };
  return eventsOf(call, 'call', 'write')
    .filter((event) => event.phase === 'route' && !isOnRequest(event) && (byMethod.includes(event) || isByBody(event)))
    .flatMap((event) => effects.of(event, true))
    .map((found) => effects.fault('effect-each-round', found, found.effect === 'change' ? [] : ['no-effect']));
}
