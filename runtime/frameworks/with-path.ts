/** mcp-handler 2 answers at any path that reaches it. Checks that are keyed by the path rely on there being one. */
export function withPath(
  handler: (request: Request) => Promise<Response>,
  path: string,
): (request: Request) => Promise<Response> {
  return async (request) =>
    new URL(request.url).pathname === path ? handler(request) : new Response('Not found', { status: 404 });
}
