import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { IMPORT_SDK, snapshot } from '../project/scratch.js';
import { installable } from './support.js';

const SERVER = { 'src/index.js': `${IMPORT_SDK}export const server = new McpServer({ name: 'a', version: '1' });\n` };
const withoutTypes = (files) => installable({ ...SERVER, ...files });

test.each([
  ['package-lock.json', '1.22.22', /^npm install --ignore-scripts/],
  ['pnpm-lock.yaml', '1.22.22', /^pnpm install --ignore-scripts/],
  ['yarn.lock', '1.22.22', /^yarn install --ignore-scripts/],
  ['yarn.lock', '4.9.1', /^yarn install --mode=skip-build$/],
  ['bun.lockb', '1.22.22', /^bun install --ignore-scripts/],
])('%s (%s): its manager runs with scripts off, and one undo takes everything back', (lockfile, version, call) => {
  const { dir, run, read, calls } = withoutTypes();
  writeFileSync(join(dir, lockfile), lockfile === 'bun.lockb' ? Buffer.from([0xff, 0xfe, 0, 0x80]) : '\n');
  const before = snapshot(dir);
  const { status, stdout } = run(['--install'], { LOCKFILE: lockfile, MANAGER_VERSION: version });
  expect([status, calls()]).toEqual([0, [expect.stringMatching(call)]]);
  expect(stdout).toContain('no types to check');
  expect(read(lockfile)).toContain('@modelcontextprotocol/server');
  expect(run(['undo']).status).toBe(0);
  expect(snapshot(dir)).toEqual(before);
});

test('a failed install is reported, and the migration stays and can be undone', () => {
  const { dir, run, read } = withoutTypes();
  const before = snapshot(dir);
  const { status, stdout } = run(['--install'], { FAILS: '1' });
  expect(status).toBe(1);
  expect(stdout).toMatch(/`npm install.*` failed.*\n {2}error ERESOLVE could not resolve/);
  expect(read('src/index.js')).toContain('@modelcontextprotocol/server');
  run(['undo']);
  expect(snapshot(dir)).toEqual(before);
});

test('a package manager that is not on the machine is named', () => {
  const { status, stdout } = withoutTypes({ 'pnpm-lock.yaml': '\n' }).run(['--install'], { PATH: '' });
  expect([status, stdout]).toEqual([1, expect.stringContaining('pnpm is not installed.')]);
});

test('a template in the project is migrated but not installed', () => {
  const manifest = '{ "name": "template", "dependencies": { "@modelcontextprotocol/sdk": "^1.32.0" } }';
  const { run, calls } = withoutTypes({ 'template/package.json': manifest, 'template/a.js': SERVER['src/index.js'] });
  expect([run(['--install']).status, calls().length]).toEqual([0, 1]);
});

test('without the option nothing is installed, and the summary says that types were not checked', () => {
  const { run, calls } = installable({ 'src/index.ts': SERVER['src/index.js'] });
  expect(run([]).stdout).toMatch(/Types were not checked\.[^]*npx mcp-migrate \. --install/);
  expect(calls()).toEqual(['']);
});
