import { ProtocolError } from '@modelcontextprotocol/server';
import type { McpServer, Server, ServerContext } from '@modelcontextprotocol/server';
import { restoreError } from './sdk1-errors.js';

type Send = (...args: unknown[]) => unknown;

const REQUESTS = ['request', 'ping', 'elicitInput', 'createMessage', 'listRoots'];

/** Has the server's requests to its client fail as in SDK 1: a timeout is a `ProtocolError` with -32001, and so on. */
export function withSdk1Errors<Wrapped extends McpServer | Server>(wrapped: Wrapped): Wrapped {
  const server: Server = 'getClientVersion' in wrapped ? wrapped : wrapped.server;
  // A test's mock is left as it is.
  if (typeof server?.use !== 'function') return wrapped;
  for (const name of REQUESTS) restoreFailuresOf(server, name);
  // A 2026-07-28 client is asked by the runtime, which shows each failure to this before the handler gets it.
  Reflect.set(server, Symbol.for('mcp-runtime.onAskError'), (error: unknown) => restoreError(error, ProtocolError));
  const buildContext = server['buildContext'].bind(server);
  server['buildContext'] = (...args): ServerContext => {
    const context = buildContext(...args);
    restoreFailuresOf(context.mcpReq, 'send');
    return context;
  };
  return wrapped;
}

function restoreFailuresOf(owner: object, name: string): void {
  const methods = owner as Record<string, Send>;
  const send = methods[name]!.bind(owner);
  methods[name] = (...args) =>
    Promise.resolve(send(...args)).catch((error: unknown) => {
      restoreError(error, ProtocolError);
      throw error;
    });
}
