import { AsyncLocalStorage } from 'node:async_hooks';
import { once as event } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { McpServer } from '@modelcontextprotocol/server';
import { describe, expect, test, vi } from 'vitest';
import { elicit } from '../../runtime/asks/elicit.js';
import { sample } from '../../runtime/asks/sample.js';
import { clientCapabilities, withUnknownClient } from '../../runtime/asks/client-info.js';
import { running } from '../../runtime/context.js';
import { held } from '../../runtime/hold/call.js';
import { withHeldRounds } from '../../runtime/hold/held-rounds.js';
import { rethrowUnanswered, stopIfUnanswered } from '../../runtime/asks/unanswered.js';
import { replayable } from '../../runtime/replay/replayable.js';
import * as harness from './harness.js';

const { answering, captureStderr, connect, form, openHttp, openWire, prompt, serverWith, textOf } = harness;

const MAX_HELD = 1000;

/** Asks as a careless helper does once it is migrated, and notes how that ended. */
const approvingOnError = (outcomes, options) => async (server) => {
  try {
    outcomes.push((await elicit(server, 'sure', form('Drop?'), options)).action);
  } catch (error) {
    outcomes.push(error.code);
    rethrowUnanswered(error);
    outcomes.push('approved');
  }
  return outcomes.at(-1);
};

describe.each(['modern', 'http'])('a held handler and a %s client', (lane) => {
  test('runs once, with its context, progress, log and signal intact across rounds', async () => {
    const effects = [];
    const users = new AsyncLocalStorage();
    const tool = (server, ctx) =>
      users.run('ada', async () => {
        const { signal, notify, log, _meta } = ctx.mcpReq;
        const step = (message) => ({
          method: 'notifications/progress',
          params: { progressToken: _meta.progressToken, progress: 1, message },
        });
        effects.push('lock');
        await elicit(server, 'first', form('?'), { signal });
        await notify(step('context'));
        await log('info', 'context');
        await elicit(server, 'second', form('?'), { signal });
        await server.server.notification(step('server'));
        await server.sendLoggingMessage({ level: 'info', data: 'server' });
        await server.sendLoggingMessage({ level: 'debug', data: 'filtered' });
        await server.server.sendToolListChanged();
        effects.push('unlock');
        return [users.getStore(), signal.aborted];
      });
    const client = await connect(lane, () => serverWith(tool));
    const [progress, logs] = [[], []];
    client.setNotificationHandler('notifications/message', ({ params }) => void logs.push(params.data));
    const onprogress = ({ message }) => message.includes(' ') || progress.push(message);
    const result = await client.run({ _meta: { 'io.modelcontextprotocol/logLevel': 'info' } }, { onprogress });
    expect(textOf(result)).toBe('ada,false');
    expect(effects).toEqual(['lock', 'unlock']);
    expect(progress).toEqual(['context', 'server']);
    expect(logs).toEqual(progress);
  });

  test('cancelling a later round aborts the signal, and a question after that fails', async () => {
    const cancel = new AbortController();
    const outcomes = [];
    const tool = async (server, { mcpReq: { signal } }) => {
      await elicit(server, 'first', form('?'));
      cancel.abort();
      if (!signal.aborted) await event(signal, 'abort');
      await approvingOnError(outcomes, { signal })(server);
    };
    const client = await connect(lane, () => serverWith(tool));
    await expect(client.run({}, { signal: cancel.signal })).rejects.toThrow();
    await vi.waitFor(() => expect(outcomes).toEqual([expect.stringMatching(/^(REQUEST_TIMEOUT|CONNECTION_CLOSED)$/)]));
  });

  test.each([
    ['held', (handler) => handler],
    ['replayable', replayable],
  ])('200 %s callers at once get only their own answers', async (_kind, wrap) => {
    const tool = async (server, ctx) => {
      const { caller } = ctx.mcpReq._meta;
      const first = await elicit(server, 'first', form(`${caller}a`));
      await setImmediate();
      const second = await elicit(server, 'second', form(`${caller}b`));
      return [first.content.value, second.content.value];
    };
    const client = await connect(lane, () => serverWith(tool, { wrap }));
    const callers = Array.from({ length: 200 }, (_, caller) => caller);
    const results = await Promise.all(callers.map((caller) => client.run({ _meta: { caller } })));
    expect(results.map(textOf)).toEqual(callers.map((caller) => `re ${caller}a,re ${caller}b`));
  });
});

test("a question that a shared queue runs in another caller's context still goes to its own caller", async () => {
  const jobs = [];
  const tool = (server, ctx) =>
    new Promise((resolve) => {
      jobs.push(() => resolve(elicit(server, 'sure', form(ctx.http.req.headers.get('cookie')))));
      if (jobs.length === 2) for (const job of jobs) job();
    });
  const call = openHttp(() => serverWith(tool));
  const replies = await Promise.all(['ada', 'bob'].map((cookie) => call({}, { headers: { cookie } })));
  const questions = replies.map(({ result }) =>
    Object.values(result.inputRequests).map(({ params }) => params.message),
  );
  expect(questions).toEqual([['ada'], ['bob']]);
});

test('a replayable tool of an in-memory server does not make its held caller replay', async () => {
  const inner = await connect('legacy', () => serverWith(() => 'inner', { wrap: replayable }));
  const effects = [];
  const tool = async (server) => {
    effects.push(textOf(await inner.run()));
    await elicit(server, 'sure', form('?'));
  };
  await (await connect('modern', () => serverWith(tool))).run();
  expect(effects).toEqual(['inner']);
});

describe('abandonment', () => {
  test('an unanswered elicitation throws what the SDK did, and a late yes gets that outcome', async () => {
    const outcomes = [];
    const wire = await openWire(serverWith(approvingOnError(outcomes, { timeout: 200 })));
    const first = await wire.run();
    await vi.waitFor(() => expect(outcomes).toEqual(['REQUEST_TIMEOUT']), 10_000);
    const { result } = await wire.run(answering(first));
    expect([result.isError, textOf(result)]).toEqual([true, 'Request timed out']);
  });

  test.each(['alone', 'beside another call'])('a catch rethrows an error that wraps it, %s', async (company) => {
    const outcomes = [];
    const tool = async (server, ctx) => {
      if (ctx.mcpReq._meta?.waits) return elicit(server, 'other', form('?'));
      try {
        await elicit(server, 'sure', form('?'), { timeout: 20 }).catch(async () => {
          await setImmediate();
          throw new Error('no confirmation');
        });
      } catch (error) {
        outcomes.push(error.message);
        rethrowUnanswered(error);
        outcomes.push('approved');
      }
    };
    const wire = await openWire(serverWith(tool));
    if (company !== 'alone') await wire.run({ _meta: { waits: true } });
    await wire.run();
    await vi.waitFor(() => expect(outcomes).not.toEqual([]), 10_000);
    expect(outcomes).toEqual(['no confirmation']);
  });

  test.each([
    ['legacy', { answer: () => new Promise(() => {}) }],
    ['modern', { capabilities: {} }],
  ])('any other failure still reaches the catch (%s)', async (lane, options) => {
    const client = await connect(lane, () => serverWith(approvingOnError([], { timeout: 100 })), options);
    expect(textOf(await client.run())).toBe('approved');
  });

  test('stopIfUnanswered never resumes the handler, and a late yes gets the error', async () => {
    const [timedOut, resumed] = [vi.fn(), vi.fn()];
    const tool = (server) => {
      const asking = elicit(server, 'sure', form('?'), { timeout: 100 });
      asking.catch(timedOut);
      return stopIfUnanswered(asking).then(resumed, resumed);
    };
    const wire = await openWire(serverWith(tool));
    const first = await wire.run();
    await vi.waitFor(() => expect(timedOut).toHaveBeenCalled(), 10_000);
    expect((await wire.run(answering(first))).error).toMatchObject({ code: -32603, message: 'Request timed out' });
    expect(resumed).not.toHaveBeenCalled();
  });

  test('unanswered sampling times out', async () => {
    const failed = vi.fn();
    const wire = await openWire(
      serverWith((server) => sample(server, 'a', prompt('x'), { timeout: 20 }).catch(failed)),
    );
    await wire.run();
    await vi.waitFor(() => expect(failed.mock.calls).toMatchObject([[{ code: 'REQUEST_TIMEOUT' }]]), 10_000);
  });

  test.each([false, true])('closing the connection fails the question (given the signal: %s)', async (hasSignal) => {
    const outcomes = [];
    const server = serverWith((_server, ctx) =>
      approvingOnError(outcomes, hasSignal ? { signal: ctx.mcpReq.signal } : {})(server),
    );
    await (await openWire(server)).run();
    await server.close();
    await vi.waitFor(() => expect(outcomes).toEqual(['CONNECTION_CLOSED']));
  });

  test('only so many abandoned questions stay in memory, and none reads as consent', async () => {
    const outcomes = [];
    const server = serverWith(approvingOnError(outcomes, { timeout: 600_000 }));
    const wire = await openWire(server);
    const oldest = await wire.run();
    for (let sent = 0; sent < MAX_HELD + 100; sent += 100)
      await Promise.all(Array.from({ length: 100 }, () => wire.run()));
    await vi.waitFor(() => expect(outcomes).toEqual(Array(101).fill('REQUEST_TIMEOUT')));
    expect([held.size, [...running].filter((call) => call.server === server.server).length]).toEqual([
      MAX_HELD,
      MAX_HELD,
    ]);
    expect((await wire.run(answering(oldest))).error).toMatchObject({
      code: -32602,
      message: expect.stringContaining('dropped'),
    });
  });
});

describe('where holding is not allowed', () => {
  test('the request fails, and no catch runs', async () => {
    captureStderr();
    const outcomes = [];
    const tool = (server) =>
      Promise.all([
        approvingOnError(outcomes)(server),
        sample(server, 'judge', prompt('Safe?')).catch(() => outcomes.push('approved')),
      ]);
    const { error } = await openHttp(() => serverWith(tool, { hold: false }))();
    expect(error).toMatchObject({ code: -32603, message: expect.stringContaining('not replayable') });
    await setImmediate();
    expect(outcomes).toEqual([]);
  });

  test('stdio, whose retries always reach this process, still holds', async () => {
    const client = await connect('modern', () => serverWith(approvingOnError([]), { hold: false }));
    expect(textOf(await client.run())).toBe('accept');
  });
});

describe('on a route that never had sessions', () => {
  const tool = async (server) => [
    clientCapabilities(server) !== undefined,
    await elicit(server, 'sure', form('?')).then(
      ({ action }) => action,
      ({ code }) => code,
    ),
  ];

  test.each([
    ['held', undefined],
    ['replayable', replayable],
  ])('a %s handler cannot ask', async (_kind, wrap) => {
    const client = await connect('http', () => withUnknownClient(serverWith(tool, { wrap })));
    expect(textOf(await client.run())).toBe('false,CAPABILITY_NOT_SUPPORTED');
  });

  test('an ask that is not caught fails the tool as before', async () => {
    const { result } = await openHttp(() =>
      withUnknownClient(serverWith((server) => elicit(server, 'a', form('?')))),
    )();
    expect([result.isError, textOf(result)]).toEqual([true, 'Client does not support form elicitation.']);
  });
});

describe('the tier that only holds', () => {
  const heldOnly = () => {
    const server = withHeldRounds(new McpServer(harness.INFO));
    server.registerTool('run', {}, async () => harness.text((await elicit(server, 'sure', form('?'))).action));
    return server;
  };

  test('accepts a state once, for its own arguments in any order', async () => {
    const wire = await openWire(heldOnly());
    const retry = answering(await wire.run({ arguments: { a: 1, b: 2 } }));
    const refused = { code: -32602, data: { reason: 'invalid_request_state' } };
    expect((await wire.run({ ...retry, arguments: { a: 2 } })).error).toMatchObject(refused);
    expect((await wire.run({ ...retry, requestState: `${retry.requestState}0` })).error).toMatchObject(refused);
    expect(textOf((await wire.run({ ...retry, arguments: { b: 2, a: 1 } })).result)).toBe('accept');
    expect((await wire.run({ ...retry, arguments: { a: 1, b: 2 } })).error).toMatchObject(refused);
  });

  test('does not serve HTTP, where it could not tell callers apart', async () => {
    expect((await openHttp(heldOnly)()).error).toMatchObject({
      code: -32603,
      message: expect.stringContaining('for stdio'),
    });
  });
});
