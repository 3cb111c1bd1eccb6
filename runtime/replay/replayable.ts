// Input rounds for a server with handlers that can be replayed.
import type { CallToolResult, McpServer, Server, ServerContext } from '@modelcontextprotocol/server';
import { asyncScope, isModern, lowLevel, SCOPE } from '../context.js';
import { ASKING_METHODS, withHeldRounds } from '../hold/held-rounds.js';
import { InputRequired, ReplayCall, type ReplayOptions } from './replay-call.js';
import { configuredKeys } from './sealed-state.js';

/** Lets the handlers of a stdio server ask 2026-07-28 clients. Those that are not `replayable` are held. */
export function withReplayRounds<Given extends McpServer | Server>(given: Given, options: ReplayOptions = {}): Given {
  // A weak key should stop the server now, not at its first question.
  configuredKeys();
  const server = lowLevel(given);
  for (const method of typeof server.use === 'function' ? ASKING_METHODS : []) {
    server.use(method, (request, ctx, next) => {
      if (!isModern(server) || SCOPE in ctx.mcpReq || ctx.http) return next(request, ctx);
      const call = new ReplayCall(server, request, ctx);
      return call.serve(() => next(request, call.ctx), options);
    });
  }
  return withHeldRounds(given);
}

/**
 * Marks a handler that is safe to run again from the top after each answer, so that any process can continue it.
 * Up to its last question it must have no effect and compute the same values, except inside `once`.
 */
export function replayable<This, Args extends unknown[] = [ServerContext], Returned = CallToolResult>(
  handler: (this: This, ...args: Args) => Returned,
): (this: This, ...args: Args) => Returned {
  return function (...args) {
    const entered = asyncScope.getStore();
    const tracked = entered instanceof ReplayCall && entered.isTracked ? entered : undefined;
    const call: unknown = args.map((arg) => Object(arg).mcpReq?.[SCOPE]).find(Boolean) ?? tracked;
    if (!(call instanceof ReplayCall)) return handler.apply(this, args);
    if (!call.journal) call.startJournal();
    return asyncScope.run(call, () => handler.apply(this, args));
  };
}

/** Starts a `catch` between a `replayable` handler and its questions, where that `catch` cannot imply consent. */
export function rethrowInputRequired(error: unknown): void {
  if (error instanceof InputRequired) throw error;
}
