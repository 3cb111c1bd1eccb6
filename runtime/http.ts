// Serves 2026-07-28 on a route that keeps its Streamable HTTP transport. Such a request has no session,
// so it takes the route's way to a new one, past every check on that way, and is told apart at the end.
import {
  createMcpHandler,
  InMemoryServerEventBus,
  isInitializeRequest,
  isLegacyRequest,
  PROTOCOL_VERSION_META_KEY,
} from '@modelcontextprotocol/server';
import type {
  McpServer,
  Server,
  ServerEvent,
  ServerNotifier,
  Transport,
  WebStandardStreamableHTTPServerTransport as WebTransport,
} from '@modelcontextprotocol/server';

export interface HttpOptions {
  /** `reject` serves 2026-07-28 alone. */
  legacy?: 'reject';
}

/** A `subscriptions/listen` stream outlives the server that opened it, so all of them share this. */
const bus = new InMemoryServerEventBus();
const MOST_LISTENERS = 1024;

/** Announces a change to the 2026-07-28 clients that listen for it on this process. */
export const notify: ServerNotifier = {
  toolsChanged: () => bus.publish({ kind: 'tools_list_changed' }),
  promptsChanged: () => bus.publish({ kind: 'prompts_list_changed' }),
  resourcesChanged: () => bus.publish({ kind: 'resources_list_changed' }),
  resourceUpdated: (uri) => bus.publish({ kind: 'resource_updated', uri }),
};

/** Whether a request body is a 2026-07-28 message. */
export function isModernRequest(body: unknown): boolean {
  const message = body as { params?: { _meta?: Record<string, unknown> } } | null | undefined;
  return message?.params?._meta?.[PROTOCOL_VERSION_META_KEY] !== undefined;
}

/** Whether a request body is one that comes with no session: an older client's `initialize`, or any of 2026-07-28. */
export function needsNoSession(body: unknown): boolean {
  return isInitializeRequest(body) || isModernRequest(body);
}

/**
 * `server.connect(transport)` for clients of either era. The transport's first request decides.
 * An older client's connects the two. A 2026-07-28 request is answered by the server alone, and closes the transport.
 */
export async function connectHttp(
  server: McpServer | Server,
  transport: Pick<Transport, 'start' | 'close'>,
  { legacy }: HttpOptions = {},
): Promise<void> {
  // Node's transport hands each request to a web-standard one, which holds its options.
  const web = ('_webStandardTransport' in transport ? transport._webStandardTransport : transport) as WebTransport;
  const serveLegacy = web.handleRequest.bind(web);
  const maxRequestBodySize = web['_maxRequestBodySize'] as number;

  web.handleRequest = async (request, options) => {
    web.handleRequest = serveLegacy;
    if (!legacy && (await isLegacyRequest(request, options?.parsedBody, { maxRequestBodySize }))) {
      await server.connect(transport as Transport);
      return serveLegacy(request, options);
    }

    const handler = createMcpHandler(() => server, {
      legacy: 'reject',
      bus,
      // Each handler sees one request, so the count is the bus's.
      maxSubscriptions: MOST_LISTENERS - bus.listenerCount,
      maxRequestBodySize,
      responseMode: web['_enableJsonResponse'] ? 'json' : 'auto',
      onerror: (error) => web.onerror?.(error),
      logger: { debug: () => {}, warn: () => {} },
    });
    const lowLevel = 'getCapabilities' in server ? server : server.server;
    announceChanges(lowLevel);
    // A handler that waits for an answer outlives its response, and McpServer would then keep its changes to itself.
    if ('isConnected' in server) server.isConnected = () => true;
    try {
      // The transport's own allowedHosts and allowedOrigins.
      const refusal = web['validateRequestHeaders'](request) as Response | undefined;
      return refusal ?? (await handler.fetch(request, options));
    } finally {
      whenDone(lowLevel, () => void transport.close());
    }
  };
}

const CHANGES: Record<string, ServerEvent['kind'] | undefined> = {
  'notifications/tools/list_changed': 'tools_list_changed',
  'notifications/prompts/list_changed': 'prompts_list_changed',
  'notifications/resources/list_changed': 'resources_list_changed',
  'notifications/resources/updated': 'resource_updated',
};

function announceChanges(server: Server): void {
  const send = server.notification.bind(server);
  server.notification = async (notification, options) => {
    const kind = CHANGES[notification.method];
    if (!kind) return send(notification, options);
    bus.publish(kind === 'resource_updated' ? { kind, uri: String(notification.params?.['uri']) } : { kind });
  };
}

/** A streamed response is returned while its handler still runs. */
function whenDone(server: Server, finish: () => void): void {
  if (!server.transport) return finish();
  const { onclose } = server;
  server.onclose = () => {
    onclose?.();
    finish();
  };
}
