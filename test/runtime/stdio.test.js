import { once } from 'node:events';
import { realpath, stat } from 'node:fs/promises';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { McpServer } from '@modelcontextprotocol/server';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { elicit } from '../../runtime/asks/elicit.js';
import { requestRoots } from '../../runtime/asks/roots.js';
import { clientCapabilities, clientVersion } from '../../runtime/asks/client-info.js';
import { initializedHook } from '../../runtime/stdio/initialized-hook.js';
import { withInputRounds } from '../../runtime/http/input-rounds.js';
import { replayable } from '../../runtime/replay/replayable.js';
import { withRequestContext } from '../../runtime/request-context.js';
import { rootsChanges } from '../../runtime/stdio/roots-changes.js';
import { connectStdio } from '../../runtime/stdio/connect.js';
import { subscriptions } from '../../runtime/stdio/subscriptions.js';
import * as harness from './harness.js';

const { answering, connect, form, INFO, modernRequest, openWire, pipe, serverWith, text, textOf } = harness;
const INITIALIZE = {
  method: 'initialize',
  params: { protocolVersion: '2025-11-25', capabilities: { roots: {} }, clientInfo: INFO },
};

function plainServer(options) {
  const server = new McpServer({ name: 'plain', version: '2' }, options);
  server.registerTool('run', {}, async () => text('ran'));
  return server;
}

describe.each(['legacy', 'modern'])('connectStdio and a %s client', (lane) => {
  test("the client sees the server's own identity", async () => {
    const client = await connect(lane, () => plainServer({ instructions: 'Be brief' }));
    expect([client.getServerVersion().name, client.getInstructions()]).toEqual(['plain', 'Be brief']);
    expect(textOf(await client.run())).toBe('ran');
  });

  test('the client getters work in a list and outside a request, with no other wrapper', async () => {
    const server = plainServer();
    const client = await connect(lane, () => server, { capabilities: { elicitation: {} } });
    await client.listTools();
    expect(clientCapabilities(server)).toEqual({ elicitation: { form: {} } });
    expect(clientVersion(server)).toEqual(INFO);
  });

  test('closing the server closes the transport, and each onclose fires once', async () => {
    const server = plainServer();
    server.server.onclose = vi.fn();
    await (await connect(lane, () => server)).run();
    await server.close();
    expect(server.server.onclose).toHaveBeenCalledOnce();
    expect(server.isConnected()).toBe(false);
  });
});

describe('connectStdio', () => {
  test('initialize still works after a probe, which closes nothing and runs no hook', async () => {
    const server = plainServer();
    const [onclose, hook] = [vi.fn(), vi.fn()];
    server.server.onclose = onclose;
    server.server.oninitialized = hook;
    const wire = await openWire(server, { bridges: [initializedHook] });
    expect((await wire.send(modernRequest('server/discover'))).result.supportedVersions).toEqual(['2026-07-28']);
    expect((await wire.send(INITIALIZE)).result.protocolVersion).toBe('2025-11-25');
    expect((await wire.send({ method: 'tools/list' })).result.tools).toHaveLength(1);
    expect(clientCapabilities(server)).toEqual({ roots: {} });
    expect([onclose.mock.calls, hook.mock.calls]).toEqual([[], []]);
  });

  test("legacy: 'reject' turns initialize away", async () => {
    const wire = await openWire(plainServer(), { legacy: 'reject' });
    expect((await wire.send(INITIALIZE)).error.code).toBe(-32022);
    expect(textOf((await wire.run()).result)).toBe('ran');
  });

  test('before any request, the server is connected, can send, and hears of errors and of its closing', async () => {
    const server = plainServer({ capabilities: { logging: {} } });
    const { near, far } = pipe();
    const heard = [];
    for (const [name, target] of Object.entries({ transport: far, server: server.server })) {
      target.onerror = () => heard.push(`${name} error`);
      target.onclose = () => heard.push(`${name} close`);
    }
    await connectStdio(server, far);
    expect(server.server.transport).toBe(far);
    await server.sendLoggingMessage({ level: 'info', data: 'started' });
    await near.send({ not: 'JSON-RPC' });
    await vi.waitFor(() => expect(heard).toHaveLength(2));
    await server.close();
    await vi.waitFor(() =>
      expect(heard).toEqual(['transport error', 'server error', 'transport close', 'server close']),
    );
  });

  test('requests are answered after the input has ended', async () => {
    const { near, far, hangUp } = pipe();
    const replies = [];
    near.onmessage = (reply) => replies.push(reply.result.content[0].text);
    await near.start();
    await connectStdio(
      serverWith(() => sleep(50, 'late')),
      far,
    );
    await near.send({ jsonrpc: '2.0', id: 1, ...modernRequest('tools/call', { name: 'run' }) });
    hangUp();
    await vi.waitFor(() => expect(replies).toEqual(['late']), 10_000);
  });

  test.each([
    ['legacy', INITIALIZE, ['early', 'idle']],
    ['modern', modernRequest('tools/list'), []],
  ])('log messages outside a request go to a %s client as its era allows', async (_era, first, expected) => {
    const server = withRequestContext(plainServer({ capabilities: { logging: {} } }));
    const wire = await openWire(server);
    await server.sendLoggingMessage({ level: 'error', data: 'early' });
    await wire.send(first);
    await server.sendLoggingMessage({ level: 'error', data: 'idle' });
    await wire.send(first);
    expect(wire.notifications.map(({ params }) => params.data)).toEqual(expected);
  });

  test('a modern client connects to a server that logs at start-up', async () => {
    const server = plainServer({ capabilities: { logging: {} } });
    const { connect: connectServer } = server;
    server.connect = (transport) =>
      connectServer.call(server, transport).then(() => server.sendLoggingMessage({ level: 'info', data: 'up' }));
    expect(textOf(await (await connect('modern', () => server)).run())).toBe('ran');
  });

  test("a test's fake gets the old call", async () => {
    const [server, transport] = [{ connect: vi.fn() }, {}];
    await connectStdio(server, transport);
    expect(server.connect.mock.calls[0][0]).toBe(transport);
  });
});

test.each(['legacy', 'modern', 'http'])('a server that never asks logs to a %s client', async (lane) => {
  const factory = () => {
    const server = withRequestContext(new McpServer(INFO, { capabilities: { logging: {} } }));
    server.registerTool('run', {}, async () =>
      text(await server.sendLoggingMessage({ level: 'error', data: 'hello' })),
    );
    return server;
  };
  const client = await connect(lane, factory);
  const logs = [];
  client.fallbackNotificationHandler = async ({ params }) => void logs.push(params.data);
  await client.run(lane === 'legacy' ? {} : { _meta: { 'io.modelcontextprotocol/logLevel': 'info' } });
  expect(logs).toEqual(['hello']);
  await client.run();
  expect(logs).toHaveLength(lane === 'legacy' ? 2 : 1);
});

test.each([withRequestContext, withInputRounds])(
  "a log message given to a handler's notify obeys the level (%#)",
  async (wrap) => {
    const server = wrap(new McpServer(INFO, { capabilities: { logging: {} } }));
    server.registerTool('run', {}, async ({ mcpReq }) => {
      for (const level of ['debug', 'error'])
        await mcpReq.notify({ method: 'notifications/message', params: { level, data: level } });
      return text('');
    });
    const wire = await openWire(server);
    await wire.run();
    await wire.run({ _meta: { 'io.modelcontextprotocol/logLevel': 'info' } });
    expect(wire.notifications.map(({ params }) => params.data)).toEqual(['error']);
  },
);

describe('initializedHook and rootsChanges', () => {
  /** A file server, whose tool says where it may go. */
  function fileServer(start, wrap) {
    const state = { allowed: 'everywhere', runs: 0, refreshes: 0 };
    const server = serverWith(() => (state.runs++, state.allowed), { wrap });
    const refresh = async () => {
      state.refreshes++;
      if (!clientCapabilities(server)?.roots) return;
      const { roots } = await requestRoots(server, 'roots');
      await stat(await realpath('.'));
      await sleep(30);
      state.allowed = roots[0].uri;
    };
    server.server.oninitialized = start(refresh);
    server.server.setNotificationHandler('notifications/roots/list_changed', start(refresh));
    return { server, state };
  }
  const awaited = (refresh) => refresh;

  test.each([
    ['awaited', awaited],
    ['not awaited', (refresh) => () => void refresh()],
    ['on a timer', (refresh) => () => void setTimeout(refresh, 50)],
    ['beside an interval', (refresh) => () => void (setInterval(() => {}, 5).unref(), refresh())],
  ])('roots fetched %s narrow every call, and so do later changes', async (_how, start) => {
    const { server, state } = fileServer(start);
    let uri = 'file:///first';
    const options = { bridges: [initializedHook, rootsChanges], answer: () => ({ roots: [{ uri }] }) };
    const client = await connect('modern', () => server, options);
    const threeCalls = async () => (await Promise.all([client.run(), client.run(), client.run()])).map(textOf);
    await client.listTools();
    expect(await threeCalls()).toEqual([uri, uri, uri]);
    expect(await threeCalls()).toEqual([uri, uri, uri]);
    uri = 'file:///second';
    expect(await threeCalls()).toEqual([uri, uri, uri]);
    expect(state).toMatchObject({ runs: 9, refreshes: 2 });
  });

  test('a first call that the client gives up neither runs nor leaves the next one unrestricted', async () => {
    const { server, state } = fileServer(awaited);
    const wire = await openWire(server, { bridges: [initializedHook] });
    await wire.run();
    expect(textOf((await wire.run(answering(await wire.run()))).result)).toBe('file:///alpha');
    expect(textOf((await wire.run()).result)).toBe('file:///alpha');
    await server.close();
    await sleep(20);
    expect(state.runs).toBe(2);
  });

  test('a client without roots is asked nothing', async () => {
    const options = { bridges: [rootsChanges, initializedHook], capabilities: {} };
    expect(textOf(await (await connect('modern', () => fileServer(awaited).server, options)).run())).toBe('everywhere');
  });

  test('an elicitation in the hook is put once, and a replayable handler asks after it', async () => {
    let name;
    const server = serverWith(async () => (await elicit(server, 'b', form(`${name}?`))).content.value, {
      wrap: replayable,
    });
    server.server.oninitialized = async () => void (name = (await elicit(server, 'a', form('Name'))).content.value);
    const client = await connect('modern', () => server, { bridges: [initializedHook, rootsChanges] });
    expect((await Promise.all([client.run(), client.run()])).map(textOf)).toEqual(['re re Name?', 're re Name?']);
    expect(client.asked.filter((asked) => asked === 'Name')).toHaveLength(1);
  });

  test.each(['legacy', 'modern'])('the hook runs once for a %s client, and may register tools', async (lane) => {
    const server = plainServer();
    server.server.oninitialized = vi.fn(() => server.registerTool(clientVersion(server).name, {}, () => text('')));
    const client = await connect(lane, () => server, { bridges: [initializedHook] });
    await client.run();
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['run', 'test']);
    expect(server.server.oninitialized).toHaveBeenCalledOnce();
  });

  test('a hook that throws is reported, and requests go on', async () => {
    const server = plainServer();
    server.server.oninitialized = () => Promise.reject(new Error('no directories'));
    server.server.onerror = vi.fn();
    expect(textOf(await (await connect('modern', () => server, { bridges: [initializedHook] })).run())).toBe('ran');
    expect(server.server.onerror.mock.calls[0][0].message).toContain('no directories');
  });

  test('a hook that makes an HTTP request is waited for', async () => {
    const web = createServer((_request, response) => response.end('config')).listen(0, '127.0.0.1');
    await once(web, 'listening');
    onTestFinished(() => web.close());
    let config;
    const server = serverWith(() => config);
    const load = async () => (config = await (await fetch(`http://127.0.0.1:${web.address().port}`)).text());
    server.server.oninitialized = () => void load();
    expect(textOf(await (await connect('modern', () => server, { bridges: [initializedHook] })).run())).toBe('config');
  });
});

describe('subscriptions', () => {
  function watchedServer() {
    const server = plainServer({ capabilities: { resources: { subscribe: true } } });
    const calls = [];
    server.server.setRequestHandler('resources/subscribe', async ({ params: { uri } }, ctx) => {
      if (uri === 'a://secret') throw new Error('not yours');
      calls.push(`${ctx.mcpReq.method} ${uri}`);
      await server.server.sendResourceUpdated({ uri });
      return {};
    });
    server.server.setRequestHandler('resources/unsubscribe', ({ params }) => (calls.push(`end ${params.uri}`), {}));
    return { server, calls };
  }

  test('the handlers run for the first listener of a URI and after its last', async () => {
    const { server, calls } = watchedServer();
    const client = await connect('modern', () => server, { bridges: [subscriptions] });
    const first = await client.listen({ resourceSubscriptions: ['a://one', 'a://two'] });
    const second = await client.listen({ resourceSubscriptions: ['a://one'] });
    expect(calls.splice(0)).toEqual(['resources/subscribe a://one', 'resources/subscribe a://two']);
    await first.close();
    await vi.waitFor(() => expect(calls).toEqual(['end a://two']));
    await second.close();
    await vi.waitFor(() => expect(calls).toEqual(['end a://two', 'end a://one']));
  });

  test('a URI that the handler refuses gets no updates, and the acknowledgement comes first', async () => {
    const { server } = watchedServer();
    const wire = await openWire(server, { bridges: [subscriptions] });
    const notifications = { resourceSubscriptions: ['a://one', 'a://secret'] };
    void wire.send(modernRequest('subscriptions/listen', { notifications }));
    await wire.run();
    await server.server.sendResourceUpdated({ uri: 'a://secret' });
    await wire.run();
    expect(wire.notifications.map(({ params }) => params.notifications ?? params.uri)).toEqual([
      { resourceSubscriptions: ['a://one'] },
      'a://one',
    ]);
  });
});
