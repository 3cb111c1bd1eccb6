// Whether a route's sessions go, and which code goes with them.
import type { Facts } from '../../../analysis/flow/facts.js';
import type { HttpEntry } from '../../../analysis/http/entries.js';
import { sessionsAreUnneeded } from '../../../analysis/http/session-needs.js';
import { type Verdict, verdictOn } from '../../../analysis/http/verdict.js';
import { isTransportFaked } from './faked-transport.js';
import type { Removal } from './removal.js';
import { withoutSessions } from './session-code.js';

/**
 * What goes with the sessions, if they can go. Each call gives a new one, for its caller to add to.
 * @param force for a route that no older client will use
 */
export function sessionRemovalOf(verdict: Verdict, force: boolean): Removal | undefined {
  const canGo = force
    ? verdict.route.hasSessions && verdict.canAlwaysOpen
    : sessionsAreUnneeded(verdict) && !isTransportFaked(verdict.route);
  return canGo ? withoutSessions(verdict, force) : undefined;
}

/** Whether older clients still get a session, and so have to stay with one process, once the entry is migrated. */
export function keepsSessions(facts: Facts, entry: HttpEntry): boolean {
  const verdict = verdictOn(facts, entry);
  if (!verdict) return entry.kind === 'sse';
  if (!verdict.route.hasSessions || entry.serves === 'modern') return false;
  return entry.serves === 'both' || !sessionRemovalOf(verdict, false);
}
