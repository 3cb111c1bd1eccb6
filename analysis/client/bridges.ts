// The handlers of a stdio server that run on 2026-07-28 only through a bridge of the copied runtime.
import type { Entry } from '../connections.js';
import type { Facts } from '../facts.js';
import { isExternal, RUNTIME } from '../flow/values.js';
import { type Handler, handlersOf } from '../handlers.js';
import { stdioEntriesOf } from '../stdio.js';

const BRIDGES = new Map([
  ['resources/subscribe', 'subscriptions'],
  ['resources/unsubscribe', 'subscriptions'],
  ['notifications/roots/list_changed', 'rootsChanges'],
]);

export function bridgeFor({ method }: Handler): string | undefined {
  return BRIDGES.get(method ?? '');
}

/** The runtime's names for the bridges that the entry's servers need. */
export function bridgesNeededBy(facts: Facts, entry: Entry): string[] {
  const served = handlersOf(facts).filter(({ servers }) => servers.some((each) => entry.servers.includes(each)));
  return [...new Set(served.flatMap((handler) => bridgeFor(handler) ?? []))];
}

export function hasBridge(facts: Facts, entry: Entry, name: string): boolean {
  const calls = stdioEntriesOf(facts).find((each) => each === entry)?.calls ?? [];
  const options = calls.flatMap((call) => call.arguments.slice(2)).flatMap((node) => facts.valuesOf(node));
  const bridges = facts.flow.read(facts.flow.read(options, 'bridges'), undefined);
  return bridges.some((bridge) => isExternal(bridge, RUNTIME, name));
}
