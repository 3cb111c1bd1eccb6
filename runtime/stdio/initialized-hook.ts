import { PROTOCOL_VERSION_META_KEY } from '@modelcontextprotocol/server';
import type { JSONRPCRequest, Server, Transport } from '@modelcontextprotocol/server';
import { isModern } from '../context.js';
import { SERVING_METHODS } from '../methods.js';
import { backgroundOf } from './background.js';

/** Clients list tools while they start up, and give up on a server that is slow about it. */
const LIST_PATIENCE_MS = 2000;

/** Runs `oninitialized` before the first 2026-07-28 request, as that revision has no handshake to fire it. */
export function initializedHook(server: Server, wire: Transport): void {
  const background = backgroundOf(server);
  let hasRun = false;
  const runOnce = (): void => {
    if (hasRun || !isModern(server)) return;
    hasRun = true;
    background.deliver('notifications/initialized');
  };

  for (const method of SERVING_METHODS) {
    const mayAsk = /\/(call|get|read)$/.test(method);
    server.use(method, async (request, ctx, next) => {
      runOnce();
      if (hasRun) await (mayAsk ? background.waitFor(ctx) : background.whileWorking(LIST_PATIENCE_MS));
      return next(request, ctx);
    });
  }

  // The first request may be one that no middleware sees, such as `subscriptions/listen`.
  const receive = wire.onmessage;
  wire.onmessage = (message) => {
    const { method, params } = message as Partial<JSONRPCRequest>;
    const isCandidate = !hasRun && method !== 'server/discover' && params?._meta?.[PROTOCOL_VERSION_META_KEY];
    if (isCandidate && 'id' in message) setImmediate(runOnce);
    receive?.(message);
  };
}
