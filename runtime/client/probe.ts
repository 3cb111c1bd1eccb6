// The SDK gives up on an HTTP server that mishandles its probe. Here such a server gets the legacy handshake.
import { InsufficientScopeError } from '@modelcontextprotocol/client';
import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/client';
import { isFromSignIn } from './sdk-internals.js';

export const MODERN_VERSION = '2026-07-28';
export const UNSUPPORTED_VERSION = -32022;
const NO_ANSWER = { code: -32601, message: 'No answer' };

interface RpcError {
  code: number;
  message: string;
  data?: unknown;
}

/** The JSON-RPC error that a failure stands for, also where it came as the body of an HTTP error. */
export function rpcErrorIn(failure: unknown): RpcError | undefined {
  const body = (failure as { data?: { text?: unknown } } | undefined)?.data?.text;
  if (typeof body !== 'string') return failure as RpcError | undefined;
  try {
    return JSON.parse(body).error;
  } catch {
    return undefined;
  }
}

/** The versions that a server names when it refuses one. */
export function supportedBy(error: RpcError | undefined): unknown[] | undefined {
  const supported = (error?.data as { supported?: unknown } | undefined)?.supported;
  return error?.code === UNSUPPORTED_VERSION && Array.isArray(supported) ? supported : undefined;
}

/**
 * Makes a failure of the probe, silence included, look like a legacy server's "method not found".
 * A first refusal that lists 2026-07-28 gets through, and the SDK tries again. Returns what undoes this.
 */
export function forgiveProbe(transport: Transport, timeoutMs: number): () => void {
  const { send } = transport;
  const probing = new AbortController();
  const givenUp = new Promise<void>((resolve) => probing.signal.addEventListener('abort', () => resolve()));
  const timer = setTimeout(() => probing.abort(), timeoutMs);
  let deliver: Transport['onmessage'];

  transport.send = async (message, options) => {
    if (!('id' in message && 'method' in message) || message.method !== 'server/discover') {
      transport.send = send;
      return transport.send(message, options);
    }
    const isFirst = !deliver;
    deliver ??= transport.onmessage;
    const refuse = (error?: RpcError): void => {
      const mayRetry = isFirst && supportedBy(error)?.includes(MODERN_VERSION);
      deliver?.({ jsonrpc: '2.0', id: message.id, error: error && mayRetry ? error : NO_ANSWER });
    };
    // The SDK puts both callbacks back after the probe.
    transport.onmessage = (reply: JSONRPCMessage) => ('error' in reply ? refuse(reply.error) : deliver?.(reply));
    transport.onerror = () => undefined;
    try {
      await send.call(transport, message, { ...options, requestSignal: probing.signal });
      await givenUp;
      refuse();
    } catch (error) {
      // The handshake would send the user to sign in a second time.
      if (isFromSignIn(error) && !(error instanceof InsufficientScopeError)) throw error;
      refuse(rpcErrorIn(error));
    }
  };

  return () => {
    transport.send = send;
    clearTimeout(timer);
    probing.abort();
  };
}
