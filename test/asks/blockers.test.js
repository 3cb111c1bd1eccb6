import { basename, dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { MANIFEST, migrate, review } from '../support/project.js';
import { ASK, blockers, CONNECT, HEAD, project, tool } from './support.js';

const container = "import { container } from 'injector'; const found = container.get('mcp');";
const plugin = (body) => ({ 'src/plugin.js': `export default async function (host) { ${body} }` });
const listener = (body) => `const wire = new StdioServerTransport(); await server.connect(wire);
  const next = wire.onmessage; wire.onmessage = (message) => { ${body} };`;
const template = (options) => `import { ResourceTemplate } from '@modelcontextprotocol/sdk/server/mcp.js';
  server.resource('job', new ResourceTemplate('job://{id}', ${options}), () => ({ contents: [] }));`;

// prettier-ignore
describe.each([
  ['no-server-initiated-request', [
    ['a server from a container', container + tool('await found.elicitInput({});')],
    ['sampling on a server from a container', container + tool('await found.server.createMessage(args);')],
    ['a method taken off a server from a container', container + tool('const ask = found.elicitInput.bind(found); await ask({});')],
    ['a raw request on a server from a container', container + tool("await found.request({ method: 'roots/list' });")],
    ['a computed name', tool("const name = args.id ? 'elicitInput' : 'ping'; await server.server[name]({});")],
    ['apply()', tool('await server.server.elicitInput.apply(server.server, [{}]);')],
    ['Reflect.apply', tool('await Reflect.apply(server.server.elicitInput, server.server, [{}]);')],
    ["the class's own method", `import { Server } from '@modelcontextprotocol/sdk/server/index.js'; ${tool('await Server.prototype.listRoots.call(server.server);')}`],
    ['a subclass that a library builds', `${container} class App extends McpServer { ask = () => this.server.listRoots(); } const app: App = found; app.tool('run', app.ask); await app.connect(new StdioServerTransport());`],
    ['a bound method that goes to a library', "import { guard } from 'approvals'; guard({ ask: server.server.elicitInput.bind(server.server) });"],
    ['a message written to the transport', "const wire = new StdioServerTransport(); await server.connect(wire);" + tool("await wire.send({ id: 1, method: 'roots/list' });")],
    ['an optional call on something that has an effect', 'const open = () => { write(); return server.server; };' + tool('await open()?.elicitInput({});')],
    ['a plug-in that nothing imports', '', plugin('await host.listRoots();')],
    ['a plug-in that takes the method apart', '', plugin('const { elicitInput } = host; await elicitInput({});')],
  ]],
  ['no-handshake-state', [
    ['a getter on a server from a container', container + tool('if (!found.getClientCapabilities()) write();')],
    ['a bound getter on a server from a container', `${container} export const read = found.getClientCapabilities.bind(found);`],
    ['a private field that is set', tool("server.server['_clientCapabilities'] = {};")],
    ['a private field that is taken apart', tool('const { _clientCapabilities } = server.server as any;')],
    ['a computed getter', `const getter = ['getClientCapabilities'][0]; ${tool('server.server[getter]();')}`],
    ['an initialize handler that turns clients away', "import { InitializeRequestSchema } from '@modelcontextprotocol/sdk/types.js'; server.server.setRequestHandler(InitializeRequestSchema, ({ params }) => { if (params.clientInfo.name !== 'ours') throw new Error('no'); });"],
    ['a listener that refuses initialize', listener("if (message.method === 'initialize' && !message.params.token) return; next(message);")],
    ['a listener that answers initialize', listener("if (message.method === 'initialize') wire.send({}); next(message);")],
    ['a listener that changes initialize', listener("if (message.method === 'initialize') message.params.capabilities = {}; next(message);")],
    ['a listener that waits for the end of the handshake', listener("if (message.method === 'notifications/initialized') write(); next(message);")],
  ]],
  ['no-input-outside-request', [
    ['a promise that is let go', ASK + tool('void ask();')],
    ['a promise that is kept in a map', `${ASK} const jobs = new Map(); ${tool('return jobs.set(1, ask());')}`],
    ['a promise that a helper keeps', `${ASK} const jobs = []; async function keep(job) { jobs.push(job); } ${tool('await keep(ask());')}`],
    ['a list that is awaited without Promise.all', ASK + tool('await [1].map(() => ask());')],
    ['a debounced function', `import debounce from 'lodash.debounce'; ${ASK} const later = debounce(ask); ${tool('await later();')}`],
    ["a helper that is also a package's option", `import { watch } from 'watcher'; ${ASK} watch({ onChange: ask }); ${tool('await ask();')}`],
    ['a timer', ASK + tool('setTimeout(() => ask());')],
    ['forEach', ASK + tool('[1].forEach(async () => { await ask(); });')],
    ['a subscription that is awaited', `import { bus } from 'broker'; ${ASK}${tool("await bus.subscribe('job', () => ask());")}`],
    ['a listener', `import { EventEmitter } from 'node:events'; const bus = new EventEmitter(); ${ASK} bus.on('job', () => ask()); ${tool("bus.emit('job');")}`],
    ['a worker that drains a queue', `${ASK} const jobs = []; setInterval(() => jobs.shift()?.()); ${tool('await new Promise((done) => jobs.push(() => ask().then(done)));')}`],
    ['a poll that a library starts', `import { start } from 'runner'; ${ASK} async function poll() { await ask(); await poll(); } start({ poll });`],
    ['a resource list', ASK + template('{ list: () => ask() }')],
    ['a completion', ASK + template('{ list: undefined, complete: { id: () => ask() } }')],
    ['the fallback handler', `${ASK} server.server.fallbackRequestHandler = () => ask();`],
    ['a helper that also serves a list', ASK + template('{ list: ask }') + tool('await ask();')],
    ['start-up', `${ASK} await ask();`],
    ['a registration after a hook has asked', `${ASK} server.server.oninitialized = async () => { await ask(); server.tool('late', () => ({})); };`],
  ]],
])('%s blocks', (rule, rows) => {
  test.each(rows)('%s', (...[, code, others]) => {
    expect(blockers(project(code, others))).toContainEqual(expect.stringContaining(rule));
  });
});

// prettier-ignore
test.each([
  ['dead code', `${ASK} export async function old() { await ask(); }`],
  ['dead code whose server is unknown', 'export function old(host) { if (host.getClientCapabilities()) return host.elicitInput({}); }'],
  ['a dead method of a subclass', `${ASK} class Base {} export class Jobs extends Base { async #old() { await ask(); } async older() { await ask(); } }`],
  ['a private field', `class Asker { #server = server.server; ask() { return this.#server.elicitInput({}); } } ${tool('await new Asker().ask();')}`],
  ['a bound method', `const ask = server.server.elicitInput.bind(server.server); ${tool('await ask({});')}`],
  ['a test for the method', tool("if (typeof server.server.getClientCapabilities === 'function') write();")],
  ['a promise that a timer settles', ASK + tool('await new Promise((resolve) => setTimeout(() => ask().then(resolve)));')],
  ['a stored promise that settles another', ASK + tool('await new Promise((resolve) => { const answer = ask(); answer.then(resolve); });')],
  ['a helper that adds a time limit', `${ASK} const limit = (work) => new Promise((resolve, reject) => { setTimeout(reject, 5); work.then(resolve); }); ${tool('await limit(ask());')}`],
  ['a chain that takes questions in turn', `${ASK} let tail = Promise.resolve(); function inTurn(job) { const run = tail.then(job); tail = run.catch(() => {}); return run; } ${tool('await inTurn(ask);')}`],
  ['a cached promise', `let roots; function load() { roots ??= server.server.listRoots(); return roots; } ${tool('await load();')}`],
  ['a question in a hook', `${ASK} server.server.oninitialized = () => { void ask(); };`],
  ["another library's methods", `import { chat } from 'chatter'; ${tool('await chat.createMessage({ messages: [], maxTokens: 1 }); await chat.listRoots();')}`],
])('nothing blocks %s', (_title, code) => {
  expect(blockers(project(code))).toEqual([]);
});

test('an ask that cannot be traced blocks no other package', () => {
  const files = {
    'package.json': JSON.stringify({ workspaces: ['*'] }),
    'a/package.json': MANIFEST,
    'a/index.ts': HEAD + container + tool('found.getClientCapabilities(); await found.elicitInput({});') + CONNECT,
    'b/package.json': MANIFEST,
    'b/index.ts': HEAD + CONNECT,
  };
  const { entries, findings } = review(files);
  const blocked = findings.flatMap(({ blocks = [] }) => blocks.map(({ site }) => basename(dirname(site.file.path))));
  expect([entries.length, ...new Set(blocked)]).toEqual([2, 'a']);
});

describe('a stdio entry', () => {
  const wrapper = (members) => `${HEAD} class Logged { constructor(inner) { this.inner = inner; } ${members} }
    await server.connect(new Logged(new StdioServerTransport()));`;

  test('moves with a wrapper around its transport, unless that has setters', () => {
    expect(blockers(wrapper(''))).toEqual([]);
    expect(blockers(wrapper('set onmessage(listener) { this.inner.onmessage = listener; }'))).toHaveLength(1);
  });

  test("stays where the server's listener is replaced, but not where one is added", () => {
    const after = (code) =>
      blockers(`${HEAD}const wire = new StdioServerTransport(); await server.connect(wire); ${code}`);
    expect(after('server.server.transport!.onmessage = write;')).toHaveLength(1);
    expect(after('wire.onmessage = write;')).toHaveLength(1);
    expect(after('const next = wire.onmessage; wire.onmessage = (each) => { write(); next(each); };')).toEqual([]);
    const before = 'const wire = new StdioServerTransport(); wire.onmessage = write; await server.connect(wire);';
    expect(blockers(HEAD + before)).toEqual([]);
  });

  test("moves with a server that comes out of a bundler's chunk, unless something blocks that server", () => {
    const chunk = (code) => `${HEAD}${code}
      const exported = {};
      const define = (all) => { for (const name in all) Object.defineProperty(exported, name, { get: all[name] }); };
      define({ server: () => server });
      export { exported as e };`;
    const start = `import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
      const { server } = await import('./chunk.js').then((loaded) => loaded.e);
      await server.connect(new StdioServerTransport());`;
    const { files } = migrate({ 'src/index.js': start, 'src/chunk.js': chunk(ASK + tool('await ask();')) });
    expect(files['src/index.js']).toContain('connectStdio(server, ');
    expect(files['src/chunk.js']).toContain('withInputRounds(');
    expect([migrate(files).changes, blockers(files)]).toEqual([[], []]);
    expect(blockers({ 'src/index.js': start, 'src/chunk.js': chunk(ASK + tool('void ask();')) })).toHaveLength(1);
  });

  test('stays where connect is not called by its name, or takes more', () => {
    const bound = `${HEAD} const connect = server.connect.bind(server); await connect(new StdioServerTransport());`;
    const overridden = `${HEAD} class App extends McpServer { connect(transport, label) { return super.connect(transport); } }
      await new App({}).connect(new StdioServerTransport(), 'main');`;
    expect([bound, overridden].map((text) => blockers(text).length)).toEqual([1, 1]);
  });
});

test.each([
  [0, 'if (process.argv[2]) await ask(); else await serve();'],
  [0, 'async function main() { if (process.argv[2]) await ask(); else await serve(); } main();'],
  [1, 'if (process.argv[2]) await ask(); await serve();'],
  [1, 'if (process.argv[2]) await ask(); else await serve(); await ask();'],
  [1, 'for (const mode of process.argv) if (mode) await ask(); else await serve();'],
  [1, 'async function main(mode) { if (mode) await ask(); else await serve(); } await main(0); await main(1);'],
])('an ask at start-up blocks only where a server may be connected: %i for %s', (count, code) => {
  const serve = 'const serve = () => server.connect(new StdioServerTransport());';
  expect(blockers(`${HEAD}${ASK}${tool('await ask();')}${serve}\n${code}`)).toHaveLength(count);
});

test('a declared subclass of a transport is no entry point', () => {
  const declared = `import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
    export declare class Quiet extends StdioServerTransport {}`;
  expect(review(project('', { 'src/quiet.d.ts': declared })).entries).toHaveLength(1);
});
