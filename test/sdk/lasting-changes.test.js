import { expect, test } from 'vitest';
import { migrate } from '../support/project.js';
import { behavesAsBefore, serverProject } from './behaviour.js';
import { manifest, SERVER, spelledOut } from './support.js';

function notesOn(source, release = '^1.32.0', fields = {}) {
  const files = { 'package.json': manifest(fields, { '@modelcontextprotocol/sdk': release }), 'src/index.ts': source };
  return migrate(spelledOut(files))
    .notes.map(({ message }) => message)
    .join('\n');
}

const TOOL = `${SERVER}server.tool('a', (extra) => extra.signal);\n`;
const STDIO = `import { StdioClientTransport } from '@1/client/stdio.js';\nnew StdioClientTransport({ command: 'a' });\n`;
const HTTP = `import { StreamableHTTPServerTransport } from '@1/server/streamableHttp.js';\nnew StreamableHTTPServerTransport({});\n`;

test.each([
  ['unknown or disabled tool', TOOL, '1.21.0', '1.20.2'],
  ['invalid arguments', TOOL, '1.9.0', '1.21.0'],
  ['aborts', TOOL, '1.25.3', '1.26.0'],
  ['checks each tool result', TOOL, '~1.23.1', '^1.23.1'],
  ['10 MB', STDIO, '1.29.0', '1.30.0'],
  ['4 MB', HTTP, '1.30.0', '1.30.1'],
  ['415', HTTP, '1.29.0', '1.30.0'],
])('"%s" is said only to the releases that it is new to', (words, source, concerned, spared) => {
  expect(notesOn(source, concerned)).toContain(words);
  expect(notesOn(source, spared)).not.toContain(words);
});

test.each([
  ['"MCP error <code>: "', TOOL],
  ['"MCP error <code>: "', `${SERVER}server.server.oninitialized = () => server.server.listRoots();\n`],
  ['-32002 as', `import { McpError } from '@1/types.js';\nthrow new McpError(-32002, 'Gone');\n`],
  ['only `structuredContent`', `${SERVER}server.tool('a', () => ({ structuredContent: {} }));\n`],
  ['`cacheHint`', `${SERVER}server.resource('a', 'a://b', { cacheHint: 'long' }, () => ({}));\n`],
  [
    '`requestState`',
    `import { z } from 'zod';\n${SERVER}export const Params = z.object({ requestState: z.string() });\n`,
  ],
])('"%s" is said where the code has it', (words, source) => {
  expect(notesOn(source)).toContain(words);
  expect(notesOn(SERVER)).toBe('');
});

test.each([
  `${SERVER}export const make = () => ({ server });\n`,
  `import type { McpServer } from '@1/server/mcp.js';\nexport function addTools(server: McpServer) {}\n`,
  `import { McpServer } from '@1/server/mcp.js';\nexport default class Tools extends McpServer {}\n`,
])('an API with SDK objects is a breaking change: %s', (source) => {
  expect(notesOn(source, undefined, { exports: { '.': './src/index.ts' } })).toContain('major release');
  expect(notesOn(source, undefined, { exports: './src/index.ts', private: true })).toBe('');
});

test('an API without them is not', () => {
  expect(notesOn(`${SERVER}export const version = () => '1';\n`, undefined, { main: 'src/index.ts' })).toBe('');
});

test("a refused tool call stays an isError result where the package's tests expect one", async () => {
  const project = serverProject(`const server = new McpServer({ name: 'a', version: '1' });
server.tool('off', () => text('ran')).disable();
server.tool('count', { n: z.number() }, () => text('ran'));`);
  const files = { ...project, 'index.test.js': `expect((await call('unknown_tool')).isError).toBe(true);\n` };
  const { seen } = await behavesAsBefore(files, async (client) => {
    const results = await Promise.all(['none', 'off', 'count'].map((name) => client.callTool({ name })));
    return results.map(({ isError, content }) => isError && content[0].text.split(':', 2).join(':'));
  });
  expect(seen[0]).toBe('MCP error -32602: Tool none not found');
});
