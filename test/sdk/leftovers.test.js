import { expect, test } from 'vitest';
import { migrate } from '../support/project.js';
import { manifest, moved, SERVER, spelledOut } from './support.js';

const SDK = '@modelcontextprotocol/sdk';
const SOURCE = {
  'src/index.ts': `import { StdioServerTransport } from '@1/server/stdio.js';
import { ToolSchema } from '@1/types.js';
${SERVER}console.error(ToolSchema.parse({}));
await server.connect(new StdioServerTransport());
`,
};

test.each([
  [`{ external: ['pg', '${SDK}'] }`, `{ external: ['pg', '@core', '@server'] }`],
  [`{ noExternal: [\n  '${SDK}',\n  'pg',\n] }`, `{ noExternal: [\n  '@core',\n  '@server',\n  'pg',\n] }`],
  [`{ external: ['${SDK}', '${SDK}/*'] }`, `{ external: ['@core', '@core/*', '@server', '@server/*'] }`],
  [
    `{ external: ['@1/types.js', 'pg', '@1/server/mcp.js'] }`,
    `{ external: ['@core', '@server', '@server/stdio', 'pg'] }`,
  ],
  [`{ serverExternalPackages: ['${SDK}'] }`, `{ serverExternalPackages: ['@core', '@server'] }`],
  [
    String.raw`{ external: [/^@modelcontextprotocol\/sdk(\/.*)?$/] }`,
    String.raw`{ external: [/^@modelcontextprotocol\/(core|server)(\/|$)/] }`,
  ],
  [`{ keywords: ['${SDK}'], external: [] }`, `{ keywords: ['${SDK}'], external: [] }`],
])('a build script with %s', (before, after) => {
  const files = moved({ ...SOURCE, 'build.mjs': `export default ${before};\n` });
  expect(files['build.mjs']).toBe(`export default ${after.replace(SDK, '@sdk')};\n`);
});

test.each([
  [`esbuild a.ts --external:${SDK} --bundle`, 'esbuild a.ts --external:@core --external:@server --bundle'],
  [`bun build a.ts --external '${SDK}'`, `bun build a.ts --external '@core' --external '@server'`],
  [`esbuild "--external:${SDK}"`, 'esbuild "--external:@core" "--external:@server"'],
  [`tsup --external pg,${SDK}`, 'tsup --external pg,@core,@server'],
])('the script %s', (build, expected) => {
  const files = { ...SOURCE, 'package.json': manifest({ scripts: { build } }) };
  expect(JSON.parse(moved(files)['package.json']).scripts.build).toBe(expected);
  expect(migrate(spelledOut(files)).notes.filter(({ message }) => message.includes(SDK))).toEqual([]);
});

test('a list in package.json', () => {
  const files = moved({ ...SOURCE, 'package.json': manifest({ tsup: { noExternal: [SDK, 'pg'] } }) });
  expect(JSON.parse(files['package.json']).tsup.noExternal).toEqual(['@core', '@server', 'pg']);
});

test('a function keeps the package on SDK 1 until it covers SDK 2', () => {
  const withTest = (more) => {
    const config = `export default { external: (id) => id.startsWith('${SDK}')${more} };\n`;
    return migrate(spelledOut({ ...SOURCE, 'rollup.config.js': config }));
  };
  expect(withTest('').changes).toEqual([]);
  expect(withTest('').review.blockers.map(({ message }) => message)).toEqual([expect.stringContaining('bundler')]);
  expect(withTest(` || id.startsWith('@modelcontextprotocol/server')`).review.blockers).toEqual([]);
});

const mapper = (target) => `export default { moduleNameMapper: { '^${SDK}/(.*)$': '${target}' } };\n`;

test.each([
  [`__mocks__/${SDK}/types.js`, 'export const ToolSchema = {};\n', 1],
  ['jest.config.js', mapper('<rootDir>/test/sdk.js'), 1],
  ['jest.config.js', mapper(`<rootDir>/node_modules/${SDK}/dist/cjs/$1`), 0],
])('a mock by way of %s is left to a person, in each run', (name, text, count) => {
  const first = migrate(spelledOut({ ...SOURCE, [name]: text }));
  expect(first.files['src/index.ts']).toContain('connectStdio');
  const second = migrate(first.files);
  expect([first.review.blockers.length, second.review.blockers.length, second.changes]).toEqual([count, count, []]);
});

test.each([
  [`expect(readFileSync('src/index.ts', 'utf8')).toContain('${SDK}/server');`, 1],
  [`assert.ok(require('../package.json').dependencies['${SDK}']);`, 1],
  [`expect(readFileSync('src/view.ts', 'utf8')).not.toContain('${SDK}');`, 0],
  [`expect(format('${SDK}')).toBe('sdk');`, 0],
])('the test %s', (line, count) => {
  const first = migrate(spelledOut({ ...SOURCE, 'test/a.test.js': `test('a', () => {\n  ${line}\n});\n` }));
  const second = migrate(first.files);
  expect([first.review.blockers.length, second.review.blockers.length, second.changes]).toEqual([count, count, []]);
});

test.each([
  ['2.0.0', 1],
  ['^2.0.0', 0],
])('a dependency that wants SDK %s as a peer', (range, count) => {
  const packages = { 'node_modules/kit': { peerDependencies: { '@modelcontextprotocol/server': range } } };
  const files = { 'package.json': manifest({}, { kit: '^1.0.0' }), 'package-lock.json': JSON.stringify({ packages }) };
  expect(migrate(spelledOut({ ...SOURCE, ...files, 'src/kit.ts': `import 'kit';\n` })).review.blockers).toHaveLength(
    count,
  );
});

test('the peer of a dependency that nothing loads is overridden', () => {
  const files = moved({ ...SOURCE, 'package.json': manifest({}, { agents: '^0.21.0' }) });
  expect(JSON.parse(files['package.json']).overrides).toEqual({ agents: { '@core': '~2.6.0', '@server': '~2.6.0' } });
});

test('a package that moved by hand keeps its ranges', () => {
  const files = {
    'package.json': JSON.stringify({ peerDependencies: { '@modelcontextprotocol/server': '^2.0.0' } }),
    'src/index.ts': `export { McpServer } from '@modelcontextprotocol/server';\n`,
  };
  expect(migrate(files).changes).toEqual([]);
});

const SOCKET = `import { McpServer } from '@1/server/mcp.js';
import net from 'node:net';
class Socket { async start() {} async send() {} async close() { CLOSE } }
const make = () => new McpServer({ name: 'a', version: '1' });
const shared = make();
`;
const HELPER = `export function open(server: McpServer) { return server.connect(new Socket()); }
export function close(server: McpServer) { return server.close(); }`;

test.each([
  [`net.createServer(() => shared.connect(new Socket()));`, '', '1.12.0', 1],
  [`net.createServer().on('connection', () => make().connect(new Socket()));`, '', '1.12.0', 0],
  [`await shared.connect(new Socket());`, '', '1.12.0', 0],
  [HELPER, '', '1.12.0', 1],
  [HELPER, 'this.onclose?.();', '1.12.0', 0],
  [HELPER, '', '1.26.0', 0],
])("a transport of one's own: %s %s %s", (use, close, release, count) => {
  const files = {
    'package.json': manifest({}, { [SDK]: release }),
    'src/index.ts': `${SOCKET.replace('CLOSE', close)}${use}\n`,
  };
  expect(migrate(spelledOut(files)).review.blockers).toHaveLength(count);
});

test.each([
  ['^4.9.5', 1],
  ['^5.0.0', 0],
])('TypeScript %s', (typescript, count) => {
  const files = { ...SOURCE, 'package.json': manifest({ devDependencies: { typescript } }) };
  expect(migrate(spelledOut(files)).review.blockers).toHaveLength(count);
});

test('an import of the main module, which SDK 1 lacks, is named as such', () => {
  const { review } = migrate(`import type { Tool } from '${SDK}';\nexport const tools: Tool[] = [];\n`);
  expect(review.blockers.map(({ message }) => message)).toEqual([expect.stringContaining('no main module')]);
});
