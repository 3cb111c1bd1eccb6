// Undoes the changes in SDK 2 that code written for SDK 1's client would notice.
import { ProtocolError, SERVER_INFO_META_KEY } from '@modelcontextprotocol/client';
import type { Client, JSONRPCMessage } from '@modelcontextprotocol/client';
import { restoreError, restoreMessage } from '../compat/sdk1-errors.js';
import { around, aroundRequests, isRealClient } from './hooks.js';
import { restoreHttpError, withSdk1HttpErrors } from './http-errors.js';
import { listByPage } from './lists.js';
import { callListedTools } from './tool-calls.js';

export interface Sdk1Options {
  /** The code of a resource that a 2026-07-28 server does not have. Legacy servers chose between the two. */
  resourceNotFound?: -32002 | -32602;
}

const INVALID_PARAMS = -32602;
const RESOURCE_NOT_FOUND = -32002;
const SERVER_DETAILS = ['getServerCapabilities', 'getServerVersion', 'getInstructions'] as const;

/** As in SDK 1, lists come a page at a time, error messages start with their number, and `code` is an HTTP status. */
export function withSdk1Results<Wrapped extends Client>(client: Wrapped): Wrapped {
  if (!isRealClient(client)) return client;
  restoreResults(client);
  onFailure(client, (error) => {
    restoreHttpError(error);
    restoreMessage(error);
  });
  return client;
}

/** As `withSdk1Results`, and each error has the class and the number that it had in SDK 1. */
export function withSdk1Behaviour<Wrapped extends Client>(client: Wrapped, options: Sdk1Options = {}): Wrapped {
  if (!isRealClient(client)) return client;
  restoreResults(client);
  restoreMissingResources(client, options.resourceNotFound ?? RESOURCE_NOT_FOUND);
  keepServerDetails(client);
  around(client, 'connect', (connect, transport, ...rest) => connect(withSdk1HttpErrors(transport), ...rest));
  aroundRequests(client, async (send, request, limits) => {
    if (limits?.signal?.aborted) throw limits.signal.reason;
    return send(request, limits);
  });
  onFailure(client, (error) => {
    restoreHttpError(error);
    restoreError(error, ProtocolError);
    // The SDK's other errors were plain ones.
    if (error instanceof Error && error.name === 'SdkError') Object.assign(error, { name: 'Error', code: undefined });
  });
  return client;
}

function restoreResults(client: Client): void {
  listByPage(client);
  callListedTools(client);
  aroundRequests(client, (send, request, options) => {
    const isModern = client.getProtocolEra() === 'modern';
    return isModern ? send(request, options).then(withoutModernFields) : send(request, options);
  });
}

function withoutModernFields(result: unknown): unknown {
  const fields = result as { ttlMs?: number; cacheScope?: string; _meta?: Record<string, unknown> };
  delete fields.ttlMs;
  delete fields.cacheScope;
  delete fields._meta?.[SERVER_INFO_META_KEY];
  if (Object.keys(fields._meta ?? {}).length === 0) delete fields._meta;
  return result;
}

function onFailure(client: Client, restore: (error: unknown) => void): void {
  const rethrow = (error: unknown): never => {
    restore(error);
    throw error;
  };
  aroundRequests(client, (send, request, options) => Promise.resolve(send(request, options)).catch(rethrow));
  around(client, 'callTool', (call, ...args) => call(...args).catch(rethrow));
  around(client, 'connect', (connect, ...args) => connect(...args).catch(rethrow));
  around(client, 'notification', (notify, ...args) => Promise.resolve(notify(...args)).catch(rethrow));
}

/** SDK 2 turns a legacy server's -32002 into -32602, and keeps only the URI of its data. */
function restoreMissingResources(client: Client, modernCode: number): void {
  const sent = new Map<string, { code: number; data?: unknown }>();
  const uriOf = (error: unknown): string | undefined => (error as { data?: { uri?: string } } | undefined)?.data?.uri;

  around(client, 'connect', (connect, transport, ...rest) => {
    const { onmessage } = transport;
    transport.onmessage = (message: JSONRPCMessage, extra) => {
      const error = 'error' in message && message.error.code === RESOURCE_NOT_FOUND ? message.error : undefined;
      const uri = uriOf(error);
      if (error && uri !== undefined) sent.set(uri, error);
      onmessage?.(message, extra);
    };
    return connect(transport, ...rest);
  });

  aroundRequests(client, async (send, request, options) => {
    const isModernRead = request.method === 'resources/read' && client.getProtocolEra() === 'modern';
    try {
      return await send(request, options);
    } catch (error) {
      const uri = uriOf(error);
      if (uri === undefined || !(error instanceof ProtocolError) || error.code !== INVALID_PARAMS) throw error;
      const { code, data } = sent.get(uri) ?? { code: isModernRead ? modernCode : error.code, data: error.data };
      // Calls for the same URI that fail together read it in the same turn.
      setTimeout(() => sent.delete(uri));
      throw Object.assign(error, { code, data });
    }
  });
}

/** SDK 2 forgets them on closing. */
function keepServerDetails(client: Client): void {
  const kept = new Map<string, unknown>();
  for (const name of SERVER_DETAILS) {
    around(client, name as 'getInstructions', (get) => get() ?? (kept.get(name) as string | undefined));
  }
  around(client, 'close', (close) => {
    for (const name of SERVER_DETAILS) kept.set(name, client[name]());
    return close();
  });
  around(client, 'connect', (connect, transport, ...rest) => {
    // A session that is rejoined has no handshake to bring new ones.
    if (transport.sessionId === undefined) kept.clear();
    return connect(transport, ...rest);
  });
}
