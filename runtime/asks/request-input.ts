import type * as sdk from '@modelcontextprotocol/server';
import { type Ask, lowLevel } from '../context.js';
import { askVia, callMethod } from './ask.js';
import type { ArgumentsOf, ContextWith, Having, ResultOf, ServerWith } from './ask.js';

type Requester = ServerWith<'request'> | ContextWith<'send'>;

/** `server.request()` and `ctx.mcpReq.send()` for clients of either era. */
export function requestInput<Method extends sdk.RequestMethod>(
  via: Requester,
  key: string,
  request: { method: Method; params?: Record<string, unknown> },
  options?: sdk.RequestOptions,
): Promise<sdk.ResultTypeMap[Method]>;
export function requestInput<Schema extends sdk.StandardSchemaV1>(
  via: Requester,
  key: string,
  request: sdk.Request,
  resultSchema: Schema,
  options?: sdk.RequestOptions,
): Promise<sdk.StandardSchemaV1.InferOutput<Schema>>;
export function requestInput<Via extends Having<'request' | 'send'>>(
  via: Via,
  key: string,
  ...args: ArgumentsOf<Via, 'request' | 'send'>
): ResultOf<Via, 'request' | 'send'>;
export function requestInput(via: object, key: string, ...args: unknown[]): unknown {
  const needs = capabilityFor(args[0] as sdk.Request);
  if (needs) return askVia(via, 'send', { key, method: 'request', args, needs });
  return 'mcpReq' in via ? callMethod(via.mcpReq as object, 'send', args) : callMethod(lowLevel(via), 'request', args);
}

/** Undefined for a request that is no question. */
function capabilityFor({ method, params = {} }: sdk.Request): Ask['needs'] | undefined {
  const usesTools = params['tools'] || params['toolChoice'];
  if (method === 'sampling/createMessage') return ['sampling', usesTools ? 'tools' : undefined];
  if (method === 'elicitation/create') return ['elicitation', params['mode'] === 'url' ? 'url' : 'form'];
  return method === 'roots/list' ? ['roots'] : undefined;
}
