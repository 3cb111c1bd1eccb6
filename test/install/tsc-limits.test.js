import { expect, test } from 'vitest';
import { installable, TSCONFIG } from './support.js';

const SOURCE = `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
export const server = new McpServer({ name: 'a', version: '1' });
`;

/** A stand-in that ends as Node does when its heap is full: on SDK 1, and on SDK 2 if AFTER is `full`. */
const TSC = `const { AFTER } = process.env;
const source = require('node:path').resolve('src/index.ts');
if (AFTER === 'full' || require('node:fs').readFileSync(source, 'utf8').includes('/sdk/')) {
  console.error('FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory');
  process.exit(134);
}
console.log(source);
if (AFTER === 'error') console.log("src/index.ts(2,1): error TS2304: Cannot find name 'a'."), process.exit(2);
`;

test.each([
  ['clean', 0, /TypeScript 5\.9\.3 finds no errors/],
  ['error', 1, /counts as new may be older[^]*TS2304/],
  ['full', 1, /tsconfig\.json `tsc` ran out of memory, so these types were not checked/],
])('tsc runs out of memory on the original, and is %s afterwards', { timeout: 240_000 }, (AFTER, code, words) => {
  const { run, read } = installable({
    'tsconfig.json': TSCONFIG,
    'src/index.ts': SOURCE,
    'node_modules/typescript/package.json': '{ "version": "5.9.3" }',
    'node_modules/typescript/bin/tsc': TSC,
  });
  const { status, stdout } = run(['--install'], { AFTER });
  expect([status, stdout]).toEqual([code, expect.stringMatching(words)]);
  expect(read('src/index.ts')).toContain('@modelcontextprotocol/server');
});

test('a tsc that does not end is stopped', { timeout: 240_000 }, () => {
  const { run } = installable({
    'tsconfig.json': TSCONFIG,
    'src/index.ts': SOURCE,
    'node_modules/typescript/package.json': '{ "version": "5.9.3" }',
    'node_modules/typescript/bin/tsc': 'setTimeout(() => {}, 300_000);',
  });
  const { status, stdout } = run(['--install'], { MCP_MIGRATE_TSC_SECONDS: '0.5' });
  expect([status, stdout]).toEqual([1, expect.stringContaining('`tsc` was stopped after 0.5 s')]);
});
