// A read that does not fit in `requestState` is noted as a digest and made again in the next round.
// If it then differs, the answers that rested on it are dropped, and so their questions are asked again.
import { inspect } from 'node:util';
import type { Entries, Journal, Recorded } from '../replay/journal.js';
import { toJson } from '../replay/recorded.js';
import { digest } from '../replay/sealed-state.js';

/** A digest would save nothing on these, and the clock and random ids among them would differ in every round. */
const SMALL_READ_BYTES = 300;
const IN_FULL = { depth: null, maxArrayLength: null, maxStringLength: null };

export function rereadsFor(journal: Journal): NonNullable<Journal['rereads']> {
  return (id, [timing, outcome, plain], given) => {
    const json = plain ?? axiosResponseToJson(given);
    const earlier = journal.entries.get(id) as Recorded | undefined;
    if (!earlier && json !== undefined) return [timing, outcome, json, 0];
    const summary = json ?? summaryOf(outcome, given);
    const fingerprint = summary === undefined ? undefined : fingerprintOf(outcome, summary);
    const hasChanged = earlier !== undefined && earlier[2] !== fingerprint;
    const changes = (earlier?.[3] ?? 0) + Number(hasChanged);
    if (hasChanged) forgetWhatFollowed(journal, id);
    // Data that differs every time would be asked about for ever.
    if (changes > 1) journal.mustHold = true;
    return [timing, 'digest', fingerprint, changes];
  };
}

/** Replaces the largest read that is still there in full by its digest. False if none is left. */
export function dropLargestRead(entries: Entries): boolean {
  const reads = entries.filter(([, entry]) => isRead(entry) && entry[1] !== 'digest');
  const [largest] = reads.sort((a, b) => JSON.stringify(b).length - JSON.stringify(a).length);
  if (!largest || JSON.stringify(largest).length < SMALL_READ_BYTES) return false;
  const [timing, outcome, json] = largest[1] as Recorded;
  largest[1] = [timing, 'digest', fingerprintOf(outcome, json), 0];
  return true;
}

function isRead(entry: unknown): entry is Recorded {
  return Array.isArray(entry) && entry[3] !== undefined;
}

/** Without `request` and `config`, which hold the socket and the credentials. */
function axiosResponseToJson(given: unknown): unknown {
  const { data, status, statusText, headers, config } = Object(given);
  if (!config || typeof headers?.toJSON !== 'function' || given instanceof Error) return undefined;
  return toJson({ data, status, statusText, headers: { ...headers.toJSON() } });
}

/** Stands for what has no JSON. An error's stack, or a socket in its cause, differs each time. */
function summaryOf(outcome: Recorded[1], given: unknown): string | undefined {
  if (outcome === 'error') return String(given);
  // A response keeps its body out of sight.
  return 'headers' in Object(given) ? undefined : inspect(given, IN_FULL);
}

function fingerprintOf(outcome: Recorded[1], json: unknown): string {
  // Headers such as Date differ in every response.
  if (Array.isArray(json) && json[0] === 'response') return digest([json[1], Object(json[2]).status]);
  const isFromAxios = 'statusText' in Object(json) && 'headers' in Object(json);
  return digest([outcome, isFromAxios ? { ...Object(json), headers: undefined } : json]);
}

/** Any other `once` stays, since it may be an effect. */
function forgetWhatFollowed({ entries }: Journal, id: string): void {
  const all = [...entries];
  for (const [laterId, entry] of all.slice(all.findIndex(([each]) => each === id) + 1)) {
    if (!Array.isArray(entry) || isRead(entry)) entries.delete(laterId);
  }
}
