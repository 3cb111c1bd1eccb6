// 2026-07-28 has no requests from server to client. A request that needs input answers `input_required`,
// and the client sends it again with the answers.
import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server';
import type {
  CallToolResult,
  JSONRPCRequest,
  McpServer,
  Result,
  Server,
  ServerContext,
} from '@modelcontextprotocol/server';
import type { Outcome } from './call.js';
import { callsInProgress, lowLevel, SCOPE, scopes } from './context.js';
import type { Owner } from './context.js';
import { answerTo, Exchange, InputRequired } from './exchange.js';
import type { Replay, State } from './exchange.js';
import { release } from './held.js';
import { routingOf, runInScope } from './request-context.js';
import type { Next } from './request-context.js';
import { bindingOf, configuredKeys, isSealed, redeem, refusal } from './request-state.js';
import { askForLinksInstead, linksAccepted } from './url-required.js';

export interface InputRoundsOptions {
  /** False where an HTTP retry may reach another process: a request that cannot be replayed then fails. */
  hold?: boolean;
}

let isKeyChecked = false;
const installed = new WeakMap<Server, InputRoundsOptions>();

/** Lets the server's handlers use `elicit`, `sample` and `requestRoots` with 2026-07-28 clients. */
export function withInputRounds<Wrapped extends McpServer | Server>(
  wrapped: Wrapped,
  options: InputRoundsOptions = {},
): Wrapped {
  const server = lowLevel(wrapped);
  const earlier = installed.get(server);
  installed.set(server, { ...earlier, ...options });
  if (earlier) return wrapped;

  // A weak key should stop the server now, not at its first question.
  if (!isKeyChecked) configuredKeys();
  isKeyChecked = true;
  if (!callsInProgress.has(server)) callsInProgress.set(server, new Set());
  askForLinksInstead(server);
  routingOf(server).serve = (request, ctx, next) => {
    const state = ctx.mcpReq.requestState();
    return isSealed(state) ? retry(server, request, ctx, next, state) : start(server, request, ctx, next);
  };
  return wrapped;
}

/**
 * Marks a handler that is safe to run again from the top after each answer, so that any process can continue it.
 * Up to its last question it must have no effect and compute the same values, except inside `once`.
 * Other handlers wait in memory for their answers.
 */
export function replayable<This, Args extends unknown[] = [ServerContext], Returned = CallToolResult>(
  handler: (this: This, ...args: Args) => Returned,
): (this: This, ...args: Args) => Returned {
  return function (...args) {
    const scope = scopes.getStore();
    if (scope instanceof Exchange) scope.allowReplay();
    return handler.apply(this, args);
  };
}

/** The first statement of a `catch` between a `replayable` handler and its questions. */
export function rethrowInputRequired(error: unknown): void {
  if (error instanceof InputRequired) throw error;
}

/** The first statement of a `catch` that could go on as if a question had been answered. */
export function rethrowUnanswered(error: unknown): void {
  rethrowInputRequired(error);
  if ((error as { code?: unknown } | undefined)?.code === 'REQUEST_TIMEOUT' && scopes.getStore()) throw error;
}

/** Never settles if the question gets no answer. For an ask under a `catch` that cannot be edited. */
export function stopIfUnanswered<Answer>(ask: Promise<Answer>): Promise<Answer> {
  return ask.catch((error: unknown) => {
    const isUnanswered = (error as { code?: unknown } | undefined)?.code === 'REQUEST_TIMEOUT' && scopes.getStore();
    return isUnanswered ? new Promise<never>(() => {}) : Promise.reject(error);
  });
}

function start(
  server: Server,
  request: JSONRPCRequest,
  ctx: ServerContext,
  next: Next,
  earlier?: Replay,
): Promise<Result> {
  const mayHold = !ctx.http || installed.get(server)?.hold !== false;
  const exchange = new Exchange(server, request.params ?? {}, ctx, mayHold, earlier);
  (exchange.ctx.mcpReq as Owner)[SCOPE] = exchange;
  const response = exchange.call.open(ctx);
  const outcome = runInScope(exchange, request, next);
  const calls = ctx.http ? undefined : callsInProgress.get(server)?.add(exchange);
  const finish = (result: Outcome): void => {
    calls?.delete(exchange);
    exchange.finish(result);
  };
  outcome.then(finish, () => finish(outcome));
  return response;
}

async function retry(
  server: Server,
  request: JSONRPCRequest,
  ctx: ServerContext,
  next: Next,
  state: string,
): Promise<Result> {
  const { id, content } = await redeem<State>(state, bindingOf(request.params ?? {}, ctx));

  if ('held' in content) {
    const exchange = release(id);
    if (!(exchange instanceof Exchange)) throw refusal('its request was dropped, or is waiting in another process');
    if (ctx.http) (server as Owner)[SCOPE] = exchange;
    return exchange.resume(ctx);
  }

  if ('links' in content) {
    if (!content.runAgain || !linksAccepted(ctx))
      throw new ProtocolError(ProtocolErrorCode.InternalError, content.links);
    const own = { state: undefined, responses: undefined };
    return start(server, request, asHandlerLeftIt(ctx, own), next, { entries: [], asked: [], own });
  }

  const { entries, asked, own } = content.replay;
  for (const [key, questionId, deadline] of asked) {
    const answer = answerTo(key, ctx);
    if (answer) entries.push([questionId, Date.now() <= deadline ? answer : null]);
  }
  return start(server, request, asHandlerLeftIt(ctx, own), next, content.replay);
}

/** Hides our retry fields from the handler, and from the server's own `requestState.verify`. */
function asHandlerLeftIt(ctx: ServerContext, own: Replay['own']): ServerContext {
  const mcpReq = { ...ctx.mcpReq, requestState: <Value>() => own.state as Value };
  if (own.responses) mcpReq.inputResponses = own.responses;
  else delete mcpReq.inputResponses;
  return { ...ctx, mcpReq };
}
