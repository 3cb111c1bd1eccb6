import { transportListenersOf } from '../../analysis/server/transport-listeners.js';
import type { Codemod } from '../migration.js';
import { meetsModernClients } from './reached.js';

export const standInForInitialize: Codemod = (migration) => {
  const { facts, edit, imports } = migration;
  const watchers = transportListenersOf(facts).filter(
    ({ role, servers }) => role === 'watches' && meetsModernClients(migration, servers),
  );
  for (const { value } of watchers) edit.wrap(value, `${imports.runtime(value, 'withInitializeStandIn')}(`, ')');
  for (const read of new Set(watchers.flatMap(({ earlier }) => earlier))) {
    edit.wrap(read, `${imports.runtime(read, 'withRealMessagesOnly')}(`, ')');
  }
};
