// A server's era, and the 2026-07-28 request that the running code belongs to.
import { AsyncLocalStorage } from 'node:async_hooks';
import type { Server, ServerContext } from '@modelcontextprotocol/server';

/** The server's method that the project used to call to ask, and the capability that the client needs for it. */
export type Ask = { key: string; method: string; args: unknown[]; needs: [name: string, part?: string | undefined] };

/** A 2026-07-28 request, or work that the handshake used to start. */
export interface Scope {
  server: Server;
  ctx?: ServerContext;
  ask?(ask: Ask): Promise<unknown>;
  abandon?(reason: unknown): void;
  /** Code in its async context always belongs to it, and no other code does. */
  isExclusive?: boolean;
}

/** Set on a handler's `mcpReq`, its asking methods and a per-request HTTP server, which so name their request. */
export const SCOPE = Symbol('scope');
export const asyncScope = new AsyncLocalStorage<Scope>();
/** Code with no async context, or with one that is over, belongs to the oldest of these. */
export const running = new Set<Scope>();
/** The latest `_meta` that each stdio server's client sent. */
export const envelopes = new WeakMap<object, object>();

export function scopeOf(owner?: object): Scope | undefined {
  const entered = asyncScope.getStore();
  const live = [...running].filter(({ isExclusive }) => !isExclusive);
  if (entered && (entered.isExclusive || running.has(entered))) live.unshift(entered);
  return live.find(({ server }) => !owner || server === owner) ?? (owner && Reflect.get(owner, SCOPE));
}

/** An async context slows every promise in the process, so a request that runs alone gets none. */
export function runInScope<Result>(scope: Scope, handle: () => Promise<Result>): Promise<Result> {
  const isAlone = running.add(scope).size === 1 && !asyncScope.getStore();
  return (isAlone ? handle() : asyncScope.run(scope, handle)).finally(() => running.delete(scope));
}

export function lowLevel(server: object): Server {
  return ('server' in server && !('getNegotiatedProtocolVersion' in server) ? server.server : server) as Server;
}

export function isModern(server: Partial<Server>): boolean {
  return (server.getNegotiatedProtocolVersion?.() ?? '') >= '2026-07-28';
}
