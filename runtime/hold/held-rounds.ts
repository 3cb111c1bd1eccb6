// On 2026-07-28 a request that needs input answers `input_required`, and the client sends it again with the answers.
import { isDeepStrictEqual } from 'node:util';
import { INVALID_PARAMS, type McpServer, ProtocolError, type Server } from '@modelcontextprotocol/server';
import { isModern, lowLevel, runInScope, SCOPE } from '../context.js';
import { Call, held } from './call.js';

export const ASKING_METHODS = ['tools/call', 'prompts/get', 'resources/read'];

/** Lets the handlers of a stdio server ask 2026-07-28 clients, and holds each until its answers come. */
export function withHeldRounds<Wrapped extends McpServer | Server>(wrapped: Wrapped): Wrapped {
  const server = lowLevel(wrapped);
  // A test's fake server receives no requests.
  for (const method of typeof server.use === 'function' ? ASKING_METHODS : []) {
    server.use(method, (request, ctx, next) => {
      if (!isModern(server) || SCOPE in ctx.mcpReq) return next(request, ctx);
      if (ctx.http) throw new Error('This copy of mcp-runtime is for stdio. Run mcp-migrate again to serve HTTP.');
      const call = new Call(server, request, ctx);
      const state = String(ctx.mcpReq.requestState());
      if (!state.startsWith('held.')) return call.run(() => runInScope(call, () => next(request, call.ctx)));
      const earlier = held.get(state);
      const isSame = earlier && isDeepStrictEqual(JSON.parse(earlier.request), JSON.parse(call.request));
      if (isSame && held.delete(state)) return earlier.open(ctx.mcpReq);
      throw refusal('it was altered, used or dropped, or was issued for another request or other arguments');
    });
  }
  return wrapped;
}

export function refusal(cause: string): ProtocolError {
  const message = `Invalid requestState: ${cause}. Send the request again without it.`;
  return new ProtocolError(INVALID_PARAMS, message, { reason: 'invalid_request_state' });
}
