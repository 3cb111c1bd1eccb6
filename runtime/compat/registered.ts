import type { McpServer } from '@modelcontextprotocol/server';
import { internals } from '../sdk-internals.js';

/** Calls `adapt` with each entry of one of the server's private tables, those that are added later included. */
export function forEachRegistered<Entry>(
  server: McpServer,
  table: '_registeredTools' | '_registeredPrompts',
  adapt: (entry: Entry) => void,
): void {
  const tables = internals(server, table);
  const entries = tables[table] as Record<string, Entry>;
  Object.values(entries).forEach((entry) => adapt(entry));
  tables[table] = new Proxy(entries, {
    set(target, name, entry: Entry) {
      adapt(entry);
      return Reflect.set(target, name, entry);
    },
  });
}
