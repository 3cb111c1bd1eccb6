// A route with no sessions never knew its client, and 2026-07-28 requests must not change that.
import { expect, test } from 'vitest';
import { build } from '../support/build.js';
import { migrate } from '../support/project.js';
import { visit } from '../support/visit.js';

const TOOLS = {
  guarded: "return say(server.server.getClientCapabilities()?.elicitation ? await ask() : 'not asked');",
  unguarded: 'return say(await ask());',
  caught: "record('tried'); try { return say(await ask()); } catch (error) { return say(error.message); }",
  named: "return say(server.server.getClientVersion()?.name ?? 'unknown');",
};

const source = (names, options) => `import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
const record = (line) => appendFileSync(process.env.LEDGER, line + '\\n');
const say = (text) => ({ content: [{ type: 'text', text }] });
const form = { message: 'Go?', requestedSchema: { type: 'object', properties: {} } };
async function buildServer() {
  const server = new McpServer({ name: 'sample', version: '1.0.0' });
  ${names.includes('guarded') ? 'const ask = async () => (await server.server.elicitInput(form)).action;' : ''}
  ${names.map((name) => `server.tool('${name}', async () => { ${TOOLS[name]} });`).join('\n')}
  return server;
}
createServer(async (req, res) => {
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined${options} });
  await (await buildServer()).connect(transport);
  await transport.handleRequest(req, res);
}).listen(Number(process.env.PORT), '127.0.0.1');
`;

test.each([
  ['asks', Object.keys(TOOLS), '', {}],
  ['keeps its transport, in one process', Object.keys(TOOLS), ', enableJsonResponse: true', { singleProcess: true }],
  ["only reads the client's name", ['named'], '', {}],
])('a route that %s serves a 2026-07-28 client as it served others', async (_title, names, options, flags) => {
  const before = { 'src/index.js': source(names, options) };
  const { files, review } = migrate(before, flags);
  expect(review.blockers).toEqual([]);
  const again = migrate(files);
  expect([again.changes, again.review.findings.filter(({ rule }) => rule.level === 'error')]).toEqual([[], []]);

  const spec = { transport: 'http', start: 'src/index.js', calls: names.map((tool) => ({ tool })) };
  const [expected, seen] = await Promise.all([
    visit(build(before), spec, 'legacy', 'accepts'),
    visit(build(files), spec, 'modern', 'accepts'),
  ]);
  expect(seen).toEqual(expected);
  expect(seen.questions).toEqual([]);
});

test('without `withUnknownClient`, the next run has it ask', async () => {
  const first = migrate({ 'src/index.js': source(['guarded'], '') }).files;
  const text = first['src/index.js'].replace('withUnknownClient(', '(');
  const { files } = migrate({ ...first, 'src/index.js': text });
  const spec = { transport: 'http', start: 'src/index.js', calls: [{ tool: 'guarded' }] };
  expect((await visit(build(files), spec, 'modern', 'accepts')).questions).toEqual(['Go?']);
});
