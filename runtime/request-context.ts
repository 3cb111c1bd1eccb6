// On 2026-07-28, progress and log messages belong to a request. Over HTTP the SDK drops those that name none.
import type {
  JSONRPCRequest,
  LoggingMessageNotification,
  McpServer,
  Result,
  Server,
  ServerContext,
} from '@modelcontextprotocol/server';
import { ASKING_METHODS, envelopes, isModern, LISTING_METHODS, lowLevel, SCOPE, scopeOf, scopes } from './context.js';
import type { Owner, Scope } from './context.js';

type LogParams = LoggingMessageNotification['params'];
export type Next = (request: JSONRPCRequest, ctx: ServerContext) => Promise<Result>;
type Serve = (request: JSONRPCRequest, ctx: ServerContext, next: Next) => Promise<Result>;

interface Routing {
  /** Serves the requests that may ask. */
  serve: Serve;
  byProgressToken: Map<unknown, ServerContext>;
}

// Not a WeakMap, which would keep each per-request HTTP server alive until a full garbage collection.
const ROUTING = Symbol('routing');

/** Lets progress and log messages that are sent through the server reach the 2026-07-28 request they are for. */
export function withRequestContext<Wrapped extends McpServer | Server>(server: Wrapped): Wrapped {
  routingOf(lowLevel(server));
  return server;
}

/** A 2026-07-28 client gets the levels that its request asks for. */
function logToRequest(server: Server, { level, data, logger }: LogParams): Promise<void> | undefined {
  return isModern(server) ? scopeOf(server)?.ctx?.mcpReq.log(level, data, logger) : undefined;
}

export function routingOf(server: Server & { [ROUTING]?: Routing }): Routing {
  return (server[ROUTING] ??= install(server));
}

function install(server: Server): Routing {
  const servePlainly: Serve = (request, ctx, next) => runInScope({ server, ctx }, request, next);
  const routing: Routing = { serve: servePlainly, byProgressToken: new Map() };
  // A test's fake server receives no requests.
  if (typeof server.use !== 'function') return routing;

  for (const method of [...ASKING_METHODS, ...LISTING_METHODS]) {
    const mayAsk = ASKING_METHODS.includes(method);
    server.use(method, (request, ctx, next) => {
      // A legacy request that is made in memory, during a modern one, must not be taken for part of it.
      if (!isModern(server)) return scopes.getStore() ? scopes.run(undefined, next, request, ctx) : next(request, ctx);
      if (!ctx.http && ctx.mcpReq.envelope) envelopes.set(server, ctx.mcpReq.envelope);
      return mayAsk ? routing.serve(request, ctx, next) : servePlainly(request, ctx, next);
    });
  }

  const notify = server.notification.bind(server);
  server.notification = (...args) => {
    const [notification, options] = args;
    const { method, params } = notification;
    if (method === 'notifications/message') return logToRequest(server, params as LogParams) ?? notify(...args);
    const byToken = method === 'notifications/progress' && routing.byProgressToken.get(params?.['progressToken']);
    const httpCtx = (server as Owner)[SCOPE]?.ctx;
    const ctx = byToken || (options?.relatedRequestId !== undefined && httpCtx);
    if (ctx) return ctx.mcpReq.notify(notification);
    // A held handler outlives the server of its first round, which would have dropped this and now would throw.
    return httpCtx && !server.transport ? Promise.resolve() : notify(...args);
  };
  return routing;
}

/** Runs the request's handler so that everything it calls can find `scope`. */
export function runInScope(
  scope: Scope & { ctx: ServerContext },
  request: JSONRPCRequest,
  next: Next,
): Promise<Result> {
  const { server, ctx } = scope;
  if (ctx.http) (server as Owner)[SCOPE] = scope;
  const result = scopes.run(scope, next, request, ctx);
  const token = ctx.mcpReq._meta?.progressToken;
  if (token === undefined) return result;

  const { byProgressToken } = routingOf(server);
  byProgressToken.set(token, ctx);
  return result.finally(() => {
    if (byProgressToken.get(token) === ctx) byProgressToken.delete(token);
  });
}
