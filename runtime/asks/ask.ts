// Questions for the client. An older client gets the SDK's own call; a 2026-07-28 client gets an input round.
import { InMemoryTransport, SdkError, SdkErrorCode, Server } from '@modelcontextprotocol/server';
import type { Request, Result, ServerContext } from '@modelcontextprotocol/server';
import { type Ask, lowLevel, scopeOf } from '../context.js';
import { internals } from '../sdk-internals.js';

/** A low-level Server, an McpServer, or anything that has the same methods, such as a test's fake. */
export type ServerWith<Method extends keyof Server> = Pick<Server, Method> | { server: Pick<Server, Method> };
export type ContextWith<Name extends keyof ServerContext['mcpReq']> = { mcpReq: Pick<ServerContext['mcpReq'], Name> };
/** A project's own type for the method, or `any`. A helper keeps the types that the method has there. */
export type Having<Name extends string> = Partial<Record<Name, unknown>> | { mcpReq: object };
type MethodOf<Via, Name> = Via extends { mcpReq: infer Req } ? Req[Name & keyof Req] : Via[Name & keyof Via];
export type ArgumentsOf<Via, Name> = Parameters<Extract<MethodOf<Via, Name>, (...args: never[]) => unknown>>;
export type ResultOf<Via, Name> = ReturnType<Extract<MethodOf<Via, Name>, (...args: never[]) => unknown>>;
export type Carry = (question: Request) => Promise<Result>;

/** `contextMethod` is the name that `ask.method` has on a handler's context. */
export function askVia(via: object, contextMethod: string, ask: Ask): Promise<unknown> {
  const [receiver, method] = 'mcpReq' in via ? [via.mcpReq as object, contextMethod] : [lowLevel(via), ask.method];
  const answer: Promise<unknown> = callMethod(receiver, method, ask.args).catch((refusal?: Partial<SdkError>) => {
    // The SDK refuses before it sends anything, which tells the era of whatever stands behind `via`.
    if (refusal?.code !== SdkErrorCode.MethodNotSupportedByProtocolVersion) throw refusal;
    // When several questions fail together, the handler leaves at the first and never awaits the rest.
    answer.catch(() => {});
    const scope = scopeOf(receiver) ?? scopeOf(Reflect.get(receiver, method));
    const asking = scope?.ask?.(ask) ?? Promise.reject(noAnswer(`No request can carry the question "${ask.key}"`));
    asking.catch(Reflect.get(scope?.server ?? receiver, Symbol.for('mcp-runtime.onAskError')) ?? (() => {}));
    return asking;
  });
  return answer;
}

export function noAnswer(message: string): SdkError {
  return new SdkError(SdkErrorCode.RequestTimeout, message, { isUnanswered: true });
}

export async function callMethod(receiver: object, method: string, args: unknown[]): Promise<unknown> {
  return Reflect.apply(Reflect.get(receiver, method) as () => unknown, receiver, args);
}

/** Makes the old call on a server of the older era, so that its checks, timeouts and errors are the SDK's own. */
export async function askAsBefore(server: Server, capabilities: object, ask: Ask, carry: Carry): Promise<unknown> {
  const params = { protocolVersion: '2025-11-25', capabilities, clientInfo: { name: 'mcp-runtime', version: '1' } };
  const jsonSchemaValidator = internals(server, '_jsonSchemaValidator')._jsonSchemaValidator;
  const older = new Server(params.clientInfo, { jsonSchemaValidator });
  const [transport, client] = InMemoryTransport.createLinkedPair();
  await older.connect(transport);
  return new Promise((resolve, reject) => {
    client.onmessage = (message) => {
      if (!('method' in message)) callMethod(older, ask.method, ask.args).then(resolve, reject);
      if (!('method' in message && 'id' in message)) return;
      const { jsonrpc, id, ...question } = message;
      carry(question).then((result) => client.send({ jsonrpc, id, result }).catch(reject), reject);
    };
    void client.send({ jsonrpc: '2.0', id: 0, method: 'initialize', params });
  }).finally(() => older.close());
}
