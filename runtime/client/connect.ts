// The SDK's 'auto' mode gives up on servers that mishandle its probe. Here those get the legacy handshake.
import type { Client, JSONRPCMessage, RequestOptions, Transport } from '@modelcontextprotocol/client';
import { aroundRequests } from './hooks.js';

const PROBE_TIMEOUT_MS = 3000;
const UNSUPPORTED_VERSION = -32022;
const MODERN_ONLY = { kind: 'pin', version: '2026-07-28', probe: {} };

interface Negotiation {
  kind: string;
  probe: { timeoutMs?: number };
}

export function negotiateOnConnect(client: Client, prefer: 'modern' | 'legacy'): void {
  client['_versionNegotiation'] ??= { mode: 'auto' };
  const negotiate = client['_connectNegotiated'].bind(client);
  let connecting: Transport | undefined;
  /** Set from the moment that a server turns the handshake down until the second attempt. */
  let isRefused = false;

  aroundRequests(client, async ({ method }, options, send) => {
    const transport = connecting;
    if (method !== 'initialize' || !transport) return send(options);
    const { onerror } = transport;
    transport.onerror = (error) => refusesVersion(error) || onerror?.(error);
    try {
      return await send(options);
    } catch (error) {
      isRefused = refusesVersion(error);
      throw error;
    } finally {
      Object.assign(transport, { onerror });
    }
  });

  const probeFirst = async (transport: Transport, negotiation: Negotiation, options?: RequestOptions) => {
    const timeoutMs = negotiation.probe.timeoutMs ?? Math.min(PROBE_TIMEOUT_MS, options?.timeout ?? Infinity);
    if (transport.hasPerRequestStream) {
      const restore = forgiveProbe(transport, timeoutMs);
      // The SDK's own timer would end the connection.
      const probe = { timeoutMs: 2 ** 31 - 1 };
      return negotiate(transport, { ...negotiation, probe }, options).finally(restore);
    }
    try {
      await negotiate(transport, { ...negotiation, probe: { ...negotiation.probe, timeoutMs } }, options);
    } catch (error) {
      // A server of some later revision may still take the handshake.
      if (client.transport || !refusesVersion(error)) throw error;
      await client['_connectPlainLegacy'](transport, options);
    }
  };

  const connect = async (transport: Transport, negotiation: Negotiation, options?: RequestOptions) => {
    const { onmessage, onerror, onclose, start } = transport;
    isRefused = false;
    try {
      if (prefer === 'modern' && isSafeToProbe(transport)) await probeFirst(transport, negotiation, options);
      else await client['_connectPlainLegacy'](transport, options);
    } catch (error) {
      if (!isRefused) throw error;
      isRefused = false;
      // The server speaks 2026-07-28 alone, and was not probed or was slow to start.
      Object.assign(transport, { onmessage, onerror, onclose, start: () => Promise.resolve() });
      client['_transport'] = undefined;
      await negotiate(transport, MODERN_ONLY, options).finally(() => (transport.start = start));
    }
  };

  client['_connectNegotiated'] = async (transport: Transport, negotiation: Negotiation, options?: RequestOptions) => {
    if (negotiation.kind === 'pin') return negotiate(transport, negotiation, options);
    const abort = (): void => {
      if (!client.transport) void transport.close();
    };
    options?.signal?.addEventListener('abort', abort);
    connecting = transport;
    try {
      await connect(transport, negotiation, options);
    } finally {
      connecting = undefined;
      options?.signal?.removeEventListener('abort', abort);
    }
  };

  const close = client.close.bind(client);
  client.close = async (...args) => {
    // The SDK closes after a failed handshake, but the second attempt needs the connection.
    if (isRefused) return;
    // During the probe the client does not hold the transport yet.
    if (connecting && !client.transport) await connecting.close();
    return close(...args);
  };
}

/** Some servers exit on a request that comes before the handshake. The SDK's own stdio class probes a spare process. */
function isSafeToProbe(transport: Transport): boolean {
  const isPlainStdio = Object.getOwnPropertyNames(Object.getPrototypeOf(transport) ?? {}).includes('_dispose');
  return isPlainStdio || transport.hasPerRequestStream === true;
}

function refusesVersion(error: unknown): boolean {
  const { code, data } = (error ?? {}) as { code?: unknown; data?: { text?: unknown } };
  return code === UNSUPPORTED_VERSION || String(data?.text).includes(String(UNSUPPORTED_VERSION));
}

/** Makes any failure of an HTTP probe, silence included, look like a legacy server's "method not found". */
function forgiveProbe(transport: Transport, timeoutMs: number): () => void {
  const { send } = transport;
  const probe = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;

  transport.send = async (message, options) => {
    transport.send = send;
    if (!('id' in message && 'method' in message) || message.method !== 'server/discover') {
      return transport.send(message, options);
    }
    const { onmessage } = transport;
    const refusal: JSONRPCMessage = { jsonrpc: '2.0', id: message.id, error: { code: -32601, message: 'No answer' } };
    const givenUp = new Promise<void>((resolve) => probe.signal.addEventListener('abort', () => resolve()));
    timer = setTimeout(() => probe.abort(), timeoutMs);
    // The SDK puts both callbacks back after the probe.
    transport.onmessage = (reply) => onmessage?.('error' in reply ? refusal : reply);
    transport.onerror = () => undefined;
    try {
      await transport.send(message, { ...options, requestSignal: probe.signal });
      await givenUp;
    } catch (error) {
      // The user has been sent to sign in, and must not be sent twice.
      if ((error as Error | undefined)?.name === 'UnauthorizedError') throw error;
    }
    onmessage?.(refusal);
  };

  return () => {
    transport.send = send;
    clearTimeout(timer);
    probe.abort();
  };
}
