import { expect, test } from 'vitest';
import { manifest, SERVER, spelledOut } from '../sdk/support.js';
import { findings, migrate } from '../support/project.js';

const found = (files) => findings('no-sdk-v1-import', spelledOut(files));
const library = (name, dependency) => ({
  [`node_modules/${name}/package.json`]: JSON.stringify({ name, peerDependencies: { [dependency]: '*' } }),
  'src/index.ts': `import { watch } from '${name}';\n${SERVER}watch({ server });\n`,
});

test('reports each import as one that the migration moves', () => {
  expect(found(`${SERVER}const io = require('@1/server/stdio.js');\n// '@1/types.js'\n`)).toMatchObject([
    { line: 1, remedy: undefined },
    { line: 3, remedy: undefined },
  ]);
});

test.each([
  ['WebSocketClientTransport', `import { WebSocketClientTransport as T } from '@1/client/websocket.js';\nnew T();\n`],
  ['as a whole', `import * as types from '@1/types.js';\nconsole.log(types);\n`],
  ['`fastmcp` owns', `import { FastMCP } from 'fastmcp';\n${SERVER}new FastMCP();\n`],
  ['`watcher` is given', library('watcher', '@modelcontextprotocol/sdk')],
  ['@hono/mcp', `import { T } from '@hono/mcp';\n${SERVER}await server.connect(new T());\n`],
  ['cannot be read', { 'src/index.ts': SERVER, 'src/broken.ts': `import { A } from '@1/types.js';\nconst = 1;\n` }],
  ['at run time', `const base = '@1/server';\nawait import(base + '/mcp.js');\n`],
  [
    'made elsewhere',
    `import type { McpServer } from '@1/server/mcp.js';\nexport const add = (to: McpServer, ...args) => to.tool(...args);\n`,
  ],
  ['may intercept', `${SERVER}Object.assign(server.server, { setRequestHandler: guarded });\n`],
  ['private method', `${SERVER}server._createRegisteredTool = guarded;\n`],
  ['abstract methods', `import { Protocol } from '@1/shared/protocol.js';\nexport class Peer extends Protocol {}\n`],
  [
    'would lose those requests',
    {
      'package.json': manifest({}, { '@modelcontextprotocol/sdk': '1.29.0' }),
      'src/index.ts': `${SERVER.replace('})', '}, { capabilities: { tools: {} } })')}server.server.fallbackRequestHandler = relay;\n`,
    },
  ],
  ...[
    ['patches/@modelcontextprotocol+sdk+1.29.0.patch', {}],
    [
      'fixes/@modelcontextprotocol+sdk+1.29.0+001+a.patch',
      { scripts: { postinstall: 'patch-package --patch-dir fixes' } },
    ],
    ['a.patch', { pnpm: { patchedDependencies: { '@modelcontextprotocol/sdk@1.29.0': 'a.patch' } } }],
    ['b.patch', { patchedDependencies: { '@modelcontextprotocol/sdk': 'b.patch' } }],
    [
      '.yarn/c.patch',
      {
        resolutions: {
          '@modelcontextprotocol/sdk@^1.29.0': 'patch:@modelcontextprotocol/sdk@npm%3A1.29.0#~/.yarn/c.patch',
        },
      },
    ],
    [
      'd.patch',
      {},
      {
        'pnpm-workspace.yaml': `patchedDependencies:\r\n  zod: z.patch\r\n  '@modelcontextprotocol/sdk@1.29.0': d.patch\r\n`,
      },
    ],
    ['package.json', { scripts: { postinstall: 'sed -i s/a/b/ node_modules/@modelcontextprotocol/sdk/a.js' } }],
    [
      'fix.js',
      { scripts: { postinstall: 'node fix.js' } },
      { 'fix.js': `fs.writeFileSync(join('node_modules', '@modelcontextprotocol', 'sdk', 'a.js'), '');` },
    ],
  ].map(([name, fields, files]) => [
    `patched by ${name},`,
    { [name]: '', 'package.json': manifest(fields), 'src/index.ts': SERVER, ...files },
  ]),
  ['misses some', `${SERVER}server.server.request = logged;\n`],
  ...['ToolSchema.extend({ a: z.string() })', 'z.object({ tool: ToolSchema })'].map((schema) => [
    'combines zod 3',
    `import { ToolSchema } from '@1/types.js';\nimport { z } from 'zod/v3';\nexport const Own = ${schema};\n`,
  ]),
  [
    '`helper` needs zod 3',
    {
      'package.json': manifest({}, { helper: '1.0.0', zod: '^3.25.0' }),
      'package-lock.json': '{ "packages": { "node_modules/helper": { "peerDependencies": { "zod": "^3.0.0" } } } }',
      'src/index.ts': `import { z } from 'zod/v4';\n${SERVER}server.tool('a', { b: z.string() }, () => ({}));\n`,
    },
  ],
  [
    'may intercept',
    `${SERVER}new Proxy(server.server, { get: (real, key) => key === 'setRequestHandler' && guarded });\n`,
  ],
  [
    'needs zod 4',
    {
      'package.json': manifest({}, { '@modelcontextprotocol/ext-apps': '^1.0.0', zod: '^3.25.0' }),
      'src/index.ts': `import { App } from '@modelcontextprotocol/ext-apps';\n${SERVER}new App();\n`,
    },
  ],
])('keeps the package whole on SDK 1: %s', (cause, files) => {
  const pins = found(files).filter(({ remedy }) => remedy);
  expect(pins.map(({ message }) => message)).toContainEqual(expect.stringContaining(cause));
  expect(migrate(spelledOut(files)).changes.filter(({ after }) => /\/server["']/.test(after))).toEqual([]);
});

test.each([
  ['a library that is on SDK 2', library('mcp-watcher', '@modelcontextprotocol/server')],
  ['a library that takes any object', library('awilix', 'tslib')],
  [
    'a patch of another package',
    { 'patches/other++@modelcontextprotocol+sdk+1.0.0.patch': '', 'src/index.ts': SERVER },
  ],
  ['a removed name that nothing uses', `import { getCompleter } from '@1/server/completable.js';\n`],
])('lets %s pass', (_name, files) => {
  expect(found(files).filter(({ remedy }) => remedy)).toEqual([]);
});

test('pins the workspace packages that share a server with a pinned one, and no other', () => {
  const { changes } = migrate(
    spelledOut({
      'package.json': JSON.stringify({ private: true, workspaces: ['*'] }),
      'app/package.json': manifest({ name: 'app' }, { tools: '*' }),
      'app/index.js': `import { add } from 'tools';\n${SERVER}add(server);\nserver.experimental.tasks;\n`,
      'tools/package.json': manifest({ name: 'tools', main: 'index.js' }),
      'tools/index.js': `import '@1/types.js';\nexport const add = (server) => server.tool('a', () => ({}));\n`,
      'other/package.json': manifest({ name: 'other' }),
      'other/index.js': SERVER,
    }),
  );
  expect(changes.map(({ path }) => path.split(/[\\/]/).at(-2))).toEqual(['other', 'other']);
});
