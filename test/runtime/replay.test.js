import { readdir, readFile, stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { inputRequired, McpServer, UrlElicitationRequiredError } from '@modelcontextprotocol/server';
import { describe, expect, test, vi } from 'vitest';
import { elicit } from '../../runtime/asks/elicit.js';
import { sample } from '../../runtime/asks/sample.js';
import { replayable, rethrowInputRequired } from '../../runtime/replay/replayable.js';
import { withInputRounds } from '../../runtime/http/input-rounds.js';
import { once } from '../../runtime/replay/once.js';
import * as harness from './harness.js';

const { answering, connect, form, INFO, openHttp, openWire, prompt, serverWith, skipAhead } = harness;
const { text, textOf, YES } = harness;

const replaying = (tool, options) => () => serverWith(tool, { wrap: replayable, ...options });
/** A server that cannot fall back on holding, so that success proves a replay. */
const stateless = (tool) => replaying(tool, { hold: false });
const runStateless = async (tool, options) => textOf(await (await connect('http', stateless(tool), options)).run());

describe('InputRequired', () => {
  test('passes a catch that approves on errors', async () => {
    const effects = [];
    const tool = async (server) => {
      let approved = true;
      try {
        approved = (await elicit(server, 'sure', form('Drop?'))).action === 'accept';
      } catch (error) {
        rethrowInputRequired(error);
      }
      if (approved) effects.push('dropped');
      return approved;
    };
    expect(await runStateless(tool, { answer: () => ({ action: 'decline' }) })).toBe('false');
    expect(effects).toEqual([]);
    expect(() => rethrowInputRequired(new Error('other'))).not.toThrow();
  });

  test('still ends the round when it is swallowed, even by a loop', async () => {
    const tool = async (server) => {
      for (;;) {
        const answer = await elicit(server, 'sure', form('?')).catch(() => undefined);
        if (answer) return answer.action;
      }
    };
    expect(await runStateless(tool)).toBe('accept');
    const approving = (server) => elicit(server, 'sure', form('?')).catch(() => 'approved');
    expect((await openHttp(stateless(approving))()).result.resultType).toBe('input_required');
  });

  test('questions started together share a round, and a missing answer is asked again', async () => {
    const call = openHttp(
      stateless(async (server) => {
        const nested = async (message) => (await elicit(server, 'field', form(await message))).content.value;
        return Promise.all([nested('A?'), nested(Promise.resolve('B?').then(String))]);
      }),
    );
    const first = answering(await call());
    expect(Object.keys(first.inputResponses)).toEqual(['field', 'field_2']);
    delete first.inputResponses.field;
    const second = await call(first);
    expect(Object.values(second.result.inputRequests)).toMatchObject([{ params: { message: 'A?' } }]);
    expect(textOf((await call(answering(second))).result)).toBe('re A?,re B?');
  });

  test('an answer does not count for a question that has changed, nor without a state', async () => {
    let file = 'a';
    const call = openHttp(stateless(async (server) => (await elicit(server, 'sure', form(`Delete ${file}?`))).action));
    const retry = answering(await call());
    file = 'b';
    expect((await call(retry)).result.inputRequests.sure.params.message).toBe('Delete b?');
    expect((await call({ inputResponses: { sure: YES } })).result.resultType).toBe('input_required');
  });

  test('an answer after the timeout is a timeout', async () => {
    const call = openHttp(
      stateless((server) => {
        const asks = [5000, 50_000].map((timeout) => elicit(server, 'sure', form('?'), { timeout }));
        asks.push(sample(server, 'draft', prompt('x'), { timeout: 5000 }));
        const failure = (error) => rethrowInputRequired(error) ?? error.code;
        return Promise.all(asks.map((ask) => ask.then(({ action }) => action, failure)));
      }),
    );
    const retry = answering(await call());
    skipAhead(20_000);
    expect(textOf((await call(retry)).result)).toBe('REQUEST_TIMEOUT,accept,REQUEST_TIMEOUT');
  });

  test('progress and log messages reach the client once', async () => {
    const tool = async (server, ctx) => {
      const { progressToken } = ctx.mcpReq._meta;
      for (const message of ['one', 'two', 'three']) {
        await server.server.notification({
          method: 'notifications/progress',
          params: { progressToken, progress: 1, message },
        });
        await server.sendLoggingMessage({ level: 'info', data: message });
        if (message !== 'three') await elicit(server, 'sure', form('?'));
      }
    };
    const client = await connect('http', stateless(tool));
    const [progress, logs] = [[], []];
    client.setNotificationHandler('notifications/message', ({ params }) => void logs.push(params.data));
    const onprogress = ({ message }) => message.includes(' ') || progress.push(message);
    await client.run({ _meta: { 'io.modelcontextprotocol/logLevel': 'info' } }, { onprogress });
    expect(progress).toEqual(['one', 'two', 'three']);
    expect(logs).toEqual(progress);
  });
});

describe('once', () => {
  test.each([
    ['undefined', undefined],
    ['JSON', { a: [1, 'date', null, ['array']], 'ü\ud800': true }],
    ['richer data', { at: new Date(5), none: undefined, big: 1n, bytes: Buffer.from([0, 255]) }],
  ])('gives %s again, sync and async', async (_name, value) => {
    const compute = vi.fn(() => value);
    let seen;
    await runStateless(async (server) => {
      seen = [once('sync', compute), await once('async', async () => compute())];
      await elicit(server, 'a', form('?'));
      await elicit(server, 'b', form('?'));
    });
    expect(seen).toStrictEqual([value, value]);
    expect(compute).toHaveBeenCalledTimes(2);
  });

  test('counts uses of a key, ignores nested uses, and keeps the value as it was computed', async () => {
    let count = 0;
    const tool = async (server) => {
      const list = once('n', () => [once('n', () => ++count)]);
      for (let index = 0; index < 2; index++) {
        list.push(once('n', () => ++count));
        await elicit(server, 'sure', form('?'));
      }
      return list;
    };
    expect(await runStateless(tool)).toBe('1,2,3');
  });

  test('gives an error again', async () => {
    const read = vi.fn(() => readFile(new URL('missing', import.meta.url)));
    const fail = vi.fn(() => {
      throw new Error('sync');
    });
    const tool = async (server) => {
      const { code } = await once('read', read).catch((error) => error);
      expect(() => once('fail', fail)).toThrow('sync');
      await elicit(server, 'create', form('Create it?'));
      return code;
    };
    expect(await runStateless(tool)).toBe('ENOENT');
    expect([read.mock.calls.length, fail.mock.calls.length]).toEqual([1, 1]);
  });

  test('concurrent branches get their own values back, whichever finished first', async () => {
    const tool = async (server) => {
      let releaseSlow;
      const slow = new Promise((resolve) => (releaseSlow = resolve));
      const describeFile = async (name, ready) => {
        await once('open', () => ready);
        const size = await once('size', async () => `size of ${name}`);
        releaseSlow();
        return size;
      };
      const sizes = await Promise.all([describeFile('a', slow), describeFile('b', Promise.resolve())]);
      await elicit(server, 'sure', form('?'));
      return sizes;
    };
    expect(await runStateless(tool)).toBe('size of a,size of b');
  });

  test('a round waits for a value that is being computed beside the question', async () => {
    const compute = vi.fn(() => sleep(20, 'slow'));
    const tool = async (server) => (await Promise.all([once('slow', compute), elicit(server, 'sure', form('?'))]))[0];
    expect(await runStateless(tool)).toBe('slow');
    expect(compute).toHaveBeenCalledOnce();
  });

  const circular = {};
  circular.self = circular;
  describe.each([
    ['is not plain data', () => new Map([[1, 2]])],
    ['is not plain data', () => circular],
    ['is not plain data', () => NaN],
    ['is not plain data', () => Promise.reject(new (class Custom extends Error {})())],
    ['is too large', () => 'x'.repeat(60_000)],
    ['asks inside once', (server) => elicit(server, 'inner', form('?'))],
  ])('when it %s (%#)', (_why, compute) => {
    const toolFor = (runs) => async (server) => {
      runs.push('run');
      await Promise.resolve(once('value', () => compute(server))).catch(() => {});
      return (await elicit(server, 'sure', form('?'))).action;
    };

    test('the request is held', async () => {
      const runs = [];
      expect(textOf(await (await connect('http', replaying(toolFor(runs)))).run())).toBe('accept');
      expect(runs).toHaveLength(1);
    });

    test('even where others are not', async () => {
      const runs = [];
      expect(await runStateless(toolFor(runs))).toBe('accept');
      expect(runs).toHaveLength(1);
    });
  });

  test('outside a replay it only calls the function', async () => {
    const promise = Promise.resolve();
    expect(once('key', () => promise)).toBe(promise);
    const client = await connect(
      'legacy',
      replaying(() => once('key', () => promise) === promise),
    );
    expect(textOf(await client.run())).toBe('true');
  });
});

test.each([
  ['replayable', replayable],
  ['held', (handler) => handler],
])("a %s handler's own requestState passes through, and its verify hook never sees ours", async (_kind, wrap) => {
  const verify = vi.fn((state) => `verified ${state}`);
  const server = withInputRounds(new McpServer(INFO, { requestState: { verify } }));
  const handler = async ({ mcpReq }) => {
    if (!mcpReq.requestState()) {
      return inputRequired({ inputRequests: { roots: inputRequired.listRoots() }, requestState: 'mine' });
    }
    const { action } = await elicit(server, 'sure', form('?'));
    return text([mcpReq.requestState(), Object.keys(mcpReq.inputResponses), action]);
  };
  server.registerTool('run', {}, wrap(handler));
  expect(textOf(await (await connect('modern', () => server)).run())).toBe('verified mine,roots,accept');
  expect(new Set(verify.mock.calls.map(([state]) => state))).toEqual(new Set(['mine']));
});

describe('UrlElicitationRequiredError', () => {
  const link = { mode: 'url', elicitationId: 'id', url: 'https://example.com/link', message: 'Link it' };
  const needingLink = (state) => () => {
    state.runs++;
    if (!state.linked) throw new UrlElicitationRequiredError([link]);
    return 'linked';
  };
  const linking = (state) => () => {
    state.linked = true;
    return { action: 'accept' };
  };

  test('reaches a legacy client unchanged', async () => {
    const client = await connect('legacy', () => serverWith(needingLink({})));
    await expect(client.run()).rejects.toMatchObject({ code: -32042, data: { elicitations: [link] } });
  });

  test.each(['modern', 'http'])('shows a %s client the link, and leaves the next try to it', async (lane) => {
    const state = { runs: 0 };
    const client = await connect(lane, () => serverWith(needingLink(state), { hold: false }), {
      answer: linking(state),
    });
    await expect(client.run()).rejects.toThrow('Send the request again');
    expect([client.asked, state.runs]).toEqual([['Link it'], 1]);
    expect(textOf(await client.run())).toBe('linked');
  });

  test('runs a replayable handler again, once, and only after a yes', async () => {
    const state = { runs: 0 };
    expect(await runStateless(needingLink(state), { answer: linking(state) })).toBe('linked');
    for (const [action, runs] of Object.entries({ accept: 2, decline: 1 })) {
      const never = { runs: 0 };
      await expect(runStateless(needingLink(never), { answer: () => ({ action }) })).rejects.toThrow(link.url);
      expect(never.runs).toBe(runs);
    }
  });

  test('does not repeat what once recorded', async () => {
    const effect = vi.fn();
    await expect(runStateless(() => once('effect', effect) ?? needingLink({})())).rejects.toThrow(link.url);
    expect(effect).toHaveBeenCalledOnce();
  });

  test('names the link to a client that cannot open it', async () => {
    const wire = await openWire(serverWith(needingLink({})));
    const { error } = await wire.send(harness.modernRequest('tools/call', { name: 'run' }, {}));
    expect(error.message).toContain(link.url);
  });
});

describe('once records', () => {
  test("a file's stats", async () => {
    const tool = async (server) => {
      const stats = await once('stats', () => stat('package.json'));
      await elicit(server, 'sure', form('?'));
      return [stats.isFile(), stats.isDirectory(), stats.mtime.getTime() === Math.round(stats.mtimeMs)];
    };
    expect(await runStateless(tool)).toBe('true,false,true');
  });

  test('a response, which the handler can still read', async () => {
    const get = vi.fn(async () => Response.json({ name: 'atlas' }, { status: 203, headers: { etag: 'a' } }));
    const tool = async (server) => {
      const response = await once('page', get);
      const { name } = await response.json();
      const { content } = await elicit(server, 'sure', form(name));
      return [content.value, response.status, response.headers.get('etag')];
    };
    expect(await runStateless(tool)).toBe('re atlas,203,a');
    expect(get).toHaveBeenCalledOnce();
  });

  test('no endless response, for which it holds the request', async () => {
    const endless = () => new ReadableStream({ pull: (controller) => controller.enqueue(new Uint8Array(1000)) });
    const get = vi.fn(async () => new Response(endless()));
    const tool = async (server) => {
      const { status } = await once('page', get);
      return (await elicit(server, 'sure', form(String(status)))).content.value;
    };
    expect(textOf(await (await connect('modern', replaying(tool))).run())).toBe('re 200');
    expect(get).toHaveBeenCalledOnce();
  });
});

test('a replayable handler that is not given the context replays with trackEveryCall', async () => {
  const wrap = (handler) => () => replayable(handler)();
  const tool = async (server) => (await elicit(server, 'sure', form('?'))).action;
  const client = await connect('http', () => serverWith(tool, { wrap, hold: false, trackEveryCall: true }));
  expect(textOf(await client.run())).toBe('accept');
});

describe('a read that cannot be carried', () => {
  /** Runs a call to its end. A handler that runs once for each round was replayed, not held. */
  async function publish(read, { note = '', ...options } = {}) {
    const seen = { runs: 0, rounds: 1, largest: 0 };
    const tool = async (server) => {
      seen.runs++;
      const draft = await once('draft', read, { isRead: true }).catch((error) => rethrowInputRequired(error) ?? 'none');
      await elicit(server, 'sure', form('Publish?'));
      return draft instanceof Response ? (await draft.text()).slice(0, 4) : String(draft.data ?? draft).slice(0, 4);
    };
    const call = openHttp(replaying(tool, { hold: false, ...options }));
    let reply = await call({ arguments: { note } });
    for (; reply.result.resultType === 'input_required'; seen.rounds++) {
      const retry = { arguments: { note }, ...answering(reply) };
      seen.largest = Math.max(seen.largest, JSON.stringify(retry).length);
      reply = await call(retry);
    }
    return { ...seen, said: textOf(reply.result) };
  }
  const large = (letter, size = 60_000) => letter.repeat(size);
  let date = 0;

  test.each([
    ['text', async () => large('a'), 'aaaa'],
    ['a response', async () => new Response(large('a'), { headers: { date: String(date++) } }), 'aaaa'],
    ['a failed fetch', () => Promise.reject(new TypeError('fetch failed', { cause: new Map() })), 'none'],
    ['directory entries', () => readdir('runtime', { withFileTypes: true }), '[obj'],
    [
      "axios's response",
      async () => ({ data: 'page', status: 200, statusText: '', headers: new Date(0), config: { adapter() {} } }),
      'page',
    ],
  ])('is made again in the next round: %s', async (_what, read, said) => {
    expect(await publish(read)).toMatchObject({ said, runs: 2, rounds: 2 });
  });

  test.each([
    [{ note: large('n', 45_000) }, 45_000, 100_000],
    [{ maxBodyBytes: 16_000 }, 14_000, 16_000],
  ])('leaves the retry under the body limit (%#)', async (options, size, limit) => {
    const { largest, ...seen } = await publish(async () => large('a', size), options);
    expect(seen).toEqual({ said: 'aaaa', runs: 2, rounds: 2 });
    expect(largest).toBeLessThan(limit);
  });

  test('is asked about again if it has changed', async () => {
    const letters = ['a', 'b', 'b'];
    expect(await publish(async () => large(letters.shift()))).toMatchObject({ said: 'bbbb', runs: 3, rounds: 3 });
  });

  test('is held if it keeps changing', async () => {
    const letters = [...'abcdef'];
    expect(await publish(async () => large(letters.shift()))).toMatchObject({ said: 'cccc', runs: 3, rounds: 4 });
  });
});
