import { once } from 'node:events';
import net from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { SSEClientTransport, StreamableHTTPClientTransport, type Transport } from '@modelcontextprotocol/client';
import { UserError } from '../../analysis/project/user-error.js';
import { ServerProcess } from './server-process.js';
import type { Endpoint, Launch, Target } from './target.js';

export type TransportName = 'stdio' | 'streamable-http' | 'http+sse';

/** One connection to the target, and the process that was started for it, if any. */
export interface Link {
  transport: Transport;
  name: TransportName;
  process?: ServerProcess;
  /** On Streamable HTTP: later requests are that caller's, and belong to no session. */
  switchTo?(caller: Endpoint): void;
  close(): Promise<void>;
}

const GOODBYE_MS = 2000;

/** The transport is returned unstarted, as the SDK's client expects it. */
export async function openLink(target: Target, { sse = false } = {}): Promise<Link> {
  if (!target.endpoint) {
    const server = new ServerProcess(target.launch, target.secrets);
    return { transport: server, name: 'stdio', process: server, close: () => server.close() };
  }
  const { url, headers } = target.endpoint;
  const server = target.launch && (await startListening(target.launch, url, target));
  let caller: Endpoint | undefined;
  const fetchAsCaller = (input: string | URL, init?: RequestInit): Promise<Response> => {
    if (!caller) return fetch(input, init);
    const sent = new Headers(init?.headers);
    for (const name of [...headers.keys(), 'mcp-session-id']) sent.delete(name);
    caller.headers.forEach((value, name) => sent.set(name, value));
    return fetch(String(input) === url.href ? caller.url : input, { ...init, headers: sent });
  };
  const options = { requestInit: { headers }, fetch: fetchAsCaller };
  const transport = sse ? new SSEClientTransport(url, options) : new StreamableHTTPClientTransport(url, options);
  const close = async (): Promise<void> => {
    caller = undefined;
    if (transport instanceof StreamableHTTPClientTransport) {
      await within(transport.terminateSession(), GOODBYE_MS).catch(() => {});
    }
    await transport.close();
    await server?.stop();
  };
  if (sse) return { transport, name: 'http+sse', process: server, close };
  return { transport, name: 'streamable-http', process: server, switchTo: (other) => (caller = other), close };
}

export class TimeoutError extends Error {}

export function within<T>(work: Promise<T>, ms: number): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new TimeoutError(`no reply in ${ms / 1000} s`)), ms);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

async function startListening(launch: Launch, url: URL, target: Target): Promise<ServerProcess> {
  // Otherwise the calls would go to whatever is running there, such as the server from before the migration.
  if (await isListening(url))
    throw new UserError(`something already listens on ${url.host}; stop it, or omit the command`);
  const server = new ServerProcess(launch, target.secrets);
  await server.start();
  const deadline = Date.now() + target.timeoutMs;
  while (!(await isListening(url))) {
    const exited = server.exitCode !== undefined;
    if (exited || Date.now() > deadline) {
      await server.close();
      throw new UserError(exited ? server.describeExit() : `the command did not listen on ${url.host} in time`);
    }
    await sleep(50);
  }
  return server;
}

async function isListening(url: URL): Promise<boolean> {
  const port = Number(url.port || (url.protocol === 'https:' ? 443 : 80));
  const socket = net.connect(port, url.hostname.replace(/^\[|\]$/g, ''));
  try {
    await within(once(socket, 'connect'), GOODBYE_MS);
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}
