// What the other files share: which era a server is in, and which request the running code belongs to.
import { AsyncLocalStorage } from 'node:async_hooks';
import type { RequestOptions, Server, ServerContext } from '@modelcontextprotocol/server';

/** A low-level Server, an McpServer, or anything that has the same methods, such as a test's fake. */
export type ServerWith<Method extends keyof Server> = Pick<Server, Method> | { server: Pick<Server, Method> };

type Callable = (...args: never[]) => unknown;

/** A project's own interface for a server's method, or `any`. A helper keeps the types that the method has there. */
export type Having<Name extends string> = Partial<Record<Name, Callable | undefined>>;
export type ArgumentsOf<Method> = Method extends (...args: infer Args) => unknown ? Args : never;
export type ResultOf<Method extends Callable | undefined> = ReturnType<NonNullable<Method>>;

export interface Question {
  method: string;
  params?: Record<string, unknown> | undefined;
}

/** A 2026-07-28 request, or work that its handshake used to start. Older requests have no scope. */
export interface Scope {
  server: Server;
  ctx?: ServerContext;
  /** Present where the client can be asked. Resolves with its unchecked answer, or undefined if none came. */
  ask?(key: string, question: Question, options?: RequestOptions): Promise<unknown>;
  readonly status?: 'running' | 'suspended' | 'ended';
  readonly journal?: object | undefined;
}

export const scopes = new AsyncLocalStorage<Scope | undefined>();

/** Set on handler contexts and per-request HTTP servers, which name their request even if the async context is lost. */
export const SCOPE = Symbol('scope');

export interface Owner {
  [SCOPE]?: Scope;
}

/** The client's latest description of itself, for code that runs outside a request. */
export const envelopes = new WeakMap<object, object>();

export function scopeOf(owner: object): Scope | undefined {
  const current = scopes.getStore();
  return current?.server === owner ? current : ((owner as Owner)[SCOPE] ?? current);
}

/** The calls that each stdio server is in the middle of, the oldest first. */
export const callsInProgress = new WeakMap<object, Set<Scope>>();

/**
 * A queue or an emitter may run a request's job with no async context, or with that of a request which is over.
 * A stdio server has one client, so then a call that is held can carry the job's question.
 */
export function carrierOf(owner: object): Scope | undefined {
  const scope = scopeOf(owner);
  const calls = callsInProgress.get(owner);
  if (!calls || (scope && (scope.status !== 'ended' || calls.has(scope)))) return scope;
  const held = [...calls].find(({ status, journal }) => status === 'running' && !journal);
  return held ?? scope;
}

export function lowLevel(server: object): Server {
  const isWrapper = 'server' in server && !('getNegotiatedProtocolVersion' in server);
  return (isWrapper ? server.server : server) as Server;
}

export function isModern(server: Partial<Server>): boolean {
  return (server.getNegotiatedProtocolVersion?.() ?? '') >= '2026-07-28';
}

/** The requests that may answer `input_required`. */
export const ASKING_METHODS = ['tools/call', 'prompts/get', 'resources/read'];

export const LISTING_METHODS = [
  'tools/list',
  'prompts/list',
  'resources/list',
  'resources/templates/list',
  'completion/complete',
];
