// Serves clients of both eras from one server that is already built.
import { PROTOCOL_VERSION_META_KEY, SdkError, SdkErrorCode } from '@modelcontextprotocol/server';
import type { JSONRPCRequest, McpServer, McpServerFactory, Server, Transport } from '@modelcontextprotocol/server';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { envelopes, lowLevel, running } from '../context.js';
import { internals, withOpenInput } from '../sdk-internals.js';

export interface ConnectStdioOptions {
  /** 'reject' serves 2026-07-28 alone. */
  legacy?: 'serve' | 'reject';
  /** Stand-ins for what 2026-07-28 removed. `wire` carries the messages to and from `serveStdio`. */
  bridges?: ((server: Server, wire: Transport) => void)[];
  /** For code that chooses among transports: any but stdio is connected as it is. */
  mayBeOther?: boolean;
}

/** `server.connect(transport)` for clients of either era. */
export function connectStdio(
  server: Pick<McpServer | Server, 'connect'>,
  transport: Transport,
  options: ConnectStdioOptions = {},
): Promise<void> {
  const isStdio = (): boolean => transport instanceof StdioServerTransport;
  if (options.mayBeOther && !isStdio()) return server.connect(transport);
  const { start } = transport;
  // `connect` sets its callbacks and then starts the transport, which is the moment to step in between.
  transport.start = () => {
    negotiate(lowLevel(server), isStdio() ? withOpenInput(transport) : transport, options);
    return (transport.start = start).call(transport);
  };
  return server.connect(transport);
}

function negotiate(server: Server, transport: Transport, { legacy = 'serve', bridges }: ConnectStdioOptions): void {
  const era = internals(server, '_negotiatedProtocolVersion', '_jsonSchemaValidator');
  const { onmessage, onclose } = transport;
  const wire: Transport = { start: async () => {}, close: async () => {}, send: transport.send.bind(transport) };
  let channel = wire;

  // `serveStdio` closes the server that answered `server/discover` if `initialize` follows, so it gets views of ours.
  const createView: McpServerFactory = (chosen) => {
    const view = Object.create(server, { close: { value: async () => {} } }) as Server;
    view.connect = async (opened) => {
      era._negotiatedProtocolVersion = chosen.era === 'modern' ? view.getNegotiatedProtocolVersion() : undefined;
      channel = Object.assign(opened, { onmessage });
    };
    return view;
  };
  serveStdio(createView, { transport: wire, legacy, onerror: (error) => server.onerror?.(error) });
  envelopes.set(server, {});
  for (const bridge of bridges ?? []) bridge(server, wire);

  // Once a tool has answered the era is settled, and `serveStdio` would only slow most requests and responses.
  let isSettled = false;
  transport.send = (message, options) => {
    isSettled ||= 'result' in message && 'content' in message.result;
    return (isSettled && 'id' in message ? wire : channel).send(message, options);
  };
  transport.onmessage = (message) => {
    const { id, method = '', params } = message as Partial<JSONRPCRequest>;
    if (params?._meta?.[PROTOCOL_VERSION_META_KEY]) envelopes.set(server, params._meta);
    const isDirect = isSettled && id !== undefined && !/^(initialize|subscriptions\/listen)$/.test(method);
    return isDirect ? onmessage?.(message) : wire.onmessage?.(message);
  };
  transport.onclose = () => {
    const closed = new SdkError(SdkErrorCode.ConnectionClosed, 'Connection closed');
    for (const scope of running) if (scope.server === server) scope.abandon?.(closed);
    onclose?.();
  };
}
