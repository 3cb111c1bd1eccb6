// Proof 1, for DELETE and GET: older clients send them to end a session and to listen, and 2026-07-28 clients never do.
import type { Fault } from '../fault.js';
import { FALSE } from '../walk/conditions.js';
import { Visit } from '../walk/visit.js';
import { type Event, Shared } from '../walk/walk.js';
import { setsTimer } from './late-work.js';
import { anyOf, eventsOf } from './outcomes.js';
import type { Passage } from './passage.js';
import { isOnRequest, RouteEffects } from './route-effects.js';

export function otherVerbFaultsOf(passage: Passage): Fault[] {
  const { route, opening, later } = passage;
  // Their own, since the plan of the rewrite goes by the steps that the other walks have noted.
  const shared = new Shared();
  const visits = (['DELETE', 'GET'] as const).map((verb) => {
    return new Visit(route, shared, { verb, method: undefined, isModern: false, hasSession: true, opens: () => false });
  });
  const isInPost = ({ node }: Event): boolean => [opening, ...later].some((visit) => visit.runs(node));
  const events = visits
    .flatMap(({ walks }) => [...walks.values()])
    .flatMap((walk) => {
      // One listener may serve other paths too.
      const isForSession = anyOf(walk, eventsOf(walk, 'arrival', 'ending', 'pass'));
      return eventsOf(walk, 'call', 'write').filter(({ when }) => walk.conditions.and(when, isForSession) !== FALSE);
    })
    .filter((event) => event.phase === 'route' && !isOnRequest(event) && !isInPost(event));
  if (!events.length) return [];
  const effects = new RouteEffects(route, passage.runOf([opening, ...visits]));
  return events.flatMap((event) =>
    effects.of(event, false).flatMap((found): Fault[] => {
      // A heartbeat is a timer that writes to the response.
      if (shared.steps.has(found.node) || setsTimer(route.facts, found.node)) return [];
      const mutation = effects.mutationIn(found);
      // Changes that no handler reads are the books of the session or of its stream.
      if (mutation && !effects.isReadByHandlers(mutation)) return [];
      return [effects.fault('effect-of-other-verb', found, mutation ? [] : ['sessions-only'])];
    }),
  );
}
