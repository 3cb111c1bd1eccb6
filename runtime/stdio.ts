// Serves clients of both eras from one server that is already built.
import { CLIENT_CAPABILITIES_META_KEY, Server } from '@modelcontextprotocol/server';
import type { Implementation, JSONRPCMessage, McpServer, Transport } from '@modelcontextprotocol/server';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { envelopes, lowLevel } from './context.js';

type Write = (message: JSONRPCMessage) => Promise<void>;

const ENTRY_METHODS: unknown[] = ['initialize', 'server/discover', 'subscriptions/listen'];

/** What a bridge sees of the messages on the wire. */
export interface Taps {
  received?(message: JSONRPCMessage): void;
  send?(message: JSONRPCMessage, write: Write): Promise<void>;
}

/** Stands in for something that 2026-07-28 removed. It is started by a client's first request on that revision. */
export type Bridge = (server: Server) => Taps;

export interface ConnectStdioOptions {
  /** 'reject' serves 2026-07-28 alone. */
  legacy?: 'serve' | 'reject';
  bridges?: Bridge[];
  /** For code that chooses among transports: any but stdio is connected as it is. */
  mayBeOther?: boolean;
}

/** `server.connect(transport)` for clients of either era. */
export function connectStdio(
  server: Pick<McpServer | Server, 'connect'>,
  transport: Transport,
  options: ConnectStdioOptions = {},
): Promise<void> {
  if (options.mayBeOther && !(transport instanceof StdioServerTransport)) return server.connect(transport);
  const { start } = transport;
  // `connect` sets its callbacks and then starts the transport, which is the moment to step in between.
  transport.start = () => {
    transport.start = start;
    negotiate(lowLevel(server), transport, options);
    return transport.start();
  };
  return server.connect(transport);
}

/**
 * `serveStdio` decides the era, but closes the server that answered `server/discover` if the client then falls
 * back to `initialize`. So it gets stand-ins, which answer that probe and pass everything else on.
 */
function negotiate(
  server: Server,
  transport: Transport,
  { legacy = 'serve', bridges = [] }: ConnectStdioOptions,
): void {
  const dispatch = transport.onmessage;
  const write = transport.send.bind(transport);
  let standIn: Server | undefined;
  let taps: Taps[] | undefined;
  let isEraDecided = false;

  const startModernEra = (): void => {
    const version = standIn?.getNegotiatedProtocolVersion();
    if (taps || !version) return;
    server['_negotiatedProtocolVersion'] = version;
    taps = [];
    for (const bridge of bridges) taps.push(bridge(server));
  };

  const createStandIn = (): Server => {
    const instructions = server['_instructions'] as string | undefined;
    const created = new Server(server['_serverInfo'] as Implementation, {
      capabilities: server.getCapabilities(),
      ...(instructions && { instructions }),
    });
    created.connect = async (channel) => {
      await Server.prototype.connect.call(created, channel);
      const answerProbe = channel.onmessage;
      channel.onmessage = (message) => {
        if (methodOf(message) === 'server/discover') return answerProbe?.(message);
        if ('id' in message) {
          isEraDecided = true;
          startModernEra();
        }
        dispatch?.(message);
      };
      standIn = created;
    };
    return created;
  };

  const wire: Transport = {
    start: () => Promise.resolve(),
    close: () => Promise.resolve(),
    send(message) {
      // `serveStdio` answers `subscriptions/listen` itself, and that may be the first request.
      if (methodOf(message) === 'notifications/subscriptions/acknowledged') startModernEra();
      const tap = taps?.find(({ send }) => send);
      return tap?.send?.(message, write) ?? write(message);
    },
  };
  serveStdio(createStandIn, { transport: wire, legacy, onerror: (error) => server.onerror?.(error) });

  // Notifications pass through `serveStdio`, which matches them to subscriptions. Most calls need nothing from it.
  transport.send = (message, options) => {
    const channel = 'id' in message ? undefined : standIn?.transport;
    return channel ? channel.send(message, options) : write(message, options);
  };
  transport.onmessage = (message) => {
    const meta = 'params' in message ? message.params?._meta : undefined;
    if (meta?.[CLIENT_CAPABILITIES_META_KEY]) envelopes.set(server, meta);
    for (const tap of taps ?? []) tap.received?.(message);
    const isCall = isEraDecided && 'id' in message && !ENTRY_METHODS.includes(methodOf(message));
    if (isCall) dispatch?.(message);
    else wire.onmessage?.(message);
  };
}

export function methodOf(message: JSONRPCMessage): string | undefined {
  return 'method' in message ? message.method : undefined;
}
