import type { Facts } from '../flow/facts.js';
import type { Entry } from '../server/connections.js';
import { routePlansOf } from './plan.js';

/** With no sessions and a new server for each request, no server knows a client's capabilities or gets its answers. */
export function couldNeverAsk(facts: Facts, entry: Entry): boolean {
  const plan = entry.serves === 'legacy' ? routePlansOf(facts).find(({ route }) => route.entry === entry) : undefined;
  return !!plan && !plan.route.hasSessions && !plan.route.isTransportShared && plan.rebuild === undefined;
}
