import type { Entry } from '../analysis/server/connections.js';
import { bySourceOrder, derive, type Facts } from '../analysis/flow/facts.js';
import { httpEntriesOf } from '../analysis/http/entries.js';
import { couldNeverAsk } from '../analysis/http/never-asks.js';
import { frameworkEntriesOf } from '../analysis/sdk/frameworks/migrated.js';
import type { Server } from '../analysis/server/servers.js';
import { stdioEntriesOf } from '../analysis/server/stdio.js';

export type { Entry } from '../analysis/server/connections.js';

export const entriesOf = derive((facts): Entry[] =>
  [...stdioEntriesOf(facts), ...httpEntriesOf(facts), ...frameworkEntriesOf(facts)].sort((a, b) =>
    bySourceOrder(a.site, b.site),
  ),
);

/** The entries that lead to any of these servers and can serve the modern era, which HTTP+SSE cannot. */
export function entriesServing(facts: Facts, servers: Server[]): Entry[] {
  return entriesOf(facts).filter(
    (entry) => entry.kind !== 'sse' && entry.servers.some((each) => servers.includes(each)),
  );
}

/** Whether these servers are served only where they could never ask. */
export function neverAsk(facts: Facts, servers: Server[]): boolean {
  const entries = entriesServing(facts, servers);
  return entries.length > 0 && entries.every((entry) => couldNeverAsk(facts, entry));
}

/** False where the servers are reached over HTTP+SSE alone, and so never meet a modern client. */
export function mayGoModern(facts: Facts, servers: Server[]): boolean {
  const isServed = entriesOf(facts).some((entry) => entry.servers.some((each) => servers.includes(each)));
  return !isServed || entriesServing(facts, servers).length > 0;
}
