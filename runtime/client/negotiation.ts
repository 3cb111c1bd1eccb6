// Lets a client that was written for the legacy era work with servers of either era.
import { LOG_LEVEL_META_KEY } from '@modelcontextprotocol/client';
import type { Client, Request, RequestOptions } from '@modelcontextprotocol/client';
import { optionsOf } from './sdk-internals.js';
import { negotiateOnConnect } from './connect.js';
import { around, aroundRequests, isRealClient } from './hooks.js';
import { Listener } from './listen.js';
import { acrossRounds, answerEveryRound } from './rounds.js';

export interface NegotiatingOptions {
  /**
   * With 'legacy' the client keeps its sessions, and speaks 2026-07-28 only to servers that refuse the handshake.
   * With 'modern' it probes stdio servers too, which starts each of them twice.
   */
  prefer?: 'modern' | 'legacy';
}

const CACHED = ['listTools', 'listPrompts', 'listResources', 'listResourceTemplates', 'readResource'] as const;

/** Negotiates the protocol version, and carries out on 2026-07-28 the calls that it removed. */
export function withVersionNegotiation<Wrapped extends Client>(
  client: Wrapped,
  options: NegotiatingOptions = {},
): Wrapped {
  if (!isRealClient(client)) return client;
  negotiateOnConnect(client, options.prefer);
  answerEveryRound(client);
  standInForRemovedCalls(client);
  bypassCache(client);
  return client;
}

function standInForRemovedCalls(client: Client): void {
  const listener = new Listener(client);
  let logLevel: unknown;

  const standIn = ({ method, params }: Request, options?: RequestOptions): Promise<unknown> | undefined => {
    if (method === 'ping') return client.discover(options);
    if (method === 'resources/subscribe') return listener.subscribe(String(params?.['uri']), options);
    if (method === 'resources/unsubscribe') return listener.unsubscribe(String(params?.['uri']), options);
    if (method !== 'logging/setLevel') return undefined;
    logLevel = params?.['level'];
    return Promise.resolve();
  };

  // A server logs only for requests that name a level. Before, it sent everything until it was told one.
  const withLevel = (request: Request): Request => {
    const level = logLevel ?? (listener.handles('notifications/message') ? 'debug' : undefined);
    const _meta = { [LOG_LEVEL_META_KEY]: level, ...request.params?._meta };
    return level ? { ...request, params: { ...request.params, _meta } } : request;
  };

  aroundRequests(client, (send, request, options) => {
    if (!isModern(client)) return send(request, options);
    return acrossRounds(options, async (limited) => {
      await listener.refresh();
      return standIn(request, limited)?.then(() => ({})) ?? send(withLevel(request), limited);
    });
  });

  around(client, 'connect', (connect, ...args) => {
    logLevel = undefined;
    return listener.restartAfter(() => connect(...args));
  });

  // A server now asks for the roots whenever it needs them. A proxy may also pass on its own client's handshake.
  around(client, 'notification', (notify, ...args) => {
    const isRemoved = ['notifications/roots/list_changed', 'notifications/initialized'].includes(args[0].method);
    return isRemoved && isModern(client) ? Promise.resolve() : notify(...args);
  });
}

/** Every read reached the server before, so only a client or a call that asks for the cache gets it. */
function bypassCache(client: Client): void {
  const { responseCacheStore, defaultCacheTtlMs } = optionsOf(client);
  if (responseCacheStore || defaultCacheTtlMs !== undefined) return;
  for (const name of CACHED) {
    // They all take their options second.
    around(client, name as 'readResource', (read, ...args) => {
      const [params, options] = args;
      return client.transport ? read(params, { cacheMode: 'refresh', ...options }) : read(...args);
    });
  }
}

function isModern(client: Client): boolean {
  return client.getProtocolEra() === 'modern';
}
