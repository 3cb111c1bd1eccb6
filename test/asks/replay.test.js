import { describe, expect, test } from 'vitest';
import { ASK, CONNECT, HEAD, project, tool, verdicts } from './support.js';

/** A row is a title, the code above the tool, the tool's body, the verdict, and any other files. */
function check(rows) {
  test.each(rows)('%s', (...[, above, body, verdict, others]) => {
    expect(verdicts(project(`${ASK}${above}\n${tool(body)}`, others)).run).toContain(verdict);
  });
}
const other = (body) => tool(body, 'other');
const parsed = "JSON.parse(fs.readFileSync('config.json', 'utf8'))";

// prettier-ignore
describe('an effect before the question holds the handler', () => check([
  ['directly', '', 'write(); await ask();', 'effect: fs.appendFileSync()'],
  ["to what a schema's transform gives", 'const all = { n: 0 }; const Id = z.string().transform(() => all);', 'Id.parse(args.id).n++; await ask();', 'change'],
  ['to a shared argument of a helper', 'const all = { n: 0 }; const bump = (o) => o.n++;', 'bump({ n: 0 }); bump(all); await ask();', 'change'],
  ['by settling a shared promise', 'let go; const gate = new Promise((resolve) => (go = resolve));', 'go(); await ask();', 'change'],
  ['to a property of the function that makes it', 'function note() { note.count = (note.count ?? 0) + 1; }', 'note(); await ask();', 'change'],
  ['under an alias', 'const { rmSync: tidy } = fs;', 'tidy(args.id); await ask();', 'effect: tidy()'],
  ['with bound arguments', "const tidy = fs.rmSync.bind(fs, 'x');", 'tidy(); await ask();', 'effect: tidy()'],
  ['as a callback', '', '[args.id].forEach(fs.rmSync); await ask();', 'effect'],
  ['as the callback of Array.from', '', 'Array.from([args.id], fs.rmSync); await ask();', 'effect'],
  ['as a replacement', '', 'args.id.replace(/a/, fs.rmSync); await ask();', 'effect'],
  ["as a promise's executor", "import { start } from 'jobs';", 'await new Promise(start); await ask();', 'unseen'],
  ['in a nested toJSON', 'const job = { toJSON() { return write(); } };', 'await ask(JSON.stringify({ job }));', 'effect'],
  ['in an accessor that is defined later', "const job = {}; Object.defineProperty(job, 'id', { get: write });", 'await ask(job.id);', 'unseen'],
  ['on a shared hash', "import { createHash } from 'node:crypto'; const hash = createHash('sha256');", 'hash.update(args.id); await ask();', 'change'],
  ['in a static block', '', 'class Job { static { write(); } } await ask();', 'effect'],
  ['in a mixin', 'const audited = (Base) => class extends Base { before() { write(); } }; class Job { before() {} drop() { this.before(); return ask(); } }', 'await new (audited(Job))().drop();', 'effect'],
  ['after a question in a helper whose failure leads to another', 'async function step() { await ask(); write(); throw 1; }', 'try { await step(); } catch { await ask(); }', 'effect'],
  ['in a reviver', '', 'JSON.parse(args.id, (key, value) => write()); await ask();', 'effect'],
  ['in a getter', 'const store = { get next() { return write(); } };', 'await ask(store.next);', 'effect'],
  ['in a getter under a spread', 'const store = { get next() { return write(); } };', 'await ask({ ...store });', 'effect'],
  ['in a getter of a computed name', 'const store = { get next() { return write(); } };', 'await ask(store[args.id]);', 'effect'],
  ['in a setter', 'class Job { set state(value) { write(); } }', 'const job = new Job(); job.state = 1; await ask();', 'effect'],
  ['in toString', 'class Job { toString() { write(); } }', 'await ask(`${new Job()}`);', 'effect'],
  ['in an iterator', 'const jobs = { *[Symbol.iterator]() { write(); } };', 'for (const job of jobs); await ask();', 'effect'],
  ['in a thenable', 'class Query { then(done) { write(); done(); } }', 'await new Query(); await ask();', 'effect'],
  ['in a default parameter', 'const confirm = (id = write()) => ask(id);', 'await confirm();', 'effect'],
  ['in a class field', 'class Job { id = write(); }', 'new Job(); await ask();', 'effect'],
  ["in a library's constructor", "import { Pool } from 'pg'; class Db extends Pool {}", 'new Db(); await ask();', 'unseen: new Db()'],
  ['in a decorator of a callee', 'const audited = (f) => f; class Jobs { @audited find() {} }', 'new Jobs().find(); await ask();', 'unseen'],
  ['in a decorator on the way', 'const audited = (f) => f; class Jobs { @audited drop() { return ask(); } }', 'await new Jobs().drop();', 'wrapped: @audited'],
  ['in a tagged template', "import sql from 'postgres';", 'await sql`delete`; await ask();', 'unseen'],
  ["in a library's method named bind", "import { Client } from 'ldapts'; const ldap = new Client();", 'await ldap.bind(args.id); await ask();', 'unseen: ldap.bind()'],
  ['behind an interface', 'interface Http { get(url: string): void } export function setUp(http: Http) { client = http; } let client;', 'client.get(args.id); await ask();', 'unseen: client.get()'],
  ['behind a proxy', 'const store = new Proxy({ size: 1 }, { get: write });', 'await ask(store.size);', 'unseen'],
  ['in a POST', '', "await fetch(args.id, { method: 'POST' }); await ask();", 'unseen: fetch()'],
  ['in a fetch with unknown options', '', 'await fetch(args.id, { ...args }); await ask();', 'unseen: fetch()'],
  ['on what middleware put in authInfo', '', 'await extra.authInfo.extra.billing.get(1); await ask();', 'unseen'],
  ['in a timer', '', 'setTimeout(write, 5); await ask();', 'effect'],
  ["on a library's cache", "import { LRUCache } from 'lru-cache'; const seen = new LRUCache();", 'seen.set(1, 2); await ask();', 'change'],
  ['in a notification of its own', '', "await extra.sendNotification({ method: 'acme/started' }); await ask();", 'unseen'],
  ["in a schema's transform", 'const Id = z.string().transform(write); const Job = z.object({ id: Id });', 'Job.parse(args); await ask();', 'effect'],
  ['on a counter', 'let calls = 0;', 'calls++; await ask();', 'change: calls++'],
  ['on a counter in a closure', 'function counter() { let n = 0; return () => ++n; } const next = counter();', 'counter(); next(); await ask();', 'change: ++n'],
  ['through an alias of Object.assign', 'const state = {}; const { assign } = Object;', 'assign(state, args); await ask();', 'change'],
  ['on a shared date', 'const due = new Date(0);', 'due.setDate(2); await ask();', 'change'],
  ['on a shared generator', 'function* count() { yield 1; } const ids = count();', 'const [id] = ids; await ask(id);', 'change: ids'],
  ['on a global regular expression', 'const WORD = /\\w+/g;', 'WORD.exec(args.id); await ask();', 'change'],
  ['on an item of a copy of shared data', `const db = ${parsed};`, 'const due = db.jobs.filter(Boolean); due[0].tries = 1; await ask();', 'change'],
  ['on shared data that a function returns', `const db = ${parsed}; const jobs = () => db.jobs;`, 'jobs().push(1); await ask();', 'change'],
  ['on shared data in a list of its own', `const db = ${parsed};`, 'const all = []; all.push(db); all[0].n = 1; await ask();', 'change'],
  ['beside it', '', 'await Promise.all([ask(), write()]);', 'effect'],
  ['in the argument of then', 'const step = () => { write(); return String; };', 'await ask().then(step());', 'effect'],
  ['to the right of a default that asks', '', 'const { a = await ask() } = write();', 'effect'],
  ['between two questions', '', 'await ask(); write(); await ask();', 'effect'],
  ['after a question in a loop', '', 'for (const id of args.id) { await ask(id); write(); }', 'effect'],
  ['after a question in a helper that runs twice', 'async function step() { await ask(); write(); }', 'await step(); await step();', 'effect'],
  ['after a question in a recursion', 'async function step(n) { if (n) await step(n - 1); await ask(); write(); }', 'await step(2);', 'effect'],
  ['after a question in a mapped callback', '', 'await Promise.all([1, 2].map(async () => { await ask(); write(); }));', 'effect'],
  ['in a case that falls through', '', "switch (args.id) { case 'a': write(); case 'b': await ask(); }", 'effect'],
  ['in a finally', '', 'try { await ask(); } finally { write(); }', 'cleanup'],
  ['in a finally around a returned question', '', 'try { return ask(); } finally { write(); }', 'cleanup'],
  ['on leaving a using', 'class Lock { [Symbol.dispose]() { write(); } }', 'using lock = new Lock(); await ask();', 'unseen: new Lock()'],
]));

// prettier-ignore
describe('a value that may differ in the next round holds the handler', () => check([
  ['a variable that another tool sets', `let target; ${other('target = args.id;')}`, 'await ask(target);', 'unstable: target'],
  ['a variable that a timer sets', 'let target; setInterval(() => { target = 1; });', 'await ask(target);', 'unstable: target'],
  ['a variable that start-up sets without waiting', "let target; fs.promises.readFile('a').then((text) => { target = text; });", 'await ask(target);', 'unstable: target'],
  ['a variable that a polling loop sets', "let target; async function poll() { for (;;) target = await fetch('a'); } void poll();", 'await ask(target);', 'unstable: target'],
  ['a global', other('globalThis.target = args.id;'), 'await ask(target);', 'unstable: target'],
  ['the environment', other('process.env.TARGET = args.id;'), 'await ask(process.env.TARGET);', 'unstable'],
  ['a buffer', `const bytes = Buffer.alloc(1); ${other('bytes.writeInt8(1);')}`, "await ask(bytes.toString('hex'));", 'unstable'],
  ['an object that a package is given', `import { fill } from 'forms'; const form = { n: 1 }; ${other('fill(form);')}`, 'await ask(form.n);', 'unstable'],
  ['a shared signal', 'const closing = new AbortController();', 'await ask(closing.signal.aborted);', 'unstable'],
  ['whether a tool is enabled', "const late = server.tool('late', () => ({}));", 'await ask(late.enabled);', 'unstable'],
  ['an item that another tool replaces', `const ids = ['a']; ${other('ids[0] = args.id;')}`, 'await ask(ids.indexOf(args.id));', 'unstable'],
  ['an object that lodash merges into', `import { merge } from 'lodash'; const limits = { max: 1 }; ${other('merge(limits, args);')}`, 'await ask(limits.max);', 'unstable'],
  ['data that is changed under an alias', `const db = ${parsed}; ${other('const { jobs } = db; jobs.push(1);')}`, 'await ask(db.jobs.length);', 'unstable: db'],
  ['data that is changed through a parameter', `const db = ${parsed}; const bump = (row) => { row.n = 1; }; ${other('bump(db.row);')}`, 'await ask(db.row.n);', 'unstable: db'],
  ['data that is read under an alias', `const db = ${parsed}; const jobs = db.jobs; ${other('db.jobs.push(1);')}`, 'await ask(jobs.length);', 'unstable: jobs'],
  ['data in a field', `class Db { rows = ${parsed}; add(id) { this.rows[id] = 1; } } const db = new Db(); ${other('db.add(args.id);')}`, 'await ask(db.rows.a);', 'unstable: db.rows'],
  ['an export, through its namespace', `import * as state from './state.js'; ${other('state.choose(args.id);')}`, 'await ask(state.target);', 'unstable', { 'src/state.ts': 'export let target; export function choose(id) { target = id; }' }],
  ['an export under another name', `import { chosen, choose } from './state.js'; ${other('choose(args.id);')}`, 'await ask(chosen);', 'unstable', { 'src/state.ts': 'let target; export { target as chosen }; export function choose(id) { target = id; }' }],
  ['imported data', `import db from './state.js'; import { add } from './state.js'; ${other('add();')}`, 'await ask(db.n);', 'unstable', { 'src/state.ts': "const db = JSON.parse('{}'); export default db; export function add() { db.n++; }" }],
  ["a library object's property", "import { Pool } from 'pg'; const pool = new Pool();", 'await ask(pool.totalCount);', 'unstable'],
  ["the request's id", '', 'await ask(extra.requestId);', 'unstable'],
  ['a read whose argument counts', '', 'let at = 0; fs.readFileSync(args.id[at++]); await ask(at);', 'unstable'],
  ['a read that is logged and kept', '', 'let id; console.error((id = randomUUID())); await ask(id);', 'replayed randomUUID()'],
  ['a read of what a guard has narrowed', 'const isPath = (value) => !!value;', 'if (isPath(args.id)) await ask(fs.readFileSync(args.id));', 'unstable: fs.readFileSync()'],
  ["a read of a union's narrowed member", '', "if (args.job.kind === 'file') await ask(fs.readFileSync(args.job.path));", 'unstable: fs.readFileSync()'],
  ['a read of what an assignment has narrowed', '', "let path: string | undefined = 'a'; await ask(fs.readFileSync(path));", 'unstable: fs.readFileSync()'],
  ['a read as a callback', '', 'await ask([1].map(Math.random));', 'unstable'],
  ['directory entries', '', "await ask(fs.readdirSync('.', { withFileTypes: true }).length);", 'unstable'],
  ["a library's function as a schema's default", 'const Job = z.object({ id: z.string().default(randomUUID) });', 'await ask(Job.parse({}).id);', 'unstable'],
]));

// prettier-ignore
describe('what could absorb the end of a round holds the handler', () => check([
  ['catch() with a named callback', '', 'await ask().catch(String);', 'absorbs'],
  ['finally()', '', 'await ask().finally(() => 1);', 'absorbs'],
  ['then() with two callbacks', '', 'await ask().then(String, String);', 'absorbs'],
  ['allSettled', '', 'await Promise.allSettled([ask()]);', 'absorbs'],
  ['race', '', 'await Promise.race([ask(), args.id]);', 'absorbs'],
  ['a stored promise', '', 'const answer = ask(); await answer;', 'absorbs'],
  ['a library', "import retry from 'p-retry';", 'await retry(() => ask());', 'absorbs'],
  ['a generator', 'async function* steps() { yield await ask(); }', 'await steps().next();', 'absorbs'],
  ['a finally that returns', '', 'try { await ask(); } finally { return 1; }', 'absorbs'],
  ['a finally that asks', '', 'try { await ask(); } finally { await ask(); }', 'cleanup'],
]));

// prettier-ignore
describe('code around the handler holds it', () => check([
  ['a package that is given the server', "import { track } from 'metering'; track(server);", 'await ask();', 'wrapped: track()'],
  ['a proxy of the server', 'new Proxy(server, {});', 'await ask();', 'wrapped'],
  ['a patched setRequestHandler', 'server.server.setRequestHandler = () => {};', 'await ask();', 'wrapped'],
  ['a tool that runs others', other('write(); await server._registeredTools[args.id].handler(args, extra);'), 'await ask();', 'wrapped'],
  ['a queue that also runs questions', `import Queue from 'p-queue'; const queue = new Queue(); ${other('await queue.add(() => ask());')}`, 'await ask(); await queue.add(write);', 'queued: queue.add()'],
]));

describe('these replay', () => {
  // prettier-ignore
  test.each([
    ['an effect after the question', '', 'await ask(); write();', ''],
    ['an effect in a branch that returns', '', 'if (args.id) { write(); return; } await ask();', ''],
    ['storing the answer', 'const state = {};', 'state.answer = await ask();', ''],
    ['local work', '', "const names = args.id.split(','); names.sort(); const byName = new Map(); byName.set(1, 2); await ask(names.join());", ''],
    ['changing its own arguments', '', 'const { tags } = args; tags.push(1); await ask();', ''],
    ['sorting a copy of shared data', `const db = ${parsed};`, 'await ask(db.jobs.slice().sort());', ''],
    ['settings read at start-up', `let config; async function load() { config = ${parsed}; } await load();`, 'await ask(config.name);', ''],
    ['settings that only dead code changes', 'let limit = 1; export function resetForTests() { limit = 0; }', 'await ask(limit);', ''],
    ["settings beside another tool's own data", `const config = ${parsed}; ${other(`const own = ${parsed}; own.name = 1;`)}`, 'await ask(config.name);', ''],
    ['a registry filled at start-up', "const labels = new Map(); labels.set('a', 'A');", 'await ask(labels.get(args.id));', ''],
    ['text that a library gives to the same helper elsewhere', `import { name } from 'lib'; const tidy = (text: string) => text.trim().slice(1); ${other('tidy(name);')}`, 'await ask(tidy(args.id));', ''],
    ['zod', 'const Id = z.string().transform((id) => id.trim());', 'await ask(Id.parse(args.id));', ''],
    ['URLs and dates of its own', '', "const url = new URL(args.id); url.searchParams.append('a', 'b'); const day = new Date(0); day.setDate(2); await ask(url.href);", ''],
    ['progress', '', "await extra.sendNotification({ method: 'notifications/progress', params: {} }); await ask();", ''],
    ["the project's logger", `let level = 1; ${other('level = 2;')} function log(text) { if (level > 1) console.error(new Date().toISOString(), text); }`, "log('asking'); await ask();", ''],
    ['a duration that is only logged', '', 'const start = Date.now(); await ask(); const took = Date.now() - start; console.error(took);', ''],
    ['a sleep', '', 'await new Promise((done) => setTimeout(done, 5)); await ask();', ''],
    ['a folder that is made if it is missing', '', "fs.mkdirSync('out', { recursive: true }); await ask();", ''],
    ["text methods on a library's value", "import { settings } from 'lib';", "await ask(settings.name?.replace(/a/, '').startsWith('b'));", ''],
    ['a map by its declared type', "import { make } from 'lib'; const names: Map<string, string> | undefined = make();", "await ask(names?.get('a'));", ''],
    ['a call that is assumed to have no effect', "import { look } from 'lib';", '\n// mcp-migrate-assume no-effect: it only reads\nlook(); await ask();', ''],
    ['a GET through axios', "import axios from 'axios';", 'await axios.get(args.id); await ask();', ' axios.get()'],
    ['an id', '', 'await ask(randomUUID());', ' randomUUID()'],
    ["today's date", '', 'await ask(new Intl.DateTimeFormat().format());', ' new Intl.DateTimeFormat().format()'],
    ["a file's size", '', 'const stats = await fs.promises.stat(args.id); if (stats.isFile()) await ask(stats.size);', ' fs.promises.stat()'],
    ['a GET', '', 'const response = await fetch(args.id, { headers: {} }); if (!response.ok) return; await ask((await response.json()).name.trim());', ' fetch()'],
    ['a GET with then', '', 'await ask(await fetch(args.id).then((response) => response.json()));', ' fetch()'],
  ])('%s', (_title, above, body, reads) => {
    expect(verdicts(project(`${ASK}${above}\n${tool(body)}`)).run).toBe(`replayed${reads}`);
  });
});

describe('whole programs', () => {
  test('a logger that throws or counts is not passed over', () => {
    const logger = (rest) => `let n = 0; ${other('n++;')} function log() { console.error(n); ${rest} }`;
    const verdictWith = (rest) => verdicts(project(ASK + logger(rest) + tool('log(); await ask();'))).run;
    expect(verdictWith('if (n) throw new Error();')).toBe('unstable: n');
    expect(verdictWith('n++;')).toBe('change: n++');
  });

  test("a read in a tool's schema runs too early to be recorded", () => {
    const registration = (fallback) =>
      `server.tool('run', { id: z.string().default(${fallback}) }, async ({ id }) => { await ask(id); });`;
    expect(verdicts(project(ASK + registration('() => randomUUID()'))).run).toBe('early: randomUUID()');
    expect(verdicts(project(ASK + registration('randomUUID'))).run).toContain('early');
  });

  test('state that is set after connecting may change between rounds', () => {
    const text = `${HEAD}${ASK}let target;${tool('await ask(target);')}${CONNECT}target = await fetch('a');`;
    expect(verdicts(text).run).toBe('unstable: target');
  });

  test('tools that go through one helper are judged one by one', () => {
    const helper = 'function add(name, handler) { server.tool(name, async () => handler()); }';
    const tools = "add('safe', () => ask()); add('unsafe', () => { write(); return ask(); });";
    expect(verdicts(project(ASK + helper + tools))).toEqual({
      safe: 'replayed',
      unsafe: 'effect: fs.appendFileSync()',
    });
  });

  test('where the helper itself asks, one held tool holds them all', () => {
    const helper = 'function add(name, handler) { server.tool(name, async () => { await ask(); return handler(); }); }';
    const tools = "add('safe', () => write()); add('unsafe', () => { write(); return ask(); });";
    expect(verdicts(project(ASK + helper + tools)).safe).toContain('shared');
  });

  test('a state machine that was compiled for ES5 hides the order of its steps', () => {
    const text = `import { __awaiter, __generator } from 'tslib';
      server.tool('run', function () { return __awaiter(this, void 0, void 0, function () {
        return __generator(this, function (_a) { switch (_a.label) { case 0: write(); return [3, 1]; case 1: return [4, ask()]; } });
      }); });`;
    expect(verdicts(project(ASK + text)).run).toContain('absorbs');
  });

  test('async functions that were compiled to generators', () => {
    const compiled = (steps) => `import { __awaiter } from 'tslib';
      server.tool('run', () => __awaiter(void 0, void 0, void 0, function* () { ${steps} }));`;
    expect(verdicts(project(ASK + compiled('yield ask(); write();'))).run).toBe('replayed');
    expect(verdicts(project(ASK + compiled('write(); yield ask();'))).run).toContain('effect');
  });
});

const API = `class Api {
  async request(path, options = {}) { return (await fetch(\`https://api.example\${path}\`, { ...options, headers: {} })).json(); }
  async send(method, path, body) { const init = { method }; if (body) init.body = body; return (await fetch('https://api.example' + path, init)).json(); }
  async tweak(path, options) { options.method = 'PUT'; return this.request(path, options); }
  get(id) { return this.request('/' + id); }
  list() { return this.send('GET', '/'); }
  drop(id) { return this.request('/' + id, { method: 'DELETE' }); }
  async reserve(id) { await this.get(id); return this.send('POST', '/', id); }
  async counted(id) { this.calls++; return this.get(id); }
}
const api = new Api();`;

// prettier-ignore
describe('a client that sends every method through one fetch', () => check([
  ['a read by default options', API, 'await ask(await api.get(args.id)); await api.drop(args.id);', 'replayed api.get()'],
  ['a read that names its method', API, 'await ask(await api.list()); await api.reserve(args.id);', 'replayed api.list()'],
  ['a delete', API, 'await ask(await api.drop(args.id));', 'unseen: fetch()'],
  ['a read and then a write', API, 'await ask(await api.reserve(args.id));', 'unseen: fetch()'],
  ['a method from the arguments', API, "await ask(await api.send(args.id, '/'));", 'unseen: fetch()'],
  ['options that are changed on the way', API, "await ask(await api.tweak('/', {}));", 'unseen: fetch()'],
  ['options that another function is given', `${API} const asPut = (init) => { init.method = 'PUT'; };`, "const init = {}; asPut(init); await ask(await api.request('/', init));", 'unseen: fetch()'],
  ['a read that is counted', API, 'await ask(await api.counted(args.id));', 'change: this.calls++'],
]));
