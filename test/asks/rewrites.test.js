import { expect, test } from 'vitest';
import { migrate } from '../support/project.js';
import { ASK, HEAD, project, tool } from './support.js';

const migrated = (code) => migrate(project(code)).files['src/index.ts'];

// prettier-ignore
test.each([
  ['an optional call', 'const caps = server.server?.getClientCapabilities();', 'const caps = server.server ? clientCapabilities(server.server) : undefined;'],
  ['a compiled optional call', 'var _a; (_a = server.server.getClientCapabilities) === null ? void 0 : _a.call(server.server);', '? void 0 : clientCapabilities(server.server);'],
  ['call()', 'await server.server.elicitInput.call(server.server, args, {});', "await elicit(server.server, 'answer', args, {});"],
  ['a comment before the arguments', 'const consent = await server.server.elicitInput /* ( */ (args);', "await elicit(server.server, 'consent', args);"],
  ['a request whose method is chosen at run time', 'await server.server.request({ method: args.id }, z.any());', "requestInput(server.server, 'answer', { method: args.id }"],
  ['a request that is no ask', "await server.server.request({ method: 'acme/sync' }, z.any());", "server.server.request({ method: 'acme/sync' }"],
  ['an empty catch', 'try { await server.server.listRoots(); } catch {}', 'catch (error) { rethrowInputRequired(error); }'],
  ['a catch with a comment', 'try {\n  await server.server.listRoots();\n} catch { // offline\n  return;\n}', 'catch (error) { // offline\n  rethrowInputRequired(error);\n  return;'],
  ['an id in a property', 'await server.server.elicitInput({ id: Math.random().toString(36) });', "{ id: once('id', () => Math.random().toString(36)) }"],
])('rewrites %s', (_title, body, expected) => {
  expect(migrated(tool(body))).toContain(expected);
});

test('a wrapper that reads before its handler asks is inside the mark', () => {
  const helper = 'function add(name, handler) { server.tool(name, () => handler(randomUUID())); }\n';
  const text = migrated(`${ASK}${helper}add('run', (id) => ask(id));`);
  expect(text).toContain("replayable(() => handler(once('randomUUID', () => randomUUID())))");
  expect(text).toContain("add('run', (id) => ask(id));");
});

test.each([
  ['a field of a subclass', 'class Low extends Server { oninitialized = () => write(); }', 'new Low({})'],
  ['an object that is assigned', '', 'Object.assign(new Server({}), { oninitialized: () => write() })'],
])('bridges a hook that is %s', (_title, above, low) => {
  const text = `import { Server } from '@modelcontextprotocol/sdk/server/index.js';\n${HEAD}${above}
    await ${low}.connect(new StdioServerTransport());`;
  expect(migrate(text).files['src/index.ts']).toContain('bridges: [initializedHook]');
});

test('a hold that blocks HTTP is lifted by the remedy that its report gives', () => {
  const server = `import express from 'express';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { stock } from 'warehouse';

async function reserve() {
  await stock.lock();
  return stock.take();
}

function createServer() {
  const server = new McpServer({ name: 'shop', version: '1.0.0' });
  server.tool('buy', async () => {
    const { label } = await reserve();
    const { action } = await server.server.elicitInput({ message: label.trim(), requestedSchema: {} });
    return { content: [{ type: 'text', text: action }] };
  });
  return server;
}

express().post('/mcp', async (req, res) => {
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: () => crypto.randomUUID() });
  await createServer().connect(transport);
  await transport.handleRequest(req, res, req.body);
});
`;
  const blocking = ({ review }) => review.findings.filter(({ blocks }) => blocks?.length);
  const first = migrate(server);
  expect(blocking(first)).toMatchObject([
    { remedy: expect.stringContaining('move `reserve()` after the last question, or wrap it in `once(') },
  ]);
  expect(first.files['src/mcp-runtime/index.ts']).toMatch(/\bonce\b/);
  expect(migrate(first.files).changes).toEqual([]);

  const wrapped = first.files['src/index.ts'].replace('await reserve()', "await once('stock', () => reserve())");
  const second = migrate({
    ...first.files,
    'src/index.ts': `import { once } from './mcp-runtime/index.js';\n${wrapped}`,
  });
  expect(blocking(second)).toEqual([]);
  expect(second.files['src/index.ts']).toContain('replayable(');
  expect(second.files['src/index.ts']).not.toContain('TODO');
});

test("a wrapper that all tools share is still told apart inside the runtime's own wrappers", () => {
  const wrapper = 'const safely = (run) => (...args) => run(...args);\n';
  const tools = "server.tool('a', safely((extra) => ({ ...extra })));\nserver.tool('b', safely(() => ask('b')));";
  const { files } = migrate(project(`${ASK}${wrapper}${tools}`));
  expect(files['src/index.ts']).toContain('withFlatContext(safely(');
  expect(migrate(files).changes).toEqual([]);
});
