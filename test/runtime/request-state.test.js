import { McpServer } from '@modelcontextprotocol/server';
import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { elicit } from '../../runtime/asks/elicit.js';
import { replayable } from '../../runtime/replay/replayable.js';
import { bindCallerHeaders, ignoreCookies } from '../../runtime/http/caller.js';
import { shareUsedStates, warnIfKeyIsRandom } from '../../runtime/http/used-states.js';
import * as codec from '../../runtime/replay/sealed-state.js';
import { answering, captureStderr, form, INFO, openHttp, serverWith, skipAhead, textOf } from './harness.js';

const { digest, seal } = codec;
const redeem = async (...args) => codec.redeem(...args);
const OLD_KEY = 'old-0123456789abcdef-0123456789abcdef';
const NEW_KEY = 'new-0123456789abcdef-0123456789abcdef';
const BINDING = { request: 'request', callers: ['caller'] };

const holds = (...args) => fc.assert(fc.asyncProperty(...args), { seed: 20260728, numRuns: 200 });
const issue = (content, binding = BINDING) => seal(content, binding, Date.now() + 60_000);
const useKeys = (...keys) => vi.stubEnv('MCP_REQUEST_STATE_KEY', keys.join(', '));
const bindingFor = (params, method = 'tools/call') => ({ ...BINDING, request: digest([method, params]) });

afterEach(() => {
  vi.unstubAllEnvs();
  shareUsedStates(undefined);
});

describe('the codec', () => {
  test('returns any content, once', () =>
    holds(fc.jsonValue(), async (content) => {
      const state = issue(content);
      const [first, second] = await Promise.allSettled([redeem(state, BINDING), redeem(state, BINDING)]);
      expect(JSON.stringify(first.value.content)).toBe(JSON.stringify(content));
      expect(second.reason.message).toContain('already been used');
    }));

  test('refuses any edit, without using up the original', () =>
    holds(fc.jsonValue(), fc.nat(), fc.nat(3), fc.string({ maxLength: 3 }), async (content, at, removed, inserted) => {
      const state = issue(content);
      const start = at % (state.length + 1);
      const altered = state.slice(0, start) + inserted + state.slice(start + removed);
      fc.pre(altered !== state);
      await expect(redeem(altered, BINDING)).rejects.toThrow('was altered');
      await redeem(state, BINDING);
    }));

  test('refuses every truncation, and every other spelling of the last character', async () => {
    const state = issue('x');
    const truncated = [...state].map((_, length) => state.slice(0, length));
    const respelled = [...'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_'].map(
      (last) => state.slice(0, -1) + last,
    );
    for (const altered of [...truncated, ...respelled, `${state}=`].filter((each) => each !== state)) {
      await expect(redeem(altered, BINDING)).rejects.toThrow('was altered');
    }
  });

  test('refuses an expired state', () =>
    holds(fc.nat(), async (age) => {
      await expect(redeem(seal(0, BINDING, Date.now() - age), BINDING)).rejects.toThrow('expired');
    }));

  test('refuses other arguments and other methods', () =>
    holds(fc.jsonValue(), fc.jsonValue(), async (given, other) => {
      fc.pre(codec.digest(given) !== codec.digest(other));
      const state = issue(0, bindingFor({ arguments: given }));
      await expect(redeem(state, bindingFor({ arguments: other }))).rejects.toThrow('other arguments');
      await expect(redeem(state, bindingFor({ arguments: given }, 'prompts/get'))).rejects.toThrow('another request');
    }));

  test('ignores the order of keys, but no key', () => {
    expect(bindingFor({ arguments: { a: 1, b: 2 } })).toEqual(bindingFor({ arguments: { b: 2, a: 1 } }));
    expect(bindingFor(JSON.parse('{"a":{"__proto__":1}}'))).not.toEqual(bindingFor({ a: {} }));
  });

  test('hides its content', () => {
    expect(Buffer.from(issue('a secret').split('.')[1], 'base64url').toString('latin1')).not.toContain('secret');
  });
});

describe('keys', () => {
  test('rotation accepts the old key until it is removed', async () => {
    useKeys(OLD_KEY);
    const [during, after] = [issue(1), issue(2)];
    useKeys(NEW_KEY, OLD_KEY);
    const fresh = issue(3);
    expect((await redeem(during, BINDING)).content).toBe(1);
    useKeys(NEW_KEY);
    expect((await redeem(fresh, BINDING)).content).toBe(3);
    await expect(redeem(after, BINDING)).rejects.toThrow('another MCP_REQUEST_STATE_KEY');
  });

  test.each(['secret', 'a'.repeat(64), `${NEW_KEY},short`])(
    'a weak key stops the server at start-up: %s',
    async (key) => {
      useKeys(key);
      vi.resetModules();
      const { withInputRounds } = await import('../../runtime/http/input-rounds.js');
      expect(() => withInputRounds(new McpServer(INFO))).toThrow('too weak');
      expect(warnIfKeyIsRandom).toThrow('too weak');
    },
  );

  test('a random key is announced', () => {
    const stderr = captureStderr();
    useKeys(NEW_KEY);
    shareUsedStates(() => true);
    warnIfKeyIsRandom();
    expect(stderr).not.toHaveBeenCalled();
    useKeys();
    warnIfKeyIsRandom();
    expect(stderr.mock.calls[0][0]).toContain('MCP_REQUEST_STATE_KEY is not set');
  });
});

const confirming = (wrap) =>
  openHttp(() => serverWith(async (server) => (await elicit(server, 'a', form('?'))).action, { wrap }));

test('a shared record that says no, or fails, refuses the state', async () => {
  const call = confirming(replayable);
  shareUsedStates(async () => false);
  expect((await call(answering(await call()))).error.code).toBe(-32602);
  const stderr = captureStderr();
  shareUsedStates(() => Promise.reject(new Error('down')));
  expect((await call(answering(await call()))).error.code).toBe(-32603);
  expect(stderr.mock.calls[0][1].message).toBe('down');
});

test('a key without a shared record stops the server, or failing that the retry, unless reuse is allowed', async () => {
  const call = confirming(replayable);
  useKeys(NEW_KEY);
  expect(warnIfKeyIsRandom).toThrow(/shareUsedStates.*MCP_REQUEST_STATE_ALLOW_REUSE=1/);
  expect((await call(answering(await call()))).error.code).toBe(-32603);
  vi.stubEnv('MCP_REQUEST_STATE_ALLOW_REUSE', '1');
  warnIfKeyIsRandom();
  expect(textOf((await call(answering(await call()))).result)).toBe('accept');
});

test('a used state stays refused after the record has overflowed', async () => {
  vi.resetModules();
  const fresh = await import('../../runtime/replay/sealed-state.js');
  const use = async () => {
    const state = fresh.seal(0, BINDING, Date.now() + 3_600_000);
    await fresh.redeem(state, BINDING);
    return state;
  };
  const first = await use();
  for (let count = 0; count < 100_000; count++) await use();
  expect(() => fresh.redeem(first, BINDING)).toThrow('expired');
});

describe.each([
  ['replayable', replayable],
  ['held', (handler) => handler],
])('the retry of a %s handler', (_kind, wrap) => {
  const open = () => confirming(wrap);
  const user = (token, extra) => ({ authInfo: { token, clientId: 'app', scopes: [], extra } });
  const ada = { iss: 'https://id.example', sub: 'ada' };

  test.each([
    ['token', user('a'), user('b')],
    ['subject', user('a', ada), user('a', { ...ada, sub: 'bob' })],
    ['issuer', user('a', ada), user('a', { ...ada, iss: 'https://other.example' })],
    ['Authorization header', { headers: { authorization: 'a' } }, { headers: { authorization: 'b' } }],
    ['cookie', { headers: { cookie: 'a' } }, {}],
    ['login beside a balancer', { headers: { cookie: 'who=a; AWSALB=1' } }, { headers: { cookie: 'who=b; AWSALB=1' } }],
    [
      'login behind one token',
      ...['sid=a', 'sid=b'].map((cookie) => ({ headers: { cookie, authorization: 'Bearer a' } })),
    ],
    ['path', { route: '/a/mcp' }, { route: '/b/mcp' }],
    ['bound header', { ...user('a'), headers: { 'x-tenant': 'a' } }, { ...user('a'), headers: { 'x-tenant': 'b' } }],
  ])('is refused with another %s, and stays good for its owner', async (_what, owner, stranger) => {
    bindCallerHeaders(['X-Tenant', 'Authorization']);
    const call = open();
    const retry = answering(await call({}, owner));
    expect((await call(retry, stranger)).error).toMatchObject({
      code: -32602,
      message: expect.stringContaining('another caller'),
    });
    expect(textOf((await call(retry, owner)).result)).toBe('accept');
    expect((await call(retry, owner)).error).toMatchObject({ code: -32602, data: { reason: 'invalid_request_state' } });
  });

  test.each([
    [{ cookie: 'sid=a' }, { cookie: 'AWSALB=2; sid=a; AWSALBCORS=2' }],
    [{ cookie: 'who=a; hop=1' }, { cookie: 'who=a; hop=2' }],
    [
      { cookie: 'lb=1', authorization: 'Bearer a' },
      { cookie: 'lb=2', authorization: 'Bearer a' },
    ],
  ])("survives a balancer's changing cookie: %j", async (first, second) => {
    ignoreCookies(['hop']);
    const call = open();
    expect(textOf((await call(answering(await call({}, { headers: first })), { headers: second })).result)).toBe(
      'accept',
    );
  });

  test('survives a token refresh', async () => {
    const call = open();
    const as = (token) => ({ ...user(token, ada), headers: { authorization: token } });
    expect(textOf((await call(answering(await call({}, as('a'))), as('b'))).result)).toBe('accept');
  });

  test('is refused with other arguments, or an hour later', async () => {
    const call = open();
    const retry = answering(await call({ arguments: { id: 1 } }));
    expect((await call({ ...retry, arguments: { id: 2 } })).error.message).toContain('other arguments');
    skipAhead(3_600_000);
    expect((await call({ ...retry, arguments: { id: 1 } })).error.message).toContain('expired');
  });
});
