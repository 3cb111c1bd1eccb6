// The requests whose handlers are waiting in this process for a retry.
import { clearTimeout, setTimeout } from 'node:timers';
import type { Transport } from '@modelcontextprotocol/server';

export const MAX_HELD = 1000;
export const MAX_TIMER_MS = 2 ** 31 - 1;

export interface Held {
  abandon(why: string): void;
}

const held = new Map<string, { request: Held; connection: Transport | undefined; stopTimer: () => void }>();
const watched = new WeakSet<Transport>();

/** Calls `action` at a time, without keeping the process alive for it. Returns a function that calls it off. */
export function at(time: number, action: () => void): () => void {
  const timer = setTimeout(action, Math.max(0, Math.min(time - Date.now(), MAX_TIMER_MS))).unref();
  return () => clearTimeout(timer);
}

/** `connection` is the one that the retry has to come over, if there is only one. */
export function hold(id: string, request: Held, expiresAt: number, connection: Transport | undefined): void {
  const [oldest] = held.keys();
  if (oldest && held.size >= MAX_HELD) release(oldest)?.abandon(`more than ${MAX_HELD} requests were waiting`);
  const stopTimer = at(expiresAt, () => release(id)?.abandon('the client did not come back'));
  held.set(id, { request, connection, stopTimer });
  if (connection && !watched.has(connection)) abandonOnClose(connection);
}

export function release(id: string): Held | undefined {
  const entry = held.get(id);
  held.delete(id);
  entry?.stopTimer();
  return entry?.request;
}

function abandonOnClose(connection: Transport): void {
  watched.add(connection);
  const { onclose } = connection;
  connection.onclose = () => {
    for (const [id, entry] of held) {
      if (entry.connection === connection) release(id)?.abandon('the connection closed');
    }
    onclose?.();
  };
}
