// What release 0.1 left in a project, and in the hands of its clients.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { elicit } from '../../runtime/asks/elicit.js';
import { requestRoots } from '../../runtime/asks/roots.js';
import { once } from '../../runtime/replay/once.js';
import { replayable } from '../../runtime/replay/replayable.js';
import { migrate } from '../support/project.js';
import { form, openHttp, serverWith, textOf, YES } from './harness.js';

afterEach(() => vi.unstubAllEnvs());

const oldHash = (body) =>
  createHash('sha256')
    .update(body.replace(/[\s;]+/g, ''))
    .digest('hex')
    .slice(0, 12);
const oldCopy = (body) =>
  `// Copied by mcp-migrate (${oldHash(body)}). A later run updates this file, unless you have edited it.\n${body}`;

const PROJECT = {
  'package.json': JSON.stringify({ type: 'module', dependencies: { '@modelcontextprotocol/server': '~2.6.0' } }),
  'src/index.ts': `import { McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { connectStdio, elicit, withInputRounds } from './mcp-runtime/index.js';

let runs = 0;
const server = withInputRounds(new McpServer({ name: 'a', version: '1' }));
server.registerTool('run', {}, async () => {
  await server.sendLoggingMessage({ level: 'info', data: ++runs });
  const { action } = await elicit(server.server, 'sure', { message: '?', requestedSchema: { type: 'object', properties: {} } });
  return { content: [{ type: 'text', text: action + runs }] };
});
await connectStdio(server, new StdioServerTransport());
`,
  'src/mcp-runtime/index.ts': oldCopy(`export { elicit } from './asks.js';
export { withInputRounds } from './input-rounds.js';
export { connectStdio } from './stdio.js';
`),
  'src/mcp-runtime/asks.ts': oldCopy('export function elicit() {}\n'),
  'src/mcp-runtime/context.ts': oldCopy('export const scopes = {};\n'),
  'src/mcp-runtime/input-rounds.ts': oldCopy('export function withInputRounds() {}\n'),
  'src/mcp-runtime/request-state.ts': oldCopy('export function shareUsedStates() {}\n'),
  'src/mcp-runtime/stdio.ts': oldCopy('export function connectStdio() {}\n'),
};

test('a run replaces the old runtime, and wires what the smaller tier leaves out', () => {
  const { files } = migrate({ ...PROJECT, 'src/mcp-runtime/mine.ts': 'export {};\n' });
  expect(Object.values(files).join()).not.toContain('A later run updates this file');
  expect(files['src/mcp-runtime/mine.ts']).toBe('export {};\n');
  expect(files['src/mcp-runtime/index.ts']).toContain('withHeldRounds as withInputRounds');
  expect(files['src/index.ts']).toContain('withRequestContext(withInputRounds(new McpServer(');
  expect(migrate(files).changes).toEqual([]);
});

test('the paths that a project imports from go on working', () => {
  const { files } = migrate({
    ...PROJECT,
    'src/used.ts': "import { shareUsedStates } from './mcp-runtime/request-state.js';\nshareUsedStates(() => true);\n",
    'src/page.ts': "import { withZod3 } from './mcp-runtime/zod3.js';\nexport const wrap = withZod3;\n",
    'src/mcp-runtime/zod3.ts': oldCopy('export function withZod3() {}\nexport function withZod3Schemas() {}\n'),
  });
  expect(files['src/mcp-runtime/request-state.ts']).toMatch(/shareUsedStates.* from '.\/http\/used-states.js'/);
  expect(files['src/mcp-runtime/zod3.ts']).toContain("export { withZod3 } from './compat/zod3.js'");
  expect(files['src/mcp-runtime/compat/zod3.ts']).toContain('function withZod3');
  expect(migrate(files).changes).toEqual([]);
});

test('an edited file of the old runtime stops the run, since its edits would be lost', () => {
  const edited = `${PROJECT['src/mcp-runtime/asks.ts']}export const mine = 1;\n`;
  expect(() => migrate({ ...PROJECT, 'src/mcp-runtime/asks.ts': edited })).toThrow('asks.ts had your edits');
});

test('a state that release 0.1 sealed opens, with its answers and values', async () => {
  vi.stubEnv('MCP_REQUEST_STATE_KEY', 'old-0123456789abcdef-0123456789abcdef');
  vi.stubEnv('MCP_REQUEST_STATE_ALLOW_REUSE', '1');
  const requestState = readFileSync(new URL('state-from-0.1.txt', import.meta.url), 'utf8').trim();
  const tool = async (server) => [
    once('id', () => 'second'),
    (await requestRoots(server, 'roots')).roots[0].uri,
    (await elicit(server, 'sure', form('?'))).action,
  ];
  const call = openHttp(() => serverWith(tool, { wrap: replayable, hold: false }));
  const reply = await call(
    { requestState, inputResponses: { sure: YES } },
    { headers: { cookie: 'sid=a; ARRAffinity=1' } },
  );
  expect(textOf(reply.result)).toBe('first,file:///old,accept');
});
