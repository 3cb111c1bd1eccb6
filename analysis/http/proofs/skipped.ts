// Proofs 1 and 4, for effects: what ran only for the handshake, in a session or in a hook is plumbing, or does nothing.
import { callsWithTrait } from '../../effects/calls.js';
import { isCountedDown } from '../../effects/changes.js';
import { isDiscarded } from '../../effects/logging.js';
import { directionOf, type Mutation } from '../../effects/mutation.js';
import type { AssumptionKind } from '../../project/assumptions.js';
import type { Fault, ProofFault } from '../fault.js';
import { constant, From, roleOf } from '../walk/terms.js';
import type { Event, Walk } from '../walk/walk.js';
import { eventsOf, succeedsIn } from './outcomes.js';
import type { Walks } from './passage.js';
import type { FoundEffect } from './request-run.js';
import { isAtSamePlace, isOnRequest, missingFrom, type RouteEffects } from './route-effects.js';

const FROM_CALLER = From.Request | From.Body | From.Exchange;

export function skippedEffectsOf(effects: RouteEffects, walks: Walks): Fault[] {
  const { opening, later, modern, initialized } = walks;
  // A write that notes each request's method misses nothing where there is no handshake to note.
  const isSameButForMethod = (event: Event, other: Event): boolean => {
    // What is added to the handshake's own message ends with it.
    if (
      event.key === other.key ||
      (roleOf(event.subject ?? constant(undefined)) === 'params' && isAtSamePlace(event, other))
    )
      return true;
    const isByMethod = event.traits & From.Method && !(event.traits & From.Handshake) && isAtSamePlace(event, other);
    const picksListeners = callsWithTrait(opening.facts, event.node, 'runsListeners');
    return (
      !!isByMethod &&
      !picksListeners &&
      !isOnRequest(event) &&
      effects.of(event, false).every(({ effect }) => effect !== 'unproven')
    );
  };
  return modern.flatMap((own, index) => {
    const succeeds = succeedsIn(walks, index);
    const once = [opening, ...(initialized && index === 0 ? [initialized] : [])];
    return [
      ...missingFrom(own, later[index]!, succeeds),
      ...once.flatMap((walk) => missingFrom(own, walk, succeeds, isSameButForMethod)),
    ].flatMap((event) => effects.withOwnWrite(event, false).flatMap((found) => faultFor(effects, event, found, own)));
  });
}

function faultFor(effects: RouteEffects, event: Event, found: FoundEffect, modern: Walk): Fault[] {
  const mutation = effects.mutationIn(found);
  const isSeenByHandlers =
    isOnRequest(event) || found.effect === 'register' || (!!mutation && effects.isReadByHandlers(mutation));
  const isPlumbing = effects.isUpkeep(event) || (!!mutation && countsSessions(effects, mutation, event, modern));
  if (isPlumbing && found.node === event.node && !isSeenByHandlers) return [];

  const isInBothEras = modern.events.some((each) => isAtSamePlace(event, each));
  const mayBeCheck = found.effect === 'unproven' && (event.traits & FROM_CALLER) !== 0;
  const kind = kindOf(event, isInBothEras || isSeenByHandlers, mayBeCheck && !isInBothEras);
  if (isSeenByHandlers) return [effects.fault(kind, found, [])];

  const liftedBy: AssumptionKind[] = [];
  // What a 2026-07-28 request runs too, such as a logger that is not known, may be harmless whatever it is given.
  const runsIt = (each: Event): boolean => effects.of(each, false).some(({ node }) => node === found.node);
  if (isInBothEras ? isDiscarded(event.node) : eventsOf(modern, 'call').some(runsIt)) liftedBy.push('no-effect');
  const isAboutCall = mayBeCheck || event.traits & From.Body || (mutation && effects.isReadByRoute(mutation, modern));
  if (!isInBothEras && !isAboutCall) liftedBy.push('sessions-only');
  return [effects.fault(kind, found, liftedBy)];
}

function kindOf({ traits, phase }: Event, mayDifferById: boolean, mayBeCheck: boolean): ProofFault {
  if (traits & From.Handshake) return 'handshake-data';
  if (phase === 'hook') return 'effect-in-hook';
  if (mayDifferById && traits & (From.Id | From.Session)) return 'id-in-route';
  return mayBeCheck ? 'check-skipped' : 'effect-skipped';
}

/** A plain count of the sessions that are open, or of all so far where nothing is refused by it. */
function countsSessions(effects: RouteEffects, mutation: Mutation, { keyedBy, phase }: Event, modern: Walk): boolean {
  if (directionOf(mutation) === 0 || keyedBy || phase !== 'hook') return false;
  return !effects.isReadByRoute(mutation, modern) || isCountedDown(effects.route.facts, mutation);
}
