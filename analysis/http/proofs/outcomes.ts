// Where a request gets through a listener, and where it is turned away.
import { type Condition, FALSE, TRUE } from '../walk/conditions.js';
import type { Event, Walk } from '../walk/walk.js';
import type { Walks } from './passage.js';

export const eventsOf = (walk: Walk, ...kinds: Event['kind'][]): Event[] =>
  walk.events.filter(({ kind }) => kinds.includes(kind));

export const anyOf = (walk: Walk, events: Event[]): Condition => walk.conditions.or(...events.map(({ when }) => when));

/** The answers that come before the request has been passed on. */
export function refusalsIn(walk: Walk): Event[] {
  let passed = FALSE;
  return walk.events.flatMap((event) => {
    if (event.kind === 'pass' || event.kind === 'arrival') passed = walk.conditions.or(passed, event.when);
    return event.kind === 'answer' && event.phase !== 'closing'
      ? { ...event, when: walk.conditions.without(event.when, passed) }
      : [];
  });
}

/** Where a request gets past a listener. One that neither calls `next` nor has a transport passes by not answering. */
export function passesIn(walk: Walk, { opening, later }: Walks): Condition {
  const { conditions, route } = walk;
  const goesOn = [opening, ...later].some((each) => eventsOf(each, 'pass', 'arrival').length);
  const passed = goesOn ? anyOf(walk, eventsOf(walk, 'pass', 'arrival')) : TRUE;
  // A session that is not recorded cannot be used.
  const records = walk === opening && route.hasSessions ? eventsOf(walk, 'record') : [];
  const unrecorded = records.length
    ? conditions.without(anyOf(walk, eventsOf(walk, 'opening')), anyOf(walk, records))
    : FALSE;
  return conditions.without(passed, conditions.or(anyOf(walk, refusalsIn(walk)), unrecorded, walk.sdkFails));
}

/** Where the handshake, and a request for one method in either era, all get past a listener. */
export function succeedsIn(walks: Walks, method: number): Condition {
  const { opening, later, modern } = walks;
  return opening.conditions.and(...[opening, later[method]!, modern[method]!].map((walk) => passesIn(walk, walks)));
}
