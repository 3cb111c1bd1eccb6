import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ASK, HELP_DESK, httpServer } from '../report/samples.js';
import { layOut, writeTree } from '../support/project.js';
import { eslintIn, VERSIONS } from './eslint.js';
import { CORS_LIST, ERROR_CODES } from './samples.js';

const OLD_IMPORT = "import '@modelcontextprotocol/sdk/types.js';\n";
/** It has no types and imports nothing, so only its callers show what `peer` is. */
const HELPER = 'export const check = (peer) => peer.ping();\n';
const caller = (from) => `import { Server } from '@modelcontextprotocol/server';
import { check } from '${from}';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
const server = new Server({ name: 'a', version: '1' });
server.setRequestHandler('tools/list', () => ({ tools: check(server) ? [] : [] }));
await server.connect(new StdioServerTransport());
`;

const idsOf = ([{ messages }]) => messages.map(({ ruleId, message }) => ruleId?.replace('mcp-migrate/', '') ?? message);

describe.each(VERSIONS)('ESLint %i', (_version, ESLint) => {
  function open(files, options) {
    const dir = layOut(files);
    const eslint = eslintIn(dir, { ESLint, ...options });
    const lint = (filePath, text) => (text ? eslint.lintText(text, { filePath }) : eslint.lintFiles(filePath));
    return { dir, eslint, lint, ids: async (...args) => idsOf(await lint(...args)) };
  }

  test('names the command for what --fix cannot do', async () => {
    const [{ messages, output }] = await open(HELP_DESK, { fix: true }).lint('src/confirm.ts');
    const ask = messages.find(({ ruleId }) => ruleId === 'mcp-migrate/no-server-initiated-request');
    expect(ask.message).toMatch(/MCP9005.*`npx mcp-migrate \.` fixes this/);
    expect(output).toBeUndefined();
  });

  test('strict makes errors of the warnings', async () => {
    const count = async (preset) => (await open(HELP_DESK, { preset }).lint('src/confirm.ts'))[0];
    const [recommended, strict] = [await count('recommended'), await count('strict')];
    expect(recommended.warningCount).toBeGreaterThan(0);
    expect(strict).toMatchObject({ warningCount: 0, errorCount: recommended.messages.length });
  });

  test('follows unsaved text, and lets go of it', async () => {
    const { ids } = open({ 'helper.js': HELPER, 'main.js': caller('./helper.js'), 'plain.js': 'export {};' });
    expect(await ids('helper.js')).toEqual(['no-removed-feature']);
    expect(await ids('helper.js', 'export const check = () => true;')).toEqual([]);
    expect(await ids('helper.js')).toEqual(['no-removed-feature']);
    expect(await ids('main.js', 'export {};')).toEqual([]);
    expect(await ids('helper.js')).toEqual(['no-removed-feature']);
    expect(await ids('plain.js', 'export const edited = 1;')).toEqual([]);
    expect(await ids('plain.js', OLD_IMPORT)).toEqual(['no-sdk-v1-import']);
    expect(await ids('never/saved.js', OLD_IMPORT)).toEqual(['no-sdk-v1-import']);
    expect(await ids(undefined, OLD_IMPORT)).toEqual(['no-sdk-v1-import']);
  });

  test.each([0, 150])('follows other files that come, change and go, among %i more', async (count) => {
    const filler = Array.from({ length: count }, (_, index) => [`lib/file-${index}.js`, 'export {};']);
    const { dir, ids } = open({ 'helper.js': HELPER, ...Object.fromEntries(filler) });
    expect(await ids('helper.js')).toEqual([]);
    writeTree(dir, { 'new/main.js': caller('../helper.js') });
    expect(await ids('helper.js')).toEqual(['no-removed-feature']);
    writeTree(dir, { 'new/main.js': caller('../absent.js') });
    expect(await ids('helper.js')).toEqual([]);
    writeTree(dir, { 'new/main.js': caller('../helper.js') });
    expect(await ids('helper.js')).toEqual(['no-removed-feature']);
    rmSync(join(dir, 'new/main.js'));
    expect(await ids('helper.js')).toEqual([]);
  });

  test('sees callers in another package of the workspace', async () => {
    const { ids } = open({
      'package.json': '{ "workspaces": ["packages/*"] }',
      'packages/helper/package.json': '{ "name": "helper", "main": "index.js" }',
      'packages/helper/index.js': HELPER,
      'packages/app/package.json': '{ "name": "app", "dependencies": { "helper": "*" } }',
      'packages/app/index.js': caller('helper'),
    });
    expect(await ids('packages/helper/index.js')).toEqual(['no-removed-feature']);
  });

  test('passes over ignored files and build output, unless that is all the package has', async () => {
    const { ids } = open({
      ...HELP_DESK,
      '.gitignore': 'scratch.js',
      'scratch.js': OLD_IMPORT,
      'dist/a.js': OLD_IMPORT,
    });
    expect([await ids('scratch.js'), await ids('dist/a.js')]).toEqual([[], []]);
    expect(await open({ 'dist/a.js': OLD_IMPORT }).ids('dist/a.js')).toEqual(['no-sdk-v1-import']);
  });

  test("passes over a processor's blocks and a file outside any package", async () => {
    const processor = { preprocess: (text) => [{ text, filename: '0.js' }], postprocess: (lists) => lists.flat() };
    const config = { files: ['**/*.md'], processor };
    expect(await open({ 'guide.md': OLD_IMPORT }, { config }).ids('guide.md')).toEqual([]);

    const loose = mkdtempSync(join(tmpdir(), 'loose-'));
    onTestFinished(() => rmSync(loose, { recursive: true }));
    writeTree(loose, { 'a.js': OLD_IMPORT });
    expect(idsOf(await eslintIn(loose, { ESLint }).lintFiles('a.js'))).toEqual([]);
  });

  test('says once that package.json is broken, and recovers', async () => {
    const { dir, lint, ids } = open({ 'a.js': OLD_IMPORT, 'plain.js': 'export {};' });
    await lint('a.js');
    writeTree(dir, { 'package.json': '{ "name": ' });
    expect((await lint('a.js'))[0].messages).toMatchObject([{ message: expect.stringContaining('not valid JSON') }]);
    expect(await ids('plain.js')).toEqual([]);
    writeTree(dir, { 'package.json': '{ "name": "mended" }' });
    expect(await ids('a.js')).toEqual(['no-sdk-v1-import']);
  });

  test('takes the singleProcess setting, and refuses a mistyped one', async () => {
    const messagesWith = async (settings) => {
      const config = { settings: { 'mcp-migrate': settings } };
      const [{ messages }] = await open(httpServer(`await rm('cache'); ${ASK}`), { config }).lint('src/index.ts');
      return messages.find(({ ruleId }) => ruleId.endsWith('no-server-initiated-request')).message;
    };
    expect(await messagesWith({})).toContain('`npx mcp-migrate .` fixes this, once nothing blocks it.');
    expect(await messagesWith({ singleProcess: true })).toContain('`npx mcp-migrate . --single-process` fixes this.');
    await expect(messagesWith({ singleprocess: true })).rejects.toThrow('takes { singleProcess: boolean }');
  });

  test.each([ERROR_CODES, CORS_LIST])('--fix mends $name, with a BOM and CRLF too', async ({ before, after }) => {
    for (const saved of [String, (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`]) {
      const [{ output }] = await open(saved(before), { fix: true }).lint('src/index.ts');
      expect(output).toBe(saved(after));
    }
  });
});
