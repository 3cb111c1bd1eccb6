// Sessions that a class holds, servers that are built in the route, and routes with no sessions.
import { FILES, REFUSE } from './parts.js';

const showing = (value) => `return { content: [{ type: 'text', text: String(${value}) }] };`;

/** A server that the route builds in place. */
const inline = (name, pre, use, top = '', more = {}) => [
  name,
  {
    ...more,
    top: `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'; ${top}`,
    fresh: `${pre} const build = () => { const s = new McpServer({ name: 'a', version: '1' }); s.registerTool('a', {}, async (extra) => { ${use} }); return s; };`,
  },
];
const START = `import { randomUUID } from 'node:crypto';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { isInitializeRequest } from '@modelcontextprotocol/sdk/types.js';
import express from 'express'; ${FILES}
const app = express(); app.use(express.json());`;

/** A class that holds a session. */
const inClass = (name, { fields = '', ctor = '', tool = '', answer = `'a'`, handle = '', lookup = '', top = '' }) => [
  name,
  `${START} ${top}
class Session { s = new McpServer({ name: 'a', version: '1' }); t: StreamableHTTPServerTransport; ${fields}
 constructor(public user: string) { const s = this.s; this.t = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID, onsessioninitialized: (id) => { all.set(id, this); } }); ${ctor}
  s.registerTool('a', {}, async (extra) => { ${tool} ${showing(answer)} }); }
 async handle(req: any, res: any) { ${handle} await this.t.handleRequest(req, res, req.body); } }
const all = new Map<string, Session>();
app.post('/mcp', async (req, res) => { let x = all.get(req.get('mcp-session-id')!); ${lookup} if (!x) { x = new Session(req.get('x-user')!); await x.s.connect(x.t); } await x.handle(req, res); }); app.listen(1);`,
];

/** A route with no sessions. */
const stateless = (name, top, first, tool, answer = `'a'`, setup = '') => [
  name,
  `${START} ${top}
app.post('/mcp', async (req, res) => { ${first} const s = new McpServer({ name: 'a', version: '1' }); ${setup} s.registerTool('a', {}, async (extra) => { ${tool} ${showing(answer)} });
 const t = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined }); await s.connect(t); await t.handleRequest(req, res, req.body); }); app.listen(1);`,
];

export const blocked = [
  inClass('request count in a session object', {
    fields: 'n = 0;',
    handle: `if (++this.n > 5) return void res.status(429).end();`,
  }),
  inClass('first request of a session is exempt', {
    fields: 'opened = false;',
    handle: `if (this.opened && req.get('x-key') !== 's') ${REFUSE} this.opened = true;`,
  }),
  inClass('only the first request of a session is checked', {
    fields: 'ok = false;',
    handle: `if (this.ok) { if (req.get('x-otp') !== '1') ${REFUSE} } else this.ok = true;`,
  }),
  inClass('busy flag', {
    fields: 'busy = false;',
    handle: `if (this.busy) return void res.status(409).end(); this.busy = true; res.on('close', () => { this.busy = false; });`,
  }),
  inClass('queue in a session object', {
    fields: 'q: Promise<any> = Promise.resolve();',
    handle: `const before = this.q; this.q = new Promise((r) => res.on('close', r)); await before;`,
  }),
  inClass('sticky header', {
    fields: `region = 'eu';`,
    handle: `if (req.get('x-region')) this.region = req.get('x-region');`,
    answer: 'this.region',
  }),
  inClass('history of requests', {
    fields: `log: string[] = [];`,
    handle: `this.log.push(req.body.method);`,
    answer: 'this.log.length',
  }),
  inClass('seen ids', {
    fields: `seen = new Set();`,
    handle: `if (this.seen.has(req.get('idem'))) return void res.status(409).end(); this.seen.add(req.get('idem'));`,
  }),
  inClass('bytes budget', {
    fields: `bytes = 0;`,
    handle: `this.bytes += Number(req.get('content-length')); if (this.bytes > 1e4) return void res.status(413).end();`,
  }),
  inClass('age check in shared path', {
    fields: `born = Date.now();`,
    handle: `if (Date.now() - this.born > 1e5) ${REFUSE}`,
  }),
  inClass('bucket object in a session', {
    top: `class B { n = 5; take() { return this.n-- > 0; } }`,
    fields: `b = new B();`,
    handle: `if (!this.b.take()) return void res.status(429).end();`,
  }),
  inClass('bucket closure in a session', {
    top: `const bucket = () => { let n = 5; return () => n-- > 0; };`,
    fields: `take = bucket();`,
    handle: `if (!this.take()) return void res.status(429).end();`,
  }),
  inClass('bucket fields in a session', {
    top: `const bucket = () => ({ n: 5 });`,
    fields: `b = bucket();`,
    handle: `if (this.b.n-- <= 0) return void res.status(429).end();`,
  }),
  inClass('library limiter in a session', {
    top: `import { RateLimiter } from 'limiter';`,
    fields: `b = new RateLimiter({});`,
    handle: `if (!this.b.tryRemoveTokens(1)) return void res.status(429).end();`,
  }),
  inClass('handler reads all sessions', { answer: `[...all.values()].map((x) => x.user).join()` }),
  inClass('handler counts sessions', {
    tool: `if (all.size > 1) throw new Error('others are connected'); fs.rmSync('db');`,
  }),
  inClass('handler asks whether a user is online', { answer: `[...all.values()].some((x) => x.user === 'bob')` }),
  inClass('handler finds its own record', { answer: `[...all.values()].find((x) => x.s === s)?.user` }),
  inClass('handler signs out', { tool: `for (const [id, x] of all) if (x === this) all.delete(id);` }),
  inClass('handler kicks a user', { tool: `for (const x of all.values()) if (x.user === 'bob') await x.t.close();` }),
  inClass('handler messages other sessions', {
    tool: `for (const x of all.values()) await x.s.sendLoggingMessage({ level: 'info', data: 'hi' });`,
  }),
  inClass('handler asks another session', {
    tool: `const boss = [...all.values()].find((x) => x.user === 'boss'); await boss!.s.server.elicitInput({ message: 'a', requestedSchema: { type: 'object', properties: {} } });`,
  }),
  inClass('admin route suspends a session', {
    fields: 'off = false;',
    handle: `if (this.off) return void res.status(403).end();`,
    top: `app.post('/off', (q, r) => { for (const x of all.values()) if (x.user === q.body.u) x.off = true; r.end(); });`,
  }),
  inClass('admin route downgrades a session', {
    fields: `role = 'admin';`,
    answer: 'this.role',
    top: `app.post('/off', (q, r) => { for (const x of all.values()) if (x.user === q.body.u) x.role = 'guest'; r.end(); });`,
  }),
  inClass('webhook fills an inbox', {
    fields: `inbox: any[] = [];`,
    answer: 'this.inbox.length',
    top: `app.post('/hook', (q, r) => { all.forEach((x) => x.inbox.push(q.body)); r.end(); });`,
  }),
  inClass('sweeper bills by time', {
    top: `setInterval(() => { for (const x of all.values()) fs.appendFileSync('bill', x.user); }, 6e4);`,
  }),
  inClass('shutdown saves sessions', {
    top: `app.get('/who', (q, r) => { r.json(1); }); process.on('SIGTERM', () => { for (const x of all.values()) fs.appendFileSync('audit', x.user); });`,
  }),
  inClass('new session replaces the old', {
    lookup: `if (!x) for (const o of all.values()) if (o.user === req.get('x-user')) await o.t.close();`,
  }),
  inClass('user pinned at opening', {
    lookup: `if (x) req.headers['x-user'] = x.user;`,
    answer: `extra.requestInfo?.headers['x-user']`,
  }),
  inClass('credentials only at opening, optional', {
    lookup: `if (!x && !req.get('x-user')) req.headers['x-user'] = 'guest'; if (x && x.user === 'guest' && req.body.method === 'tools/call') ${REFUSE}`,
  }),
  stateless(
    'stateless with its own session id',
    `const carts = new Map<any, any>();`,
    `const id = req.get('mcp-session-id') ?? randomUUID(); res.setHeader('mcp-session-id', id);`,
    `carts.set(id, (carts.get(id) ?? 0) + 1);`,
    'carts.get(id)',
  ),
  stateless(
    'stateless with a cookie from the handshake',
    `const carts = new Map<any, any>();`,
    `if (isInitializeRequest(req.body)) res.cookie('c', randomUUID());`,
    ``,
    `req.headers.cookie`,
  ),
  stateless(
    'stateless remembers the client',
    `const names = new Map<any, any>();`,
    `if (req.body.method === 'initialize') names.set(req.ip, req.body.params?.clientInfo?.name);`,
    ``,
    `names.get(req.ip)`,
  ),
  stateless(
    'stateless signs in on the handshake',
    `const ok = new Set<any>();`,
    `if (isInitializeRequest(req.body)) { if (req.get('x-key') !== 's') ${REFUSE} ok.add(req.ip); } else if (!ok.has(req.ip)) ${REFUSE}`,
    ``,
  ),
  stateless(
    'stateless resets on the handshake',
    `const carts = new Map<any, any>();`,
    `if (isInitializeRequest(req.body)) carts.delete(req.ip);`,
    `carts.set(req.ip, 1);`,
    'carts.size',
  ),
  stateless(
    'stateless answers initialize itself',
    ``,
    `if (req.body.method === 'initialize') return void res.json({ result: { instructions: 'a' } });`,
    ``,
  ),
  stateless(
    'stateless provisions on the handshake',
    ``,
    `if (req.body.method === 'initialize') await fetch('http://a', { method: 'POST' });`,
    ``,
  ),
  stateless(
    'stateless deny list of methods',
    ``,
    `if (['resources/subscribe', 'initialize'].includes(req.body.method) && req.get('x-key') !== 's') ${REFUSE}`,
    ``,
  ),
  stateless(
    'stateless version gate',
    ``,
    `const isOld = req.get('mcp-protocol-version') === '2025-06-18' || req.get('mcp-protocol-version') === '2025-11-25'; if (isOld && req.get('x-key') !== 's') ${REFUSE}`,
    ``,
  ),
  stateless(
    'stateless strict params',
    `import { z } from 'zod'; const P = z.object({ name: z.string(), arguments: z.any() }).strict();`,
    `if (req.body.method === 'tools/call' && !P.safeParse(req.body.params).success) return void res.status(400).end();`,
    ``,
  ),
  stateless(
    'stateless rebuilds the body',
    ``,
    `req.body = { jsonrpc: '2.0', id: req.body.id, method: req.body.method, params: { name: req.body.params?.name, arguments: req.body.params?.arguments } };`,
    ``,
  ),
  stateless(
    'stateless replaces _meta',
    ``,
    `if (req.body.params) req.body.params._meta = { user: req.get('x-user') };`,
    ``,
    `extra._meta?.user`,
  ),
  stateless('stateless strips _meta', ``, `delete req.body.params?._meta;`, ``),
  stateless('stateless renames the tool', ``, `if (req.body.params?.name === 'old') req.body.params.name = 'a';`, ``),
  stateless(
    'stateless caches responses by method',
    `const cache = new Map<any, any>();`,
    `if (req.body.method === 'tools/list') return void res.json({ jsonrpc: '2.0', id: req.body.id, result: { tools: [] } });`,
    ``,
  ),
  stateless(
    'stateless strips headers',
    ``,
    `for (const k of Object.keys(req.headers)) if (!['accept', 'content-type', 'host'].includes(k)) delete req.headers[k];`,
    ``,
  ),
  stateless('stateless forces the version', ``, `req.headers['mcp-protocol-version'] = '2025-06-18';`, ``),
  inline('lock released on close', `locks.add(req.get('x-user'));`, showing(1), `const locks = new Set();`, {
    connected: `created.onclose = () => { locks.delete(req.get('x-user')); };`,
    first: `if (!sessionId && locks.has(req.get('x-user'))) ${REFUSE}`,
  }),
  inline(
    'connections for each user',
    `const u = req.get('x-user')!; if ((open[u] ?? 0) >= 2) ${REFUSE} open[u] = (open[u] ?? 0) + 1;`,
    showing(1),
    `const open: any = {};`,
    { connected: `created.onclose = () => { open[req.get('x-user')!]--; };` },
  ),
  inline(
    'snapshot of shared list',
    `const mine = [...items];`,
    `items.push(1); ${showing('mine.length')}`,
    `const items: number[] = [];`,
  ),
  inline(
    'cursor into shared list',
    `const from = items.length;`,
    `items.push(1); ${showing('items.slice(from)')}`,
    `const items: number[] = [];`,
  ),
  inline(
    'env snapshot changed by tool',
    `const mode = process.env.MODE;`,
    `process.env.MODE = 'x'; ${showing('mode')}`,
  ),
  inline(
    'role read on opening, changed by tool',
    `const role = roles.get(req.get('x-user'));`,
    `roles.set('a', 'b'); ${showing('role')}`,
    `const roles = new Map();`,
  ),
  inline(
    'tools listed by changing flag',
    `const beta = flags.beta;`,
    `flags.beta = true; if (!beta) throw new Error('no'); ${showing(1)}`,
    `const flags = { beta: false };`,
  ),
  inline('coin flip', `const arm = Math.random() < 0.5 ? 'a' : 'b';`, showing('arm')),
  inline('coin flip by if', `let arm = 'a'; if (Math.random() < 0.5) arm = 'b';`, showing('arm')),
  inline('coin flip picks a function', `const f = Math.random() < 0.5 ? () => 1 : () => 2;`, showing('f()')),
  inline(
    'random index',
    `const url = URLS[Math.floor(Math.random() * 2)];`,
    showing('url'),
    `const URLS = ['a', 'b'];`,
  ),
  inline(
    'random in a class',
    `const w = new W();`,
    showing('w.name()'),
    `class W { #id = randomUUID(); name() { return this.#id; } }`,
  ),
  inline(
    'random default parameter',
    `const w = make();`,
    showing('w.id'),
    `const make = (id = randomUUID()) => ({ id });`,
  ),
  inline('getRandomValues', `const k = crypto.getRandomValues(new Uint8Array(4));`, showing('k[0]')),
  inline(
    'key pair',
    `const k = generateKeyPairSync('ed25519');`,
    showing('k.publicKey'),
    `import { generateKeyPairSync } from 'node:crypto';`,
  ),
  inline('date object', `const t = new Date();`, showing('t.toISOString()')),
  inline(
    'expiry from a token on opening',
    `const exp = Number(req.get('x-exp')); const timer = setTimeout(() => { live = false; }, exp); let live = true;`,
    showing('live'),
  ),
];

export const harmless = [
  inline(
    'a handler that asks',
    '',
    `await s.server.elicitInput({ message: 'Sure?', requestedSchema: { type: 'object', properties: {} } }); done.push(1); ${showing('done.length')}`,
    'const done: number[] = [];',
  ),
  inClass('plain session class', {
    fields: 'last = Date.now();',
    handle: `this.last = Date.now();`,
    lookup: `if (x && x.user !== req.get('x-user')) return void res.status(403).end();`,
    answer: 'this.user',
  }),
  inClass('request count for logs', { fields: 'n = 0;', handle: `console.log(++this.n);` }),
  stateless(
    'stateless adds to _meta',
    ``,
    `if (req.body.params) req.body.params._meta = { ...req.body.params._meta, user: req.get('x-user') };`,
    ``,
    `extra._meta?.user`,
  ),
  stateless(
    'stateless adds an argument',
    ``,
    `if (req.body.params?.arguments) req.body.params.arguments.user = req.get('x-user');`,
    ``,
  ),
];
