import { entriesServing } from '../../rules/entries.js';
import type { Server } from '../../analysis/server/servers.js';
import type { Migration } from '../migration.js';

/** Code behind entries that all stay legacy is left as it is. A library, which has no entry, is made ready. */
export function meetsModernClients({ facts, review }: Migration, servers: Server[]): boolean {
  const entries = entriesServing(facts, servers);
  if (entries.length) return entries.some((entry) => review.erasAfter(entry) !== 'legacy');
  return !review.entries.some((entry) => entry.servers.some((each) => servers.includes(each)) || !entry.servers.length);
}
