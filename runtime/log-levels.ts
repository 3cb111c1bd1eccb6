import { LOG_LEVEL_META_KEY } from '@modelcontextprotocol/server';
import type { Server, ServerContext } from '@modelcontextprotocol/server';
import { SERVING_METHODS } from './methods.js';

const SET_LEVEL = 'logging/setLevel';

/** On 2026-07-28 each request names its log level. This runs the `logging/setLevel` handler when that changes. */
export function withLevelRequests<Wrapped extends Server>(server: Wrapped): Wrapped {
  // A test's fake server receives no requests.
  if (typeof server.use !== 'function') return server;
  let handler: ((request: object, ctx: ServerContext) => unknown) | undefined;
  let current: unknown;

  const setHandler = server.setRequestHandler.bind(server) as (...args: unknown[]) => void;
  server.setRequestHandler = (...args: unknown[]) => {
    if (args[0] === SET_LEVEL) handler = args[1] as typeof handler;
    setHandler(...args);
  };

  for (const method of SERVING_METHODS) {
    server.use(method, async (request, ctx, next) => {
      const level = (ctx.mcpReq.envelope as Record<string, unknown> | undefined)?.[LOG_LEVEL_META_KEY];
      if (level !== undefined && level !== current) {
        current = level;
        try {
          await handler?.({ method: SET_LEVEL, params: { level } }, ctx);
        } catch (error) {
          // A level that the handler refuses never made other requests fail.
          server.onerror?.(error as Error);
        }
      }
      return next(request, ctx);
    });
  }
  return server;
}
