import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  isJSONRPCErrorResponse,
  isJSONRPCResultResponse,
  SdkHttpError,
  SseError,
  type JSONRPCRequest,
} from '@modelcontextprotocol/client';
import { UserError } from '../../analysis/project/user-error.js';
import { isRecord, tryParseJson, type JsonObject } from '../json.js';
import { openLink, TimeoutError, within, type Link, type TransportName } from '../server/link.js';
import { ServerProcess } from '../server/server-process.js';
import type { Target } from '../server/target.js';

export interface RpcError {
  code: number;
  message: string;
  data?: unknown;
}

export type Reply =
  | { kind: 'result'; result: JsonObject }
  | { kind: 'error'; error: RpcError; status?: number }
  | { kind: 'status'; status: number; detail: string }
  | { kind: 'silence'; wasListening: boolean; detail: string }
  | { kind: 'malformed' | 'dropped' | 'unreachable'; detail: string };

export interface Exchange {
  reply: Reply;
  transport: TransportName;
  hasSession: boolean;
  /** The first line on stdout that was no protocol message. */
  strayOutput?: string;
}

type Request = Pick<JSONRPCRequest, 'method' | 'params'>;

const MIN_PATIENCE_MS = 2000;
const REPLY_AFTER_LOG_MS = 500;
const STRAY_LINES_KEPT = 10;
const REQUEST_ID = 1;
const PING_ID = 2;
const DROPPED_CODES = ['ECONNRESET', 'EPIPE', 'UND_ERR_SOCKET'];

/**
 * Sends one request as the first on a new connection. The SDK's client would turn the reply into a verdict; the probe
 * needs the reply itself, to tell proof from guesswork.
 */
export async function exchange(target: Target, request: Request, options: { sse?: boolean } = {}): Promise<Exchange> {
  const strayLines: string[] = [];
  const finished = new AbortController();
  setMaxListeners(0, finished.signal);
  let link: Link | undefined;
  let reply: Reply;
  try {
    link = await openLink(target, options);
    const { transport } = link;
    const replies = [ask(link, request, target, finished.signal)];
    if (transport instanceof ServerProcess) replies.push(watchProcess(transport, strayLines, finished.signal));
    reply = await within(Promise.race(replies), target.timeoutMs);
  } catch (error) {
    reply = replyFromFailure(error, target);
  }
  finished.abort();
  const transport = link?.name ?? 'streamable-http';
  const hasSession = transport === 'http+sse' || link?.transport.sessionId !== undefined;
  await link?.close();
  const log = strayLines.find((line) => !/^\s*\{.*"jsonrpc"/.test(line));
  return { reply, transport, hasSession, strayOutput: log && target.secrets.excerpt(log) };
}

function ask(
  { transport, name }: Link,
  request: Request,
  { timeoutMs }: Target,
  finished: AbortSignal,
): Promise<Reply> {
  return new Promise((settle, fail) => {
    // A server that answers a later ping has read the request and ignores it. One that does not may be starting.
    const patience = Math.max(timeoutMs / 10, MIN_PATIENCE_MS);
    const ping = (): void => void transport.send({ jsonrpc: '2.0', id: PING_ID, method: 'ping' }).catch(fail);
    const ignored = (): void =>
      settle({ kind: 'silence', wasListening: true, detail: 'no reply, though it answers a ping' });
    if (name === 'stdio' && request.method === 'server/discover') later(patience, finished, ping);

    transport.onmessage = (message) => {
      if (!isJSONRPCResultResponse(message) && !isJSONRPCErrorResponse(message)) return;
      if (message.id === PING_ID) later(patience, finished, ignored);
      else if (isJSONRPCErrorResponse(message)) settle({ kind: 'error', error: message.error });
      else if (message.id === REQUEST_ID) settle({ kind: 'result', result: message.result });
    };
    const onRequestStreamEnd = (): void => settle({ kind: 'dropped', detail: 'the connection closed without a reply' });
    transport
      .start()
      .then(() => transport.send({ jsonrpc: '2.0', id: REQUEST_ID, ...request }, { onRequestStreamEnd }))
      .catch(fail);
  });
}

/** Settles when a stdio server exits, or writes something that was meant as a reply and is none. */
function watchProcess(server: ServerProcess, strayLines: string[], finished: AbortSignal): Promise<Reply> {
  return new Promise((settle) => {
    server.onclose = () =>
      settle({ kind: server.startFailure ? 'unreachable' : 'dropped', detail: server.describeExit() });
    server.onstray = (line) => {
      if (strayLines.length < STRAY_LINES_KEPT) strayLines.push(line);
      if (!line.includes('"jsonrpc"') || !/"(result|error)"/.test(line)) return;
      // It may be a log of the reply that is about to follow.
      later(REPLY_AFTER_LOG_MS, finished, () => settle({ kind: 'malformed', detail: 'a malformed reply' }));
    };
  });
}

function later(ms: number, finished: AbortSignal, action: () => void): void {
  sleep(ms, undefined, { signal: finished }).then(action, () => {});
}

export function replyFromFailure(error: unknown, { secrets }: Target): Exclude<Reply, { kind: 'result' }> {
  const { message, cause } = error as Error;
  if (error instanceof TimeoutError) return { kind: 'silence', wasListening: false, detail: message };
  if (error instanceof UserError) return { kind: 'unreachable', detail: message };
  if (error instanceof SdkHttpError) {
    const { status } = error;
    const body = tryParseJson(String(error.data.text));
    const rpcError = isRecord(body) ? body.error : undefined;
    if (isRecord(rpcError) && typeof rpcError.code === 'number') {
      return { kind: 'error', status, error: { ...rpcError, code: rpcError.code, message: String(rpcError.message) } };
    }
    const redirect = status < 400 ? `: ${secrets.excerpt(message.replace(/^Error POSTing to endpoint: /, ''))}` : '';
    return { kind: 'status', status, detail: `HTTP ${status}${redirect}` };
  }
  // The HTTP+SSE transport gives the status of a POST only in its message.
  const status = error instanceof SseError ? error.code : Number(/\(HTTP (\d+)\)/.exec(message)?.[1]);
  if (status && status >= 300) return { kind: 'status', status, detail: `HTTP ${status}` };
  if (error instanceof TypeError && cause instanceof Error) {
    const { code = '' } = cause as NodeJS.ErrnoException;
    if (DROPPED_CODES.includes(code)) return { kind: 'dropped', detail: 'the connection was dropped' };
    return { kind: 'unreachable', detail: `cannot connect: ${secrets.excerpt(cause.message || code)}` };
  }
  // A parser's message quotes a piece of the reply, which may be a piece of a credential.
  const isContentType = message.startsWith('Unexpected content type');
  return { kind: 'malformed', detail: `a malformed reply${isContentType ? ` (${secrets.excerpt(message)})` : ''}` };
}
