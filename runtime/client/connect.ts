// Connects in either era: the probe first over HTTP, the handshake first elsewhere, and the other if that is refused.
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  PROTOCOL_VERSION_META_KEY,
} from '@modelcontextprotocol/client';
import type { Client, ConnectOptions, DiscoverResult, Request, Transport } from '@modelcontextprotocol/client';
import { optionsOf } from './sdk-internals.js';
import { around, aroundRequests } from './hooks.js';
import type { SendRequest } from './hooks.js';
import { forgiveProbe, MODERN_VERSION, rpcErrorIn, supportedBy, UNSUPPORTED_VERSION } from './probe.js';

const PROBE_TIMEOUT_MS = 3000;
const DISCOVER_TIMEOUT_MS = 10_000;
const NO_TIMEOUT_MS = 2 ** 31 - 1;
/** What a server that speaks 2026-07-28 alone may answer to `initialize`. */
const REFUSALS: unknown[] = [UNSUPPORTED_VERSION, -32020, -32600, -32601, -32602];

type Connect = (transport: Transport, options?: ConnectOptions) => Promise<void>;

interface Attempt {
  transport: Transport;
  hasShakenHands?: boolean;
  /** Set from the moment that a server turns the handshake down until the client is connected to it. */
  discovered?: DiscoverResult | undefined;
}

export function negotiateOnConnect(client: Client, prefer: 'modern' | 'legacy' | undefined): void {
  let chosen = optionsOf(client).versionNegotiation;
  let attempt: Attempt | undefined;

  const setNegotiation = around(client, 'setVersionNegotiation', (set, options) => {
    set(options);
    chosen = options;
  });

  const connectFirst = async (connect: Connect, current: Attempt, ...rest: [ConnectOptions?]): Promise<void> => {
    const { transport } = current;
    const shakeHands = (): Promise<void> => connect(transport, { ...rest[0], prior: { kind: 'legacy' } });
    // The SDK takes no other mode while it holds a transport.
    if (client.transport) return shakeHands();
    const timeoutMs = chosen?.probe?.timeoutMs ?? Math.min(PROBE_TIMEOUT_MS, rest[0]?.timeout ?? Infinity);
    if (prefer !== 'legacy' && transport.hasPerRequestStream) {
      // The SDK's own timer would end the connection.
      setNegotiation({ mode: 'auto', probe: { timeoutMs: NO_TIMEOUT_MS } });
      const restore = forgiveProbe(transport, timeoutMs);
      return connect(transport, ...rest).finally(restore);
    }
    // The SDK probes a stdio server on a second process, which a lock or a port does not allow. So that is by request.
    const wantsProbe = prefer ? prefer === 'modern' : chosen?.mode === 'auto';
    const mayProbe = wantsProbe && transport.constructor.name === 'StdioClientTransport';
    setNegotiation(mayProbe ? { mode: 'auto', probe: { ...chosen?.probe, timeoutMs } } : { mode: 'legacy' });
    return connect(transport, ...rest).catch((error: unknown) => {
      // A server of some later revision may still take the handshake.
      if (current.hasShakenHands || !supportedBy(rpcErrorIn(error))) throw error;
      return shakeHands();
    });
  };

  around(client, 'connect', async (connect, transport, ...rest) => {
    const [options] = rest;
    if (options?.prior || (chosen?.mode && chosen.mode !== 'auto')) return connect(transport, ...rest);
    const { onmessage, onerror, onclose, start } = transport;
    const current: Attempt = { transport };
    const abort = (): void => {
      if (!client.transport) void transport.close();
    };
    options?.signal?.addEventListener('abort', abort);
    attempt = current;
    try {
      await connectFirst(connect, current, ...rest);
    } catch (error) {
      const discover = current.discovered;
      if (!discover) throw error;
      Object.assign(transport, { onmessage, onerror, onclose, start: () => Promise.resolve() });
      const connected = connect(transport, { ...options, prior: { kind: 'modern', discover } });
      await connected.finally(() => (transport.start = start));
    } finally {
      attempt = undefined;
      options?.signal?.removeEventListener('abort', abort);
    }
  });

  aroundRequests(client, (send, request, options) => {
    if (request.method !== 'initialize' || !attempt) return send(request, options);
    return handshake(attempt, request, (each, limits) => send(each, { ...options, ...limits }));
  });

  around(client, 'close', async (close) => {
    // The SDK closes after a failed handshake, but the connection is still needed.
    if (attempt?.discovered) return;
    // During the probe the client does not hold the transport yet.
    if (attempt && !client.transport) await attempt.transport.close();
    return close();
  });
}

/** Sends `initialize`. If the server turns it down, asks on the same connection whether it speaks 2026-07-28. */
async function handshake(attempt: Attempt, initialize: Request, send: SendRequest): Promise<unknown> {
  const { transport } = attempt;
  const { onerror } = transport;
  attempt.hasShakenHands = true;
  transport.onerror = (error) => mayBeModern(error) || onerror?.(error);
  try {
    return await send(initialize, {});
  } catch (error) {
    if (mayBeModern(error)) attempt.discovered = await discover(initialize, send).catch(() => undefined);
    throw error;
  } finally {
    Object.assign(transport, { onerror });
  }
}

function mayBeModern(failure: unknown): boolean {
  const error = rpcErrorIn(failure);
  return supportedBy(error)?.includes(MODERN_VERSION) ?? REFUSALS.includes(error?.code);
}

async function discover({ params }: Request, send: SendRequest): Promise<DiscoverResult | undefined> {
  const _meta = {
    [PROTOCOL_VERSION_META_KEY]: MODERN_VERSION,
    [CLIENT_INFO_META_KEY]: params?.['clientInfo'],
    [CLIENT_CAPABILITIES_META_KEY]: params?.['capabilities'],
  };
  const request = { method: 'server/discover', params: { _meta } };
  const result = (await send(request, { timeout: DISCOVER_TIMEOUT_MS })) as DiscoverResult;
  return result.supportedVersions.includes(MODERN_VERSION) ? result : undefined;
}
