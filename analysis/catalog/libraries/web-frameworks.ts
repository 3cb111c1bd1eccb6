import type { Library } from '../library.js';
import { LOG_METHODS } from './loggers.js';

/** `<0>` is the first argument that the framework gives to a callback: its request, or its context. */
export const WEB_FRAMEWORKS: Library[] = [
  {
    modules: ['express|fastify|hono|koa|@koa/router|node:{http|https|http2}'],
    pure: ['**<0>{.req|.request}?{.raw}?.{get|header|query|param|headers.**|query.**}'],
    log: [`**.log.${LOG_METHODS}`],
  },
];
