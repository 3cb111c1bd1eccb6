import type { ListRootsResult, Server } from '@modelcontextprotocol/server';
import { type ArgumentsOf, askVia, type ContextWith, type Having, type ResultOf, type ServerWith } from './ask.js';

/** `listRoots()` for clients of either era. */
export function requestRoots<Via extends Having<'listRoots'>>(
  via: Via,
  key: string,
  ...args: ArgumentsOf<Via, 'listRoots'>
): ResultOf<Via, 'listRoots'>;
export function requestRoots(
  via: ServerWith<'listRoots'> | ContextWith<'send'>,
  key: string,
  ...args: Parameters<Server['listRoots']>
): Promise<ListRootsResult>;
export function requestRoots(via: object, key: string, ...given: unknown[]): unknown {
  const [params] = given as [object?];
  // A handler's context has no `listRoots`.
  const asRequest = [{ method: 'roots/list', ...(params && { params }) }, ...given.slice(1)];
  const [method, args] = 'mcpReq' in via ? ['request', asRequest] : ['listRoots', given];
  return askVia(via, 'send', { key, method, args, needs: ['roots'] });
}
