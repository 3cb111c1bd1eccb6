// Over HTTP a session kept a client's tasks on one process, and apart from other clients'. 2026-07-28 has none.
import { originOf } from '../flow/contents.js';
import type { Facts } from '../flow/facts.js';
import { functionsAmong } from '../flow/hidden-calls.js';
import { nodesReachedFrom } from '../flow/reach.js';
import type { External, Value } from '../flow/values.js';
import type { Entry } from '../server/connections.js';
import type { TaskServer } from '../server/tasks.js';
import { bodyOf, contains } from '../syntax/tree.js';

export type TaskStoreFault = 'store-per-session' | 'store-in-memory' | 'guessable-task-ids';

const RANDOM_ID =
  /^(<global>|node:crypto) (crypto\.)?(random(UUID|Bytes)|getRandomValues)$|^(uuid v[47]|nanoid nanoid|ulid ulid)$/;

export function taskStoreFaultsOf(facts: Facts, { stores }: TaskServer, entry: Entry): TaskStoreFault[] {
  const faults: TaskStoreFault[] = stores.every((store) => outlivesRequests(store, entry)) ? [] : ['store-per-session'];
  if (!hasSessions(facts, entry)) return faults;
  const isOutside = ({ module }: External): boolean => !/^(<|zod|node:(?!fs|sqlite))/.test(module);
  if (!stores.every((store) => calledBy(facts, store, 'getTask').some(isOutside))) faults.push('store-in-memory');
  const isRandom = ({ module, path }: External): boolean => RANDOM_ID.test(`${module} ${path}`);
  const own = stores.filter(({ kind }) => kind !== 'external');
  const hasRandomIds = (store: Value): boolean =>
    calledBy(facts, store, 'createTask').some(
      (callee) => isRandom(callee) || callee.path.startsWith('InMemoryTaskStore'),
    );
  return own.every(hasRandomIds) ? faults : [...faults, 'guessable-task-ids'];
}

/** It is made when its module loads, or in a function that only sets the route up. */
function outlivesRequests(store: Value, { site }: Entry): boolean {
  const origin = store.kind === 'external' ? store.site : originOf(store);
  if (!origin) return false;
  const maker = bodyOf(origin);
  return maker.type === 'Program' || (maker !== bodyOf(site) && contains(maker, site));
}

function hasSessions(facts: Facts, { site }: Entry): boolean {
  const options = 'arguments' in site && site.arguments[0] ? facts.valuesOf(site.arguments[0]) : [];
  return facts.flow.read(options, 'sessionIdGenerator').length > 0;
}

/** The library functions that one of a store's methods comes to. */
function calledBy(facts: Facts, store: Value, method: string): External[] {
  const implementations = facts.flow.read([store], method);
  const nodes = nodesReachedFrom(facts, functionsAmong(implementations));
  const callees = nodes.flatMap((node) => ('callee' in node ? facts.valuesOf(node.callee) : []));
  return [...implementations, ...callees].filter((value) => value.kind === 'external');
}
