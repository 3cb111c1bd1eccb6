import { expect, test } from 'vitest';
import { sandbox } from '../cli/run.js';
import { MANIFEST, migrate } from '../support/project.js';
import { IMPORT_SDK, SDK } from './scratch.js';

const SERVER = `${IMPORT_SDK}export const server = new McpServer({ name: 'a', version: '1' });\n`;
const manifestWith = (dependencies) => JSON.stringify({ name: 'a', type: 'module', dependencies });
const blockersOf = ({ review }) => review.blockers.map(({ node, message }) => `${node.file.name} ${message}`);

test.each([
  ['src/App.vue', `<template><p /></template>\n<script setup lang="ts">\n${IMPORT_SDK}</script>\n`],
  ['src/App.svelte', `<script>\r\n${IMPORT_SDK}</script>\r\n`],
  ['src/page.astro', `---\n${IMPORT_SDK}---\n<p />\n`],
  ['index.html', `<script type="module">${IMPORT_SDK}</script>\n`],
])('%s is named, and keeps SDK 1 in place', (name, text) => {
  const plan = migrate({ 'src/index.ts': SERVER, [name]: text });
  expect(plan.changes).toEqual([]);
  expect(blockersOf(plan)).toEqual([expect.stringContaining(`${name} A script in this file imports SDK 1`)]);
});

test('an extensionless script is migrated; a page or a shell script that only shows an import is left alone', () => {
  const others = { 'docs/a.vue': `<template><pre>${IMPORT_SDK}</pre></template>`, run: `#!/bin/sh\n# ${IMPORT_SDK}` };
  const plan = migrate({ 'bin/serve': `#!/usr/bin/env node\n${SERVER}`, ...others });
  expect(blockersOf(plan)).toEqual([]);
  expect(plan.files).toMatchObject({
    ...others,
    'bin/serve': expect.stringContaining("'@modelcontextprotocol/server'"),
  });
});

test.each([
  [{}, SERVER.replace(SDK, `npm:${SDK}@1.20.0`), 'by an `npm:` specifier'],
  [{ mcp: `npm:${SDK}@^1.20.0` }, SERVER.replace(SDK, 'mcp'), '`mcp` is an `npm:` alias'],
  [{ [SDK]: 'npm:@acme/sdk@1' }, SERVER, 'takes SDK 1 from `npm:@acme/sdk@1`'],
  [{ [SDK]: 'github:acme/typescript-sdk#fix' }, SERVER, 'takes SDK 1 from `github:'],
])('the SDK under another name is named: %j', (dependencies, source, message) => {
  const { status, stdout } = sandbox({ 'package.json': manifestWith(dependencies), 'src/index.ts': source }).run([]);
  expect([status, stdout]).toEqual([1, expect.stringContaining(message)]);
  expect(stdout).toContain('Nothing to change.');
});

test.each(['package.json', 'tsconfig.json', 'nested/package.json'])('a UTF-16 %s is named', (name) => {
  const { status, stderr } = sandbox({
    'src/index.ts': SERVER,
    [name]: Buffer.from(`\uFEFF${MANIFEST}`, 'utf16le'),
  }).run([]);
  expect([status, stderr]).toEqual([2, expect.stringContaining(`${name} is UTF-16. Save it as UTF-8.`)]);
});

test('a dependency is added where it is imported, and not where it is mentioned', () => {
  const mentions = [
    "// import express from 'express';",
    "export const starter = `import { Client } from '@modelcontextprotocol/client';`;",
    "export const letters = Array.from('hono');",
  ];
  const { files } = migrate({ 'src/index.ts': SERVER + mentions.join('\n'), 'src/web.ts': "import 'cors';\n" });
  expect(Object.keys(JSON.parse(files['package.json']).dependencies).sort()).toEqual([
    '@modelcontextprotocol/server',
    'cors',
    'zod',
  ]);
});

test('a shrinkwrap file that has gone stale is named', () => {
  const { stdout } = sandbox({ 'src/index.ts': SERVER, 'npm-shrinkwrap.json': '{}' }).run([]);
  expect(stdout).toContain('npm-shrinkwrap.json is out of date');
});
