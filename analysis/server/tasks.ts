// The servers that have a task store.
import { derive, type Facts } from '../flow/facts.js';
import { RUNTIME, type Value } from '../flow/values.js';
import type { Invocation, Node } from '../syntax/nodes.js';
import { constructionsOf } from './constructions.js';
import { type Server, serversAt, serversOf } from './servers.js';

export interface TaskServer {
  server: Server;
  /** The call that is given the store: SDK 1's constructor, or the runtime's `withTasks`. */
  site: Invocation;
  options: Node;
  stores: readonly Value[];
}

export const serversWithTasksOf = derive((facts): TaskServer[] => {
  if (![...facts.flow.files].some(({ text }) => text.includes('taskStore'))) return [];
  const built = serversOf(facts).flatMap((server) =>
    constructionsOf(facts, server).flatMap((site) => withStore(facts, server, site)),
  );
  const wrapped = facts.libraryCalls(RUNTIME, /^withTasks$/).flatMap(({ site }) => {
    return serversAt(facts, site.arguments[0] ?? site).flatMap((server) => withStore(facts, server, site));
  });
  return [...wrapped, ...built.filter(({ server }) => !wrapped.some((each) => each.server === server))];
});

function withStore(facts: Facts, server: Server, site: Invocation): TaskServer | [] {
  const options = site.arguments[1];
  const objects = options ? facts.valuesOf(options).filter(({ kind }) => kind === 'object') : [];
  const stores = facts.flow.read(objects, 'taskStore');
  return options && stores.length ? { server, site, options, stores } : [];
}
