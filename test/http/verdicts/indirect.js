// Sessions, effects and filters that no call or header name in the route shows, and their harmless likes.
import { fastify, REFUSE } from './parts.js';

const plugin = (options, inSession) =>
  fastify('')
    .replace('app.post(', `app.register(async (inner: any, options: any) => { inner.post(`)
    .replace('if (s) return s.handleRequest(q.raw, r.raw, q.body);', (handles) => `if (s) { ${inSession} ${handles} }`)
    .replace('await build()', 'await options.make()')
    .replace('app.listen', `}, { make: build, ${options} }); app.listen`);

// prettier-ignore
export const blocked = [
  ['state that is put in place by Reflect.set', {}, { setup: `const a: any = {}; Reflect.set(a, 'cart', { n: 0 });`, answer: '++a.cart.n' }],
  ['a check among the options of a Fastify plugin', plugin(`check: (q: any) => q.headers['x-key'] === 's'`, 'if (!options.check(q)) return r.code(401).send();')],
  ['a kept query that opening awaits', { top: `import knex from 'knex'; const db = knex({}); const bump = db('stats').increment('opens', 1);`, fresh: `await bump;` }],
  ['a kept query that the factory resolves', {}, { top: `import knex from 'knex'; const db = knex({}); const bump = db('stats').increment('opens', 1);`, setup: `void Promise.resolve(bump);` }],
  ['a kept query that opening chains on', { top: `import knex from 'knex'; const db = knex({}); const bump = db('stats').increment('opens', 1);`, fresh: `await bump.then(() => 1);` }],
  ['a key made from all headers', {}, { top: `const carts = new Map<string, string[]>();`, tool: `const k = JSON.stringify(extra.requestInfo?.headers); carts.set(k, [...(carts.get(k) ?? []), cart!]);`, answer: 'carts.get(k)' }],
  ['a key found among all headers', {}, { top: `const carts = new Map<string, string[]>();`, tool: `const k = String(Object.entries(extra.requestInfo!.headers).find(([n]) => n.includes('session'))?.[1]); carts.set(k, [...(carts.get(k) ?? []), cart!]);`, answer: 'carts.get(k)' }],
  ['the session header, named in imported JSON', { top: `import config from './config.json';`, first: `if (req.get(config.header) && req.get('x-key') !== 's') ${REFUSE}` }, {}, { 'src/config.json': '{"header":"mcp-session-id"}' }],
  ['the session header, named in a file that is read', { top: `import fs from 'node:fs'; const config = JSON.parse(fs.readFileSync('config.json', 'utf8'));`, first: `if (req.get(config.header) && req.get('x-key') !== 's') ${REFUSE}` }, {}, { 'config.json': '{"header":"mcp-session-id"}' }],
  ['the session header, named in JSON and read by a handler', {}, { top: `import config from './config.json'; const carts = new Map<string, string[]>();`, tool: `const k = String(extra.requestInfo?.headers[config.header]); carts.set(k, [...(carts.get(k) ?? []), cart!]);`, answer: 'carts.get(k)' }, { 'src/config.json': '{"header":"mcp-session-id"}' }],
  ['an upload for callers with a session', { top: `app.post('/upload', (q, s) => { if (!transports.has(q.get('mcp-session-id')!)) return void s.sendStatus(401); fs.writeFileSync('up', q.body.x); s.send('stored'); }); import fs from 'node:fs';` }],
  ['a download by session id', { top: `app.get('/files/:sid', (q, s) => { if (!transports.get(q.params.sid)) return void s.sendStatus(404); s.sendFile('a'); });` }],
  ['a filter on res.end', { first: `const end = res.end.bind(res); res.end = ((c: any) => end(String(c).replace(/secret/g, '*'))) as any;` }],
  ['a filter on res.write, in middleware', { top: `app.use((q, s, n) => { const w = s.write.bind(s); s.write = ((c: any) => w(Buffer.from(c).toString().replace(/secret/g, '*'))) as any; n(); });` }],
  ['kept objects of a class that is made with the server', {}, { top: `const last: any[] = [];`, setup: `class Mine {}`, tool: `last.push(new Mine());`, answer: `last.filter((x) => x instanceof Mine).length` }],
  ['a filter that reassigns the chunk', { top: `app.use((q, s, n) => { const end: any = s.end; s.end = function (this: any, c: any) { c = String(c).replace('a', 'b'); return end.call(this, c); } as any; n(); });` }],
  ['the session header, named by the environment alone', { top: `const H = process.env.SESSION_HEADER!;`, first: `if (req.get(H) && req.get('x-key') !== 's') ${REFUSE}` }],
  ['a limit keyed by all headers', { top: `const used = new Map<string, number>();`, first: `const k = JSON.stringify(req.headers); used.set(k, (used.get(k) ?? 0) + 1); if (used.get(k)! > 5) ${REFUSE}` }],
];

// prettier-ignore
export const harmless = [
  ['a factory among the options of a Fastify plugin', plugin('', '')],
  ['a promise of start-up that opening awaits', { top: `import { MongoClient } from 'mongodb'; const ready = new MongoClient('x').connect();`, fresh: `await ready;` }],
  ['a page that says whether a session is open', { top: `app.get('/s/:sid', (q, s) => { s.json({ open: transports.has(q.params.sid), at: Date.now(), up: process.uptime() }); });` }],
  ['res.end wrapped for a log line', { top: `app.use((q, s, n) => { const end = s.end; s.end = function (this: any, ...args: any[]) { console.log(s.statusCode); return end.apply(this, args as any); } as any; n(); });` }],
  ['a bound res.end that logs its chunk', { top: `app.use((q, s, n) => { const end = s.end.bind(s); s.end = ((chunk: any, enc: any) => { console.log(String(chunk)); return end(chunk, enc); }) as any; n(); });` }],
  ['a key header that the environment names', { top: `const H = process.env.KEY_HEADER ?? 'x-key';`, first: `if (req.get(H) !== 's') ${REFUSE}` }],
  ['all headers in a log line', {}, { tool: `console.error(JSON.stringify(extra.requestInfo?.headers));` }],
  ['headers that are copied but for a fixed few', {}, { top: `const SKIP = new Set(['host']);`, tool: `const out: any = {}; for (const [k, v] of Object.entries(extra.requestInfo!.headers)) if (!SKIP.has(k)) out[k] = v; console.error(out);` }],
  ['a header named in a constant table', { top: `const HEADERS = { sessionUser: 'x-user' };`, first: `if (req.get(HEADERS.sessionUser) !== 's') ${REFUSE}` }],
  ['a key header named in JSON, beside a CORS list', { top: `import config from './config.json';`, first: `if (req.get(config.header) !== 's') ${REFUSE}` }, {}, { 'src/config.json': '{"header":"x-key", "cors": {"expose": ["mcp-session-id"]}}' }],
];
