import type { Entry } from './connections.js';
import { bySourceOrder, derive, type Facts } from './facts.js';
import { httpEntriesOf } from './http/entries.js';
import type { Server } from './servers.js';
import { stdioEntriesOf } from './stdio.js';

export type { Entry } from './connections.js';

export const entriesOf = derive((facts): Entry[] =>
  [...stdioEntriesOf(facts), ...httpEntriesOf(facts)].sort((a, b) => bySourceOrder(a.site, b.site)),
);

/** The entries that lead to any of these servers and can serve the modern era, which HTTP+SSE cannot. */
export function entriesServing(facts: Facts, servers: Server[]): Entry[] {
  return entriesOf(facts).filter(
    (entry) => entry.kind !== 'sse' && entry.servers.some((each) => servers.includes(each)),
  );
}
