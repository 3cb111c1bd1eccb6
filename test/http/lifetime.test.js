import { expect, test } from 'vitest';
import { findings, migrate } from '../support/project.js';
import { blockersIn, edited, KEY_CHECK, sessionProject } from './samples.js';

const REFUSE = 'return void res.status(429).end();';
const SHARED = { top: 'export const carts = new Map<string, number>();', answer: `carts.get('ann')` };
const CARTS = `import { carts } from './server.js';`;
const AXIOS = `import axios from 'axios';`;

test.each([
  [
    'a ticket that opening uses up',
    { top: `const tickets = new Set(['a']);`, fresh: `if (!tickets.delete(req.get('x-key')!)) ${REFUSE}` },
    {},
    '`tickets` limits the opening',
  ],
  [
    'a count of openings by address',
    {
      top: 'const opened = new Map<unknown, number>();',
      fresh: `const count = (opened.get(req.ip) ?? 0) + 1;\nopened.set(req.ip, count);\nif (count > 2) ${REFUSE}`,
    },
    {},
    '`opened` limits the opening',
  ],
  [
    'a place that only a session gives back',
    {
      top: 'let open = 0;',
      fresh: `if (open > 9) ${REFUSE}\nopen++;`,
      connected: 'created.onclose = () => { if (created.sessionId) open--; };',
    },
    {},
    '`open` limits the opening',
  ],
  [
    'a record of each response that opens a session',
    {
      top: `import { appendFileSync } from 'node:fs';
app.use((req, res, next) => {
  res.on('finish', () => { if (res.getHeader('mcp-session-id') && !req.get('mcp-session-id')) appendFileSync('logins', 'x'); });
  next();
});`,
    },
    {},
    'appendFileSync',
  ],
  ['data that opening resets', { top: CARTS, fresh: `carts.set('ann', 0);` }, SHARED, 'before each request'],
  ['data that a session’s hook sets', { top: CARTS, opened: `carts.set('ann', 0);` }, SHARED, 'None opens'],
  [
    'data that closing the transport drops',
    { top: CARTS, connected: `created.onclose = () => void carts.delete('ann');` },
    SHARED,
    'after each request',
  ],
  [
    'data that closing the server drops',
    {},
    { ...SHARED, setup: `server.server.onclose = () => void carts.delete('ann');` },
    'after each request',
  ],
  [
    'a write on closing',
    { top: `import { rmSync } from 'node:fs';`, connected: `created.onclose = () => rmSync('work');` },
    {},
    '`rmSync()` is run',
  ],
  [
    'a generator',
    {},
    { top: 'function* count() { yield 1; yield 2; }', setup: 'const ids = count();', answer: 'ids.next().value' },
    '`ids` is changed',
  ],
  [
    'a client that a handler changes',
    {},
    { top: AXIOS, setup: 'const api = axios.create();', tool: 'api.defaults.baseURL = cart;' },
    '`api.defaults.baseURL` is changed',
  ],
  [
    'a client that a handler signs in',
    {},
    {
      top: `import { OAuth2Client } from 'google-auth-library';`,
      setup: 'const api = new OAuth2Client();',
      tool: 'api.setCredentials({ access_token: cart });',
    },
    '`api` is changed',
  ],
  [
    'a client that the catalog does not know',
    {},
    { top: `import { ShopClient } from 'shop';`, setup: 'const api = new ShopClient();', tool: 'api.list(cart);' },
    'may have an effect',
  ],
  [
    'a client that holds a connection',
    {},
    { top: `import { MongoClient } from 'mongodb';`, setup: `const db = new MongoClient('');`, tool: 'db.db();' },
    'may have an effect',
  ],
  [
    'a count on the transport',
    {
      top: 'const used = new WeakMap<object, number>();',
      last: `used.set(transport, (used.get(transport) ?? 0) + 1);\nif (used.get(transport)! > 5) ${REFUSE}`,
    },
    {},
    'depends on the session',
  ],
  ['a count in a field of it', { last: `if (++(transport as any).calls > 5) ${REFUSE}` }, {}, 'depends on the session'],
  [
    'a set of servers',
    {},
    { top: 'const unlocked = new WeakSet();', tool: 'unlocked.add(server);', answer: 'unlocked.has(server)' },
    'keyed by',
  ],
  [
    'a serial number',
    { top: 'let next = 0;', args: '++next' },
    { ...SHARED, params: 'serial: number', tool: 'carts.set(String(serial), 1);' },
    'once for each session',
  ],
  ['data on the server itself', {}, { tool: '(server as any).cart = cart;' }, 'would reset it'],
  [
    'a pattern that remembers its place',
    { args: '/./g' },
    { params: 'next: RegExp', answer: `next.exec('ab')` },
    'would reset it',
  ],
  [
    'a timer that changes the server',
    {},
    { setup: 'let isOver = false;\nsetTimeout(() => (isOver = true), 9);', answer: 'isOver' },
    'would reset it',
  ],
  [
    'a copy of data that changes',
    {},
    { top: 'const all: unknown[] = [];', setup: 'const first = [...all];', tool: 'all.push(cart);', answer: 'first' },
    'could differ',
  ],
  [
    'an identity for the handshake alone',
    { fresh: `(req as any).auth = { token: 't' };` },
    { answer: 'extra.authInfo' },
    'before each request',
  ],
  ['an argument that only a session gets', { known: `req.body.params.arguments.cart = 'own';` }, {}, 'would not run'],
  ['a count on the application', { fresh: 'req.app.locals.opened++;' }, {}, 'once for each session'],
  [
    'a charge to a user whom middleware has looked up',
    {
      top: `const users: any = { ann: { credits: 9 } };\napp.use((req: any, _res, next) => { req.user = users[req.ip]; next(); });`,
      fresh: '(req as any).user.credits--;',
    },
    {},
    'once for each session',
  ],
  ['a read of a header that may be missing', { known: `req.get('x-key')!.slice(7);` }, {}, 'would get past it'],
  [
    'a write when a session is ended',
    { top: `import { rmSync } from 'node:fs';`, options: ` onsessionclosed: () => rmSync('work'),` },
    {},
    'is ended',
  ],
  [
    'an object that a tool replaces',
    {},
    {
      top: 'let chosen = { name: 1 };',
      setup: 'const mine = chosen;',
      tool: 'chosen = { name: 2 };',
      answer: 'mine.name',
    },
    'could differ',
  ],
  [
    'a list of ids that may call',
    { top: 'const paid = JSON.parse("[]");', known: `if (!paid.includes(sessionId)) ${REFUSE}` },
    {},
    'depends on the session',
  ],
  ['one id that may call', { known: `if (sessionId !== process.env.ADMIN) ${REFUSE}` }, {}, 'depends on the session'],
  [
    'a borrowed method',
    {},
    { setup: 'const all: unknown[] = [];', tool: 'Array.prototype.push.call(all, cart);' },
    'would reset it',
  ],
  [
    'a promise that is rejected',
    { known: `if (!req.get('x-key')) await Promise.reject(new Error('No'));` },
    {},
    'would get past it',
  ],
  ['the id in brackets', {}, { answer: `extra['sessionId']` }, 'uses the session id'],
  [
    'a cache that another tool reads',
    {},
    {
      setup: `const cache = new Map();\nserver.tool('all', async () => cache.get('a'));`,
      tool: 'if (!cache.has(cart)) cache.set(cart, 1);',
    },
    '`cache` is changed',
  ],
])('%s blocks the entry point', (_name, route, server, message) => {
  const blockers = blockersIn(migrate(sessionProject(route, server)).review);
  expect(blockers.map((each) => each.message)).toEqual([expect.stringContaining(message)]);
});

test.each([
  ['a first value for a caller', { top: CARTS, fresh: `if (!carts.has('ann')) carts.set('ann', 0);` }, SHARED],
  ['the same in the factory', {}, { ...SHARED, setup: `const old = carts.get('ann') ?? 0;\ncarts.set('ann', old);` }],
  [
    'clearing up after a session alone',
    { top: CARTS, connected: `created.onclose = () => { if (created.sessionId) carts.delete('ann'); };` },
    SHARED,
  ],
  [
    'a place that every transport gives back',
    { top: 'let open = 0;', fresh: `if (open > 9) ${REFUSE}\nopen++;`, connected: 'created.onclose = () => open--;' },
    {},
  ],
  [
    'API clients and a logger',
    {},
    {
      top: `${AXIOS}\nimport Stripe from 'stripe';\nimport winston from 'winston';`,
      setup: `const [web, api] = [axios.create(), new Stripe('key')];\nconst out = winston.createLogger({ format: winston.format.json() });`,
      tool: `out.info(await web.get('/'), await api.list());`,
    },
  ],
  [
    'a caller’s cart that the factory looks up',
    {},
    {
      top: 'const carts: Record<string, unknown[]> = {};',
      setup: `const mine = (carts['ann'] ??= []);`,
      tool: 'mine.push(cart);',
    },
  ],
  [
    'the same from a helper',
    {},
    {
      top: 'const all = new Map<string, unknown[]>();\nfunction listOf(user: string) { if (!all.has(user)) all.set(user, []); return all.get(user)!; }',
      setup: `const mine = listOf('ann');`,
      tool: 'mine.push(cart);',
    },
  ],
  [
    'a cache that fills itself',
    {},
    {
      setup: 'const cache = new Map();',
      tool: 'if (!cache.has(cart)) cache.set(cart, cart?.trim());',
      answer: 'cache.get(cart)',
    },
  ],
  [
    'tools from a registry',
    {},
    {
      top: `const tools = { a: { addTo: (server: McpServer) => server.tool('a', async () => ({ content: [] })) } };`,
      setup: 'for (const tool of Object.values(tools)) tool.addTo(server);',
    },
  ],
  [
    'settings that a library parsed',
    {},
    {
      top: `import { program } from 'commander';\nconst options = program.opts();`,
      setup: `if (options.tools.includes('a')) console.error('a');`,
    },
  ],
  [
    'notifications that the route acknowledges',
    { first: 'if (req.body.id === undefined) return void res.status(202).end();' },
    {},
  ],
  ['an exit on bad settings', {}, { setup: `if (!process.env.KEY) process.exit(1);\nvoid import('node:path');` }],
])('accepts %s', (_name, route, server) => {
  expect(findings('no-session-state', sessionProject(route, server))).toEqual([]);
});

test('a session that is recorded early, with no parsed body at hand, is told by its header', () => {
  let files = sessionProject({ fresh: 'const id = randomUUID();' }, { tool: 'extra.signal.throwIfAborted();' });
  files = edited(files, '() => randomUUID()', '() => id');
  files = edited(files, 'transports.set(id, created);', '');
  files = edited(files, 'transport = created;', 'transports.set(id, created);\ntransport = created;');
  files = edited(files, '(req, res, req.body)', '(req, res)');
  expect(migrate(files).files['src/index.ts']).toContain(
    `if (req.headers['mcp-protocol-version'] !== '2026-07-28') transports.set(id, created);`,
  );
});

test.each([
  ['passes the transport on', '', 'both'],
  ['hooks the transport', 'transport.onerror = console.error;', 'legacy'],
])('a subclass whose connect %s', (_name, code, eras) => {
  const top = `class Shop extends McpServer {\nasync connect(transport: any) { ${code} await super.connect(transport); }\n}`;
  const { files } = migrate(edited(sessionProject({}, { top }), 'new McpServer', 'new Shop'));
  expect(migrate(files).review.entries.map(({ serves }) => serves)).toEqual([eras]);
});

test('a blocked entry that shares its connect with stdio is migrated once the remedy is applied', () => {
  const top = `import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
const start = (transport: any) => build().connect(transport);
if (process.argv[2]) await start(new StdioServerTransport());`;
  const project = sessionProject({ top }, { setup: 'let calls = 0;', tool: 'calls++;' });
  const first = migrate(edited(project, 'build().connect(created)', 'start(created)'));
  expect(migrate(first.files).files).toEqual(first.files);
  const second = migrate(edited(first.files, 'calls++;', ''));
  expect(migrate(second.files).review.entries.map(({ serves }) => serves)).toEqual(['both', 'both']);
});

test.each([
  ['Koa’s context', 'const ctx = req as any;', (name) => `ctx.get('${name}')`],
  ['a helper', 'const header = (from: any, name: string) => from.headers[name];', (name) => `header(req, '${name}')`],
])('the session header is told from others that are read through %s', (_name, reader, read) => {
  const check = `if (${read('x-key')} && ${read('x-key')} !== 'secret') ${REFUSE}`;
  const project = sessionProject({ first: check });
  const { files } = migrate(
    edited(
      project,
      `const sessionId = req.get('mcp-session-id');`,
      `${reader}\nconst sessionId = ${read('mcp-session-id')};`,
    ),
  );
  expect(files['src/index.ts']).toContain('createMcpHandler(');
  expect(files['src/index.ts']).toContain(check);
});

const inMiddleware = (code) => ({
  top: `app.use((req, res, next) => {\nconst { method } = req.body;\n${code}\nnext();\n});`,
});

test.each([
  ['a switch', inMiddleware(`switch (method) { case 'initialize': ${KEY_CHECK} }`)],
  ['a list', inMiddleware(`if (['initialize', 'resources/read'].includes(method)) { ${KEY_CHECK} }`)],
  ['a pattern', inMiddleware(`if (/^initialize$/.test(method)) { ${KEY_CHECK} }`)],
  ['a table', inMiddleware(`const guarded: any = { initialize: true };\nif (guarded[method]) { ${KEY_CHECK} }`)],
  ['a key of its parameters', inMiddleware(`if ('capabilities' in (req.body.params ?? {})) { ${KEY_CHECK} }`)],
  [
    'a helper that fails on a missing user',
    {
      top: 'const users: any = JSON.parse("{}");\nconst greet = (key: any) => { console.log(users[key].name); };',
      opened: `greet(req.get('x-key'));`,
    },
  ],
  [
    'the names of its headers',
    inMiddleware(
      `if (!Object.keys(req.headers).some((name) => name.endsWith('session-id')) && method !== 'tools/call') { ${KEY_CHECK} }`,
    ),
  ],
  ['its parameters', inMiddleware(`if (req.body.params?.protocolVersion) { ${KEY_CHECK} }`)],
  ['dropping the session', { opened: `if (req.get('x-key') !== 'secret') transports.delete(id);` }],
  ['closing the session', { opened: `if (req.get('x-key') !== 'secret') void created.close();` }],
])('a check that only the handshake meets, by %s, blocks the entry point', (_name, route) => {
  expect(blockersIn(migrate(sessionProject(route)).review)).toHaveLength(1);
});

test('a check that the handshake is exempt from is met by 2026-07-28 requests', () => {
  const test = `if (!['initialize', 'ping'].includes(method)) { ${KEY_CHECK} }`;
  const { files } = migrate(sessionProject(inMiddleware(test)));
  expect(files['src/index.ts']).toContain(test);
  expect(migrate(files).review.entries.map(({ serves }) => serves)).toEqual(['both']);
});

test('a list of the methods that are let in gets server/discover', () => {
  const list = `['initialize', 'notifications/initialized', 'tools/call'`;
  const { files } = migrate(sessionProject(inMiddleware(`if (!${list}].includes(method)) ${REFUSE}`)));
  expect(files['src/index.ts']).toContain(`${list}, 'server/discover']`);
  expect(migrate(files).review.entries.map(({ serves }) => serves)).toEqual(['both']);
});

test('a pattern for the methods that are let in blocks until it matches server/discover', () => {
  const first = migrate(sessionProject(inMiddleware(`if (!/^(init|notif|tools)/.test(method)) ${REFUSE}`)));
  expect(blockersIn(first.review).map(({ messageId }) => messageId)).toEqual(['method-list']);
  expect(
    blockersIn(
      migrate(edited(first.files, 'tools)/.test(method)) return', 'tools|server)/.test(method)) return')).review,
    ),
  ).toEqual([]);
});
