// SDK 2 moved the fields of a handler's `extra` into `mcpReq` and `http`. This serves code that reads the old ones.
import type { AuthInfo, CallToolResult, ServerContext } from '@modelcontextprotocol/server';

type McpReq = ServerContext['mcpReq'];

export type IsomorphicHeaders = Record<string, string | string[] | undefined>;

export interface RequestInfo {
  headers: IsomorphicHeaders;
  url?: URL;
}

/** A handler's context, with each field also under its SDK 1 name. */
export type FlatContext = ServerContext & {
  signal: AbortSignal;
  requestId: McpReq['id'];
  _meta?: NonNullable<McpReq['_meta']>;
  sendRequest: McpReq['send'];
  sendNotification: McpReq['notify'];
  authInfo?: AuthInfo;
  requestInfo?: RequestInfo;
  closeSSEStream?: () => void;
  closeStandaloneSSEStream?: () => void;
};

type Flattened<Args> = Args extends [...infer Leading, unknown] ? [...Leading, FlatContext] : [FlatContext];

/** A handler type whose last parameter is a `FlatContext`. */
export type FlatHandler<Handler> = Handler extends (...args: infer Args) => infer Returned
  ? (...args: Flattened<Args>) => Returned
  : never;

/** A wrapper may pass on a copy with old fields of its own, such as another `authInfo`. Those stay. */
const FLATTENED = Symbol('flattened');
type Marked = ServerContext & { [FLATTENED]?: McpReq };

/** A schema of type `any` leaves open whether the handler takes arguments, and TypeScript then infers `never`. */
type ForAnySchema<Args, Returned> = [Args] extends [never] ? (...args: unknown[]) => Returned : unknown;
/** `NoInfer`, which needs TypeScript 5.4. */
type AsGiven<Handler> = [Handler][Handler extends unknown ? 0 : never];

/** `Generic` is the type behind a `FlatHandler` that has type parameters, which TypeScript cannot take apart. */
export function withFlatContext<Args extends unknown[] = [ServerContext], Returned = CallToolResult, Generic = unknown>(
  handler: ((...args: Flattened<Args>) => Returned) | FlatHandler<Generic>,
): ((...args: Args) => Returned) & ForAnySchema<Args, Returned> & AsGiven<Generic>;
export function withFlatContext<Input, Returned>(
  handler: (input: Input, ctx: FlatContext) => Returned,
): (input: Input, ctx: ServerContext) => Returned;
export function withFlatContext(handler: (...args: never[]) => unknown): unknown {
  return function (this: unknown, ...args: unknown[]) {
    const last = args[args.length - 1] as ServerContext | undefined;
    // A test's fake context has the old fields already.
    if (last?.mcpReq && (last as Marked)[FLATTENED] !== last.mcpReq) flatten(last);
    return handler.apply(this, args as never[]);
  };
}

function flatten(ctx: ServerContext): void {
  const { mcpReq, http } = ctx;
  const headers: IsomorphicHeaders = {};
  http?.req?.headers.forEach((value, name) => (headers[name] = value));
  Object.assign(ctx, {
    [FLATTENED]: mcpReq,
    signal: mcpReq.signal,
    requestId: mcpReq.id,
    _meta: mcpReq._meta,
    sendRequest: mcpReq.send,
    sendNotification: mcpReq.notify,
    authInfo: http?.authInfo,
    requestInfo: http?.req && { headers, url: new URL(http.req.url) },
    closeSSEStream: http?.closeSSE,
    closeStandaloneSSEStream: http?.closeStandaloneSSE,
  });
}
