import type { Library } from '../library.js';
import { RUNTIME, SDK } from '../modules.js';

export const MCP: Library[] = [
  {
    modules: [SDK],
    // Middleware may put any object here, such as the caller's own API client.
    except: ['Context.{http.}?authInfo.extra.**', 'Context.http.close*'],
    pure: [
      '*Error|*Error.{isInstance|fromError}|is[A-Z]*|*Schema.**|*_PROTOCOL_VERSIONS.**',
      'inputRequired{.**}?|acceptedContent|inputResponse|completable|UriTemplate|UriTemplate().{expand|match}',
      '{Mcp}?Server().{get{Client*|Capabilities|Negotiated*}|isConnected|_*.get|_*.has}',
      'Context.{mcpReq.}?{signal.throwIfAborted|requestState}',
      'Context.{requestInfo|http.req|_meta|mcpReq._meta}.**',
      'Context.{http.}?authInfo.{token|clientId|scopes|resource}.**',
    ],
    log: ['**.sendLoggingMessage', 'Context.mcpReq.log'],
    setup: ['*HTTPServerTransport|InMemoryEventStore|toNodeHandler|toWebRequest'],
    register: [
      '{Mcp}?Server|ResourceTemplate|createMcpHandler|fromJsonSchema|registerApp*',
      '{Mcp}?Server().{tool|prompt|resource|register*|set*Handler|use}',
      'McpServer().experimental.tasks.registerToolTask',
      'Registered*().{enable|disable|update|remove}',
    ],
  },
  {
    modules: [RUNTIME],
    pure: [
      'clientCapabilities|clientVersion|rethrow*|stopIfUnanswered|replayable|once|completionNotifier',
      'needsNoSession|isModernRequest|tasksOf|relatedTo|isTerminal|*McpError',
    ],
    setup: ['InMemoryEventStore|warnIfKeyIsRandom|bindCallerHeaders'],
    register: ['with[A-Z]*|zod*|from*|connectHttp|registerToolTask'],
  },
];
