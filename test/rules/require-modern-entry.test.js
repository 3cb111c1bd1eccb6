import { expect, test } from 'vitest';
import { sessionProject } from '../http/samples.js';
import { findings, migrate } from '../support/project.js';

const IMPORTS = `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
const build = () => new McpServer({ name: 'clock', version: '1.0.0' });
`;
const found = (files) => findings('require-modern-entry', files);

test.each([
  ['stdio', `${IMPORTS}await build().connect(new StdioServerTransport());\n`],
  ['HTTP', sessionProject()],
])('flags a legacy %s entry point, which the migration moves', (kind, files) => {
  expect(found(files)).toMatchObject([{ message: expect.stringContaining(kind), remedy: undefined, blocks: 0 }]);
  expect(found(migrate(files).files)).toEqual([]);
});

test.each([
  ['a stdio transport that a library connects', `import { run } from 'kit';\nrun(new StdioServerTransport());`],
  [
    'an HTTP transport that a library connects',
    `import { run } from 'kit';\nrun(new StreamableHTTPServerTransport({}));`,
  ],
  ['a subclass of the HTTP transport', 'export class Audited extends StreamableHTTPServerTransport {}'],
])('leaves %s to a person', (_name, code) => {
  expect(found(IMPORTS + code)).toMatchObject([{ remedy: expect.any(String), blocks: 1 }]);
});

test('blocks an entry point that loads a file which cannot be parsed', () => {
  const index = `${IMPORTS}import './tools.js';\nawait build().connect(new StdioServerTransport());\n`;
  const files = { 'src/index.ts': index, 'src/tools.ts': 'export const = ;\n' };
  expect(found(files)).toContainEqual(expect.objectContaining({ file: 'src/tools.ts', blocks: 1 }));
});

test('accepts an HTTP+SSE endpoint', () => {
  expect(
    found(`${IMPORTS}export const open = (res: any) => build().connect(new SSEServerTransport('/messages', res));`),
  ).toEqual([]);
});
