import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isUneditedCopy } from '../../analysis/project/runtime-copy.js';
import { snapshot } from '../project/scratch.js';
import { installable, TSCONFIG } from './support.js';

const SLOW = { timeout: 240_000 };
const project = (files) => installable({ 'tsconfig.json': TSCONFIG, ...files });
const SERVER = `import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import * as mcp from '@modelcontextprotocol/sdk/types.js';

const server = new Server({ name: 'a', version: '1' }, { capabilities: { tools: {}, prompts: {}, resources: {} } });
`;

const LOOSE = `${SERVER}
interface Described { name: string; inputSchema: { type: string; properties: Record<string, unknown> } }
declare function described(): Described[];
const prompts = () => [{ name: 'greet' }];
const reply = (text: string) => ({ content: [{ type: 'text', text }] });
const read = async () => ({ contents: [{ uri: 'a://b', text: 'c' }] });

server.setRequestHandler(mcp.ListPromptsRequestSchema, async () => ({ prompts: prompts() }));
server.setRequestHandler(mcp.ReadResourceRequestSchema, read);
server.setRequestHandler(mcp.CallToolRequestSchema, async ({ params }) => reply(params.name));
server.setRequestHandler(mcp.ListToolsRequestSchema, async () => ({ tools: described() }));
await server.connect(new StdioServerTransport());
export const older: number = 'an error that the project had';
`;

test('each Loose goes or becomes the real type; older errors do not count', SLOW, () => {
  const { dir, run, read } = project({ 'src/index.ts': `\uFEFF${LOOSE.replaceAll('\n', '\r\n')}` });
  const before = snapshot(dir);
  const { status, stdout } = run(['--install']);
  expect([status, stdout]).toEqual([0, expect.stringMatching(/TypeScript \d.* no new errors.*\n.*had 1 error before/)]);
  const code = read('src/index.ts');
  expect(code).not.toContain('Loose');
  expect(code).toContain("'prompts/list', async () => ({ prompts: prompts() }));\r\n");
  expect(code).toContain("'resources/read', read);");
  expect(code).toContain('const reply = (text: string): CallToolResult =>');
  expect(code).toContain('tools: described() as Tool[]');
  expect(existsSync(join(dir, 'src/mcp-runtime/compat/loose-result.ts'))).toBe(false);
  expect(read('src/mcp-runtime/index.ts')).toSatisfy((index) => isUneditedCopy(index) && !index.includes('Loose'));
  expect(run([]).stdout).toContain('Nothing to change.');
  run(['undo']);
  expect(snapshot(dir)).toEqual(before);
});

const BROKEN = `import type { CallToolResult, Tool } from '@modelcontextprotocol/sdk/types.js';

declare const properties: () => Record<string, object>;
export const tools = new Map<string, Tool>();
tools.set('a', { name: 'a', inputSchema: { type: 'object', properties: properties() } });
declare const schema: () => { pattern?: RegExp };
tools.get('a')!.inputSchema.properties!['b'] = schema();
export function dataOf(result: CallToolResult): Record<string, unknown> | undefined {
  return result.structuredContent;
}
`;

test('after a plain run, it repairs what differs only in type', SLOW, () => {
  const { run, read } = project({ 'src/index.ts': BROKEN });
  run([]);
  const { status, stdout } = run(['--install']);
  expect([status, stdout]).toEqual([0, expect.stringContaining('no errors, after 2 were repaired')]);
  expect(read('src/index.ts')).toContain('return result.structuredContent as Record<string, unknown> | undefined;');
  expect(read('src/index.ts')).toContain("properties: properties() } as Tool['inputSchema']");
});

test('an error that may stand for a change in behaviour is listed, with exit code 1', SLOW, () => {
  const { run } = project({
    'src/index.ts': `import type { ClientOptions } from '@modelcontextprotocol/sdk/client/index.js';\nexport type Queue = ClientOptions['taskMessageQueue'];\n`,
  });
  const { status, stdout } = run(['--install']);
  expect([status, stdout]).toEqual([1, expect.stringMatching(/Type errors left to you\n {2}src\/index\.ts:2 TS2339/)]);
});

test('an item of content is taken to be there, as it was when it had no type', SLOW, () => {
  const { run, read } = project({
    'tsconfig.json': TSCONFIG.replace('"strict"', '"noUncheckedIndexedAccess":true,"strict"'),
    'src/index.ts': `import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
export async function textOf(client: Client): Promise<string> {
  const result = await client.callTool({ name: 'a' });
  if (!Array.isArray(result.content)) return '';
  const first = result.content[0];
  return first.type === 'text' ? first.text : '';
}
`,
  });
  expect(run(['--install']).status).toBe(0);
  expect(read('src/index.ts')).toContain(
    `content[0] as ContentBlock;\n  return first.type === 'text' ? first.text : '';`,
  );
});
