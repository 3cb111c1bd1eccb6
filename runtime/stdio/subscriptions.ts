import { randomUUID } from 'node:crypto';
import { METHOD_NOT_FOUND, SUBSCRIPTION_ID_META_KEY } from '@modelcontextprotocol/server';
import type * as sdk from '@modelcontextprotocol/server';
import { isModern } from '../context.js';
import { inOlderEra } from './older-era.js';

type Method = 'resources/subscribe' | 'resources/unsubscribe';

/** Runs the `resources/subscribe` and `resources/unsubscribe` handlers for 2026-07-28's `subscriptions/listen`. */
export function subscriptions(server: sdk.Server, wire: sdk.Transport): void {
  const isAccepted = handlerCaller(server, wire);
  /** The URIs of each open listen that the server's handler accepted. */
  const listens = new Map<unknown, Promise<string[]>>();
  const listeners = new Map<string, number>();
  // One change at a time, so that an unsubscribe never overtakes its subscribe.
  let queue: Promise<unknown> = Promise.resolve();

  const subscribe = async (uris: string[]): Promise<string[]> => {
    const accepted: string[] = [];
    for (const uri of new Set(uris)) {
      const count = listeners.get(uri) ?? 0;
      if (count === 0 && !(await isAccepted('resources/subscribe', uri))) continue;
      listeners.set(uri, count + 1);
      accepted.push(uri);
    }
    return accepted;
  };

  const unsubscribe = async (id: unknown): Promise<void> => {
    const uris = await listens.get(id);
    listens.delete(id);
    for (const uri of uris ?? []) {
      const count = (listeners.get(uri) ?? 1) - 1;
      if (count > 0) listeners.set(uri, count);
      else if (listeners.delete(uri)) await isAccepted('resources/unsubscribe', uri);
    }
  };

  const { onmessage: receive, send: write } = wire;
  wire.onmessage = (message) => {
    const { method, params } = message as sdk.JSONRPCNotification;
    const id = params?.['requestId'];
    if (method === 'notifications/cancelled' && listens.has(id)) queue = queue.then(() => unsubscribe(id));
    receive?.(message);
  };

  wire.send = async (message, options) => {
    const { method, params } = message as sdk.JSONRPCNotification;
    const id = params?._meta?.[SUBSCRIPTION_ID_META_KEY];
    if (!params || id === undefined) return write(message, options);

    if (method === 'notifications/subscriptions/acknowledged') {
      const filter = params['notifications'] as { resourceSubscriptions?: string[] };
      const accepting = queue.then(() => subscribe(filter.resourceSubscriptions ?? []));
      listens.set(id, accepting);
      queue = accepting;
      const resourceSubscriptions = await accepting;
      const notifications = filter.resourceSubscriptions ? { ...filter, resourceSubscriptions } : filter;
      return write({ jsonrpc: '2.0', method, params: { ...params, notifications } });
    }

    // Waiting also keeps an update that the subscribe handler sends behind the acknowledgement.
    const accepted = await listens.get(id);
    const isRefused = method === 'notifications/resources/updated' && !accepted?.includes(params['uri'] as string);
    if (!isRefused) await write(message, options);
  };
}

/** Makes an older client's request, and keeps the response off the wire. A handler refuses a URI by throwing. */
function handlerCaller(server: sdk.Server, wire: sdk.Transport): (method: Method, uri: string) => Promise<boolean> {
  const dispatch = server.transport?.onmessage;
  const waiting = new Map<unknown, (isAccepted: boolean) => void>();
  for (const method of ['resources/subscribe', 'resources/unsubscribe']) {
    server.use(method, (request, ctx, next) => {
      if (!isModern(server)) return next(request, ctx);
      // The SDK picks the era's schema and then reads `params`, after which the handler must see the true era.
      return inOlderEra(server, (restore) => {
        const params = { enumerable: true, get: () => (restore(), request.params) };
        return next(Object.defineProperty({ ...request }, 'params', params), ctx);
      });
    });
  }

  const write = wire.send;
  wire.send = async (message, options) => {
    const { id, error } = message as Partial<sdk.JSONRPCErrorResponse>;
    const resolve = waiting.get(id);
    if (!resolve) return write(message, options);
    waiting.delete(id);
    const isRefused = error && error.code !== METHOD_NOT_FOUND;
    if (isRefused) server.onerror?.(new Error(error.message));
    resolve(!isRefused);
  };

  return (method, uri) =>
    new Promise((resolve) => {
      const id = randomUUID();
      waiting.set(id, resolve);
      inOlderEra(server, () => dispatch?.({ jsonrpc: '2.0', id, method, params: { uri } }));
    });
}
