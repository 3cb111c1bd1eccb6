// A server for clients to talk to: `node peer.js KIND` on stdio, or `serveHttp(kind)` on loopback.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const INFO = { name: 'peer', version: '1.0.0' };
const capabilities = { tools: { listChanged: true }, resources: { subscribe: true }, logging: {} };
const QUESTION = { message: 'Name?', requestedSchema: { type: 'object', properties: { name: { type: 'string' } } } };
const PROMPT = { maxTokens: 9, messages: [{ role: 'user', content: { type: 'text', text: 'Hi' } }] };
const say = (text) => ({ content: [{ type: 'text', text }] });
const never = () => new Promise(() => {});
const tool = (name) => ({ name, inputSchema: { type: 'object' } });
const pageOf = ({ params }) => (params?.cursor ? { tools: [tool('b')] } : { tools: [tool('a')], nextCursor: '2' });
const summary = ({ name, model, roots }) => say(`${name.content.name} ${model.content.text} ${roots.roots[0].uri}`);

async function legacyServer() {
  const { Server } = await import('@modelcontextprotocol/sdk/server/index.js');
  const types = await import('@modelcontextprotocol/sdk/types.js');
  const server = new Server(INFO, { capabilities });
  const watched = new Set();
  let reads = 0;
  server.setRequestHandler(types.ListToolsRequestSchema, pageOf);
  server.setRequestHandler(types.SubscribeRequestSchema, ({ params }) => (watched.add(params.uri), {}));
  server.setRequestHandler(types.UnsubscribeRequestSchema, ({ params }) => (watched.delete(params.uri), {}));
  server.setRequestHandler(types.ReadResourceRequestSchema, ({ params: { uri } }) => {
    if (uri !== 'notes://a') throw Object.assign(new Error('Resource not found'), { code: -32002 });
    return { contents: [{ uri, text: `read ${++reads}` }] };
  });
  server.setRequestHandler(types.CallToolRequestSchema, async ({ params }, extra) => {
    if (params.name === 'slow') return never();
    if (params.name === 'era') return say('legacy');
    if (params.name === 'log') {
      for (const level of ['debug', 'error']) await server.sendLoggingMessage({ level, data: level }, extra.sessionId);
    } else if (params.name === 'change') {
      for (const uri of watched) await server.sendResourceUpdated({ uri });
      await server.sendToolListChanged();
    } else if (params.name === 'ask') {
      const name = await server.elicitInput(QUESTION);
      return summary({ name, model: await server.createMessage(PROMPT), roots: await server.listRoots() });
    } else throw Object.assign(new Error('No such tool'), { code: -32602 });
    return say('done');
  });
  return server;
}

function modernServer({ Server, inputRequired, ProtocolError, ResourceNotFoundError }, shared) {
  const server = new Server(INFO, { capabilities });
  server.setRequestHandler('tools/list', pageOf);
  server.setRequestHandler('resources/read', ({ params: { uri } }) => {
    if (uri !== 'notes://a') throw new ResourceNotFoundError(uri, 'Resource not found');
    return { contents: [{ uri, text: `read ${++shared.reads}` }], ttlMs: 60_000, cacheScope: 'private' };
  });
  server.setRequestHandler('tools/call', async ({ params }, { mcpReq }) => {
    if (params.name === 'slow') return never();
    if (params.name === 'era') return say(mcpReq.envelope ? 'modern' : 'legacy');
    if (params.name === 'log') for (const level of ['debug', 'error']) await mcpReq.log(level, level);
    else if (params.name === 'change') {
      const uri = 'notes://a';
      await (shared.notify ? shared.notify.resourceUpdated(uri) : server.sendResourceUpdated({ uri }));
      await (shared.notify ? shared.notify.toolsChanged() : server.sendToolListChanged());
    } else if (params.name === 'ask') {
      if (mcpReq.inputResponses) return summary(mcpReq.inputResponses);
      const { elicit, createMessage, listRoots } = inputRequired;
      return inputRequired({
        inputRequests: { name: elicit(QUESTION), model: createMessage(PROMPT), roots: listRoots() },
      });
    } else throw new ProtocolError(-32602, 'No such tool');
    return say('done');
  });
  return server;
}

/** What a legacy HTTP server may do with a request that it does not know. */
const PROBE_REPLIES = {
  silent: () => {},
  drops: (res) => res.destroy(),
  500: (res) => res.writeHead(500).end('Oops'),
  403: (res) => res.writeHead(403).end(),
  202: (res) => res.writeHead(202).end(),
  html: (res) => res.writeHead(200, { 'content-type': 'text/html' }).end('<p>'),
};

async function routeFor(kind) {
  if (kind === 'modern' || kind === 'both' || kind === 'modern-cold') {
    const sdk = await import('@modelcontextprotocol/server');
    const { toNodeHandler } = await import('@modelcontextprotocol/node');
    const shared = { reads: 0 };
    const handler = sdk.createMcpHandler(() => modernServer(sdk, shared), kind === 'both' ? {} : { legacy: 'reject' });
    shared.notify = handler.notify;
    const serve = toNodeHandler(handler);
    let isCold = kind === 'modern-cold';
    return (req, res, body) => (isCold ? ((isCold = false), PROBE_REPLIES[500](res)) : serve(req, res, body));
  }
  if (kind === 'locked') return (_req, res) => res.writeHead(401).end();
  const server = await legacyServer();
  if (kind === 'sse') {
    const { SSEServerTransport } = await import('@modelcontextprotocol/sdk/server/sse.js');
    return (req, res, body) => {
      if (req.method === 'GET') return server.connect(new SSEServerTransport('/messages', res));
      return req.url.startsWith('/messages')
        ? server.transport.handlePostMessage(req, res, body)
        : res.writeHead(405).end();
    };
  }
  const { StreamableHTTPServerTransport } = await import('@modelcontextprotocol/sdk/server/streamableHttp.js');
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: () => 'session' });
  await server.connect(transport);
  return (req, res, body) => {
    const misbehave = body?.method === 'server/discover' && PROBE_REPLIES[kind];
    return misbehave ? misbehave(res) : transport.handleRequest(req, res, body);
  };
}

export async function serveHttp(kind) {
  const route = await routeFor(kind);
  const methods = [];
  const listener = createServer(async (req, res) => {
    const body = req.method === 'POST' ? JSON.parse(await readText(req)) : undefined;
    methods.push(body?.method ?? req.method);
    await route(req, res, body);
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const url = new URL(`http://127.0.0.1:${listener.address().port}/mcp`);
  const cut = () => listener.closeAllConnections();
  return { url, methods, cut, stop: () => (listener.close(), cut()) };
}

async function serveOnStdio(kind) {
  if (kind.endsWith('-slow')) await sleep(500);
  if (/^(modern|both)/.test(kind)) {
    const sdk = await import('@modelcontextprotocol/server');
    const { serveStdio } = await import('@modelcontextprotocol/server/stdio');
    const shared = { reads: 0 };
    return serveStdio(() => modernServer(sdk, shared), kind === 'both' ? {} : { legacy: 'reject' });
  }
  const { StdioServerTransport } = await import('@modelcontextprotocol/sdk/server/stdio.js');
  const transport = new StdioServerTransport();
  await (await legacyServer()).connect(transport);
  const { onmessage } = transport;
  transport.onmessage = (message) => {
    if (message.method !== 'server/discover' || kind.startsWith('legacy')) onmessage(message);
    else if (kind === 'exits') process.exit(1);
  };
}

if (process.argv[1] === import.meta.filename) await serveOnStdio(process.argv[2]);
