import type { Library } from '../library.js';
import { LOG_METHODS } from './loggers.js';

/** `<0>` is the first argument that the framework gives to a callback: its request, or its context. */
export const WEB_FRAMEWORKS: Library[] = [
  {
    modules: ['express|fastify|hono|koa|@koa/router|node:{http|https|http2}'],
    pure: ['**<0>{.req|.request}?{.raw}?.{headers|query}.**'],
    // Fastify and pino-http put a logger on the request.
    log: [`**.log.{child().}?${LOG_METHODS}`],
    setup: ['**.log.child'],
  },
  { modules: ['express'], pure: ['**<0>.{get|header|param}'], setup: ['json|raw|text|urlencoded'] },
  { modules: ['koa|@koa/router'], pure: ['**<0>{.request}?.get'] },
  // The context's own `get` gives whatever middleware has stored.
  { modules: ['hono'], pure: ['**<0>.{get|req.{header|query|param}}'], holdsState: ['**<0>.get'] },
  // Making the middleware. What it does to a request is not known.
  { modules: ['cors|helmet|cookie-parser|compression|morgan'], setup: [''] },
  { modules: ['pino-http'], setup: ['|pinoHttp'], logsCallbacks: ['|pinoHttp'] },
  { modules: ['morgan'], logsCallbacks: ['|token|format'] },
  {
    modules: ['express-rate-limit|express-slow-down|@fastify/rate-limit|hono-rate-limiter|koa-ratelimit'],
    limitsCallers: ['|rateLimit|slowDown|rateLimiter|fastifyRateLimit'],
  },
];
