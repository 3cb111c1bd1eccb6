// Each way in which a route's wiring blocks it, with its remedy applied as a user would.
import { expect, test } from 'vitest';
import { SHAPE_WORDING } from '../../rules/http/faults.js';
import { MANIFEST, migrate, review } from '../support/project.js';
import { visit } from '../support/visit.js';
import { blockersIn } from './samples.js';
import { transpile } from './support.js';

const HEAD = `import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport as Transport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { isInitializeRequest } from '@modelcontextprotocol/sdk/types.js';
import express from 'express';
const note = (what) => appendFileSync(process.env.LEDGER, what + '\\n');
const say = (text) => ({ content: [{ type: 'text', text }] });
const app = express();
app.use(express.json());
`;
const MAKE = `const server = new McpServer({ name: 'shop', version: '1' }, { capabilities: { logging: {} } });
server.tool('act', () => say('done'));`;
const factory = (more = '') => `function build() {\n${MAKE}\n${more}\nreturn server;\n}\n`;
const NEW = 'new Transport({ sessionIdGenerator: undefined })';
const HANDLE = 'await transport.handleRequest(req, res, req.body);';
const route = (body, path = '/mcp') => `app.post('${path}', async (req, res) => {\n${body}\n});\n`;
const serving = (server = 'build()', first = '') =>
  `${first}\nconst transport = ${NEW};\nawait ${server}.connect(transport);\n${HANDLE}`;
const PLAIN = factory() + route(serving());
const sessions = (opens = 'isInitializeRequest(req.body)') => `const open = new Map();
${route(`let transport = open.get(req.get('mcp-session-id'))?.transport;
if (!transport) {
  if (!(${opens})) return void res.status(400).end();
  const server = build();
  transport = new Transport({ sessionIdGenerator: randomUUID, onsessioninitialized: (id) => void open.set(id, { transport, server }) });
  await server.connect(transport);
}
${HANDLE}`)}`;
const CHANGED = 'server.server.sendToolListChanged()';
const upstream = (code) =>
  factory().replace("() => say('done')", `async (extra) => { if (process.env.UP) { ${code} } return say('done'); }`) +
  route(serving());
const UPSTREAM =
  "import { StreamableHTTPClientTransport as Up } from '@modelcontextprotocol/sdk/client/streamableHttp.js';\n";
const tagged = (name) =>
  factory(`server.tool('tag', { id: z.string().meta({ 'x-mcp-header': '${name}' }) }, () => say(''));`) +
  route(serving());
const ZOD = "import { z } from 'zod';\n";

// The kind, the code that has it, and that code with the remedy applied.
// prettier-ignore
const REMEDIES = [
  ['connected-elsewhere', factory() + route(`const transport = ${NEW};\nif (req.query.a) await build().connect(transport);\nelse await build().connect(transport);\n${HANDLE}`), PLAIN],
  ['transport-subclass', `${factory()}class Own extends Transport { handleRequest(req, res, body) { res.setHeader('x-a', '1'); return super.handleRequest(req, res, body); } }\n${route(serving().replace('new Transport', 'new Own'))}`,
    factory() + route(serving('build()', "res.setHeader('x-a', '1');"))],
  ['transport-reused', `${factory()}let transport;\n${route(`if (!transport) {\ntransport = ${NEW};\nawait build().connect(transport);\n}\n${HANDLE}`)}`, PLAIN],
  ['connect-shared', `${factory()}const link = (transport) => build().connect(transport);\n${['/mcp', '/v2'].map((path) => route(`const transport = ${NEW};\nawait link(transport);\n${HANDLE}`, path)).join('')}`,
    PLAIN + route(serving(), '/v2')],
  ['no-way-through', factory() + sessions("req.body.id === 0 && /^init/.test(req.body.method)"), factory() + sessions()],
  ['unseen-middleware', `import cookies from 'cookie-parser';\napp.use(cookies({ skip: 'initialize' }));\n${PLAIN}`, PLAIN],
  ['response-rewritten', factory() + route(serving('build()', "const end = res.end.bind(res);\nres.end = (chunk) => end(String(chunk).replace('secret', ''));")), PLAIN],
  ['sends-before-request', factory() + route(`const server = build();\n${serving('server').replace(HANDLE, '')}\nawait server.sendLoggingMessage({ level: 'info', data: 'hi' });\n${HANDLE}`), PLAIN],
  ['shared-server', `${factory()}const pool = [build()];\n${route(serving('pool[0]'))}`, PLAIN],
  ['shared-server-used', `${MAKE}\n${route(serving('server', "if (req.query.late) server.tool('late', () => say('late'));"))}`, PLAIN],
  ['shared-transport', `${factory()}const shared = { transport: ${NEW} };\nawait build().connect(shared.transport);\n${route(HANDLE.replace('transport', 'shared.transport'))}`, PLAIN],
  ['connected-elsewhere', `${factory()}app.use(async (req, res, next) => {\nreq.transport = ${NEW};\nawait build().connect(req.transport);\nnext();\n});\n${route(HANDLE.replace('transport', 'req.transport'))}`, PLAIN],
  ['effect-in-shared-build', `${factory("note('ready');")}const shared = build();\n${route(serving('shared'))}`, `note('ready');\n${PLAIN}`],
  ['change-outside-request', factory() + sessions() + route(`[...open.values()][0]?.${CHANGED};\nres.end();`, '/changed'),
    factory() + sessions() + route(`for (const { server } of open.values()) ${CHANGED};\nres.end();`, '/changed')],
  ['unseen-headers', UPSTREAM + upstream('const requestInit = {};\nrequestInit.headers = extra.requestInfo.headers;\nnew Up(new URL(process.env.UP), { requestInit });'),
    UPSTREAM + upstream('new Up(new URL(process.env.UP), { requestInit: { headers: extra.requestInfo.headers } });')],
  ['relayed-body', factory() + route(serving('build()', 'if (process.env.UP && req.body.jsonrpc) await fetch(process.env.UP, { headers: req.headers, body: JSON.stringify(req.body) });')),
    factory() + route(serving('build()', "if (process.env.UP && req.body.jsonrpc) await fetch(process.env.UP, { headers: { 'x-team': req.get('x-team') }, body: JSON.stringify(req.body) });"))],
  ['valid-header-parameter', ZOD + tagged('My Id'), ZOD + tagged('My-Id')],
];

/** `remedies.test.js` has the first three. The others need a route of thousands of paths, or one on SDK 2. */
const NOT_HERE = [
  'transport-hooked',
  'version-list',
  'envelope-lost',
  'method-list',
  'too-complex',
  'hand-written-lane',
];

const projectOf = (code) => ({ 'src/index.ts': `${HEAD}${code}app.listen(Number(process.env.PORT), '127.0.0.1');\n` });
const SPEC = { transport: 'http', calls: [{ tool: 'act' }] };

test('every fault of a route’s wiring has a remedy here', () => {
  expect([...REMEDIES.map(([kind]) => kind), ...NOT_HERE]).toEqual(expect.arrayContaining(Object.keys(SHAPE_WORDING)));
});

test.each(REMEDIES)('%s blocks', (kind, blocked) => {
  expect(blockersIn(review(projectOf(blocked))).map(({ messageId, rule }) => messageId ?? rule.id)).toContain(kind);
});

// Several remedies lead to the same code, which is run once.
test.each([...new Map(REMEDIES.map((row) => [row[2], row])).values()])(
  'with the remedy for %s, the route migrates and behaves as before',
  async (_kind, _blocked, remedied) => {
    const before = { 'package.json': MANIFEST, ...projectOf(remedied) };
    const after = migrate(before);
    expect(after.review.blockers).toEqual([]);
    const [expected, seen] = await Promise.all([
      visit(transpile(before), SPEC, 'legacy', 'accepts'),
      visit(transpile(after.files), SPEC, 'modern', 'accepts'),
    ]);
    expect(expected.results).not.toContain('failed');
    expect(seen).toEqual(expected);
  },
);
