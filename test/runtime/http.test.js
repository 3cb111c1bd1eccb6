import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { createMcpHandler, McpServer, WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/server';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { connectHttp, needsNoSession } from '../../runtime/http/connect.js';
import { notify } from '../../runtime/http/listen.js';
import { withNoListening } from '../../runtime/http/no-listening.js';
import { httpCall, INFO, MODERN, modernRequest, text } from './harness.js';

const ENDPOINT = 'http://127.0.0.1/mcp';

/** Anyone may subscribe to `a://news`, and only Ada to `a://diary`. */
function notesServer(events = []) {
  const server = new McpServer(INFO, { capabilities: { resources: { subscribe: true } } });
  server.server.setRequestHandler('resources/subscribe', ({ params: { uri } }, { http }) => {
    if (uri === 'a://diary' && http.req.headers.get('x-user') !== 'ada') throw new Error('not yours');
    events.push(`subscribe ${uri}`);
    return {};
  });
  server.server.setRequestHandler('resources/unsubscribe', ({ params }) => (events.push(`end ${params.uri}`), {}));
  server.registerTool('run', {}, async () => text(await server.server.sendResourceUpdated({ uri: 'a://news' })));
  return server;
}

function route(build, options, transportOptions) {
  return async (request) => {
    const transport = new WebStandardStreamableHTTPServerTransport(transportOptions);
    await connectHttp(build(), transport, options);
    return transport.handleRequest(request);
  };
}

async function listenAs(user, serve, resourceSubscriptions) {
  const client = new Client(INFO, { versionNegotiation: { mode: { pin: MODERN } } });
  const heard = [];
  client.setNotificationHandler('notifications/resources/updated', ({ params }) => void heard.push(params.uri));
  const fetch = (url, init) => serve(new Request(url, init));
  await client.connect(
    new StreamableHTTPClientTransport(new URL(ENDPOINT), { fetch, requestInit: { headers: { 'x-user': user } } }),
  );
  onTestFinished(() => client.close());
  return { client, heard, stream: await client.listen({ resourceSubscriptions }) };
}

function listenRequest() {
  const { headers } = httpCall(ENDPOINT, {}, { 'mcp-method': 'subscriptions/listen' });
  headers.delete('mcp-name');
  const message = modernRequest('subscriptions/listen', { notifications: { toolsListChanged: true } });
  return new Request(ENDPOINT, {
    method: 'POST',
    headers,
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, ...message }),
  });
}

describe('listening', () => {
  test("a handler's update reaches its own caller, and a broadcast those whom the subscribe handler let in", async () => {
    const serve = route(notesServer);
    const [ada, bob] = await Promise.all(
      ['ada', 'bob'].map((user) => listenAs(user, serve, ['a://news', 'a://diary'])),
    );
    await ada.client.callTool({ name: 'run' });
    notify.resourceUpdated('a://diary');
    notify.resourceUpdated('a://news');
    await vi.waitFor(() =>
      expect([ada.heard, bob.heard]).toEqual([['a://news', 'a://diary', 'a://news'], ['a://news']]),
    );
  });

  test("the stream's own server reaches it alone, and unsubscribes and closes when it ends", async () => {
    const [events, servers] = [[], []];
    const serve = route(() => servers[servers.push(notesServer(events)) - 1]);
    const other = await listenAs('ada', serve, ['a://news']);
    const { heard, stream } = await listenAs('ada', serve, ['a://news']);
    const own = servers.at(-1);
    await own.server.sendResourceUpdated({ uri: 'a://news' });
    await vi.waitFor(() => expect(heard).toEqual(['a://news']));
    await stream.close();
    await vi.waitFor(() => expect(own.isConnected()).toBe(false));
    expect([events, other.heard]).toEqual([['subscribe a://news', 'subscribe a://news', 'end a://news'], []]);
  });

  test.each([
    ['connectHttp', route(notesServer, { listen: false })],
    ['createMcpHandler', (request) => createMcpHandler(withNoListening(() => notesServer())).fetch(request)],
  ])('a route on %s that announces nothing acknowledges a listen and ends it', async (_name, serve) => {
    expect(await (await serve(listenRequest())).text()).toMatch(/acknowledged.*"notifications":\{\}[^]*"complete"/);
  });

  test('a process keeps at most 1,024 streams open', async () => {
    const serve = route(() => new McpServer(INFO, { capabilities: { tools: {} } }));
    const responses = [];
    while (responses.length < 1025) responses.push(await serve(listenRequest()));
    expect((await responses.pop().json()).error.code).toBe(-32603);
    await Promise.all(responses.map(({ body }) => body.cancel()));
    expect(await (await serve(listenRequest())).body.cancel()).toBeUndefined();
  });
});

test("the transport's allowed origins hold for a modern request", async () => {
  const serve = route(notesServer, {}, { enableDnsRebindingProtection: true, allowedOrigins: ['https://app.example'] });
  const statusFrom = async (origin) => (await serve(httpCall(ENDPOINT, {}, { origin }))).status;
  expect([await statusFrom('https://other.example'), await statusFrom('https://app.example')]).toEqual([403, 200]);
});

test.each([{}, { _meta: { 'io.modelcontextprotocol/clientCapabilities': {} } }])(
  'a modern request with a missing or partial _meta gets -32602 and its id: %j',
  async (params) => {
    const body = { jsonrpc: '2.0', id: 7, method: 'tools/list', params };
    const { headers } = httpCall(ENDPOINT, {}, { 'mcp-method': 'tools/list' });
    const request = new Request(ENDPOINT, { method: 'POST', headers, body: JSON.stringify(body) });
    expect([request, { headers: Object.fromEntries(headers) }].map((each) => needsNoSession(body, each))).toEqual([
      true,
      true,
    ]);
    expect(await (await route(notesServer)(request)).json()).toMatchObject({ id: 7, error: { code: -32602 } });
    expect(needsNoSession({ ...body, params: {} }, { headers: { 'mcp-protocol-version': '2025-11-25' } })).toBe(false);
  },
);

test.each([
  ['a stand-in', () => ({ handleRequest() {}, start() {}, close() {} })],
  [
    'a stubbed handleRequest',
    () => Object.assign(new WebStandardStreamableHTTPServerTransport(), { handleRequest: vi.fn() }),
  ],
])('a transport with %s is connected at once', async (_, make) => {
  const [server, transport] = [notesServer(), make()];
  await connectHttp(server, transport);
  expect(server.server.transport).toBe(transport);
});
