import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { answerTo } from '../../verify/behaviour/answers.js';
import { assertReplaceable, readBaseline } from '../../verify/behaviour/baseline.js';
import { applyMasks, maskSurface } from '../../verify/behaviour/masks.js';
import { parseScenario, readScenario } from '../../verify/behaviour/scenario.js';
import { starterScenario } from '../../verify/behaviour/starter.js';
import { here, scratch } from './support.js';

const saved = (content) => `${scratch({ file: content })}/file`;

describe('a baseline', () => {
  const text = readFileSync(here('baseline-v1.json'), 'utf8');
  const sample = JSON.parse(text);

  test('of version 1 opens, also after a checkout on Windows', () => {
    expect(readBaseline(saved(`\ufeff${text.replaceAll('\n', '\r\n')}`))).toEqual(sample);
  });

  test('of a newer version is neither read nor replaced', () => {
    const file = saved({ ...sample, version: 3 });
    expect(() => readBaseline(file)).toThrow('has format version 3, and this mcp-migrate reads up to 2. Upgrade');
    expect(() => assertReplaceable(file)).toThrow('left as it is');
  });

  test.each([
    [{ name: 'a package' }, 'is not a baseline'],
    [{ ...sample, calls: sample.calls.slice(1) }, 'its calls are incomplete'],
    [{ ...sample, surface: { ...sample.surface, tools: null } }, 'its lists are incomplete'],
    [{ ...sample, version: 2, patience: 75 }, 'its calls are incomplete'],
    [{ ...sample, version: 2, visits: { 'second-client': { calls: [] } } }, 'its calls are incomplete'],
    [text.slice(0, 500), 'is not valid JSON'],
  ])('that is damaged is refused (%#)', (content, message) => {
    expect(() => readBaseline(saved(content))).toThrow(message);
  });
});

describe('a scenario', () => {
  test.each([
    [[], 'the scenario must be an object'],
    [{}, '"calls" must be a list'],
    [
      { calls: [{ tool: 'a', args: {} }] },
      'calls[0] has an unknown property "args"; it may have tool, prompt, resource, arguments',
    ],
    [{ calls: [{ tool: 'a', prompt: 'b' }] }, 'calls[0] must name one'],
    [{ calls: [{ tool: 'a', answers: { confirm: true } }] }, 'calls[0].answers must be a list'],
    [{ calls: [{ tool: 'a', answers: [{ action: 'yes' }] }] }, 'must be accept, decline or cancel'],
    [{ calls: [{ tool: 'a', withoutCredentials: 'no' }] }, 'withoutCredentials must be true or false'],
    [{ calls: [], mask: [{ pattern: '(' }] }, 'mask[0].pattern is not a valid regular expression'],
  ])('%j is refused', (value, message) => {
    expect(() => parseScenario(value, 'file')).toThrow(message);
  });

  test('as a starter calls nothing, whatever the server puts in its descriptions', () => {
    const tool = {
      name: 'a"\n',
      description: 'x\r\n{ "tool": "drop" },\u2028\u001b[2J',
      inputSchema: { type: 'object' },
    };
    const starter = starterScenario({ tools: [tool] });
    expect(readScenario(saved(starter)).calls).toEqual([]);
    expect(readScenario(saved(starter.replace('// { "tool"', '{ "tool"'))).calls).toEqual([
      { tool: 'a"\n', arguments: {} },
    ]);
  });
});

describe('the scripted user', () => {
  const properties = {
    sure: { type: 'boolean', default: false },
    size: { type: 'integer', minimum: 3 },
    env: { enum: ['dev', 'prod'] },
  };
  const form = (message) => ({ method: 'elicitation/create', params: { message, requestedSchema: { properties } } });
  const answers = [
    { when: 'backups', action: 'decline' },
    { when: 'Which', content: { env: 'prod' } },
    { when: 'say "hi"', text: 'hello' },
  ];

  test('takes the first answer that fits, and otherwise agrees', () => {
    expect(answerTo(form('And the backups?'), 'accepts', answers, [])).toEqual({ action: 'decline' });
    expect(answerTo(form('Which one?'), 'accepts', answers, []).content).toEqual({ env: 'prod' });
    expect(answerTo(form('Sure?'), 'accepts', answers, []).content).toEqual({ sure: true, size: 3, env: 'dev' });
    const sampling = {
      method: 'sampling/createMessage',
      params: { messages: [{ content: { text: 'Please say "hi"' } }] },
    };
    expect(answerTo(sampling, 'accepts', answers, []).content.text).toBe('hello');
  });

  test('who declines ignores the answers', () => {
    expect(answerTo(form('Which one?'), 'declines', answers, [])).toEqual({ action: 'decline' });
  });
});

describe('masks', () => {
  test('keep equal ids equal and different ids different', () => {
    const [a, b] = [crypto.randomUUID(), crypto.randomUUID()];
    expect(applyMasks({ z: `${b} ${a}`, a }, ['uuid'])).toEqual({ a: '<uuid 1>', z: '<uuid 2> <uuid 1>' });
  });

  test('reach numbers, and JSON that a tool returns as text', () => {
    const value = { at: 1767225600000, took: 12, text: '{"took": 12.5, "kept": 1} in 40 ms' };
    expect(applyMasks(value, ['timestamp', { key: 'took' }, { pattern: '\\d+ ms' }])).toEqual({
      at: '<timestamp>',
      took: '<masked>',
      text: '{"took": "<masked>", "kept": 1} in <masked>',
    });
  });

  test('by key leave the declared tools alone', () => {
    expect(maskSurface({ tools: [{ name: 'a' }], resources: [] }, [{ key: 'name' }]).tools).toEqual([{ name: 'a' }]);
  });
});
