import { McpServer, Server } from '@modelcontextprotocol/server';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { completionNotifier } from '../../runtime/asks/completion-notifier.js';
import { elicit } from '../../runtime/asks/elicit.js';
import { requestInput } from '../../runtime/asks/request-input.js';
import { requestRoots } from '../../runtime/asks/roots.js';
import { sample } from '../../runtime/asks/sample.js';
import { clientCapabilities, clientVersion } from '../../runtime/asks/client-info.js';
import { rethrowUnanswered } from '../../runtime/asks/unanswered.js';
import { replayable } from '../../runtime/replay/replayable.js';
import { withInputRounds } from '../../runtime/http/input-rounds.js';
import { CAPABILITIES, connect, form, INFO, prompt, serverWith, text, textOf, YES } from './harness.js';

const held = (handler) => handler;
const failureOf = (asking) =>
  asking.then(
    () => 'no failure',
    ({ name, code }) => `${name} ${code}`,
  );

describe.each([
  ['legacy', 'replayable', replayable],
  ['modern', 'replayable', replayable],
  ['modern', 'held', held],
  ['http', 'replayable', replayable],
  ['http', 'held', held],
])('a %s client and a %s handler', (lane, _kind, wrap) => {
  const run = async (tool, options) => {
    const client = await connect(lane, () => serverWith(tool, { wrap }), options);
    return { said: textOf(await client.run()), asked: client.asked };
  };

  test('roots, elicitation and sampling in turn', async () => {
    const { said, asked } = await run(async (server) => {
      const { roots } = await requestRoots(server.server, 'roots');
      const topic = await elicit(server, 'topic', form(roots[0].uri));
      const reply = await sample(server.server, 'draft', prompt(topic.content.value));
      return `${topic.content.value} ${reply.content.text}`;
    });
    expect(said).toBe('re file:///alpha hi');
    expect(asked).toEqual(['roots/list', 'file:///alpha', 'sampling/createMessage']);
  });

  test('asks through the handler context', async () => {
    const { said } = await run(async (_server, ctx) => {
      const { action } = await elicit(ctx, 'sure', form('Sure?'));
      const { model } = await sample(ctx, 'draft', prompt('x'));
      const { roots } = await requestRoots(ctx, 'roots');
      return [action, model, roots.length];
    });
    expect(said).toBe('accept,m,1');
  });

  test('one question in a loop gets a new answer each time', async () => {
    let count = 0;
    const answer = () => ({ action: 'accept', content: { value: String(++count) } });
    const tool = async (server) => {
      const items = [];
      while (items.length < 3) items.push((await elicit(server, 'item', form('Next?'))).content.value);
      return items;
    };
    expect((await run(tool, { answer })).said).toBe('1,2,3');
  });

  test('questions started together keep their answers apart', async () => {
    const { said } = await run(async (server) => {
      const [first, second] = [elicit(server, 'field', form('From?')), elicit(server, 'field', form('To?'))];
      return [(await first).content.value, (await second).content.value];
    });
    expect(said).toBe('re From?,re To?');
  });

  test('an answer that does not fit the schema fails, except in a raw request', async () => {
    const answer = () => ({ action: 'accept', content: { value: 7 } });
    const raw = { method: 'elicitation/create', params: form('Raw?') };
    const tool = async (server) => {
      const unchecked = await requestInput(server.server, 'raw', raw);
      return [unchecked.content.value, await failureOf(elicit(server, 'checked', form('Checked?')))];
    };
    expect((await run(tool, { answer })).said).toBe('7,ProtocolError -32602');
  });

  test('a raw request applies its own result schema', async () => {
    const request = { method: 'sampling/createMessage', params: prompt('x') };
    const { said } = await run(async (_server, ctx) => {
      const result = await requestInput(ctx, 'fits', request, z.object({ model: z.string() }), { timeout: 9000 });
      return [JSON.stringify(result), await failureOf(requestInput(ctx, 'no', request, z.object({ x: z.string() })))];
    });
    expect(said).toBe('{"model":"m"},SdkError INVALID_RESULT');
  });

  test('a missing capability is an error that the handler can catch', async () => {
    const tool = (server, ctx) =>
      Promise.all(
        [
          elicit(server, 'a', form('?')),
          sample(server, 'b', { ...prompt('x'), tools: [] }),
          sample(server, 'c', prompt('x')),
          requestRoots(server, 'd'),
          requestInput(ctx, 'e', { method: 'elicitation/create', params: form('?') }),
        ].map(failureOf),
      );
    expect((await run(tool, { capabilities: {} })).said.split(',')).toEqual([
      ...Array(2).fill('SdkError CAPABILITY_NOT_SUPPORTED'),
      ...Array(3).fill('ProtocolError -32601'),
    ]);
  });

  test('sampling with tools may return a list of blocks', async () => {
    const content = [{ type: 'tool_use', id: '1', name: 'look', input: {} }];
    const options = {
      capabilities: { sampling: { tools: {} } },
      answer: () => ({ role: 'assistant', model: 'm', content }),
    };
    const tools = [{ name: 'look', inputSchema: { type: 'object' } }];
    const tool = async (server) => (await sample(server, 'plan', { ...prompt('x'), tools })).content[0].name;
    expect((await run(tool, options)).said).toBe('look');
  });

  test('a client that names no elicitation mode supports forms only', async () => {
    const link = { mode: 'url', elicitationId: 'a', url: 'https://example.com', message: 'Open' };
    const tool = async (server) => [
      JSON.stringify(clientCapabilities(server).elicitation),
      clientVersion(server.server).name,
      (await elicit(server, 'sure', form('?'))).action,
      await failureOf(elicit(server, 'link', link)),
    ];
    const { said } = await run(tool, { capabilities: { elicitation: {} } });
    expect(said).toBe('{"form":{}},test,accept,SdkError CAPABILITY_NOT_SUPPORTED');
  });

  test('a URL elicitation carries its id only for legacy clients', async () => {
    const answer = vi.fn(() => ({ action: 'accept' }));
    const tool = async (server) => {
      const link = { mode: 'url', elicitationId: 'a', url: 'https://example.com', message: 'Open' };
      const { action } = await elicit(server, 'link', link);
      await completionNotifier(server.server, 'a')();
      return action;
    };
    expect((await run(tool, { answer })).said).toBe('accept');
    expect(answer.mock.calls[0][0].params.elicitationId).toBe(lane === 'legacy' ? 'a' : undefined);
  });

  test('an aborted signal rejects before anything is asked', async () => {
    const outcome = await run((server) => failureOf(elicit(server, 'a', form('?'), { signal: AbortSignal.abort() })));
    expect(outcome).toEqual({ said: 'SdkError REQUEST_TIMEOUT', asked: [] });
  });

  test('prompts, resources and low-level handlers ask too', async () => {
    const factory = () => {
      const server = withInputRounds(new Server(INFO, { capabilities: { prompts: {}, resources: {} } }));
      const word = async () => (await elicit(server, 'word', form('Word?'))).content.value;
      const read = async ({ params }) => ({ contents: [{ uri: params.uri, text: await word() }] });
      const get = async () => ({ messages: [{ role: 'user', content: text(await word()).content[0] }] });
      server.setRequestHandler('resources/read', wrap(read));
      server.setRequestHandler('prompts/get', wrap(get));
      return server;
    };
    const client = await connect(lane, factory);
    expect((await client.readResource({ uri: 'a://b' })).contents[0].text).toBe('re Word?');
    expect((await client.getPrompt({ name: 'p' })).messages[0].content.text).toBe('re Word?');
  });
});

describe('with no request to carry the question', () => {
  test.each(['modern', 'http'])('a %s ask from a list times out', async (lane) => {
    const factory = () => {
      const server = withInputRounds(new Server(INFO, { capabilities: { tools: {} } }));
      server.setRequestHandler('tools/list', async () => {
        const description = await failureOf(elicit(server, 'sure', form('?')));
        return { tools: [{ name: 'a', description, inputSchema: { type: 'object' } }] };
      });
      return server;
    };
    const { tools } = await (await connect(lane, factory)).listTools();
    expect(tools).toMatchObject([{ description: 'SdkError REQUEST_TIMEOUT' }]);
  });

  test('so does one after the response, or from outside any request, and no catch may swallow that', async () => {
    let proceed, late;
    const server = serverWith(() => {
      late = new Promise((resolve) => (proceed = resolve)).then(() => elicit(server, 'late', form('?')));
    });
    await (await connect('modern', () => server)).run();
    proceed();
    expect(await failureOf(late)).toBe('SdkError REQUEST_TIMEOUT');
    expect(await failureOf(elicit(server, 'outside', form('?')).catch(rethrowUnanswered))).toBe(
      'SdkError REQUEST_TIMEOUT',
    );
  });
});

describe.each(['modern', 'http'])('a missing capability and a %s client', (lane) => {
  const run = async (tool) => (await connect(lane, () => serverWith(tool), { capabilities: {} })).run();

  test.each([
    [{ elicitation: { form: {} } }, (server) => elicit(server, 'a', form('?'))],
    [{ sampling: {} }, (server) => sample(server, 'a', prompt('x'))],
    [{ roots: {} }, (server) => requestRoots(server, 'a')],
  ])('gives -32021 and names %j when the error leaves the handler', async (requiredCapabilities, tool) => {
    await expect(run(tool)).rejects.toMatchObject({ code: -32021, data: { requiredCapabilities } });
  });

  test("leaves the handler's own error alone", async () => {
    const tool = (server) => elicit(server, 'a', form('?')).catch(() => Promise.reject(new Error('Pass --force')));
    expect(await run(tool)).toMatchObject({ isError: true, content: [{ text: 'Pass --force' }] });
  });
});

test('a legacy server that is asked during a modern request asks its own client', async () => {
  const other = serverWith(() => '');
  const otherClient = await connect('legacy', () => other, { answer: () => YES });
  const client = await connect('http', () => serverWith(async () => (await elicit(other, 'a', form('B?'))).action));
  expect(textOf(await client.run())).toBe('accept');
  expect([client.asked, otherClient.asked]).toEqual([[], ['B?']]);
});

describe('fakes', () => {
  test.each([
    ['elicitInput', (via) => elicit(via, 'key', 1), [1]],
    ['elicitInput', (via) => elicit(via, 'key', 1, undefined), [1, undefined]],
    ['createMessage', (via) => sample(via, 'key', 1, 2), [1, 2]],
    ['listRoots', (via) => requestRoots(via, 'key'), []],
    ['request', (via) => requestInput(via, 'key', { method: 'roots/list' }, 2), [{ method: 'roots/list' }, 2]],
    ['request', (via) => requestInput(via, 'key', { method: 'ping' }), [{ method: 'ping' }]],
    ['createElicitationCompletionNotifier', (via) => completionNotifier(via, 'id'), ['id']],
    ['getClientCapabilities', clientCapabilities, []],
    ['getClientVersion', clientVersion, []],
  ])('%s gets exactly the old call (%#)', async (method, call, args) => {
    const fake = { [method]: vi.fn(() => YES) };
    expect(await call(fake)).toBe(YES);
    expect(await call({ server: fake })).toBe(YES);
    expect(fake[method].mock.calls).toStrictEqual([args, args]);
    expect(fake[method].mock.contexts).toEqual([fake, fake]);
  });

  test('a rejection comes through, and a fake can be wrapped', async () => {
    const error = new Error('no');
    await expect(elicit(withInputRounds({ elicitInput: () => Promise.reject(error) }), 'a', {})).rejects.toBe(error);
  });
});

test('a subclass can wrap itself, twice, and have a method named like the old call', async () => {
  class App extends McpServer {
    constructor() {
      super(INFO);
      withInputRounds(withInputRounds(this));
      this.registerTool('run', {}, async () => text((await this.elicitInput('Sure?')).action));
    }
    elicitInput(message) {
      return elicit(this, 'sure', form(message));
    }
  }
  const client = await connect('modern', () => new App(), { capabilities: CAPABILITIES });
  expect(textOf(await client.run())).toBe('accept');
});
