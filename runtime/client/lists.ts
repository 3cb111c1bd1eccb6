// SDK 1's lists came a page at a time.
import type { Client } from '@modelcontextprotocol/client';
import { requestUnadvertisedLists } from './sdk-internals.js';
import { around, aroundRequests } from './hooks.js';

const LISTS = ['listTools', 'listPrompts', 'listResources', 'listResourceTemplates'] as const;
/** SDK 2 fetches a single page only when it is given a cursor. This one is never sent. */
const FIRST_PAGE = 'mcp-runtime:first-page';

export function listByPage(client: Client): void {
  requestUnadvertisedLists(client);
  for (const name of LISTS) {
    // They all take the same arguments.
    around(client, name as 'listTools', (list, ...args) => {
      const [params, options] = args;
      if (!client.transport || params?.cursor !== undefined || options?.cacheMode) return list(...args);
      return list({ ...params, cursor: FIRST_PAGE }, options);
    });
  }
  aroundRequests(client, (send, request, options) => {
    const { cursor, ...params } = request.params ?? {};
    if (cursor !== FIRST_PAGE) return send(request, options);
    return send({ method: request.method, ...(Object.keys(params).length > 0 && { params }) }, options);
  });
}
