// With no sessions and a new server for each request, no server knows its client or gets its answers.
import { asksOf } from '../asks/asks.js';
import type { Facts } from '../flow/facts.js';
import { RUNTIME } from '../flow/values.js';
import type { Entry } from '../server/connections.js';
import { handshakeUsesOf } from '../server/handshake.js';
import { contains } from '../syntax/tree.js';
import { httpEntriesOf } from './entries.js';
import { verdictsOf } from './verdict.js';

/** Whether the entry could never ask, or has been migrated so that it still does not. */
export function couldNeverAsk(facts: Facts, entry: Entry): boolean {
  if (entry.serves !== 'legacy') {
    const serving = httpEntriesOf(facts).find((each) => each === entry)?.modern ?? entry.site;
    return facts.libraryCalls(RUNTIME, /^withUnknownClient$/).some(({ site }) => contains(serving, site));
  }
  const verdict = verdictsOf(facts).find(({ route }) => route.entry === entry);
  if (!verdict) return entry.isStateless === true;
  return !verdict.route.hasSessions && !verdict.route.isTransportShared && verdict.rebuild === undefined;
}

/** Whether a handler would act otherwise once requests describe their client, as those of 2026-07-28 do. */
export function hasToHideClient(facts: Facts, entry: Entry): boolean {
  if (entry.serves !== 'legacy' || !couldNeverAsk(facts, entry)) return false;
  const asks = asksOf(facts).filter(({ form }) => form !== 'thrown');
  const reads = handshakeUsesOf(facts).filter(({ kind }) => /^(capabilities|version|bridged)$/.test(kind));
  return [...asks, ...reads].some(({ servers }) => servers.some((each) => entry.servers.includes(each)));
}
