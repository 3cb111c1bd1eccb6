// Serves 2026-07-28 on a route that keeps its Streamable HTTP transport. Such a request has no session,
// so it takes the route's way to a new one, past every check on that way, and is told apart at the end.
import {
  createMcpHandler,
  isInitializeRequest,
  isLegacyRequest,
  readRequestBody,
  WebStandardStreamableHTTPServerTransport as WebTransport,
} from '@modelcontextprotocol/server';
import type * as sdk from '@modelcontextprotocol/server';
import { internals } from '../sdk-internals.js';
import { listeningCallerOf } from './caller.js';
import { announceToCaller, ListenStream } from './listen.js';
import { offerNoChanges } from './no-listening.js';
import { checkSample } from '../start-up.js';

export interface HttpOptions {
  /** `reject` serves 2026-07-28 alone. */
  legacy?: 'reject';
  /** False for a route that never announces a change, where a `subscriptions/listen` stream would only stay open. */
  listen?: boolean;
}

type RequestOptions = Parameters<WebTransport['handleRequest']>[1];

const ENVELOPE_KEY = /^io\.modelcontextprotocol\/(protocolVersion|clientCapabilities|clientInfo)$/;
const VERSION_HEADER = 'mcp-protocol-version';

checkSample(
  () => new WebTransport(),
  (sample) => internals(sample, '_maxRequestBodySize', '_enableJsonResponse'),
);

/** Whether a request is of 2026-07-28, or is meant to be: the SDK answers one whose `_meta` is missing or partial. */
export function isModernRequest(body: unknown, request?: unknown): boolean {
  const { method, params } = Object(body) as Partial<sdk.JSONRPCRequest>;
  if (typeof method !== 'string') return false;
  const headers = Object(Object(request).headers);
  const version: unknown = typeof headers.get === 'function' ? headers.get(VERSION_HEADER) : headers[VERSION_HEADER];
  const namesModern = typeof version === 'string' && version >= '2026-07-28';
  return (
    namesModern ||
    method === 'server/discover' ||
    Object.keys(params?._meta ?? {}).some((key) => ENVELOPE_KEY.test(key))
  );
}

/** Whether a request is one that comes with no session: an older client's `initialize`, or any of 2026-07-28. */
export function needsNoSession(body: unknown, request?: unknown): boolean {
  return isInitializeRequest(body) || isModernRequest(body, request);
}

/**
 * `server.connect(transport)` for clients of either era. The transport's first request decides.
 * An older client's connects the two. A 2026-07-28 request is answered by the server alone, and closes the transport.
 */
export async function connectHttp(
  server: sdk.McpServer | sdk.Server,
  transport: Pick<sdk.Transport, 'start' | 'close'>,
  { legacy, listen = true }: HttpOptions = {},
): Promise<void> {
  if (!legacy && isFake(transport)) return server.connect(transport as sdk.Transport);
  // Node's transport hands each request to a web-standard one, which holds its options.
  const holdsOptions = (part: unknown): boolean => '_enableJsonResponse' in Object(part);
  const web = ([transport, ...Object.values(transport)].find(holdsOptions) ?? transport) as WebTransport;
  const settings = internals(web, '_maxRequestBodySize', '_enableJsonResponse');
  const maxRequestBodySize = settings._maxRequestBodySize;
  const serveLegacy = web.handleRequest.bind(web);
  const low = 'getCapabilities' in server ? server : server.server;

  const serveModern = async (request: Request, options: RequestOptions): Promise<Response> => {
    const caller = (): string => listeningCallerOf(request, options?.authInfo);
    const common: sdk.CreateMcpHandlerOptions = {
      legacy: 'reject',
      // With nothing on offer a listen ends at once. Any other needs a `ListenStream`.
      maxSubscriptions: listen ? 0 : 1,
      maxRequestBodySize,
      responseMode: settings._enableJsonResponse ? 'json' : 'auto',
      onerror: (error) => web.onerror?.(error),
      logger: { debug: () => {}, warn: () => {} },
    };
    const isListen = listen && request.headers.get('mcp-method') === 'subscriptions/listen';
    const body = isListen && (options?.parsedBody ?? (await readJson(request, maxRequestBodySize)));
    const listener = body ? new ListenStream(server, caller(), { ...options, request }) : undefined;
    if (!listener?.takePlace()) {
      announceToCaller(low, caller);
      // A handler that waits for an answer outlives its response, and McpServer would then keep its changes to itself.
      if ('isConnected' in server) server.isConnected = () => true;
      return createMcpHandler(() => (listen ? server : offerNoChanges(server)), common).fetch(request, options);
    }
    const parsedBody = structuredClone(body);
    const open = (): Promise<sdk.Server> => listener.open(Object(parsedBody).params?.notifications);
    const handler = createMcpHandler(open, { ...common, maxSubscriptions: 1, bus: listener });
    const response = await handler.fetch(request, { ...options, parsedBody });
    if (!listener.isStreaming) await listener.close();
    return response;
  };

  web.handleRequest = async (request, options) => {
    web.handleRequest = serveLegacy;
    if (!legacy && (await isLegacyRequest(request, options?.parsedBody, { maxRequestBodySize }))) {
      await server.connect(transport as sdk.Transport);
      return serveLegacy(request, options);
    }
    try {
      return (await refusalBy(web, request)) ?? (await serveModern(request, options));
    } finally {
      whenDone(low, () => void transport.close());
    }
  };
}

/** A test's stand-in, or a transport whose `handleRequest` a test has replaced, would never get to connect. */
function isFake(transport: object): boolean {
  const handle = Object(Reflect.get(transport, 'handleRequest'));
  return 'mock' in handle || 'isSinonProxy' in handle || !Object.keys(transport).some((name) => name.startsWith('_'));
}

/** The transport checks its `allowedHosts` and `allowedOrigins` first, and then answers 405 to a method it lacks. */
async function refusalBy(web: WebTransport, { url, headers }: Request): Promise<Response | undefined> {
  const { onerror } = web;
  const errors: Error[] = [];
  web.onerror = (error) => errors.push(error);
  const response = await web.handleRequest(new Request(url, { method: 'PUT', headers }));
  Object.assign(web, { onerror });
  if (response.status === 405) return undefined;
  for (const error of errors) onerror?.(error);
  return response;
}

/** Undefined for a body that is too large or no JSON, which the SDK then answers. */
async function readJson(request: Request, maxBytes: number): Promise<unknown> {
  try {
    const read = await readRequestBody(request.clone(), maxBytes);
    return read.tooLarge ? undefined : JSON.parse(read.text);
  } catch {
    return undefined;
  }
}

/** A streamed response is returned while its handler still runs. */
function whenDone(server: sdk.Server, finish: () => void): void {
  if (!server.transport) return finish();
  const { onclose } = server;
  server.onclose = () => {
    onclose?.();
    finish();
  };
}
