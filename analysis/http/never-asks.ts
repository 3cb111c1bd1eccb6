import type { Facts } from '../flow/facts.js';
import type { Entry } from '../server/connections.js';
import { verdictsOf } from './verdict.js';

/** With no sessions and a new server for each request, no server knows a client's capabilities or gets its answers. */
export function couldNeverAsk(facts: Facts, entry: Entry): boolean {
  const verdict = entry.serves === 'legacy' ? verdictsOf(facts).find(({ route }) => route.entry === entry) : undefined;
  return !!verdict && !verdict.route.hasSessions && !verdict.route.isTransportShared && verdict.rebuild === undefined;
}
