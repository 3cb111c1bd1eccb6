// Undoes the changes in SDK 2 that code written for SDK 1's client would notice.
import { ProtocolError, SdkError, SdkErrorCode, SdkHttpError } from '@modelcontextprotocol/client';
import { SERVER_INFO_META_KEY } from '@modelcontextprotocol/client';
import type { Client, RequestOptions } from '@modelcontextprotocol/client';
import { aroundRequests } from './hooks.js';

export function restoreResults(client: Client): void {
  aroundRequests(client, (_request, options, send) => {
    const isModern = client.getProtocolEra() === 'modern';
    return send(options).then((result) => (isModern ? withoutModernFields(result) : result), rethrowAsSdk1);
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

const restored = new WeakSet<Error>();

function rethrowAsSdk1(error: unknown): never {
  // One error is shared by all the requests that a closed connection ends.
  if (!(error instanceof Error) || restored.has(error)) throw error;
  restored.add(error);
  if (error instanceof SdkHttpError) {
    throw Object.assign(error, { code: error.status, message: `Streamable HTTP error: ${error.message}` });
  }
  const local: Record<string, number> = {
    [SdkErrorCode.ConnectionClosed]: -32000,
    [SdkErrorCode.RequestTimeout]: -32001,
  };
  const number = error instanceof ProtocolError ? error.code : error instanceof SdkError && local[error.code];
  if (typeof number === 'number')
    Object.assign(error, { name: 'McpError', message: `MCP error ${number}: ${error.message}` });
  throw error;
}

export function listByPage(client: Client): void {
  // SDK 2 answers with an empty list, unasked, for a server that does not advertise the capability.
  client['_enforceStrictCapabilities'] = true;
  const listAll = client['_listAllPages'].bind(client);
  client['_listAllPages'] = async (
    method: 'tools/list',
    params: Record<string, unknown> | undefined,
    options: (RequestOptions & { cacheMode?: string }) | undefined,
    items: unknown,
    finish?: (page: unknown) => void,
  ) => {
    // The SDK names a cache mode where it needs the whole list itself.
    if (options?.cacheMode) return listAll(method, params, options, items, finish);
    const generation = client['_cache'].captureGeneration(method);
    const page = await client.request({ method, ...(params && { params }) }, options);
    finish?.(page);
    // `callTool` finds output schemas and header parameters there.
    await client['_cache'].write(method, page, generation, client['_freshness'](page));
    return page;
  };
}
