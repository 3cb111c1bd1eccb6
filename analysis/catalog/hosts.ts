// What changes in the frameworks that the migration moves to SDK 2.
import { frameworkOf, HONO_MCP, MCP_HANDLER, VERCEL_ADAPTER } from './frameworks.js';
import { type Destination, SERVER } from './sdk-exports.js';
import { RUNTIME } from './modules.js';

export const ROUTE_HANDLER = {
  range: '^2.4.0',
  /** Earlier releases filled one server, and served every request with it. */
  perRequestFrom: [1, 1],
  exports:
    /^(createMcpHandler|(experimental_)?withMcpAuth|protectedResourceHandler|metadataCorsOptionsRequestHandler|generateProtectedResourceMetadata|getPublic(Origin|Url))$/,
  config:
    /^(basePath|(streamableHttp|sse|sseMessage)Endpoint|redisUrl|disableSse|maxDuration|sessionIdGenerator|verboseLogs|onEvent)$/,
  keptConfig: /^(verboseLogs|onEvent)$/,
  removedEventParts: /SESSION_|\b(sessionId|requestId|transport|clientInfo)\b/,
} as const;

export const WORKER_HANDLER = {
  module: 'agents/mcp/server',
  range: '^0.36.0',
  /** From this release on, `agents` has SDK 2 as a peer, at an exact version. */
  pinsSdkFrom: [0, 20],
  /** That version, for the releases from `from` and below `until`. */
  knownPin: { from: [0, 33], until: [0, 37], version: '2.4.0' },
  exports: /^((experimental_)?createMcpHandler|getMcpAuthContext|McpAuthContext|McpAgent)$/,
  options: /^(route|corsOptions|authContext)$/,
  /** `binding` and `jurisdiction` place the Durable Object, which is no longer made. */
  agentOptions: /^(binding|corsOptions)$/,
  /** All that an agent may use of its base class. */
  statelessMembers: /^(env|props|server|init)$/,
  /** The members that the base class calls or reads, if an agent has them. */
  hooks:
    /^(constructor|initialState|options|observability|fetch|alarm|webSocket\w+|on[A-Z]\w*|updateProps|initTransport|getEventStore|validateStateChange)$/,
  /** The ways to a Durable Object that do not go through `serve`. */
  otherWaysIn: /^(idFromName|idFromString|getByName|getAgentByName|routeAgentRequest|getCurrentAgent|addMcpServer)$/,
} as const;

export const HONO_TRANSPORT = {
  name: 'StreamableHTTPTransport',
  replacement: 'WebStandardStreamableHTTPServerTransport',
  /** Not `allowedOrigins`: the SDK lets a request with no Origin through, where @hono/mcp refuses it. */
  options:
    /^(sessionIdGenerator|onsession(initialized|closed)|enableJsonResponse|eventStore|allowedHosts|enableDnsRebindingProtection)$/,
} as const;

/** Where an export of one of these frameworks is found on SDK 2. Undefined if it stays where it is. */
export function frameworkDestinationOf(specifier: string, name: string): Destination | undefined {
  const framework = frameworkOf(specifier)?.name;
  if (framework === VERCEL_ADAPTER) return { module: MCP_HANDLER, name };
  if (framework === HONO_MCP) return { module: SERVER, name: HONO_TRANSPORT.replacement };
  if (specifier !== 'agents/mcp' || !WORKER_HANDLER.exports.test(name)) return undefined;
  if (name === 'McpAgent') return { module: RUNTIME, name: 'StatelessAgent' };
  return { module: WORKER_HANDLER.module, name: name.replace('experimental_', '') };
}
