// Values that a replayed handler must see again in every round.
import { asyncScope } from '../context.js';
import type { Journal, Recorded } from './journal.js';
import { decode, encodeResponse, isResponse, toJson } from './recorded.js';
import { InputRequired, ReplayCall } from './replay-call.js';

/**
 * Calls `compute` in the first round that gets here, and gives its result or its error again in later rounds.
 * Outside a replayed request it only calls `compute`. With `isRead`, a result that cannot be recorded is read again.
 */
export function once<Value>(key: string, compute: () => Value, { isRead = false } = {}): Value {
  const call = asyncScope.getStore();
  // An outer `once` covers this one, and a replay never gets here.
  if (!(call instanceof ReplayCall) || !call.journal || call.journal.isRecording()) return compute();
  if (call.isSuspended) throw new InputRequired();
  if (call.outcome) return compute();
  const { journal } = call;
  const id = journal.nextId(key);
  const recorded = journal.entries.get(id) as Recorded | undefined;
  if (!recorded || recorded[1] === 'digest') return record(journal, id, compute, isRead);
  return (recorded[0] === 'sync' ? replay(recorded) : journal.turnOf(id).then(() => replay(recorded))) as Value;
}

function replay([, outcome, value]: Recorded): unknown {
  if (outcome === 'error') throw decode(value);
  return decode(value);
}

function record<Value>(journal: Journal, id: string, compute: () => Value, isRead: boolean): Value {
  const write = (timing: Recorded[0], outcome: Recorded[1], given: unknown, json = toJson(given)): void => {
    const plain: Recorded = [timing, outcome, json];
    const entry = isRead && journal.rereads ? journal.rereads(id, plain, given) : plain;
    if (entry[2] === undefined) journal.mustHold = true;
    else journal.entries.set(id, entry);
  };
  let result: Value;
  try {
    result = journal.recording(compute);
  } catch (error) {
    write('sync', 'error', error);
    throw error;
  }
  if (!(result instanceof Promise)) {
    write('sync', 'value', result);
    return result;
  }
  const written = result.then(
    async (value) => write('async', 'value', value, isResponse(value) ? await encodeResponse(value) : undefined),
    (error: unknown) => write('async', 'error', error),
  );
  return journal.track(written.then(() => journal.turnOf(id))).then(() => result) as Value;
}
