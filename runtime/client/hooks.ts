import type { Client, Request, RequestOptions } from '@modelcontextprotocol/client';

export type SendRequest = (options: RequestOptions | undefined) => Promise<unknown>;

/** Puts `middleware` around `request`, through which every method of the client sends. */
export function aroundRequests(
  client: Client,
  middleware: (request: Request, options: RequestOptions | undefined, send: SendRequest) => Promise<unknown>,
): void {
  const send = client.request.bind(client) as (...args: unknown[]) => Promise<unknown>;
  const wrapped = (request: Request, second?: object, third?: RequestOptions): Promise<unknown> => {
    if (second && '~standard' in second) return middleware(request, third, (options) => send(request, second, options));
    return middleware(request, second, (options) => send(request, options));
  };
  client.request = wrapped as Client['request'];
}
