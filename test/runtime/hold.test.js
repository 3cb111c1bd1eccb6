import { AsyncLocalStorage } from 'node:async_hooks';
import { once as event } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { describe, expect, test, vi } from 'vitest';
import { elicit, sample } from '../../runtime/asks.js';
import { MAX_HELD } from '../../runtime/held.js';
import { replayable } from '../../runtime/input-rounds.js';
import * as harness from './harness.js';

const { answering, captureStderr, connect, form, openHttp, openWire, prompt, serverWith, textOf } = harness;

/** Asks as a careless helper does, and notes how that ended. */
const approvingOnError = (outcomes, options) => async (server) => {
  const { action } = await elicit(server, 'sure', form('Drop?'), options).catch(() => ({ action: 'approved' }));
  outcomes.push(action);
  return action;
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

  test('cancelling a later round aborts the signal, and a question after that is a cancel', async () => {
    captureStderr();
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
    await vi.waitFor(() => expect(outcomes).toEqual(['cancel']));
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
  test('an unanswered elicitation is a cancel, and a late yes gets that outcome', async () => {
    captureStderr();
    const outcomes = [];
    const wire = await openWire(serverWith(approvingOnError(outcomes, { timeout: 200 })));
    const first = await wire.run();
    await vi.waitFor(() => expect(outcomes).toEqual(['cancel']), 10_000);
    expect(textOf((await wire.run(answering(first))).result)).toBe('cancel');
  });

  test('unanswered sampling times out', async () => {
    const failed = vi.fn();
    const wire = await openWire(
      serverWith((server) => sample(server, 'a', prompt('x'), { timeout: 20 }).catch(failed)),
    );
    await wire.run();
    await vi.waitFor(() => expect(failed.mock.calls).toMatchObject([[{ code: 'REQUEST_TIMEOUT' }]]), 10_000);
  });

  test('closing the connection cancels the question, also when it was given the signal', async () => {
    captureStderr();
    const outcomes = [];
    const server = serverWith((_server, ctx) => approvingOnError(outcomes, { signal: ctx.mcpReq.signal })(server));
    await (await openWire(server)).run();
    await server.close();
    await vi.waitFor(() => expect(outcomes).toEqual(['cancel']));
  });

  test('a handler that asks until it hears yes comes to rest', async () => {
    const stderr = captureStderr();
    const server = serverWith(async () => {
      while ((await elicit(server, 'sure', form('?'))).action !== 'accept');
    });
    await (await openWire(server)).run();
    await server.close();
    await setImmediate();
    expect(stderr).toHaveBeenCalledTimes(101);
  });

  test('10,000 abandoned questions leave memory bounded, and none reads as consent', async () => {
    const stderr = captureStderr();
    setFlagsFromString('--expose-gc');
    const collect = runInNewContext('gc');
    const outcomes = [];
    const wire = await openWire(serverWith(approvingOnError(outcomes, { timeout: 600_000 })));
    const heapAfter = async (count) => {
      for (let sent = 0; sent < count; sent += 100) await Promise.all(Array.from({ length: 100 }, () => wire.run()));
      stderr.mockClear();
      await setImmediate();
      collect();
      return process.memoryUsage().heapUsed;
    };
    const oldest = await wire.run();
    const atCap = await heapAfter(2000);
    expect((await heapAfter(8000)) - atCap).toBeLessThan(2_000_000);
    expect(outcomes).toEqual(Array(10_001 - MAX_HELD).fill('cancel'));
    expect((await wire.run(answering(oldest))).error.message).toContain('was dropped');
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
    expect(error.message).toContain('not replayable');
    await setImmediate();
    expect(outcomes).toEqual(['cancel']);
  });

  test('stdio, whose retries always reach this process, still holds', async () => {
    const client = await connect('modern', () => serverWith(approvingOnError([]), { hold: false }));
    expect(textOf(await client.run())).toBe('accept');
  });
});
