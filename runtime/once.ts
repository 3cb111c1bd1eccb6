// Values that a replayed handler must see again in every round.
import { Buffer } from 'node:buffer';
import { scopes } from './context.js';
import { Exchange, InputRequired } from './exchange.js';
import type { Journal } from './journal.js';
import { decode, responseToJson, toJson } from './recorded.js';

/** With its encoding, this fits the 100 kB that body parsers allow by default. */
const MAX_RECORDED_BYTES = 48_000;
const ENTRY_BYTES = 24;

type Recorded = [timing: 'sync' | 'async', outcome: 'value' | 'error', value: unknown];

const recordedBytes = new WeakMap<Journal, number>();

/**
 * Calls `compute` in the first round that gets here, and gives its result or its error again in later rounds.
 * Outside a replayed request it only calls `compute`.
 */
export function once<Value>(key: string, compute: () => Value): Value {
  const exchange = scopes.getStore();
  if (!(exchange instanceof Exchange) || !exchange.journal || exchange.status === 'ended') return compute();
  const { journal } = exchange;
  // The outer value covers this one, and a replay never gets here.
  if (journal.isRecording()) return compute();
  if (exchange.status === 'suspended') throw new InputRequired();

  const id = journal.nextId(key);
  const recorded = journal.entries.get(id) as Recorded | undefined;
  if (!recorded) return record(journal, id, compute);
  return (recorded[0] === 'sync' ? replay(recorded) : journal.turnOf(id).then(() => replay(recorded))) as Value;
}

function replay([, outcome, value]: Recorded): unknown {
  if (outcome === 'error') throw decode(value);
  return decode(value);
}

function record<Value>(journal: Journal, id: string, compute: () => Value): Value {
  let result: Value;
  try {
    result = journal.recording(compute);
  } catch (error) {
    write(journal, id, 'sync', 'error', toJson(error));
    throw error;
  }
  if (!(result instanceof Promise)) {
    write(journal, id, 'sync', 'value', toJson(result));
    return result;
  }
  const written = result.then(
    async (value: unknown) => {
      const json = value instanceof Response ? await responseToJson(value, MAX_RECORDED_BYTES) : toJson(value);
      write(journal, id, 'async', 'value', json);
    },
    (error: unknown) => write(journal, id, 'async', 'error', toJson(error)),
  );
  return journal.track(written.then(() => journal.turnOf(id))).then(() => result) as Value;
}

function write(
  journal: Journal,
  id: string,
  timing: Recorded[0],
  outcome: Recorded[1],
  json: string | undefined,
): void {
  if (journal.obstacle) return;
  const bytes = (recordedBytes.get(journal) ?? sizeOf(journal)) + Buffer.byteLength(`${id}${json}`) + ENTRY_BYTES;
  recordedBytes.set(journal, bytes);
  if (json === undefined) journal.obstacle = `the ${outcome} of once ${id} is not plain data`;
  else if (bytes > MAX_RECORDED_BYTES) journal.obstacle = `the ${outcome} of once ${id} is too large`;
  else journal.entries.set(id, [timing, outcome, JSON.parse(json)]);
}

/** What earlier rounds recorded. Answers, which are never arrays, do not count. */
function sizeOf(journal: Journal): number {
  return Buffer.byteLength(JSON.stringify([...journal.entries].filter(([, entry]) => Array.isArray(entry))));
}
