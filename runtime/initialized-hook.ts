import type { Server } from '@modelcontextprotocol/server';
import { backgroundOf } from './background.js';
import { LISTING_METHODS } from './context.js';
import type { Taps } from './stdio.js';

/** Clients list tools while they start up, and give up on a server that is slow about it. */
const LIST_PATIENCE_MS = 2000;

/** Runs `oninitialized` before the first 2026-07-28 request, as that revision has no handshake to fire it. */
export function initializedHook(server: Server): Taps {
  const background = backgroundOf(server);
  for (const method of LISTING_METHODS) {
    server.use(method, async (request, ctx, next) => {
      await background.whileWorking(LIST_PATIENCE_MS);
      return next(request, ctx);
    });
  }
  background.deliver('notifications/initialized');
  return {};
}
