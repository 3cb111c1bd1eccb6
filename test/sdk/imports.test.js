import { posix } from 'node:path';
import { describe, expect, test } from 'vitest';
import { planMigration } from '../../codemods/plan.js';
import { review } from '../support/project.js';
import { manifest, moved, movedText, SERVER } from './support.js';

describe('an import of SDK 1', () => {
  test.each([
    [
      'splits by package and merges what meets',
      `import { McpServer } from '@1/server/mcp.js';\nimport { ToolSchema, type Tool } from '@1/types.js';\n`,
      `import { McpServer, type Tool } from '@server';\nimport { ToolSchema } from '@core';\n`,
    ],
    [
      'keeps the old name where it is exported or the new one is taken',
      `import { ErrorCode, McpError } from '@1/types.js'\nclass ProtocolError {}\nexport { ErrorCode, McpError, ProtocolError }\n`,
      `import {\n  ProtocolError as McpError,\n  ProtocolErrorCode,\n} from '@server'\nclass ProtocolError {}\nexport { ProtocolErrorCode as ErrorCode, McpError, ProtocolError }\n`,
    ],
    [
      'keeps the names of a re-export',
      `export { McpError, type ResourceTemplate } from '@1/types.js';\n`,
      `export {\n  ProtocolError as McpError,\n  type ResourceTemplateType as ResourceTemplate,\n} from '@server';\n`,
    ],
    [
      'keeps the names of export *',
      `export * from '@1/server/streamableHttp.js';\n`,
      `export * from '@node';\nexport { NodeStreamableHTTPServerTransport as StreamableHTTPServerTransport } from '@node';\n`,
    ],
    [
      'takes from a namespace what went elsewhere',
      `import * as t from '@1/types.js';\nexport const a: t.Tool = t.ToolSchema.parse(t.McpError);\n`,
      `import * as t from '@server';\nimport { ToolSchema } from '@core';\nexport const a: t.Tool = ToolSchema.parse(t.ProtocolError);\n`,
    ],
    [
      'moves in a type',
      `export type A = import('@1/types.js').JSONRPCError;\n`,
      `export type A = import('@server').JSONRPCErrorResponse;\n`,
    ],
    [
      'stays lazy',
      `export const a = import('@1/types.js').then(({ McpError, ToolSchema }) => [McpError, ToolSchema]);\n`,
      `export const a = Promise.all([import('@server'), import('@core')]).then(([server, core]) => ({ ...server, ...core })).then(({ ProtocolError: McpError, ToolSchema }) => [McpError, ToolSchema]);\n`,
    ],
    [
      'moves among several loaded at once',
      `const [{ Client }, io] = await Promise.all([import('@1/client'), import('@1/client/stdio.js')]);\nexport default [Client, io.StdioClientTransport];\n`,
      `const [{ Client }, io] = await Promise.all([import('@client'), import('@client/stdio')]);\nexport default [Client, io.StdioClientTransport];\n`,
    ],
    [
      'keeps comments, tabs and CRLF',
      `import {\r\n\tMcpError, // thrown\r\n\tToolSchema\r\n} from "@1/types.js";\r\nexport default {\r\n\ta: [McpError, ToolSchema]\r\n};\r\n`,
      `import {\r\n\tProtocolError // thrown\r\n} from "@server";\r\nimport { ToolSchema } from "@core";\r\nexport default {\r\n\ta: [ProtocolError, ToolSchema]\r\n};\r\n`,
    ],
  ])('%s', (_name, before, after) => {
    expect(movedText(before)).toBe(after);
  });

  test('moves as a compiler writes import()', () => {
    const load = (name) => `await Promise.resolve().then(() => __importStar(require('${name}')));\n`;
    const text = `const { StreamableHTTPServerTransport: T } = ${load('@1/server/streamableHttp.js')}`;
    expect(movedText(text, 'a.js')).toBe(`const { NodeStreamableHTTPServerTransport: T } = ${load('@node')}`);
  });

  test('moves in JSDoc', () => {
    const text = `/** @import { Tool } from '@1/types.js' */\n/** @type {import('@1/types.js').JSONRPCError} */\nexport let a;\n`;
    expect(movedText(text, 'a.js')).toBe(
      `/** @import { Tool } from '@server' */\n/** @type {import('@server').JSONRPCErrorResponse} */\nexport let a;\n`,
    );
  });
});

describe('an added import', () => {
  function added(name, text) {
    const reviewed = review({ [name]: text, 'sdk.js': `import '@modelcontextprotocol/server';\n` });
    const use = ({ facts, edit, imports }) => {
      const [marker] = facts.project.files.find((file) => file.name === name).identifiersNamed('HERE');
      edit.replace(marker, imports.add(marker, 'node:path', 'join'));
    };
    return planMigration(reviewed, [use]).changes.find(({ path }) => path.endsWith(name)).after;
  }

  test.each([
    [
      'a.cjs',
      `#!/usr/bin/env node\n'use strict';\nHERE();\n`,
      `#!/usr/bin/env node\n'use strict';\nconst { join } = require('node:path');\njoin();\n`,
    ],
    ['a.js', `#!/usr/bin/env node\nHERE()\n`, `#!/usr/bin/env node\nimport { join } from 'node:path'\n\njoin()\n`],
    [
      'a.js',
      `// Copyright Ann\n/** Runs. */\nHERE();\n`,
      `// Copyright Ann\nimport { join } from 'node:path';\n\n/** Runs. */\njoin();\n`,
    ],
    [
      'a.js',
      `import { basename, sep } from "node:path";\nHERE(basename, sep);\n`,
      `import { basename, join, sep } from "node:path";\njoin(basename, sep);\n`,
    ],
    [
      'a.js',
      `import { join } from 'node:path';\n(join) => HERE(join);\n`,
      `import { join, join as mcpJoin } from 'node:path';\n(join) => mcpJoin(join);\n`,
    ],
  ])('fits into %s: %j', (name, before, after) => {
    expect(added(name, before)).toBe(after);
  });
});

describe('package.json', () => {
  const dependenciesAfter = (files) => JSON.parse(moved(files)['package.json']);

  test('gains what SDK 1 brought along, and what only tests need as a dev dependency', () => {
    const after = dependenciesAfter({
      'package.json': manifest({}),
      'src/index.ts': `import cors from 'cors';\nimport { z } from 'zod';\n${SERVER}export default [cors, z];\n`,
      'test/a.test.ts': `import { Client } from '@1/client/index.js';\nexport default Client;\n`,
    });
    expect(after.dependencies).toEqual({ '@server': '~2.6.0', cors: '^2.8.5', zod: '^4.2.0' });
    expect(after.devDependencies).toEqual({ '@client': '~2.6.0' });
  });

  test('follows an override, and raises a zod 3 that lacks zod/v3', () => {
    const { dependencies } = dependenciesAfter({
      'package.json': manifest({ overrides: { 'zod-to-json-schema': '3.24.6' } }, { zod: '^3.23.0' }),
      'src/index.ts': `import { z } from 'zod';\n${SERVER}server.tool('a', { a: z.string() }, () => ({}));\n`,
    });
    expect(dependencies).toEqual({ '@server': '~2.6.0', zod: '^3.25.76', 'zod-to-json-schema': '3.24.6' });
  });

  test('raises ext-apps, with its peers', () => {
    const { dependencies } = dependenciesAfter({
      'package.json': manifest({}, { '@modelcontextprotocol/ext-apps': '^1.0.0', zod: '^4.1.0' }),
      'src/index.ts': `import { registerAppTool } from '@modelcontextprotocol/ext-apps/server';\n${SERVER}registerAppTool(server, 'a', {}, () => ({}));\n`,
    });
    expect(dependencies).toMatchObject({
      '@ext-apps': '^2.0.0',
      '@client': '~2.6.0',
      '@core': '~2.6.0',
      zod: '^4.2.0',
    });
  });
});

test('a client beside a server loads nothing of the runtime that needs Node', () => {
  const after = moved({
    'src/server.ts': `import { McpServer } from '@1/server/mcp.js';
import { StdioServerTransport } from '@1/server/stdio.js';
await new McpServer({ name: 'a', version: '1' }).connect(new StdioServerTransport());
`,
    'src/page.ts': `import { Client } from '@1/client/index.js';
import { ElicitRequestSchema } from '@1/types.js';
export const client = new Client({ name: 'a', version: '1' });
client.setRequestHandler(ElicitRequestSchema, async (request) => showForm(request));
`,
  });
  const loaded = new Set(after['src/page.ts'].match(/(?<=mcp-runtime\/)[\w/-]+/g));
  expect([...loaded].sort()).toEqual(['client/negotiation', 'client/sdk1', 'compat/loose-result']);
  for (const name of loaded) {
    const text = after[`src/mcp-runtime/${name}.ts`];
    expect(text).not.toMatch(/from 'node:|^import (?!type).*'@server/m);
    for (const next of text.match(/(?<=from ')\.[^']+(?=\.js')/g) ?? []) loaded.add(posix.join(name, '..', next));
  }
});

const WITH_TYPE = `import type { Tool } from '@1/types.js';\n${SERVER}export const tools: Tool[] = [];\n`;

test('types and values that come to share a module share a statement', () => {
  expect(movedText(WITH_TYPE)).toMatch(/^import \{ McpServer, type Tool \} from '@server';\nconst/);
});

test.each([
  ['src/other.ts', `import type { A } from 'a';\nimport { a } from 'a';\nexport const b: A = a;\n`],
  [
    'eslint.config.js',
    `export default [{ rules: { 'import/consistent-type-specifier-style': [2, 'prefer-top-level'] } }];\n`,
  ],
])('types keep their own statement where %s shows that habit', (name, text) => {
  const files = moved({ 'src/index.ts': WITH_TYPE, [name]: text });
  expect(files['src/index.ts']).toContain(`import type { Tool } from '@server';\nimport { McpServer } from '@server';`);
});

test('a file whose lines end in CR alone gives the same result, and keeps them', () => {
  const text = `import { StdioServerTransport } from '@1/server/stdio.js';\n${SERVER}// Go\nawait server.connect(new StdioServerTransport());\n`;
  expect(movedText(text.replaceAll('\n', '\r'))).toBe(movedText(text).replaceAll('\n', '\r'));
});

test.each([
  [`import express from 'express';\nexpress();`, '4.21.2', '^4.21.2'],
  [`import express from 'express';\nexpress();`, '5.1.0', '^5.2.1'],
  [`import { createMcpExpressApp } from '@1/server/express.js';\ncreateMcpExpressApp();`, '4.21.2', '^5.2.1'],
])('an undeclared package keeps the major that the code ran on: %s %s', (code, version, range) => {
  const lock = JSON.stringify({ packages: { 'node_modules/express': { version } } });
  const after = moved({ 'package-lock.json': lock, 'src/index.ts': SERVER, 'src/app.ts': `${code}\n` });
  expect(JSON.parse(after['package.json']).dependencies.express).toBe(range);
});

test.each([
  ['# yarn lockfile v1\n', undefined, { '**/@node/@hono/node-server': '^1.19.9' }],
  ['# yarn lockfile v1\n', { node: '>=24' }, undefined],
  ['__metadata:\n  version: 8\n', undefined, undefined],
])('Yarn gets an HTTP adapter that it will install: %j, %j', (lock, engines, resolutions) => {
  const source = `export { StreamableHTTPServerTransport } from '@1/server/streamableHttp.js';\n`;
  const after = moved({ 'package.json': manifest({ engines }), 'yarn.lock': lock, 'src/index.ts': source });
  expect(JSON.parse(after['package.json']).resolutions).toEqual(resolutions);
});
