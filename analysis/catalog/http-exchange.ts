// The request and response objects of Express, node:http, Fastify, Koa, Hono and the web standard.

const names = (...lines: string[]): Set<string> => new Set(lines.join(' ').split(' '));

export const SESSION_HEADER = 'mcp-session-id';
export const VERSION_HEADER = 'mcp-protocol-version';

/** Methods that put a function on a route. The first group takes requests for any path that starts alike. */
export const MOUNTS_FOR_ALL = names('use param addHook addContentTypeParser on createServer createSecureServer serve');
export const MOUNTS_FOR_PATH = names('get post put patch delete options head all route');

/** Properties that lead from one of these objects to another. */
export const EXCHANGE_PROPERTIES = names('req request res response raw env incoming outgoing node');
export const RESPONSE_PROPERTIES = names('res response outgoing');
/** These lead to what all requests share. */
export const APP_PROPERTIES = names('app server');
/** These lead to what middleware keeps for one request. */
export const LOCAL_PROPERTIES = names('locals state var');
export const BODY_PROPERTIES = names('body rawBody');
/** Setting one of these answers the request. */
export const ANSWER_PROPERTIES = names('status statusCode');

/** With no argument, these read the body. */
export const BODY_METHODS = names('json text arrayBuffer formData parseBody');
export const ANSWER_METHODS = names(
  'status sendStatus code writeHead json jsonp send text html body newResponse end write redirect throw notFound destroy',
);
/** These answer only with a status of 300 or more. */
export const STATUS_METHODS = names('status code writeHead');
export const READ_METHODS = names(
  'get header getHeader getHeaders hasHeader query queries param is accepts acceptsEncodings acceptsLanguages',
);
/** With a value, these set a response header. */
export const HEADER_METHODS = names('setHeader appendHeader removeHeader header headers set append vary type');
export const IDLE_METHODS = names('clone hijack flushHeaders setEncoding setTimeout resume pause off removeListener');
export const EVENT_METHODS = names('on once addListener');

/** Given one of these, Express's `next` leaves out the rest of a route or a router. */
export const SKIPS_HANDLERS = names('route router');

/** The properties, variables and headers of a request that are different for the next one. */
export const OF_ONE_REQUEST =
  /^(id|remotePort|traceparent|(x-)?(request|correlation|trace)-?id|(x-)?nonce|idempotency-key)$/i;

export const HTTP_VERB = /^(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)$/i;
export const PROTOCOL_METHOD = /^(initialize|ping|[a-z]+\/.*)$/;

/** What only `initialize` has in its `params`, and what it lacks. */
export const HANDSHAKE_PARAMS = names('clientInfo capabilities protocolVersion');
export const CALL_PARAMS = names('name arguments uri');
