import type { Server } from '@modelcontextprotocol/server';
import { internals } from '../sdk-internals.js';

/**
 * The SDK turns away a message that 2026-07-28 removed, so the server is of the older era while `accept` takes one in.
 * `accept` may end that sooner, by calling its argument.
 */
export function inOlderEra<Result>(server: Server, accept: (restore: () => void) => Result): Result {
  const era = internals(server, '_negotiatedProtocolVersion');
  const version = era._negotiatedProtocolVersion;
  const restore = (): void => void (era._negotiatedProtocolVersion = version);
  era._negotiatedProtocolVersion = undefined;
  try {
    return accept(restore);
  } finally {
    restore();
  }
}
