import { expect, test } from 'vitest';
import { blockersIn, edited, KEY_CHECK, sessionProject } from '../http/samples.js';
import { findings, migrate } from '../support/project.js';

const inRoute = (parts) => sessionProject(parts);
const inServer = (parts) => sessionProject({}, parts);
const CARTS = 'const carts = new Map<unknown, number>();';
const REFUSE = 'return void res.status(403).end();';
const OTHER_TOOL = `server.registerTool('other', {}, async () => ({ content: [] }))`;

// What is there, the project, a text on the line that is blamed, and the user's edits.
const BLOCKERS = [
  [
    'the id in a context',
    inServer({ top: CARTS, tool: 'carts.set(extra.sessionId, 1);' }),
    'carts.set',
    ['extra.sessionId', 'cart'],
  ],
  [
    'the header in a handler',
    inServer({ top: CARTS, tool: `carts.set(extra.requestInfo?.headers['Mcp-Session-Id'], 1);` }),
    'carts.set',
    ['Mcp-Session-Id', 'x-user'],
  ],
  [
    'the id of the transport',
    inServer({ top: CARTS, tool: 'carts.set(server.server.transport?.sessionId, 1);' }),
    'carts.set',
    ['server.server.transport?.sessionId', 'cart'],
  ],
  [
    'a key that a helper makes from the id',
    inServer({
      top: `${CARTS}\nconst keyOf = (context: any) => \`cart:\${context.sessionId}\`;`,
      tool: 'carts.set(keyOf(extra), 1);',
    }),
    'carts.set',
    ['context.sessionId', 'context.authInfo.token'],
  ],
  [
    'a map keyed by the server',
    inServer({ top: CARTS, tool: 'carts.set(server, 1);' }),
    'carts.set',
    ['carts.set(server', 'carts.set(cart'],
  ],
  [
    'an id made up in the factory',
    inServer({ top: CARTS, setup: 'const mine = crypto.randomUUID();', tool: 'carts.set(mine, 1);' }),
    'randomUUID',
    ['carts.set(mine', 'carts.set(cart'],
  ],
  [
    'a variable of the factory',
    inServer({ setup: 'let left = 3;', tool: 'left--;' }),
    'left--',
    ['let left = 3;', ''],
    ['export function', 'let left = 3;\nexport function'],
  ],
  [
    'a closure',
    inServer({
      top: 'function counter() {\nlet count = 0;\nreturn () => ++count;\n}',
      setup: 'const next = counter();',
      tool: 'next();',
    }),
    '++count',
    ['const next = counter();', ''],
    ['export function', 'const next = counter();\nexport function'],
  ],
  [
    'a field',
    inServer({
      top: 'class Cart {\nitems = new Set<string>();\nput(item: string) { this.items.add(item); }\n}',
      setup: 'const own = new Cart();',
      tool: `own.put('pen');`,
    }),
    'this.items.add',
    ['const own = new Cart();', ''],
    ['export function', 'const own = new Cart();\nexport function'],
  ],
  [
    'parsed data',
    inServer({ setup: `const prefs = JSON.parse('{}');`, tool: 'prefs.view.dark = true;' }),
    'prefs.view',
    ['prefs.view.dark = true;', ''],
  ],
  [
    'an object that the route passes in',
    sessionProject(
      { top: 'const shared = { items: [] };', args: '{ items: [] }' },
      { params: 'state: { items: string[] }', tool: `state.items.push('pen');` },
    ),
    'state.items.push',
    ['build({ items: [] })', 'build(shared)'],
  ],
  [
    'a library’s cache',
    sessionProject(
      {
        top: `import { LRUCache } from 'lru-cache';\nconst shared = new LRUCache({ max: 9 });`,
        args: 'new LRUCache({ max: 3 })',
      },
      { params: 'cache: any', tool: 'await cache.fetch(cart);' },
    ),
    'max: 3',
    ['new LRUCache({ max: 3 })', 'shared'],
  ],
  [
    'a tool that a request enables',
    inServer({
      top: 'let isOpen = false;',
      setup: `const other = ${OTHER_TOOL};\nif (!isOpen) other.disable();`,
      tool: 'other.enable();',
    }),
    'other.enable',
    ['other.enable();', 'isOpen = true;'],
  ],
  ['a tool that a request registers', inServer({ tool: `${OTHER_TOOL};` }), `'other'`, [`${OTHER_TOOL};`, '']],
  [
    'an effect of building',
    inServer({ top: `import { mkdirSync } from 'node:fs';`, setup: `mkdirSync('work');` }),
    `mkdirSync('work')`,
    [`mkdirSync('work');`, ''],
    ['export function', `mkdirSync('work');\nexport function`],
  ],
  [
    'a count by id',
    inRoute({
      top: 'const calls = new Map<unknown, number>();',
      first: `const key = sessionId ?? 'none';\ncalls.set(key, (calls.get(key) ?? 0) + 1);\nif (calls.get(key)! > 9) ${REFUSE}`,
    }),
    '> 9',
    [`sessionId ?? 'none'`, `req.get('authorization')`],
  ],
  [
    'a library’s limit by id',
    inRoute({
      top: `import limit from 'express-rate-limit';\napp.use(limit({ keyGenerator: (req) => req.get('mcp-session-id') }));`,
    }),
    'keyGenerator',
    [`=> req.get('mcp-session-id')`, '=> req.ip'],
  ],
  [
    'a ban by id',
    inRoute({ top: 'const banned = new Set<unknown>();', first: `if (banned.has(sessionId)) ${REFUSE}` }),
    'banned.has',
    ['banned.has(sessionId)', 'banned.has(req.ip)'],
  ],
  [
    'auth kept for the session',
    inRoute({
      top: 'const auths = new Map<unknown, unknown>();',
      opened: `auths.set(id, req.get('x-key'));`,
      known: '(req as any).auth = auths.get(sessionId);',
    }),
    'auths.get',
    ['(req as any).auth = auths.get(sessionId);', ''],
  ],
  [
    'the id in an async context',
    sessionProject(
      { top: `import { current } from './server.js';`, first: 'current.enterWith({ key: sessionId });' },
      {
        top: `import { AsyncLocalStorage } from 'node:async_hooks';\nexport const current = new AsyncLocalStorage<any>();\n${CARTS}`,
        tool: 'carts.set(current.getStore().key, 1);',
      },
    ),
    'carts.set',
    ['key: sessionId', 'key: req.ip'],
  ],
  [
    'a check of known sessions alone',
    inRoute({ known: KEY_CHECK }),
    'x-key',
    [KEY_CHECK, ''],
    ['let transport', `${KEY_CHECK}\nlet transport`],
  ],
  [
    'a library call for known sessions alone',
    inRoute({ top: `import { verify } from 'jsonwebtoken';`, known: `verify(req.get('x-key'));` }),
    `verify(req`,
    [`verify(req.get('x-key'));`, ''],
    ['let transport', `verify(req.get('x-key'));\nlet transport`],
  ],
  [
    'middleware that lets requests with no id pass',
    inRoute({
      top: `app.use((req, res, next) => {\nif (!req.headers['mcp-session-id']) return next();\n${KEY_CHECK}\nnext();\n});`,
    }),
    'x-key',
    [`if (!req.headers['mcp-session-id']) return next();`, ''],
  ],
  [
    'a method that needs a session',
    inRoute({ first: `if (req.body.method === 'tools/call' && !sessionId) ${REFUSE}` }),
    'tools/call',
    ['!sessionId)', `!req.get('x-key'))`],
  ],
  [
    'a check in the opening hook',
    inRoute({ opened: `if (transports.size > 9) throw new Error('Full');` }),
    'Full',
    [`if (transports.size > 9) throw new Error('Full');`, ''],
  ],
  [
    'data from initialize',
    sessionProject({ args: 'req.body.params.clientInfo.name' }, { params: 'client?: string', answer: 'client' }),
    'clientInfo',
    ['build(req.body.params.clientInfo.name', `build(req.get('user-agent')`],
  ],
  [
    'a write for each new session',
    inRoute({ top: `import { appendFileSync } from 'node:fs';`, fresh: `appendFileSync('bill', '1');` }),
    `'bill'`,
    [`appendFileSync('bill', '1');`, ''],
    ['app.post(', `appendFileSync('bill', '1');\napp.post(`],
  ],
  [
    'a limit on new sessions',
    inRoute({ top: 'let opened = 0;', fresh: `if (opened > 9) ${REFUSE}\nopened++;` }),
    'opened++',
    [`if (opened > 9) ${REFUSE}`, ''],
    ['opened++;', ''],
    ['let transport =', `if (++opened > 9) ${REFUSE}\nlet transport =`],
  ],
  [
    'a count on the request that opened the session',
    sessionProject(
      { args: 'req' },
      { params: 'req: any', tool: 'req.calls = (req.calls ?? 0) + 1;', answer: 'req.calls' },
    ),
    'req.calls =',
    ['req.calls = (req.calls ?? 0) + 1;', ''],
  ],
  [
    'a count on what middleware put on that request',
    sessionProject(
      { args: '(req as any).user' },
      { params: 'user: any', tool: 'user.credits--;', answer: 'user.credits' },
    ),
    'user.credits--',
    ['user.credits--;', ''],
  ],
  [
    'a count that the route makes',
    sessionProject(
      { fresh: 'const quota = { left: 1 };', args: 'quota' },
      { params: 'quota: any', tool: 'quota.left--;', answer: 'quota.left' },
    ),
    'quota.left--',
    ['quota.left--;', ''],
  ],
  [
    'a count that would sink',
    inRoute({ top: 'let open = 0;', opened: 'open++;', connected: 'created.onclose = () => { open--; };' }),
    'open--',
    ['open--;', 'if (created.sessionId) open--;'],
  ],
];

test.each(BLOCKERS)('%s blocks the entry point until the remedy is applied', (_name, files, blamed, ...remedy) => {
  const first = migrate(files);
  const lines = blockersIn(first.review)
    .filter(({ rule }) => rule.id === 'no-session-state')
    .map(({ node: { file, start } }) => file.text.split('\n')[file.positionOf(start).line - 1]);
  expect(lines).toContainEqual(expect.stringContaining(blamed));
  expect(first.review.entries.map((entry) => first.review.erasAfter(entry))).toEqual(['legacy']);

  const second = migrate(remedy.reduce((project, [from, to]) => edited(project, from, to), first.files));
  expect(blockersIn(second.review).map(({ message }) => message)).toEqual([]);
  expect(Object.values(second.files).join()).not.toContain('TODO(mcp-migrate)');
  expect(migrate(second.files).review.entries.map(({ serves }) => serves)).toEqual(['both']);
});

test.each([
  ['the map itself', inRoute({})],
  [
    'logging the id',
    sessionProject(
      { first: `console.log(\`Session \${sessionId ?? 'new'}\`);`, known: 'console.log(sessionId!.slice(0, 8));' },
      {
        top: `import pino from 'pino';\nconst logger = pino();\nconst note = (who?: string) => process.stderr.write(\`[\${who}]\`);`,
        tool: `logger.info({ id: extra.sessionId });\nnote(extra.sessionId);\nif (extra.sessionId) console.error('In a session');`,
      },
    ),
  ],
  ['state that all sessions share', inServer({ top: 'const orders: string[] = [];', tool: `orders.push('pen');` })],
  [
    'a handler’s own variables',
    inServer({
      top: 'function list() { const all = []; all.push(1); return all; }',
      setup: 'const first = list();',
      tool: 'let sum = 0;\nlist().push(...first);\nfirst.forEach(() => sum++);',
    }),
  ],
  [
    'a singleton that is made on first use',
    inServer({
      top: 'class Store { static one?: Store; rows: string[] = []; static get() { return (Store.one ??= new Store()); } }',
      setup: 'const store = Store.get();',
      tool: `store.rows.push('pen');`,
    }),
  ],
  [
    'an argument that is named sessionId',
    inServer({ top: CARTS, tool: 'const sessionId = cart;\ncarts.set(sessionId, 1);' }),
  ],
  ['a check of new sessions', inRoute({ fresh: KEY_CHECK })],
  ['the same check in both branches', inRoute({ fresh: KEY_CHECK, known: KEY_CHECK })],
  [
    'a check of the session’s owner',
    inRoute({
      top: 'const owners = new Map<unknown, unknown>();',
      opened: 'owners.set(id, req.ip);',
      known: `if (owners.get(sessionId) !== req.ip) ${REFUSE}`,
    }),
  ],
  ['a check of the id’s form', inRoute({ first: `if (sessionId && !/^[\\w-]+$/.test(sessionId)) ${REFUSE}` })],
  [
    'expiry',
    inRoute({
      top: 'const timers = new Map<string, any>();\nfunction touch(id: string) { clearTimeout(timers.get(id)); timers.set(id, setTimeout(() => transports.get(id)?.close(), 9)); }',
      opened: 'touch(id);',
      known: 'touch(sessionId!);',
    }),
  ],
])('accepts %s', (_name, files) => {
  expect(findings('no-session-state', files)).toEqual([]);
});

test('goes on guarding a migrated route', () => {
  const { files } = migrate(inServer({ top: CARTS, tool: 'extra.signal.throwIfAborted();' }));
  const changed = edited(files, 'return { content', 'carts.set(extra.sessionId, 1);\nreturn { content');
  expect(findings('no-session-state', changed)).toMatchObject([{ file: 'src/server.ts' }]);
});
