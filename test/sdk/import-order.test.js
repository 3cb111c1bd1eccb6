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
