import type { NotificationOptions } from '@modelcontextprotocol/server';
import { isModern, lowLevel } from '../context.js';
import type { ServerWith } from './ask.js';

/** `createElicitationCompletionNotifier()`. 2026-07-28 has no such notification, so there it does nothing. */
export function completionNotifier(
  via: ServerWith<'createElicitationCompletionNotifier'>,
  ...args: [elicitationId: string, options?: NotificationOptions | undefined]
): () => Promise<void> {
  const server = lowLevel(via);
  return isModern(server) ? () => Promise.resolve() : server.createElicitationCompletionNotifier(...args);
}
