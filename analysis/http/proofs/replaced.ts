// Proof 1, for what 2026-07-28 does in another way: answers, subscriptions, log levels and the stream of notifications.
import { announcementsOf } from '../announcements.js';
import type { Fault } from '../fault.js';
import { FALSE } from '../walk/conditions.js';
import { From } from '../walk/terms.js';
import { blame } from './blame.js';
import { anyOf, passesIn, refusalsIn } from './outcomes.js';
import type { Passage, Walks, Widening } from './passage.js';
import { isAtSamePlace, missingFrom, type RouteEffects } from './route-effects.js';

const NOT_ALLOWED = [401, 403];

/** The checks and effects that such a message met, and that the request which replaces it does not. */
export function replacedFaultsOf(effects: RouteEffects, walks: Walks): Fault[] {
  const { opening, later } = walks;
  const { conditions } = opening;
  return walks.replaced.flatMap(([legacy, modern]) => {
    // A check that a tool call meets too has been compared there.
    const passes = conditions.and(...[opening, later[0]!, modern].map((walk) => passesIn(walk, walks)));
    const checks = blame(legacy, conditions.without(passes, passesIn(legacy, walks)), () => 'method-replaced');
    const skipped = missingFrom(later[0]!, legacy, conditions.and(passes, passesIn(legacy, walks)), isAtSamePlace);
    const found = skipped.flatMap((event) => effects.of(event, false));
    return [...checks, ...found.map((each) => effects.fault('method-replaced', each, ['sessions-only']))];
  });
}

/** A caller who may not open a session's stream must not get to listen either. */
export function streamFaultsOf(passage: Passage, widening: Widening): Fault[] {
  const { route, shared } = passage;
  if (!route.hasSessions || !announcementsOf(route).length) return [];
  const { conditions } = shared;
  const [stream, listen] = passage.streams(widening);
  const refused = conditions.or(...[...listen.walks.values()].map((walk) => anyOf(walk, refusalsIn(walk))));
  return [...stream.walks.values()].flatMap((walk) => {
    const denied = anyOf(
      walk,
      refusalsIn(walk).filter(({ status }) => NOT_ALLOWED.includes(status ?? 0)),
    );
    const lost = conditions.without(denied, conditions.or(refused, walk.sdkFails));
    // Whether the caller owns the session is no question where there is none.
    const isAboutOwner = lost !== FALSE && conditions.atomsIn(denied).some(({ traits }) => traits & From.Session);
    return isAboutOwner ? [] : blame(walk, lost, () => 'method-replaced');
  });
}
