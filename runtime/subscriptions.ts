import { SUBSCRIPTION_ID_META_KEY } from '@modelcontextprotocol/server';
import type { BaseContext, JSONRPCNotification, RequestId, Server } from '@modelcontextprotocol/server';
import { methodOf } from './stdio.js';
import type { Taps } from './stdio.js';

type Handler = (request: object, ctx: BaseContext) => Promise<unknown>;

/** Runs the `resources/subscribe` and `resources/unsubscribe` handlers for 2026-07-28's `subscriptions/listen`. */
export function subscriptions(server: Server): Taps {
  /** The URIs of each open listen that the server's handler accepted. */
  const listens = new Map<unknown, Promise<string[]>>();
  const listeners = new Map<string, number>();
  // One change at a time, so that an unsubscribe never overtakes its subscribe.
  let queue: Promise<unknown> = Promise.resolve();

  const subscribe = async (id: RequestId, uris: string[]): Promise<string[]> => {
    const accepted: string[] = [];
    for (const uri of new Set(uris)) {
      const count = listeners.get(uri) ?? 0;
      if (count === 0 && !(await callHandler(server, 'resources/subscribe', id, uri))) continue;
      listeners.set(uri, count + 1);
      accepted.push(uri);
    }
    return accepted;
  };

  const unsubscribe = async (id: RequestId): Promise<void> => {
    const uris = await listens.get(id);
    listens.delete(id);
    for (const uri of uris ?? []) {
      const count = (listeners.get(uri) ?? 1) - 1;
      if (count > 0) listeners.set(uri, count);
      else if (listeners.delete(uri)) await callHandler(server, 'resources/unsubscribe', id, uri);
    }
  };

  return {
    received(message) {
      if (methodOf(message) !== 'notifications/cancelled') return;
      const id = (message as JSONRPCNotification).params?.['requestId'] as RequestId;
      if (listens.has(id)) queue = queue.then(() => unsubscribe(id));
    },

    async send(message, write) {
      const { method, params } = message as JSONRPCNotification;
      const id = params?._meta?.[SUBSCRIPTION_ID_META_KEY] as RequestId | undefined;
      if (!params || id === undefined) return write(message);

      if (method === 'notifications/subscriptions/acknowledged') {
        const filter = params['notifications'] as { resourceSubscriptions?: string[] };
        const accepting = queue.then(() => subscribe(id, filter.resourceSubscriptions ?? []));
        listens.set(id, accepting);
        queue = accepting;
        const resourceSubscriptions = await accepting;
        const notifications = filter.resourceSubscriptions ? { ...filter, resourceSubscriptions } : filter;
        return write({ jsonrpc: '2.0', method, params: { ...params, notifications } });
      }

      // Waiting also keeps an update that the subscribe handler sends behind the acknowledgement.
      const accepted = await listens.get(id);
      const isRefused = method === 'notifications/resources/updated' && !accepted?.includes(params['uri'] as string);
      if (!isRefused) await write(message);
    },
  };
}

/** False if the handler throws, which is how it refuses a URI. */
async function callHandler(server: Server, method: string, id: RequestId, uri: string): Promise<boolean> {
  const handler = (server['_requestHandlers'] as Map<string, Handler>).get(method);
  if (!handler) return true;
  const mcpReq: BaseContext['mcpReq'] = {
    id,
    method,
    signal: new AbortController().signal,
    requestState: () => undefined,
    send: server.request.bind(server),
    notify: (notification) => server.notification(notification),
  };
  // The stored handler starts by checking the method against the era, which lacks it. This skips that one check.
  server['_negotiatedWireCodec'] = () => {
    delete server['_negotiatedWireCodec'];
    return { validateRequest: (_method: string, value: unknown) => ({ ok: true, value }) };
  };
  try {
    const done = handler({ jsonrpc: '2.0', id, method, params: { uri } }, server['buildContext']({ mcpReq }));
    delete server['_negotiatedWireCodec'];
    await done;
    return true;
  } catch (error) {
    server.onerror?.(error as Error);
    return false;
  }
}
