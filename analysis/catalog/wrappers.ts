// The packages that are handed a server, a client or a transport, and import no SDK of their own.
import type { Release } from './frameworks.js';

export interface Wrapper {
  modules: RegExp;
  /** The call that patches the server, and gives it back. */
  call: RegExp;
  /** Earlier releases look for SDK 1's methods, and do nothing to a server that lacks them. */
  worksFrom: Release;
}

const WRAPPERS: Wrapper[] = [{ modules: /^@sentry\//, call: /\bwrapMcpServerWithSentry$/, worksFrom: [10, 48] }];

export function wrapperOf({ module, path }: { module: string; path: string }): Wrapper | undefined {
  return WRAPPERS.find(({ modules, call }) => modules.test(module) && call.test(path));
}

/** General-purpose packages. They log, store or pass on what they are given, and know nothing of MCP. */
const GENERAL_PURPOSE = [
  /^(pino|winston|bunyan|debug|consola|loglevel|log4js|tslog|signale|@logtape\/.+|@sentry\/.+|@opentelemetry\/.+)$/,
  /^(tsyringe|inversify|typedi|awilix|reflect-metadata|@nestjs\/.+|tslib|@babel\/runtime|@swc\/helpers)$/,
  /^(lodash.*|ramda|remeda|es-toolkit|effect|neverthrow|rxjs|p-[a-z-]+|async-mutex|eventemitter3|emittery|zod.*)$/,
  /^(lru-cache|quick-lru|node-cache|@isaacs\/ttlcache|exit-hook|signal-exit|close-with-grace)$/,
  /^(express|fastify|hono|koa|@koa\/router|h3|elysia|commander|yargs)$/,
  /^(react|preact|vue|svelte|solid-js|zustand|jotai|vitest|sinon|@jest\/globals)$/,
];

export function isGeneralPurpose(packageName: string): boolean {
  return GENERAL_PURPOSE.some((names) => names.test(packageName));
}
