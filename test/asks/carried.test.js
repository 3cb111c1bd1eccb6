import { describe, expect, test } from 'vitest';
import { handlersOf } from '../../analysis/server/handlers.js';
import { migrate, review } from '../support/project.js';
import { ASK, project, tool } from './support.js';

const kinds = (code, others) => review(project(ASK + code, others)).blockers.map(({ messageId }) => messageId);
const hook = (body) => `import { bus } from 'broker'; server.server.oninitialized = () => { ${body} };`;
const LIMITS = { 'src/limits.ts': "export const TRIES = 3; export const STEPS = ['name', 'port'];" };
const IMPORT = "import { STEPS, TRIES } from './limits.js';";

// prettier-ignore
describe.each([
  [['background'], [
    ['an early return', tool('const job = ask(); if (!args.id) return; await job;')],
    ['one branch', tool('const job = ask(); if (args.id) await job;')],
    ['one side of a condition', tool("const job = ask(); return args.id ? job : 'started';")],
    ['a race with work still to come', tool('const job = ask().then(write); await Promise.race([job, new Promise((done) => setTimeout(done, 5))]);')],
    ['a race with a helper that has work to come', `async function work() { await ask(); write(); } ${tool('await Promise.race([work(), args.id]);')}`],
    ['a helper that may wait', `async function start(job, wait) { if (wait) await job; } ${tool('await start(ask(), args.id);')}`],
  ]],
  [['listener'], [
    ['a listener in a hook', hook("bus.on('item', () => void ask());")],
    ['an interval in a hook', hook('setInterval(ask, 100);')],
    ['a long timer in a hook', hook('setTimeout(ask, 60_000);')],
  ]],
  [['too-many-rounds'], [
    ['a count of eleven', tool('for (let n = 0; n <= 10; n++) await ask();')],
    ['a count down', tool('for (let n = 12; n > 0; n--) await ask();')],
    ['a count that the caller gives', tool('let n = 0; while (n++ < args.id) await ask();')],
    ['a list', tool("for (const file of args.id) if ((await ask(file)).action !== 'accept') break;")],
    ['a list that grows', tool("const files = []; files.push(...args.id); for (const file of files) await ask(file);")],
    ['a queue', tool("while (args.id.length) if ((await ask(args.id.pop())).action === 'cancel') break;")],
    ['a queue with no test', tool("for (;;) { const file = args.id.pop(); if (!file) break; if ((await ask()).action === 'cancel') break; }")],
    ['pages', tool('let page = args.id; do { await ask(); page = page.next; } while (page);')],
    ['small loops in one another', `async function each() { for (const n of [1, 2, 3, 4]) await ask(); } ${tool('for (const n of [1, 2, 3]) await each();')}`],
    ['a chain', tool('await args.id.reduce((last, file) => last.then(() => ask(file)), Promise.resolve());')],
    ['recursion over a list', `async function next(files) { if (!files.length) return; await ask(); await next(files.slice(1)); } ${tool('await next(args.id);')}`],
    ['eleven in a row', tool('await ask(); '.repeat(11))],
  ]],
  [[], [
    ['a wait in each branch', tool('const job = ask(); if (args.id) return await job; try { await job; } catch (error) { throw error; }')],
    ['a wait if there is a promise', tool('let job; if (args.id) job = ask(); if (job) await job;')],
    ['a race with the bare question', tool('if (await Promise.race([ask(), new Promise((done) => setTimeout(done, 5))])) write();')],
    ['a race with a time limit that fails', `const limit = () => new Promise((_, fail) => setTimeout(fail, 5)); ${tool('await Promise.race([ask().then(write), limit()]);')}`],
    ['a list of promises', tool('const jobs = []; for (const file of args.id) jobs.push(ask(file)); await Promise.all(jobs);')],
    ['a short timer in a hook', hook('setTimeout(() => void ask(), 350);')],
    ['a count of ten', tool('for (let n = 1; n <= 10; n++) await ask();')],
    ['imported limits', IMPORT + tool('for (const step of STEPS) for (let n = 0; n < TRIES; n++) await ask(step);')],
    ['a limit that is passed in', `async function insist(tries = 3) { while (tries-- > 0) await ask(); } ${tool('await insist(); await insist(2);')}`],
    ['the first few', tool('for (const file of args.id.slice(0, 5)) await ask(file);')],
    ['a list that is refused when long', tool("if (args.id.length > 5) throw new Error('many'); for (const file of args.id) await ask(file);")],
    ['a list that its schema limits', "server.tool('run', { files: z.array(z.string()).max(5) }, async ({ files }) => { for (const file of files) await ask(file); });"],
    ['asking until the answer is valid', tool('for (;;) { const { content } = await ask(); if (content.name.length > 20) break; }')],
    ['asking until a flag is set', tool("let done = false; while (!done) { const reply = await ask(); if (reply.action === 'accept') done = true; }")],
    ['asking again by recursion', `async function insist() { const { content } = await ask(); return content ? content : insist(); } ${tool('await insist();')}`],
    ['a search that ends at its ask', tool("for (const file of args.id) if (file === 'a') return ask(file);")],
    ['questions that start together', tool('await Promise.all(args.id.map(async (file) => { await ask(file); await ask(file); }));')],
    ['many cases', tool(`switch (args.id) { ${Array.from({ length: 12 }, (_, n) => `case ${n}: await ask(); break;`).join(' ')} }`)],
    ['a loop that is assumed short', tool('// mcp-migrate-assume few-rounds: we have three regions\nfor (const region of args.id) await ask(region);')],
  ]],
])('blocked by %j', (expected, rows) => {
  test.each(rows)('%s', (_title, code) => {
    expect(kinds(code, LIMITS)).toEqual(expected);
  });
});

test('one run reports every long loop', () => {
  const loop = 'for (const file of args.id) await ask(file);';
  expect(kinds(tool(`if (args.all) { ${loop} } else { ${loop} }`))).toHaveLength(2);
});

test('an ask that nothing calls passes in a second run too', () => {
  const { files } = migrate(project('export async function confirmDrop() { await server.server.elicitInput({}); }'));
  expect(files['src/index.ts']).toContain("'confirmDrop'");
  expect(review(files).blockers).toEqual([]);
});

test.each([
  "z.object({ method: z.literal('resources/subscribe'), params: z.object({ uri: z.string() }) })",
  'SubscribeRequestSchema.extend({ params: z.object({ uri: z.string() }) })',
  "RequestSchema.extend({ method: z.literal('resources/subscribe') }).describe('ours')",
  'z.object({ ...SubscribeRequestSchema.shape, params: z.any() }).strict()',
  'z.object({ method: SubscribeRequestSchema.shape.method })',
  'Subscribe',
  "schemaFor('resources/subscribe')",
])('a handler is known by %s', (schema) => {
  const code = `import { RequestSchema, SubscribeRequestSchema } from '@modelcontextprotocol/sdk/types.js';
    import { schemaFor, Subscribe } from './schemas.js';
    server.server.setRequestHandler(${schema}, () => write());`;
  const schemas = `import { z } from 'zod';
    const METHODS = { subscribe: 'resources/subscribe' };
    export const Subscribe = z.object({ method: z.literal(METHODS.subscribe) }).passthrough();
    export const schemaFor = (method) => z.object({ method: z.literal(method) });`;
  const before = project(code, { 'src/schemas.ts': schemas });
  const { files } = migrate(before);
  const methods = (each) => handlersOf(review(each).facts).map(({ method }) => method);
  expect([before, files].map(methods)).toEqual([['resources/subscribe'], ['resources/subscribe']]);
  expect(files['src/index.ts']).toContain('bridges: [subscriptions]');
});
