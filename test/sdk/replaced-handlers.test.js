import { expect, test } from 'vitest';
import { askingHandlersOf } from '../../analysis/asks/asking-handlers.js';
import { build } from '../support/build.js';
import { findings, review } from '../support/project.js';
import { behavesAsBefore, calling, migrated, observe, serverProject } from './behaviour.js';
import { movedText, SERVER, spelledOut } from './support.js';

const MADE = `const server = new McpServer({ name: 'a', version: '1' });
const say = (value) => ({ messages: [{ role: 'user', content: { type: 'text', text: String(value) } }] });`;

test.each([
  ['an assignment', `tool.handler = () => text('no');`],
  [
    'a loop over the private table',
    `for (const each of Object.values(server._registeredTools)) each.handler = () => text('no');`,
  ],
  ['Object.assign', `Object.assign(tool, { handler: () => text('no') });`],
  ['a copy of the entry', `server._registeredTools.purge = { ...tool, handler: () => text('no') };`],
  ['a computed name', `const field = process.argv[2] ?? 'handler';\ntool[field] = () => text('no');`],
  ['a lost entry', `const lock = function () { arguments[0].handler = () => text('no'); };\nlock(tool);`],
])('a guard that is set by %s is seen', (_name, guard) => {
  const text = `${SERVER}const tool = server.registerTool('purge', {}, () => text('purged'));\n${guard}\n`;
  expect(movedText(text, 'a.js')).toContain('withLiveHandlers(new McpServer(');
});

test('a server whose entries are only read, updated or disabled gets no helper', () => {
  const text = `${SERVER}const tool = server.registerTool('a', {}, () => ({}));
tool.update({ callback: () => ({}) });\ntool.enabled = false;\nserver._registeredTools.a.handler({});\n`;
  expect(movedText(text, 'a.js')).not.toContain('withLiveHandlers');
});

test('guards on tools, prompts and the low-level table stay in force', async () => {
  const project = serverProject(`${MADE}
const purge = server.tool('purge', { days: z.coerce.number() }, ({ days }) => text(days + 1));
purge.update({ callback: ({ days }) => text(days + 2) });
server.tool('copied', () => text('open'));
server.tool('low', () => text('open'));
for (const tool of Object.values(server._registeredTools)) {
  const original = tool.handler;
  tool.handler = async (...args) => text(args.at(-1)._meta.user + ' ' + (await original(...args)).content[0].text);
}
server._registeredTools.copied = { ...server._registeredTools.copied, handler: () => text('shut') };
purge.inputSchema = z.object({ days: z.number().max(5) });
const greet = server.prompt('greet', { name: z.string().transform((name) => name + '!') }, ({ name }) => say(name));
const { callback } = greet;
greet.callback = (args, extra) => (extra.signal.aborted || args.name === 'eve!' ? say('refused') : callback(args, extra));
const handlers = server.server._requestHandlers;
const call = handlers.get('tools/call');
handlers.set('tools/call', (request, extra) => request.params.name === 'low' && extra._meta?.user ? text('shut') : call(request, extra));`);
  const calls = [
    ['purge', { days: 1 }],
    ['purge', { days: 9 }],
    'copied',
    'low',
    ['/greet', { name: 'ada' }],
    ['/greet', { name: 'eve' }],
    '/greet',
  ];
  const { seen } = await behavesAsBefore(project, calling(...calls));
  expect(seen).toEqual(['ada 3', 'failed', 'shut', 'shut', 'ada!', 'refused', 'failed']);
});

test('typed guards still compile', async () => {
  const project = serverProject(
    `import type { RegisteredPrompt, RegisteredTool } from '@1/server/mcp.js';
import type { RequestHandlerExtra } from '@1/shared/protocol.js';
import type { ServerNotification, ServerRequest } from '@1/types.js';
const server = new McpServer({ name: 'a', version: '1' });
function lock(tool: RegisteredTool, prompt: RegisteredPrompt): void {
  tool.handler = async (extra: RequestHandlerExtra<ServerRequest, ServerNotification>) => text(extra._meta?.user);
  prompt.callback = () => ({ messages: [{ role: 'user' as const, content: text('shut').content[0] }] });
}
lock(server.tool('purge', () => text('purged')), server.prompt('plan', () => ({ messages: [] })));`,
    { typed: true },
  );
  expect((await behavesAsBefore(project, calling('purge', '/plan'))).seen).toEqual(['ada', 'shut']);
});

test("before SDK 1.24 a tool's field was `callback`", async () => {
  const project = serverProject(
    `${MADE}\nconst tool = server.tool('purge', () => text('purged'));
const original = tool.callback;
tool.callback = (extra) => text('not ' + original(extra).content[0].text);`,
    { sdk: '1.17.0', zod: '^3.25.0' },
  );
  expect(await observe(build(migrated(project)), 'modern', calling('purge'))).toEqual(['not purged']);
});

test('a library that is given the entry, and makes no server, stays on SDK 1', () => {
  const text = `import type { RegisteredTool } from '@1/server/mcp.js';
export const lock = (tool: RegisteredTool) => (tool.handler = () => ({ content: [] }));\n`;
  expect(findings('no-sdk-v1-import', spelledOut(text)).at(-1).remedy).toContain('update({ callback })');
});

test('a guard that asks is held, as a handler of that tool', () => {
  const { facts } = review(
    spelledOut(`${SERVER}const tool = server.tool('purge', () => ({}));
const { handler } = tool;
tool.handler = async (extra) => (await server.server.elicitInput({ message: 'Sure?' })).content && handler(extra);\n`),
  );
  expect(askingHandlersOf(facts)).toMatchObject([{ name: 'purge', heldBy: { kind: 'wrapped' } }]);
});

test("a resource's guard gets the old fields of the context", () => {
  const text = `${SERVER}const notes = server.resource('a', 'a://b', () => ({}));
notes.readCallback = (uri, extra) => extra.authInfo && {};\n`;
  expect(movedText(text, 'a.js')).toContain('readCallback = withFlatContext(');
});
