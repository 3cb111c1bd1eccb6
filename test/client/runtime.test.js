import { join } from 'node:path';
import { Client, SSEClientTransport, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { withVersionNegotiation } from '../../runtime/client/negotiation.js';
import { withSdk1Behaviour } from '../../runtime/client/sdk1.js';
import { serveHttp } from './peer.js';

const INFO = { name: 'test', version: '1' };
const SOON = { timeout: 20_000 };
const IMPATIENT = { versionNegotiation: { mode: 'auto', probe: { timeoutMs: 100 } } };
const PATIENT = { versionNegotiation: { mode: 'auto', probe: { timeoutMs: 20_000 } } };

function newClient(options = PATIENT, negotiation = {}) {
  const capabilities = { elicitation: {}, sampling: {}, roots: { listChanged: true } };
  const client = new Client(INFO, { capabilities, ...options });
  onTestFinished(() => client.close());
  return withSdk1Behaviour(withVersionNegotiation(client, negotiation));
}

async function peer(kind) {
  const server = await serveHttp(kind);
  onTestFinished(server.stop);
  return server;
}

const stdio = (kind, Transport = StdioClientTransport) =>
  new Transport({ command: process.execPath, args: [join(import.meta.dirname, 'peer.js'), kind], stderr: 'pipe' });
const http = async (kind, options) => new StreamableHTTPClientTransport((await peer(kind)).url, options);
const call = async (client, name, options) => (await client.callTool({ name }, options)).content[0].text;

async function eraReached(client, transport) {
  const surprises = [];
  transport.onerror = (error) => surprises.push(error);
  client.onclose = () => surprises.push('closed');
  await client.connect(transport);
  const era = await call(client, 'era');
  return { era, surprises: [...surprises] };
}

describe('connecting', () => {
  test.for([
    ['legacy', 'legacy', PATIENT],
    ['500', 'legacy', PATIENT],
    ['403', 'legacy', PATIENT],
    ['html', 'legacy', PATIENT],
    ['drops', 'legacy', PATIENT],
    ['202', 'legacy', IMPATIENT],
    ['silent', 'legacy', IMPATIENT],
    ['both', 'modern', PATIENT],
    ['modern', 'modern', PATIENT],
    ['modern-cold', 'modern', PATIENT],
  ])('over HTTP, a %s server is reached as %s', async ([kind, era, options]) => {
    expect(await eraReached(newClient(options), await http(kind))).toEqual({ era, surprises: [] });
  });

  test.for([
    ['exits', 'legacy', PATIENT],
    ['silent', 'legacy', IMPATIENT],
    ['legacy-slow', 'legacy', IMPATIENT],
    ['both', 'modern', PATIENT],
    ['modern-slow', 'modern', IMPATIENT],
  ])('a stdio server that is probed by request: %s is reached as %s', async ([kind, era, options]) => {
    expect(await eraReached(newClient(options), stdio(kind))).toEqual({ era, surprises: [] });
  });

  test.for([
    ['exits', 'legacy'],
    ['both', 'legacy'],
    ['modern', 'modern'],
  ])('by default a %s stdio server is started once, and reached as %s', async ([kind, era]) => {
    const start = vi.spyOn(StdioClientTransport.prototype, 'start');
    onTestFinished(() => start.mockRestore());
    expect(await eraReached(newClient({}), stdio(kind))).toEqual({ era, surprises: [] });
    expect(start).toHaveBeenCalledOnce();
  });

  test.for([
    [['2026-07-28'], ['server/discover', 'server/discover'], 'modern'],
    [['2025-11-25'], ['server/discover', 'initialize'], 'legacy'],
    [['2031-01-01', '2025-11-25'], ['server/discover', 'initialize'], 'legacy'],
  ])('a probe that is refused with the versions %j goes on with one of them', async ([supported, sent, era]) => {
    const { url, methods } = await peer('both');
    const refusal = { jsonrpc: '2.0', id: null, error: { code: -32022, message: 'No', data: { supported } } };
    const fetchFn = vi.fn(fetch).mockImplementationOnce(async () => {
      methods.push('server/discover');
      return Response.json(refusal, { status: 400 });
    });
    const transport = new StreamableHTTPClientTransport(url, { fetch: fetchFn });
    expect(await eraReached(newClient(), transport)).toEqual({ era, surprises: [] });
    expect(methods.slice(0, 2)).toEqual(sent);
  });

  test('a server with no version in common fails with its list', async () => {
    const data = { supported: ['2031-01-01'], requested: '2026-07-28' };
    const refuse = async (_url, { body }) => {
      const error = { code: -32022, message: 'Unsupported', data };
      return Response.json({ jsonrpc: '2.0', id: JSON.parse(body).id, error }, { status: 400 });
    };
    const transport = new StreamableHTTPClientTransport(new URL('http://127.0.0.1/mcp'), { fetch: refuse });
    await expect(newClient().connect(transport)).rejects.toThrow(/-32022.*2031-01-01/);
  });

  test("a subclass's calls to super negotiate too, and only for the instances that were wrapped", async () => {
    class Own extends Client {
      open(url) {
        return super.connect(new StreamableHTTPClientTransport(url));
      }
    }
    const { url } = await peer('both');
    const clients = [withVersionNegotiation(new Own(INFO, PATIENT)), new Own(INFO)];
    for (const client of clients) await client.open(url);
    expect(clients.map((client) => client.getProtocolEra())).toEqual(['modern', 'legacy']);
    for (const client of clients) await client.close();
  });

  test("a test's spies on the prototype get the arguments that they got", async () => {
    const spies = ['connect', 'listTools', 'callTool'].map((name) => vi.spyOn(Client.prototype, name));
    onTestFinished(() => spies.forEach((spy) => spy.mockRestore()));
    for (const spy of spies) spy.mockResolvedValue({ tools: [] });
    const [client, transport] = [newClient({}), stdio('legacy')];
    await Promise.all([client.connect(transport), client.listTools(), client.callTool({ name: 'a' })]);
    expect(spies.map(({ mock }) => mock.calls)).toEqual([[[transport]], [[]], [[{ name: 'a' }]]]);
  });

  test.for(['_options', '_inputRequiredDriverConfig', '_enforceStrictCapabilities'])(
    'an SDK without %s is named at start-up',
    (member) => {
      const client = new Client(INFO);
      delete client[member];
      expect(() => withSdk1Behaviour(withVersionNegotiation(client))).toThrow(`needs Client's ${member}`);
    },
  );

  test.for([
    ['exits', 'legacy'],
    ['modern', 'modern'],
  ])('a transport of its own shakes hands first, and reaches a %s server', async ([kind, era]) => {
    class Own extends StdioClientTransport {}
    expect(await eraReached(newClient(), stdio(kind, Own))).toEqual({ era, surprises: [] });
  });

  test.for([
    ['both', 'legacy'],
    ['modern', 'modern'],
  ])('one that prefers legacy reaches a %s server as %s', async ([kind, era]) => {
    expect(await eraReached(newClient({}, { prefer: 'legacy' }), await http(kind))).toEqual({ era, surprises: [] });
  });

  test('the same client falls back to HTTP+SSE, which is not probed', async () => {
    const { url, methods } = await peer('sse');
    const client = newClient();
    await expect(client.connect(new StreamableHTTPClientTransport(url))).rejects.toMatchObject({ code: 405 });
    await client.connect(new SSEClientTransport(url));
    expect(await call(client, 'era')).toBe('legacy');
    expect(methods.filter((method) => method === 'server/discover')).toHaveLength(1);
  });

  test('a session is rejoined and ended', async () => {
    const { url, methods } = await peer('legacy');
    const first = new StreamableHTTPClientTransport(url);
    await newClient().connect(first);
    const again = new StreamableHTTPClientTransport(url, { sessionId: first.sessionId });
    const client = newClient();
    await client.connect(again);
    expect((await client.listTools()).tools).toHaveLength(1);
    await again.terminateSession();
    expect(methods.filter((method) => /initialize$|DELETE/.test(method))).toEqual(['initialize', 'DELETE']);
  });

  test('a user is sent to sign in once, however long that takes', async () => {
    const onUnauthorized = vi.fn(async () => {
      await new Promise((resolve) => setTimeout(resolve, 1200));
      throw new Error('Sign in');
    });
    const transport = await http('locked', { authProvider: { token: async () => undefined, onUnauthorized } });
    const client = newClient({ versionNegotiation: { mode: 'auto', probe: { timeoutMs: 1000 } } });
    await expect(client.connect(transport)).rejects.toThrow('Sign in');
    expect(onUnauthorized).toHaveBeenCalledOnce();
  });

  test.for(['close', 'abort'])('%s ends a probe', async (how) => {
    const { url, methods } = await peer('silent');
    const [client, controller] = [newClient(), new AbortController()];
    const connecting = client.connect(new StreamableHTTPClientTransport(url), { signal: controller.signal });
    const failed = expect(connecting).rejects.toThrow();
    await vi.waitFor(() => expect(methods).toHaveLength(1), SOON);
    await (how === 'close' ? client.close() : controller.abort());
    await failed;
    expect(methods).toEqual(['server/discover']);
  });

  test('a mock is left as it is', () => {
    const mock = { connect: vi.fn() };
    expect(Object.keys(withSdk1Behaviour(withVersionNegotiation(mock)))).toEqual(['connect']);
  });
});

describe('on 2026-07-28', () => {
  test('the timeout and the signal end a call whose question is never answered', async () => {
    const client = newClient();
    const asked = vi.fn(() => new Promise(() => {}));
    client.fallbackRequestHandler = asked;
    await client.connect(await http('modern'));
    const controller = new AbortController();
    const cancelled = expect(call(client, 'ask', { signal: controller.signal })).rejects.toThrow('Enough');
    await vi.waitFor(() => expect(asked).toHaveBeenCalled(), SOON);
    controller.abort('Enough');
    await cancelled;
    await expect(call(client, 'ask', { timeout: 300 })).rejects.toMatchObject({ code: -32001 });
  });

  test('changes arrive once, to the listChanged option and to a handler that is set late', async () => {
    const onChanged = vi.fn();
    const configured = newClient({
      ...PATIENT,
      listChanged: { tools: { onChanged, autoRefresh: false, debounceMs: 0 } },
    });
    const late = newClient();
    const { url, methods } = await peer('modern');
    for (const client of [configured, late]) await client.connect(new StreamableHTTPClientTransport(url));
    const handler = vi.fn();
    late.setNotificationHandler('notifications/tools/list_changed', handler);
    await call(late, 'change');
    await vi.waitFor(() => expect([onChanged, handler].map(({ mock }) => mock.calls.length)).toEqual([1, 1]), SOON);
    expect(methods.filter((method) => method === 'subscriptions/listen')).toHaveLength(2);
  });

  test('a subscription outlives a broken stream', async () => {
    const { url, methods, cut } = await peer('modern');
    const [client, updated] = [newClient(), vi.fn()];
    client.setNotificationHandler('notifications/resources/updated', updated);
    await client.connect(new StreamableHTTPClientTransport(url));
    await client.subscribeResource({ uri: 'notes://a' });
    cut();
    await vi.waitFor(() => expect(methods.filter((each) => each === 'subscriptions/listen')).toHaveLength(2), SOON);
    await call(client, 'change');
    await vi.waitFor(() => expect(updated).toHaveBeenCalledOnce(), SOON);
  });

  test('a client that wants no changes opens no stream', async () => {
    const { url, methods } = await peer('modern');
    const client = newClient();
    await client.connect(new StreamableHTTPClientTransport(url));
    await client.ping();
    expect(methods).toEqual(['server/discover', 'server/discover']);
  });
});
