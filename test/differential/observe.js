// Starts a generated server in this process, on loopback, and notes all that three clients and the world see of it.
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Client, SdkErrorCode, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';

const MODERN = '2026-07-28';
const LISTENING = 'tracing:net.server.listen:asyncEnd';
const LIMITS = { timeout: 60_000 };
export const SERVED_WITHOUT_HANDSHAKE = 'served with no handshake';
const CALLERS = {
  ann: { authorization: 'Bearer ann', 'x-user': 'ann' },
  bob: { authorization: 'Bearer bob', 'x-user': 'bob' },
  nobody: {},
};

/** The service that programs post to. */
const service = createServer((_, response) => {
  appendFileSync(process.env.LEDGER, 'posted\n');
  response.end();
});
await once(service.listen(0, '127.0.0.1').unref(), 'listening');

async function start(dir) {
  Object.assign(process.env, {
    PORT: '0',
    TOKENS: 'Bearer ann,Bearer bob',
    LEDGER: join(dir, 'ledger.txt'),
    LEDGER_URL: `http://127.0.0.1:${service.address().port}/`,
  });
  writeFileSync(process.env.LEDGER, '');
  let onListening;
  const listening = new Promise((resolve) => subscribe(LISTENING, (onListening = ({ server }) => resolve(server))));
  try {
    await import(pathToFileURL(join(dir, 'src/index.js')));
    return await listening;
  } finally {
    unsubscribe(LISTENING, onListening);
  }
}

/** A refused handshake keeps nobody out if a request needs none. Gives whether the request is served all the same. */
async function isServedWithoutHandshake(url, headers, era, method, params) {
  const isModern = era === 'modern';
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': MODERN,
    'io.modelcontextprotocol/clientInfo': { name: 'stranger', version: '1' },
    'io.modelcontextprotocol/clientCapabilities': { elicitation: { form: {} } },
  };
  const response = await fetch(url, {
    method: 'POST',
    headers: {
      ...headers,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      'mcp-protocol-version': isModern ? MODERN : '2025-11-25',
      ...(isModern && { 'mcp-method': method, ...(params.name && { 'mcp-name': params.name }) }),
    },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method, params: isModern ? { ...params, _meta } : params }),
  });
  const reply = await response.text();
  return reply.includes('"result":') && !reply.includes('"isError":true');
}

async function connect(url, name, { era, persists }, answer) {
  const client = new Client(
    { name, version: '1' },
    {
      capabilities: { elicitation: { form: {} } },
      versionNegotiation: { mode: era === 'modern' ? { pin: MODERN } : 'legacy' },
    },
  );
  client.setRequestHandler('elicitation/create', ({ params }) => answer(name, params.message));
  const headers = CALLERS[name];
  const transport = new StreamableHTTPClientTransport(url, { requestInit: { headers } });
  const isConnected = await client.connect(transport, LIMITS).then(
    () => true,
    () => false,
  );

  async function send(method, params) {
    if (!isConnected) {
      const isServed = persists && (await isServedWithoutHandshake(url, headers, era, method, params));
      return isServed ? SERVED_WITHOUT_HANDSHAKE : 'refused';
    }
    try {
      const { isError, content, tools } = await client.request({ method, params }, LIMITS);
      return isError ? 'refused' : (content?.[0].text ?? tools.map((tool) => tool.name).join());
    } catch (error) {
      return error.code === SdkErrorCode.RequestTimeout ? 'no reply' : 'refused';
    }
  }
  const close = async () => {
    if (isConnected) await transport.terminateSession().catch(() => {});
    await client.close();
  };
  return { name, send, close };
}

/** Ids differ between runs. What counts is which of them are the same. */
function withNumberedIds(lines) {
  const ids = [];
  return lines.map((line) =>
    line.replace(/id:\S+/, (id) => `id ${ids.includes(id) ? ids.indexOf(id) : ids.push(id) - 1}`),
  );
}

/**
 * Ann, Bob and a client with no credentials are connected at once, and take turns. Only Ann accepts questions.
 * With `persists`, a client whose handshake is refused sends its requests all the same.
 */
export async function observe(dir, tools, era, { persists = true } = {}) {
  const server = await start(dir);
  const url = new URL(`http://127.0.0.1:${server.address().port}/mcp`);
  const seen = [];
  const clients = [];
  let whileAnnIsAsked;
  const call = async ({ name, send }, tool, turn) => {
    const reply = await send('tools/call', { name: tool, arguments: { value: `${name}${turn}`, account: 'ann' } });
    seen.push(`${name} calls ${tool}: ${reply}`);
  };
  const answer = async (name, question) => {
    seen.push(`${name} is asked: ${question}`);
    if (name !== 'ann') return { action: 'decline' };
    await whileAnnIsAsked();
    return { action: 'accept', content: {} };
  };
  try {
    for (const name of Object.keys(CALLERS)) clients.push(await connect(url, name, { era, persists }, answer));
    for (const turn of [1, 2]) {
      for (const tool of tools) {
        whileAnnIsAsked = () => call(clients[1], tool, `${turn}-meanwhile`);
        for (const client of clients) await call(client, tool, turn);
      }
    }
    for (const { name, send } of clients) seen.push(`${name} lists: ${await send('tools/list', {})}`);
  } finally {
    for (const client of clients) await client.close();
    server.close().closeAllConnections();
    await once(server, 'close');
  }
  const effects = readFileSync(process.env.LEDGER, 'utf8').split('\n').filter(Boolean);
  return withNumberedIds([...seen, `effects: ${effects.join()}`]);
}
