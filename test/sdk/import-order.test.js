import { expect, test } from 'vitest';
import { manifest, moved } from './support.js';

const SERVER = `import { McpServer } from '@1/server/mcp.js';
import { StdioServerTransport } from '@1/server/stdio.js';
import type { Tool } from '@1/types.js';
import { McpError } from '@1/types.js';
import { about } from './about.js';
import { name } from './name.js';

export const tools: Tool[] = [];
if (!about) throw new McpError(1, 'none');
await new McpServer({ name, version: '1' }).connect(new StdioServerTransport());
`;

function importsOf(text, devDependencies = { '@biomejs/biome': '2' }) {
  const after = moved({ 'package.json': manifest({ devDependencies }), 'src/index.ts': text })['src/index.ts'];
  return after.split(/\r?\n/).filter((line) => line.startsWith('import'));
}

test.each(['\n', '\r\n'])('imports that a linter keeps sorted stay so', (lineEnd) => {
  expect(importsOf(SERVER.replaceAll('\n', lineEnd))).toEqual([
    `import type { Tool } from '@server';`,
    `import { McpServer, ProtocolError } from '@server';`,
    `import { StdioServerTransport } from '@server/stdio';`,
    `import { about } from './about.js';`,
    `import { connectStdio } from './mcp-runtime/index.js';`,
    `import { name } from './name.js';`,
  ]);
});

test('nothing moves without such a linter, or in a file that was not sorted', () => {
  expect(importsOf(SERVER, {}).at(-1)).toContain('connectStdio');
  expect(importsOf(SERVER.replace('./about', './the-rest')).at(-1)).toContain('connectStdio');
});

const PACKAGES = `import { McpServer } from '@1/server/mcp.js';\nimport { StdioServerTransport } from '@1/server/stdio.js';\n`;
const BLANK_LINES = `'newlines-between': 'always'`;

test.each([
  [BLANK_LINES, 'src/index.ts', '', '@server @server/stdio | ./mcp-runtime/index.js'],
  [BLANK_LINES, 'src/index.ts', './name.js', '@server @server/stdio | ./mcp-runtime/index.js ./name.js'],
  [BLANK_LINES, 'src/bin/index.ts', './name.js', '@server @server/stdio | ../mcp-runtime/index.js | ./name.js'],
  [
    `${BLANK_LINES}, groups: ['external', ['parent', 'sibling']]`,
    'src/bin/index.ts',
    './name.js',
    '@server @server/stdio | ../mcp-runtime/index.js ./name.js',
  ],
  ['', 'src/index.ts', '', '@server @server/stdio ./mcp-runtime/index.js'],
])('import/order with { %s } holds in %s beside "%s"', (options, name, local, expected) => {
  const own = local && `\nimport { name } from '${local}';\n`;
  const after = moved({
    'eslint.config.js': `export default [{ rules: { 'import-x/order': ['error', { ${options} }] } }];\n`,
    'tsconfig.json': '{ "compilerOptions": { "rootDir": "src", "module": "nodenext" } }',
    [name]: `${PACKAGES}${own}\nawait new McpServer({ name, version: '1' }).connect(new StdioServerTransport());\n`,
  })[name];
  const lines = after.slice(0, after.indexOf('\n\nawait')).split('\n');
  expect(lines.map((line) => /'(.*)'/.exec(line)?.[1] ?? '|').join(' ')).toBe(expected);
});

test('bare names of built-ins come first too', () => {
  expect(importsOf(`import { join } from 'path';\n${SERVER}`).at(-1)).toContain('./name.js');
});

test('the blank line before the runtime’s import ends as the file’s lines do', () => {
  const source = `${PACKAGES}\nawait new McpServer({ name: 'a', version: '1' }).connect(new StdioServerTransport());\n`;
  const after = (text) =>
    moved({
      'eslint.config.js': `export default [{ rules: { 'import-x/order': ['error', { ${BLANK_LINES} }] } }];\n`,
      'src/index.ts': text,
    })['src/index.ts'];
  expect(after(source.replaceAll('\n', '\r\n'))).toBe(after(source).replaceAll('\n', '\r\n'));
});
