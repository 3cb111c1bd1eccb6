// Where a gateway takes its caller's headers from, and where it sends them.

/** The request headers whose values tell of a 2026-07-28 request. */
export const PROTOCOL_HEADER = /^mcp-(protocol-version|method|name|param-.+)$/i;

/** Properties of Node's, Express's, Fastify's and the web's request that hold all of its headers. */
export const ALL_HEADERS = /^(headers|rawHeaders|headersDistinct)$/;

/** Methods of a request or its headers that give one header by name. Hono's `header()` with no name gives all. */
export const ONE_HEADER = /^(get|has|header)$/;

export const CLIENT_TRANSPORT = /^(StreamableHTTP|SSE)ClientTransport$/;

/** The module, a space and the path of the calls that make an HTTP request. */
export const HTTP_REQUEST =
  /^(<global> fetch|(axios|got|ky|undici|node-fetch|cross-fetch|superagent) (?!.*(Headers|interceptors)).*|node:https? (request|get))$/;
