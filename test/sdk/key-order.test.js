import { expect, test } from 'vitest';
import { moved, SERVER } from './support.js';

const TOOL = `server.tool('a', 'Reads', {}, { readOnlyHint: true }, async () => ({ content: [] }));\n`;
const OWN = `export const steps = { second: 2, first: 1 };\n`;
const MOCKS = `jest.mock('@1/server/index.js', () => ({ Server: jest.fn() }));
jest.mock('@1/types.js', () => ({ LATEST_PROTOCOL_VERSION: '1' }));
jest.mock('@1/server/mcp.js', () => ({ isInitializeRequest: jest.fn() }));
`;

function keysUnder(rules, name, pattern, tool = TOOL) {
  const config = `export default [{ rules: { ${rules} } }];\n`;
  const after = moved({ 'eslint.config.js': config, 'src/index.ts': SERVER + tool + OWN, 'test/a.test.js': MOCKS });
  expect(after['src/index.ts']).toContain(OWN);
  return after[name].match(pattern).join(' ');
}

const IN_TOOL = /annotations|description/g;

test.each([
  [`'perfectionist/sort-objects': 'error'`, 'annotations description', 'isInit LATEST Server'],
  [`'sort-keys': ['error']`, 'annotations description', 'LATEST Server isInit'],
  [`'sort-keys': 'off'`, 'description annotations', 'Server LATEST isInit'],
])('the keys of new objects follow %s', (rules, inTool, inMock) => {
  expect(keysUnder(rules, 'src/index.ts', IN_TOOL)).toBe(inTool);
  expect(keysUnder(rules, 'test/a.test.js', /Server|LATEST|isInit/g)).toBe(inMock);
});

test('values whose order may matter stay in it', () => {
  const tool = TOOL.replace(`'Reads'`, '`Tool ${++globalThis.count}`');
  expect(keysUnder(`'sort-keys': 2`, 'src/index.ts', IN_TOOL, tool)).toBe('description annotations');
});
