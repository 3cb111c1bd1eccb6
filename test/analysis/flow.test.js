import { describe, expect, test } from 'vitest';
import { Facts } from '../../analysis/flow/facts.js';
import { openProject } from '../../analysis/project/project.js';
import { layOut } from '../support/project.js';

const SERVER = `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
export const mcp = new McpServer({ name: 'a', version: '1' });\n`;
const factsOf = (files) => new Facts(openProject([layOut(files)]));

/** How many calls of `ping` are traced to the very server that the project builds. */
function tracedPings(files) {
  const facts = factsOf(typeof files === 'string' ? SERVER + files : { 'src/server.ts': SERVER, ...files });
  return facts.sdkCalls(/^Server\(\)\.ping$/).filter(({ callee }) => callee.site?.type === 'NewExpression').length;
}

describe('a server is followed through', () => {
  test.each([
    ['destructuring and defaults', 'function f({ a: [s] = [mcp.server] } = {}) { s.ping(); } f();'],
    ['rest and spread', 'const pass = (f) => (...args) => f(...args); pass((_, s) => s.ping())(1, mcp.server);'],
    ['a spread object', 'const base = { s: mcp.server }; ({ ...base, x: 1 }).s.ping();'],
    ['promises', 'Promise.all([1, Promise.resolve(mcp)]).then(([, m]) => m.server.ping());'],
    ['a promise that is resolved by hand', '(await new Promise((resolve) => resolve(mcp))).server.ping();'],
    ['a Map', "const m = new Map([['a', mcp]]); for (const [, each] of m) each.server.ping();"],
    ['array methods', '[mcp].map((m) => ({ m })).filter(Boolean).flatMap((x) => [x.m]).at(0).server.ping();'],
    ['a computed key', 'const all = {}; all[process.argv[2]] = mcp; Object.values(all)[0].server.ping();'],
    [
      'a getter and a setter',
      'class A { #s; set s(v) { this.#s = v; } get s() { return this.#s; } } const a = new A(); a.s = mcp; a.s.server.ping();',
    ],
    [
      'inheritance',
      'class A { constructor(protected m) {} } class B extends A { go() { this.m.server.ping(); } } new B(mcp).go();',
    ],
    ['a static field', 'class A { static m = mcp; static go() { this.m.server.ping(); } }'],
    [
      'a prototype',
      'function A(m) { this.m = m; } A.prototype.go = function () { this.m.server.ping(); }; new A(mcp).go();',
    ],
    ['bind, call and apply', 'function f(a, b) { b.ping(); } const g = f.bind(null, 1); g.apply(null, [mcp.server]);'],
    ['a global', '(globalThis as any).shared = mcp; function f() { (global as any).shared.server.ping(); }'],
    ['a generator', 'function* all() { yield mcp; } for (const m of all()) m.server.ping();'],
    [
      'AsyncLocalStorage',
      "import { AsyncLocalStorage } from 'async_hooks'; const s = new AsyncLocalStorage(); s.run(mcp, () => s.getStore().server.ping());",
    ],
    [
      'a compiled async function',
      'function f(m_1) { return __awaiter(this, arguments, void 0, function* (m, n = 1) { m.server.ping(); }); } f(mcp);',
    ],
    [
      'a compiled async arrow',
      'const f = (m_1, ...rest) => __awaiter(void 0, [m_1, ...rest], void 0, function* (m) { m.server.ping(); }); f(mcp);',
    ],
    ['recursion', 'function f(n, m) { return n ? f(n - 1, m) : m; } f(3, mcp).server.ping();'],
  ])('%s', (_name, code) => expect(tracedPings(code)).toBe(1));

  test.each([
    [
      're-exports',
      {
        'src/all.ts': "export * as inner from './star.js';",
        'src/star.ts': "export * from './server.js';",
        'src/use.ts': "import { inner } from './all.js'; inner.mcp.server.ping();",
      },
    ],
    [
      'an import cycle',
      {
        'src/a.ts': "export * from './b.js';",
        'src/b.ts':
          "export * from './a.js'; export { mcp as default } from './server.js'; import m from './b.js'; m.server.ping();",
      },
    ],
    ['a dynamic import', { 'src/use.ts': "const { mcp } = await import('./server.js'); mcp.server.ping();" }],
    [
      'CommonJS',
      {
        'src/a.cjs': "module.exports = { get: () => require('./server.js').mcp };",
        'src/b.cjs': "require('./a.cjs').get().server.ping();",
      },
    ],
    [
      "a compiler's CommonJS",
      {
        'src/a.cjs':
          "const s = __importStar(require('./server.js')); Object.defineProperty(exports, 'm', { get: function () { return s.mcp; } });",
        'src/b.cjs': "const a = require('./a.cjs'); (0, a.m).server.ping();",
      },
    ],
    [
      'a plug-in loader',
      {
        'src/load.js': "import { mcp } from './server.js'; (await import(process.argv[2])).default(mcp);",
        'src/plug.js': "export default (m) => { m.tool('a', () => m.server.ping()); };",
      },
    ],
  ])('%s', (_name, files) => expect(tracedPings(files)).toBe(1));
});

test.each([
  ['a method of the same name', 'const server = { ping() {} }; server.ping();'],
  ['a name that shadows it', 'function f(mcp) { mcp.server.ping(); } f({ server: {} });'],
  ['the other half of a pair', 'const [a, b] = [mcp.server, { ping() {} }]; b.ping();'],
])('%s is not a server', (_name, code) => expect(tracedPings(code)).toBe(0));

test("an object's values are those that it holds, and nothing of `Object` itself", () => {
  const facts = factsOf(`${SERVER}for (const each of Object.values({ mcp })) use(each);`);
  const [, used] = facts.files[0].identifiersNamed('each');
  expect(facts.valuesOf(used).map(({ path }) => path)).toEqual(['McpServer()']);
});

test('a declared type stands in where no value arrives', () => {
  const facts = factsOf(`import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
    interface Deps { low: Pick<McpServer['server'], 'ping'> }
    export function check({ low }: Deps) { low.ping(); }`);
  expect(facts.sdkCalls(/^Server\(\)\.ping$/)).toHaveLength(1);
});

test('every handler of a large registry keeps its context, though a generic helper sees them all', () => {
  const tools = Array.from(
    { length: 400 },
    (_, index) => `add('t${index}', 'About', (extra) => extra.sendNotification(${index}));`,
  );
  const facts = factsOf(
    `${SERVER}function add(...args) { mcp.tool(args[0], args.at(-1)); }\n${tools.join('\n')}`.replace(
      'args[0], args.at(-1)',
      "'name', args.at(-1)",
    ),
  );
  expect(facts.sdkCalls(/^Context\.sendNotification$/)).toHaveLength(400);
});

describe('in a large program', () => {
  const filler = { 'src/filler.ts': `export const words = '${'word '.repeat(10)}';\n${'// padding\n'.repeat(60_000)}` };
  const namesRead = (files) =>
    [...factsOf({ ...filler, 'src/server.ts': SERVER, ...files }).flow.files].map(({ name }) => name).sort();
  const main = (code) =>
    `import { mcp } from './server.js'; import { words } from './filler.js';\nmcp.registerTool('a', {}, () => words);\n${code}`;

  test('a file that nothing of MCP reaches stays unread', () => {
    expect(namesRead({ 'src/main.ts': main('') })).toEqual(['src/main.ts', 'src/server.ts']);
  });

  test('a handler, and a container that the server goes through, are read', () => {
    const files = {
      'src/main.ts': main(
        "import { keep } from './box.js'; import { run } from './run.js'; keep(mcp); mcp.registerTool('b', {}, run);",
      ),
      'src/box.ts': 'export const keep = (thing) => thing;',
      'src/run.ts': 'export const run = (extra) => extra.authInfo;',
    };
    expect(namesRead(files)).toEqual(['src/box.ts', 'src/main.ts', 'src/run.ts', 'src/server.ts']);
  });

  test('the caller of a function that takes a server is found', () => {
    const files = {
      'src/tools.js': "export function addTools(server) { server.tool('a', () => {}); }",
      'src/main.ts': "import { mcp } from './server.js'; import { addTools } from './tools.js'; addTools(mcp);",
    };
    expect(factsOf({ ...filler, 'src/server.ts': SERVER, ...files }).sdkCalls(/\.tool$/)).toHaveLength(1);
  });

  test('an ask has everything read, since any effect counts', () => {
    expect(namesRead({ 'src/main.ts': main('mcp.server.listRoots();') })).toContain('src/filler.ts');
  });
});
