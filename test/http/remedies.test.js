// Each kind of blocker of a route, with its remedy applied as a user would, and the assumptions that lift one.
import { describe, expect, test } from 'vitest';
import { PROOF_WORDING } from '../../rules/http/faults.js';
import { migrate, review } from '../support/project.js';
import { visit } from '../support/visit.js';
import { blockersIn, edited, KEY_CHECK, sessionProject } from './samples.js';
import { transpile } from './support.js';

const NOTE = `import { appendFileSync } from 'node:fs';\nconst note = (what: unknown) => appendFileSync(process.env.LEDGER!, what + '\\n');`;
const CARTS = 'export const carts = new Map<unknown, number>();';
const COUNT = (key) => `carts.set(${key}, (carts.get(${key}) ?? 0) + 1);`;
const REFUSE = 'return void res.status(403).end();';
const ASK = `await server.server.elicitInput({ message: 'Sure?', requestedSchema: { type: 'object', properties: {} } }, { relatedRequestId: extra.requestId });`;
const USER = `req.get('x-user')`;
const KEY = { params: 'key?: unknown', top: CARTS, tool: COUNT('key'), answer: 'carts.get(key)' };
const OTHER = `server.registerTool('other', {}, async () => ({ content: [] }))`;
const billing = (place) => `if (req.body.method === 'tools/call') note('${place}');`;
const upload = (refuses) =>
  `app.post('/upload', (req, res) => {\nif (${refuses}) ${REFUSE}\nnote('up');\nres.end();\n});`;

// The kind, then the route's and the server's parts before the remedy, and those that it changes.
// prettier-ignore
const REMEDIES = [
  ['check-skipped', { known: KEY_CHECK }, {}, { known: '', first: KEY_CHECK }, {}],
  ['effect-skipped', { top: NOTE, known: billing('a') }, {}, { known: '', first: billing('a') }, {}],
  ['session-required', { first: `if (req.body.method === 'tools/call' && !sessionId) ${REFUSE}` }, {}, { first: KEY_CHECK }, {}],
  ['id-in-other-route', { top: `${NOTE}\n${upload(`!transports.has(req.get('mcp-session-id')!)`)}` }, {}, { top: `${NOTE}\n${upload(`req.get('x-key') !== 'secret'`)}` }, {}],
  ['effect-of-other-verb', { top: `${NOTE}\napp.delete('/mcp', async (req, res) => {\nnote('bye');\nawait transports.get(req.get('mcp-session-id')!)?.handleRequest(req, res);\n});` }, {}, { top: '' }, {}],
  ['header-in-settings', { first: `if (req.get(process.env.SESSION_HEADER!)) console.error('again');` }, {}, { first: `if (req.get('mcp-session-id')) console.error('again');` }, {}],
  ['handshake-data', { args: 'req.body.params.clientInfo.name' }, KEY, { args: USER }, {}],
  ['keyed-by-other', { first: `const own = transports.get(${USER}!);\nif (own) return own.handleRequest(req, res, req.body);` }, {}, { first: '' }, {}],
  ['limit-by-sessions', { fresh: `if ([...transports.values()].some((each: any) => each.user === ${USER})) ${REFUSE}` }, {}, { fresh: '' }, {}],
  ['state-in-server', { args: USER }, { ...KEY, top: '', setup: 'const carts = new Map<unknown, number>();' }, {}, { top: CARTS, setup: '' }],
  ['made-up-in-server', { args: 'randomUUID()' }, KEY, { args: USER }, {}],
  ['library-state', {}, { top: `import { EventEmitter } from 'node:events';`, setup: 'const bus = new EventEmitter();', answer: `bus.on('a', String).listenerCount('a')` }, {}, { top: `import { EventEmitter } from 'node:events';\nconst bus = new EventEmitter();`, setup: '' }],
  ['lost-state', {}, { top: `import { format as stringify } from 'prettier';`, setup: 'const own = { parser: "babel" };', answer: "await stringify('a', own)" }, {}, { answer: "await stringify('a', { ...own })" }],
  ['registers-in-request', {}, { top: 'let isOpen = false;', setup: `const other = ${OTHER};\nif (!isOpen) other.disable();`, tool: 'other.enable();' }, {}, { tool: 'isOpen = true;' }],
  ['closed-by-handler', { args: USER }, { ...KEY, tool: 'setTimeout(() => server.close(), 50);' }, {}, { tool: COUNT('key') }],
  ['keyed-by-server', { args: USER }, { ...KEY, tool: COUNT('server') }, {}, { tool: COUNT('key') }],
  ['effect-on-opening', {}, { top: NOTE, setup: `note('ready');` }, {}, { top: `${NOTE}\nnote('ready');`, setup: '' }],
  ['limit-on-opening', { top: 'let left = 99;', fresh: `if (--left < 0) ${REFUSE}` }, {}, { fresh: '', first: `if (--left < 0) ${REFUSE}` }, {}],
  ['set-on-opening', { top: `import { carts } from './server.js';`, fresh: 'carts.set(undefined, 5);' }, KEY, { fresh: 'if (!carts.has(undefined)) carts.set(undefined, 5);' }, {}],
  ['marked-on-opening', { first: `if (!sessionId) (req as any).isNew = true;`, last: `if (!(req as any).isNew && req.get('x-key') !== 'secret') ${REFUSE}` }, {}, { first: '', last: KEY_CHECK }, {}],
  ['method-replaced', { first: `if ('result' in req.body && req.get('x-key') !== 'secret') ${REFUSE}` }, { tool: ASK }, { first: KEY_CHECK }, {}],
  ['callback-differs', { top: `app.use(express.text({ type: (req: any) => req.body?.method === 'ping' || !req.body?.method?.includes('/') }));` }, {}, { top: '' }, {}],
  ['checked-once', { top: `import { carts } from './server.js';`, fresh: `if (carts.get(0) === 9) ${REFUSE}` }, KEY, { fresh: '', first: `if (carts.get(0) === 9) ${REFUSE}` }, {}],
  ['time-limit', { opened: `if (${USER} === 'guest') setTimeout(() => created.close(), 1e5).unref();` }, {}, { opened: '', first: `if (${USER} === 'guest' && Date.now() > 0) ${REFUSE}` }, {}],
  ['done-on-closing', { top: `import { carts } from './server.js';`, connected: 'created.onclose = () => carts.clear();' }, KEY, { connected: 'created.onclose = () => { if (created.sessionId) carts.clear(); };' }, {}],
  ['stored-early', { connected: 'const kept = transports.set(created.sessionId!, created);' }, {}, { connected: '' }, {}],
  ['check-in-hook', { opened: `if (req.get('x-key') !== 'secret') throw new Error('No');` }, {}, { opened: '', fresh: KEY_CHECK }, {}],
  ['effect-in-hook', { top: NOTE, opened: `note('used');` }, {}, { top: '', opened: '' }, { top: NOTE, tool: `note('used');` }],
  ['id-in-handler', { args: USER }, { ...KEY, tool: COUNT('extra.sessionId') }, {}, { tool: COUNT('key') }],
  ['id-in-route', { top: 'const banned = new Set(JSON.parse("[]"));', first: `if (banned.has(sessionId)) ${REFUSE}` }, {}, { first: `if (banned.has(${USER})) ${REFUSE}` }, {}],
  ['effect-each-round', { top: NOTE, first: billing('billed') }, { tool: ASK }, { top: '', first: '' }, { top: NOTE, tool: `${ASK}\nnote('billed');` }],
  ['version-list', { first: `if (!['2025-11-25', undefined].includes(req.get('mcp-protocol-version'))) ${REFUSE}` }, {}, { first: '' }, {}],
  ['envelope-lost', { first: `if (req.body.params) req.body.params._meta = { a: 1 };` }, {}, { first: `if (req.body.params) req.body.params._meta = { ...req.body.params._meta, a: 1 };` }, {}],
  ['method-list', { first: `if (!/^(init|notif|tools)/.test(req.body.method)) ${REFUSE}` }, {}, { first: `if (!/^(init|notif|tools|server)/.test(req.body.method)) ${REFUSE}` }, {}],
  ['transport-hooked', { connected: 'created.onmessage = () => {};' }, {}, { connected: '' }, {}],
];

const SPEC = {
  transport: 'http',
  headers: { 'x-key': 'secret', 'x-user': 'ann' },
  calls: [{ tool: 'act' }, { tool: 'act' }],
};

test('every fault of a proof has a remedy here', () => {
  expect(REMEDIES.map(([kind]) => kind)).toEqual(expect.arrayContaining(Object.keys(PROOF_WORDING)));
});

test.each(REMEDIES)('%s is gone once its remedy is applied', async (kind, route, server, newRoute, newServer) => {
  expect(blockersIn(review(sessionProject(route, server))).map(({ messageId }) => messageId)).toEqual([kind]);

  const repaired = sessionProject({ ...route, ...newRoute }, { ...server, ...newServer });
  const after = migrate(repaired);
  expect(after.review.blockers).toEqual([]);
  const [expected, seen] = await Promise.all([
    visit(transpile(repaired), SPEC, 'legacy', 'accepts'),
    visit(transpile(after.files), SPEC, 'modern', 'accepts'),
  ]);
  expect(expected.results).not.toContain('failed');
  expect(seen).toEqual(expected);
});

describe('assumptions', () => {
  const VENDOR = `import { Client, touch } from 'vendor';`;
  const assume = (files, kind, { file, start }) => {
    const line = file.text.lastIndexOf('\n', start) + 1;
    const text = `${file.text.slice(0, line)}// mcp-migrate-assume ${kind}: it is known\n${file.text.slice(line)}`;
    return { ...files, [file.name]: text };
  };

  // prettier-ignore
  test.each([
    ['a vendor’s client', 'no-effect', {}, { top: VENDOR, setup: 'const api = new Client();', tool: 'await api.list();' }],
    ['a helper that does several things', 'no-effect', {}, { top: `${VENDOR}\nfunction warm() {\ntouch(1);\ntouch(2);\n}`, setup: 'warm();\nwarm();' }],
    ['a cache of reads', 'resettable', {}, { setup: 'let page: unknown;', tool: `page ??= await fetch('/');`, answer: 'page' }],
    ['a start time', 'resettable', {}, { setup: 'const start = Date.now();', answer: 'start' }],
    ['a library’s idle timer', 'sessions-only', { top: VENDOR, known: 'touch(sessionId);' }, {}],
    ['a logger that is not known', 'no-effect', {}, { top: VENDOR, tool: 'touch(extra.sessionId);' }],
  ])('%s takes one %s, and older clients keep their sessions', (_name, kind, route, server) => {
    const files = sessionProject(route, server);
    const blockers = blockersIn(review(files));
    expect(blockers.map(({ assumption }) => assumption?.kind)).toEqual([kind]);

    const after = migrate(assume(files, kind, blockers[0].assumption.above));
    expect(after.review.blockers).toEqual([]);
    expect(after.files['src/index.ts']).toContain('transports.set(id, created)');
    expect(review(after.files).findings).toEqual([]);
  });

  // prettier-ignore
  test.each([
    ['a check', { known: KEY_CHECK }, {}],
    ['a library that is given the caller’s key', { top: VENDOR, known: `touch(req.get('x-key'));` }, {}],
    ['a rate limit by session', { top: `import limit from 'express-rate-limit';\napp.use(limit({ keyGenerator: (req) => req.get('mcp-session-id') }));` }, {}],
    ['a ticket', { top: `const tickets = new Set(['a']);`, fresh: `if (!tickets.delete(req.ip!)) ${REFUSE}` }, {}],
    ['a quota', {}, { setup: 'let left = 3;', tool: `if (--left < 0) throw new Error('No');` }],
    ['data by session', {}, { top: CARTS, tool: COUNT('extra.sessionId') }],
    ['data that handlers read', { top: `import { carts } from './server.js';`, opened: 'carts.set(undefined, 1);' }, KEY],
  ])('none lifts %s', (_name, route, server) => {
    const files = sessionProject(route, server);
    expect(blockersIn(review(files)).map(({ assumption }) => assumption)).toEqual([undefined]);
    const all = ['no-effect', 'resettable', 'sessions-only'].map((kind) => `// mcp-migrate-assume ${kind}: sure\n`).join('');
    const assumed = edited(edited(files, 'app.post(', `${all}app.post(`), 'export function', `${all}export function`);
    expect(blockersIn(review(assumed))).toHaveLength(1);
  });
});
