// Over HTTP, SDK 2 aborts a 2026-07-28 request's signal just after the response. SDK 1 did so only for a cancellation.
import type { McpServer, Server } from '@modelcontextprotocol/server';
import { SERVING_METHODS } from '../methods.js';

/** Keeps a handler's signal from aborting once the handler is done, so that the work which it started goes on. */
export function withLastingSignals<Wrapped extends McpServer | Server>(wrapped: Wrapped): Wrapped {
  const server: Server = 'getClientVersion' in wrapped ? wrapped : wrapped.server;
  // A test's fake server receives no requests.
  for (const method of typeof server?.use === 'function' ? SERVING_METHODS : []) {
    server.use(method, async (request, ctx, next) => {
      const { signal, envelope } = ctx.mcpReq;
      if (!ctx.http || !envelope || signal.aborted) return next(request, ctx);
      const lasting = new AbortController();
      const abort = (): void => lasting.abort(signal.reason);
      signal.addEventListener('abort', abort);
      try {
        return await next(request, { ...ctx, mcpReq: { ...ctx.mcpReq, signal: lasting.signal } });
      } finally {
        signal.removeEventListener('abort', abort);
      }
    });
  }
  return wrapped;
}
