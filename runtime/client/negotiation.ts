// Lets a client that was written for the legacy era work with servers of either era.
// It relies on members that the SDK keeps private, so keep @modelcontextprotocol/client on ~2.6.
import { LOG_LEVEL_META_KEY } from '@modelcontextprotocol/client';
import type { Client, Request, RequestOptions } from '@modelcontextprotocol/client';
import { aroundRequests } from './hooks.js';
import { negotiateOnConnect } from './connect.js';
import { Listener } from './listen.js';
import { acrossRounds } from './rounds.js';
import { listByPage, restoreResults } from './sdk1.js';

export interface NegotiatingOptions {
  /** With 'legacy' the client keeps its sessions, and speaks 2026-07-28 only to servers that refuse the handshake. */
  prefer?: 'modern' | 'legacy';
}

/** Negotiates the protocol version, and carries out on 2026-07-28 the calls that it removed. */
export function withVersionNegotiation<Wrapped extends Client>(
  client: Wrapped,
  options: NegotiatingOptions = {},
): Wrapped {
  if (!isRealClient(client)) return client;
  negotiateOnConnect(client, options.prefer ?? 'modern');
  standInForRemovedCalls(client);
  return client;
}

/** As in SDK 1, lists come a page at a time, error messages start with their number, and `code` is an HTTP status. */
export function withSdk1Results<Wrapped extends Client>(client: Wrapped): Wrapped {
  if (!isRealClient(client)) return client;
  restoreResults(client);
  listByPage(client);
  return client;
}

/** False for a test's mock, which is left as it is. */
function isRealClient(client: Client): boolean {
  return client['_requestHandlers'] instanceof Map;
}

function standInForRemovedCalls(client: Client): void {
  const isModern = (): boolean => client.getProtocolEra() === 'modern';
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

  aroundRequests(client, (request, options, send) => {
    if (!isModern()) return send(options);
    return acrossRounds(options, async (limited) => {
      await listener.refresh();
      return standIn(request, limited)?.then(() => ({})) ?? send(limited);
    });
  });

  const connect = client['_connectNegotiated'];
  client['_connectNegotiated'] = async (...args: unknown[]) => {
    logLevel = undefined;
    listener.reset();
    await connect(...args);
    await listener.refresh();
  };

  // A server logs only for requests that name a level. Before, it sent everything until it was told one.
  const envelope = client['_outboundMetaEnvelope'].bind(client);
  client['_outboundMetaEnvelope'] = () => {
    const meta = envelope();
    const level = logLevel ?? (listener.handles('notifications/message') ? 'debug' : undefined);
    return meta && level ? { ...meta, [LOG_LEVEL_META_KEY]: level } : meta;
  };

  // A server now asks for the roots whenever it needs them. A proxy may also pass on its own client's handshake.
  const notify = client.notification.bind(client);
  client.notification = (...args) => {
    const isRemoved = ['notifications/roots/list_changed', 'notifications/initialized'].includes(args[0].method);
    return isRemoved && isModern() ? Promise.resolve() : notify(...args);
  };

  // Questions inside a result get what requests from the server got: the fallback handler, and no limit in number.
  const handlerOf = client['_getRequestHandler'].bind(client);
  client['_getRequestHandler'] = (method) => handlerOf(method) ?? client.fallbackRequestHandler;
  const chosen = client['_options'] ?? {};
  client['_inputRequiredDriverConfig'].maxRounds = chosen.inputRequired?.maxRounds ?? Infinity;

  // Every read reached the server before, so only a client or a call that asks for the cache gets it.
  const readCache = client['_serveFromCache'].bind(client);
  client['_serveFromCache'] = async (method: string, key: unknown, options?: { cacheMode?: string }) => {
    const isWanted = options?.cacheMode ?? chosen.responseCacheStore ?? chosen.defaultCacheTtlMs;
    return isWanted === undefined ? undefined : readCache(method, key, options);
  };
}
