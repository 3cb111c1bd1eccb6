// Hands a Hono request to the SDK's transport as @hono/mcp took it.
import type { AuthInfo, WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/server';

interface HonoContext {
  req: { raw: Request; text(): Promise<string> };
  get(name: never): unknown;
  newResponse(body: never, init: never): Response;
}

export async function handleHonoRequest(
  transport: Pick<WebStandardStreamableHTTPServerTransport, 'handleRequest'>,
  c: HonoContext,
  parsedBody?: unknown,
): Promise<Response> {
  const { url, method, signal, bodyUsed } = c.req.raw;
  const headers = new Headers(c.req.raw.headers);
  // @hono/mcp served a client that names either type, or none. The SDK wants both named.
  const accepted = method === 'GET' ? /text\/event-stream|\*\/\*/ : /application\/json|text\/event-stream|\*\/\*/;
  if (accepted.test(headers.get('accept') ?? '*/*')) headers.set('accept', 'application/json, text/event-stream');
  // Hono keeps a body that middleware has read.
  const body = method === 'POST' && !(bodyUsed && parsedBody) ? await c.req.text() : null;
  const authInfo = c.get('auth' as never) as AuthInfo | undefined;
  const request = new Request(url, { method, headers, signal, body });
  const response = await transport.handleRequest(request, { parsedBody, ...(authInfo && { authInfo }) });
  // This adds the headers that were set with `c.header()`.
  return c.newResponse(response.body as never, response as never);
}
