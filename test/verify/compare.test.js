import { describe, expect, test } from 'vitest';
import { printVerify } from '../../verify/behaviour/print.js';
import { compareCalls } from '../../verify/compare/differences.js';

const call = (outcome, questions = []) => ({ questions, progress: [], ...outcome });
const says = (text, more) => ({ result: { content: [{ type: 'text', text }], ...more } });
const fails = (text) => says(text, { isError: true });
const asks = (message, more) => ({ method: 'elicitation/create', params: { message, ...more } });
const summaries = (before, after, era = 'modern') => compareCalls(before, after, era).map(({ summary }) => summary);

test.each([
  [fails('MCP error -32603: Disk full'), fails('Disk full')],
  [{ error: { code: -32002, message: 'No such page' } }, { error: { code: -32602, message: 'No such page' } }],
  [says('a'), says('a', { isError: false, ttlMs: 0, _meta: { 'io.modelcontextprotocol/serverInfo': {} } })],
])('%j is the same as %j', (before, after) => {
  expect(summaries(call(before), call(after))).toEqual([]);
});

test.each([
  [fails('Permission denied'), fails('No such table')],
  [fails('Denied'), says('Denied')],
  [fails('Client does not support form elicitation.'), fails('Connection refused')],
  [{ error: { code: -32001, message: 'Busy' } }, { error: { code: -32020, message: 'Busy' } }],
  [says('a', { _meta: { 'com.example/trace': 1 } }), says('a')],
])('%j differs from %j', (before, after) => {
  expect(summaries(call(before), call(after))).toEqual(['the result changed']);
});

describe('error codes', () => {
  const error = (code, message) => call({ error: { code, message } });
  const unasked = 'Client does not support form elicitation.';

  test.each([
    [error(-32602, 'Invalid arguments for prompt a: old'), error(-32603, 'Invalid arguments for prompt a: new')],
    [
      call(fails('MCP error -32602: Invalid arguments for tool a: old')),
      error(-32603, 'Invalid arguments for tool a: new'),
    ],
    [call(fails('MCP error -32001: Busy')), call(fails('MCP error -32020: Busy'))],
    [error(-32603, unasked), error(-32602, unasked)],
  ])('count where the wording does not (%#)', (before, after) => {
    expect(summaries(before, after)).toEqual(['the error code changed']);
  });

  test('become -32021 for a missing capability, in the modern era alone', () => {
    expect(summaries(error(-32603, unasked), error(-32021, 'Missing required client capabilities'))).toEqual([]);
    expect(summaries(error(-32603, unasked), error(-32021, unasked), 'legacy')).toEqual(['the error code changed']);
  });
});

test('questions may come in another order, but not more often', () => {
  const before = call(says('ok'), [asks('a'), asks('b', { mode: 'form' })]);
  expect(summaries(before, call(says('ok'), [asks('b'), asks('a')]))).toEqual([]);
  expect(summaries(before, call(says('ok'), [asks('a'), asks('a'), asks('b')]))).toEqual([
    'it asks 3 times instead of 2',
  ]);
});

test('in the modern era, the links of a URL-elicitation-required error may come as questions', () => {
  const url = 'https://example.com/sign-in';
  const before = call({ error: { code: -32042, message: 'Sign in', links: [url] } });
  const failure = { error: { code: -32603, message: 'Sign in' } };
  const link = [asks('Sign in', { mode: 'url', url })];
  expect(summaries(before, call(failure, link))).toEqual([]);
  expect(summaries(before, call(failure, link), 'legacy')).not.toEqual([]);
  expect(summaries(before, call(failure))).not.toEqual([]);
  expect(summaries(before, call(says('done'), link))).not.toEqual([]);
});

test('the diff of a long line shows the place that changed', () => {
  const long = (word) => call(says(`${'x'.repeat(5000)} ${word}`));
  const differences = compareCalls(long('kept'), long('deleted'), 'modern');
  const text = printVerify({
    passed: false,
    calls: 1,
    notes: [],
    checks: [{ name: 'a', era: 'modern', passed: false, differences }],
  });
  expect(text).toMatch(/x kept[^]*x deleted/);
  expect(text.length).toBeLessThan(1500);
});
