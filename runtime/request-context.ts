// On 2026-07-28, progress and log messages belong to a request, and a log message needs a level that it asked for.
import type {
  LoggingMessageNotification,
  McpServer,
  Notification,
  Server,
  ServerContext,
} from '@modelcontextprotocol/server';
import { envelopes, isModern, lowLevel, runInScope, running, SCOPE, scopeOf } from './context.js';
import { SERVING_METHODS } from './methods.js';

const LOG = 'notifications/message';
const INSTALLED = Symbol('request context');
const MAX_EARLY_LOGS = 1000;

/** Lets the progress and log messages that are sent through the server reach the 2026-07-28 request they are for. */
export function withRequestContext<Wrapped extends McpServer | Server>(wrapped: Wrapped): Wrapped {
  const server = lowLevel(wrapped);
  // A test's fake server receives no requests.
  if (typeof server.use !== 'function' || INSTALLED in server) return wrapped;
  Reflect.set(server, INSTALLED, true);
  const send = server.notification.bind(server);
  /** What a stdio server logs before its client has shown that it is of the older era. */
  let earlyLogs: Notification[] | undefined = [];

  for (const method of ['initialize', ...SERVING_METHODS]) {
    server.use(method, (request, ctx, next) => {
      if (isModern(server)) return serveModern(server, ctx, (scoped) => next(request, scoped));
      for (const log of earlyLogs ?? []) send(log).catch(() => {});
      earlyLogs = undefined;
      return next(request, ctx);
    });
  }

  server.notification = async (notification, options) => {
    const isLog = notification.method === LOG;
    if (!isModern(server)) {
      if (!isLog || !earlyLogs || !envelopes.has(server)) return send(notification, options);
      return void (earlyLogs.length < MAX_EARLY_LOGS && earlyLogs.push(notification));
    }
    const ctx = scopeOf(server)?.ctx;
    if (isLog) return ctx?.mcpReq.notify(notification);
    const isForRequest = notification.method === 'notifications/progress' || options?.relatedRequestId !== undefined;
    const recipient = isForRequest && (ownerOfToken(server, notification) ?? (ctx?.http && ctx));
    if (recipient) return recipient.mcpReq.notify(notification);
    // A held handler outlives the server of its first round, which would have dropped this and now would throw.
    if (server.transport || !ctx?.http) return send(notification, options);
  };
  return wrapped;
}

function serveModern<Result>(
  server: Server,
  ctx: ServerContext,
  next: (ctx: ServerContext) => Promise<Result>,
): Promise<Result> {
  // A call that may ask has its scope already.
  if (SCOPE in ctx.mcpReq) return next(ctx);
  const notify = async (notification: Notification): Promise<void> => {
    // Over HTTP the server closes with its response, while work that the handler started may go on.
    if (ctx.http && !server.transport) return;
    return notification.method === LOG ? logTo(ctx, notification) : ctx.mcpReq.notify(notification);
  };
  // Every request pays for this, and spreads are slow.
  const scope = { server, ctx: Object.assign({}, ctx, { mcpReq: Object.assign({}, ctx.mcpReq, { notify }) }) };
  if (!ctx.http) return runInScope(scope, () => next(scope.ctx));
  Reflect.set(server, SCOPE, scope);
  return next(scope.ctx);
}

function logTo({ mcpReq }: ServerContext, { params }: Notification): Promise<void> {
  const { level, data, logger } = params as LoggingMessageNotification['params'];
  return mcpReq.log(level, data, logger);
}

function ownerOfToken(server: Server, { params }: Notification): ServerContext | undefined {
  const token = params?.['progressToken'];
  if (token === undefined) return undefined;
  return [...running].find((scope) => scope.server === server && scope.ctx?.mcpReq._meta?.progressToken === token)?.ctx;
}
