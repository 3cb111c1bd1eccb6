// Each row is blocked as it stands. With its finding's remedy applied it migrates, and behaves as that code did before.
import { describe, expect, test } from 'vitest';
import { build } from '../support/build.js';
import { migrate, review } from '../support/project.js';
import { visit } from '../support/visit.js';

const HEAD = `import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { appendFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import * as types from '@modelcontextprotocol/sdk/types.js';
import ignore from 'ignore';
import { z } from 'zod';
const record = (line) => appendFileSync(process.env.LEDGER, line + '\\n');
const say = (text) => ({ content: [{ type: 'text', text: String(text) }] });
const form = (message) => ({ message, requestedSchema: { type: 'object', properties: {} } });
let account = 'default';
const agreed = new Set();
`;
const FACTORY = (code) => `function buildServer() {
const server = new McpServer({ name: 'sample', version: '1.0.0' });
const ask = async (message) => (await server.server.elicitInput(form(message))).action;
${code}
return server;
}`;
const ENTRIES = {
  stdio: 'const transport = new StdioServerTransport();\nawait buildServer().connect(transport);',
  http: `const sessions = new Map();
createServer(async (req, res) => {
  let transport = sessions.get(req.headers['mcp-session-id']);
  if (!transport) {
    transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: () => randomUUID(),
      onsessioninitialized: (id) => void sessions.set(id, transport),
    });
    await buildServer().connect(transport);
  }
  await transport.handleRequest(req, res);
}).listen(Number(process.env.PORT), '127.0.0.1');`,
};

const tool = (name, body) => `server.tool('${name}', async () => {\n${body}\n});\n`;
const REGIONS = "process.env.REGIONS.split(',')";
const COMPLETE = "{ method: 'notifications/elicitation/complete', params: { elicitationId: 'a' } }";
const assume = (kind) => `// mcp-migrate-assume ${kind}: we know\n`;

/** `[messageId, blocked, remedied]`. In both, `TOOL` is the name of the row's tool. */
// prettier-ignore
const ROWS = {
  stdio: [
    ['background', tool('TOOL', "const job = ask('Go?'); if (!account) return say('started'); return say(await job);"),
      tool('TOOL', "const action = await ask('Go?'); return say(account ? action : 'started');")],
    ['too-many-rounds', tool('TOOL', `for (const region of ${REGIONS}) record(await ask(region)); return say('done');`),
      tool('TOOL', `for (const action of await Promise.all(${REGIONS}.map(ask))) record(action); return say('done');`)],
    ['too-many-rounds', tool('TOOL', `for (const region of ${REGIONS}) record(await ask(region)); return say('done');`),
      tool('TOOL', `${assume('few-rounds')}for (const region of ${REGIONS}) record(await ask(region)); return say('done');`)],
    ['listener', "const bus = new EventEmitter(); server.server.oninitialized = () => bus.on('item', ask);",
      `const bus = new EventEmitter(); const items = []; bus.on('item', (item) => items.push(item)); ${tool('TOOL', "bus.emit('item', 'Label?'); return say(await ask(items.pop()));")}`],
    ['start-up', "setTimeout(() => ask('Ready?'), 1e6).unref();", tool('TOOL', "return say(await ask('Ready?'));")],
    ['request', "server.server.setRequestHandler(types.ListPromptsRequestSchema, async () => ({ prompts: [{ name: await ask('Which?') }] }));",
      tool('TOOL', "return say(await ask('Which?'));")],
    ['unseen', "globalThis.jobs = { ['a' + account]: async () => ask('Job?') };", `const job = async () => ask('Job?'); ${tool('TOOL', 'return say(await job());')}`],
    ['list-depends-on-answer', `server.server.oninitialized = async () => { if (await ask('Unlock?')) ${tool('TOOL', "return say('open');")} };`,
      tool('TOOL', "return say((await ask('Unlock?')) === 'accept' ? 'open' : 'shut');")],
    ['untraced-server', tool('TOOL', "const name = ['elicitInput'][0]; return say((await server.server[name](form('Sure?'))).action);"),
      tool('TOOL', "return say((await server.server.elicitInput(form('Sure?'))).action);")],
    ['unrewritable-call', tool('TOOL', "return say((await server.server.elicitInput.apply(server.server, [form('Sure?')])).action);"),
      tool('TOOL', "return say((await server.server.elicitInput(form('Sure?'))).action);")],
    ['untraced-read', tool('TOOL', 'const { _clientVersion } = server.server; return say(_clientVersion.name);'),
      tool('TOOL', 'return say(server.server.getClientVersion().name);')],
    ['initialize-handler', "server.server.setRequestHandler(types.InitializeRequestSchema, ({ params }) => record(params.clientInfo.name));",
      `server.server.oninitialized = () => record(server.server.getClientVersion().name); ${tool('TOOL', "return say('seen');")}`],
    ['listener-decides', "const next = transport.onmessage; transport.onmessage = (message) => { if (message.method !== 'initialize' || message.params.clientInfo.name === 'visitor') next(message); };",
      tool('TOOL', "if (server.server.getClientVersion().name !== 'visitor') throw new Error('refused'); return say('welcome');")],
    ['completion', tool('TOOL', `await server.server.notification(${COMPLETE}); return say('sent');`),
      tool('TOOL', `if ((server.server.getNegotiatedProtocolVersion?.() ?? '') < '2026-07-28') await server.server.notification(${COMPLETE}); return say('sent');`)],
    ['server-request', tool('TOOL', "await server.server.ping(); return say('alive');"),
      tool('TOOL', "if ((server.server.getNegotiatedProtocolVersion?.() ?? '') < '2026-07-28') await server.server.ping(); return say('alive');")],
  ],
  http: [
    ['effect', tool('TOOL', "record('asked'); return say(await ask('Go?'));"), tool('TOOL', "const action = await ask('Go?'); record('asked'); return say(action);")],
    ['change', tool('TOOL', "account = 'caller'; return say(await ask('Go?'));"), tool('TOOL', "const action = await ask('Go?'); account = 'caller'; return say(action);")],
    ['unseen', tool('TOOL', "const isSkipped = ignore().add('a').ignores('a');\nreturn say(await ask('Go?') + isSkipped);"),
      tool('TOOL', `${assume('no-effect')}const isSkipped = ignore().add('a').ignores('a');\nreturn say(await ask('Go?') + isSkipped);`)],
    ['absorbs', tool('TOOL', "return say(await ask('Go?').catch(String));"), tool('TOOL', "try { return say(await ask('Go?')); } catch (error) { return say(error); }")],
    ['absorbs', tool('TOOL', "return say(await ask('Go?').then(String, String));"), tool('TOOL', "return say(await ask('Go?').catch(() => 'failed'));")],
    ['absorbs', tool('TOOL', "return say(await Promise.race([ask('Go?'), new Promise((_, reject) => setTimeout(reject, 9000))]));"),
      tool('TOOL', "return say((await server.server.elicitInput(form('Go?'), { timeout: 9000 })).action);")],
    ['unstable', tool('TOOL', "if (!agreed.size) { const action = await ask('Agree?'); agreed.add(action); } return say('open');"),
      tool('TOOL', "if (!agreed.has('accept')) { const action = await ask('Agree?'); agreed.add(action); } return say('open');")],
    ['task', "server.experimental.tasks.registerToolTask('TOOL', {}, { createTask: () => ask('Go?') });", tool('TOOL', "return say(await ask('Go?'));")],
    ['initialized-hook', "server.server.oninitialized = () => appendFileSync(process.env.LEDGER + '.visits', 'x');",
      `${assume('sessions-only')}server.server.oninitialized = () => appendFileSync(process.env.LEDGER + '.visits', 'x');\n${tool('TOOL', "return say('seen');")}`],
    ['cleanup', tool('TOOL', "try { return say(await ask('Go?')); } finally { record('closed'); }"), tool('TOOL', "const action = await ask('Go?'); try { return say(action); } finally { record('closed'); }")],
    ['early', "server.tool('TOOL', { id: z.any().optional().transform(() => record('parsed')) }, async () => say(await ask('Go?')));",
      tool('TOOL', "const action = await ask('Go?'); record('parsed'); return say(action);")],
    ['wrapped', "server.tool('TOOL', ignore(async () => say(await ask('Go?'))));", tool('TOOL', "return say(await ask('Go?'));")],
    ['queued', tool('TOOL', "return ignore(async () => say(await ask('Go?')));"), tool('TOOL', "const action = await ask('Go?'); return say(action);")],
    ['hook', "server.server.oninitialized = () => void ask('Ready?');", tool('TOOL', "return say(await ask('Ready?'));")],
    ['initialized-hook', `server.server.oninitialized = () => { ${tool('TOOL', "return say('late');")} };`, tool('TOOL', "return say('late');")],
    ['unreached-handler', "server.server.setNotificationHandler(types.RootsListChangedNotificationSchema, () => record('changed'));",
      tool('TOOL', 'return say((await server.server.listRoots()).roots[0].name);')],
    ['roots-changed', 'server.server.setNotificationHandler(types.RootsListChangedNotificationSchema, () => server.server.listRoots());',
      tool('TOOL', 'return say((await server.server.listRoots()).roots.length);')],
  ],
};

describe.each(Object.entries(ROWS))('on %s', (transport, rows) => {
  const projectOf = (code) => ({ 'src/index.js': `${HEAD}${FACTORY(code)}\n${ENTRIES[transport]}\n` });

  test.each(rows)('%s blocks', (kind, blocked) => {
    const kinds = review(projectOf(blocked)).blockers.map(({ messageId }) => messageId);
    expect(kinds).toContain(kind);
  });

  // One server holds them all, since starting processes is what takes time.
  test('the remedies migrate, and behave as before', async () => {
    const names = rows.map((_row, index) => `tool${index}`);
    const before = projectOf(
      rows.map(([, , remedied], at) => `{\n${remedied.replace('TOOL', names[at])}\n}`).join('\n'),
    );
    const { files, review: result } = migrate(before);
    expect(result.blockers.map(({ message }) => message)).toEqual([]);

    const spec = {
      transport,
      start: 'src/index.js',
      env: { REGIONS: 'eu,us' },
      calls: names.map((name) => ({ tool: name })),
    };
    const [original, migrated] = [build(before), build(files)];
    const [expected, ...seen] = await Promise.all([
      visit(original, spec, 'legacy', 'accepts'),
      ...['legacy', 'modern'].map((era) => visit(migrated, spec, era, 'accepts')),
    ]);
    expect(expected.results.filter((each) => !Array.isArray(each))).toEqual([]);
    expect(seen).toEqual([expected, expected]);
  });
});

test.each([
  ['effect', "record('asked')"],
  ['unstable', 'account'],
])('`once` lifts %s over HTTP, and the call runs as before', async (kind, code) => {
  const tools = tool('run', `const value = ${code};\nreturn say(await ask(\`Use \${value}?\`));`);
  const before = {
    'src/index.js': `${HEAD}${FACTORY(tools + tool('switch', "account = 'other'; return say('');"))}\n${ENTRIES.http}\n`,
  };
  const first = migrate(before);
  expect(first.review.blockers).toMatchObject([{ messageId: kind, remedy: expect.stringContaining('`once(') }]);
  const text = first.files['src/index.js'].replace(`value = ${code};`, `value = once('value', () => ${code});`);
  const second = migrate({ ...first.files, 'src/index.js': `import { once } from './mcp-runtime/index.js';\n${text}` });
  expect(second.review.blockers).toEqual([]);

  const spec = { transport: 'http', start: 'src/index.js', calls: [{ tool: 'run' }] };
  const [expected, seen] = await Promise.all([
    visit(build(before), spec, 'legacy', 'accepts'),
    visit(build(second.files), spec, 'modern', 'accepts'),
  ]);
  expect(seen).toEqual(expected);
});

// Each is an edit of a project that is migrated already, and whose handler is `replayable`.
// prettier-ignore
test.each([
  ['skipped', "once('name', () => (account = 'caller')); const action = await ask('Go?');", "const action = await ask('Go?'); account = 'caller';"],
  ['copied', "const cart = once('cart', () => carts.get('ann')); const action = await ask(cart.items.join()); cart.items.pop();",
    "const items = once('cart', () => carts.get('ann').items.join()); const action = await ask(items); carts.get('ann').items.pop();"],
  ['signal-absorbed', "const [{ value: action }] = await Promise.allSettled([ask('Go?')]);", "const action = await ask('Go?');"],
])('%s is gone once its remedy is applied', async (kind, blocked, remedied) => {
  const seed = "const action = await ask('Seed?');";
  const carts = "const carts = new Map([['ann', { items: ['tea', 'jam'] }]]);\n";
  const tools = tool('run', `${seed}\nreturn say([action, account, carts.get('ann').items]);`);
  const before = `${HEAD}${carts}${FACTORY(tools)}\n${ENTRIES.http}\n`;
  const { files } = migrate({ 'src/index.js': before });
  const withOnce = `import { once } from './mcp-runtime/index.js';\n${files['src/index.js']}`;
  const edited = (code) => ({ ...files, 'src/index.js': withOnce.replace(seed, code) });
  expect(review(edited(blocked)).blockers.map(({ messageId }) => messageId)).toEqual([kind]);
  const after = migrate(edited(remedied));
  expect(after.review.blockers).toEqual([]);

  const original = `const once = (_key, compute) => compute();\n${before.replace(seed, blocked)}`;
  const spec = { transport: 'http', start: 'src/index.js', calls: [{ tool: 'run' }] };
  const [expected, seen] = await Promise.all([
    visit(build({ 'src/index.js': original }), spec, 'legacy', 'accepts'),
    visit(build(after.files), spec, 'modern', 'accepts'),
  ]);
  expect(seen).toEqual(expected);
});

test('no assumption lifts a hook that sets what handlers read', () => {
  const code = `${assume('sessions-only')}server.server.oninitialized = () => { account = 'known'; };`;
  const { blockers } = review({ 'src/index.js': `${HEAD}${FACTORY(code)}\n${ENTRIES.http}\n` });
  expect(blockers).toMatchObject([{ messageId: 'initialized-hook', assumption: undefined }]);
});
