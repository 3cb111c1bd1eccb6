import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { blockedServer, HELP_DESK } from '../report/samples.js';
import { runCli, runNode } from '../support/cli.js';
import { layOut, readTree, ROOT, writeTree } from '../support/project.js';
import { CORS_LIST, ERROR_CODES, TIMEOUT_CHECK } from './samples.js';

const BIN = 'node_modules/jscodeshift/bin/jscodeshift.js';
const argsFor = (name, args) => ['--fail-on-error', '-t', join(ROOT, `transforms/${name}.cjs`), ...args];
// jscodeshift would otherwise keep Babel's cache in the project's node_modules.
const ENV = { NO_COLOR: '1', BABEL_DISABLE_CACHE: '1' };
const shift = (dir, name, ...args) => runNode(dir, BIN, argsFor(name, args), ENV);
const withoutRunData = (dir) => Object.entries(readTree(dir)).filter(([name]) => !name.includes('.mcp-migrate/'));

/** jscodeshift starts one worker fewer than there are cores. */
function shiftOnFourWorkers(dir, name, ...args) {
  const preload = join(layOut({ 'cores.cjs': "require('node:os').cpus = () => Array(5).fill({});" }), 'cores.cjs');
  return runNode(dir, BIN, argsFor(name, args), { ...ENV, NODE_OPTIONS: `--require "${preload}"` });
}

function byCli(files, ...args) {
  const dir = layOut(files);
  runCli(dir, args);
  return withoutRunData(dir);
}

describe('all', () => {
  const filler = Array.from({ length: 210 }, (_, index) => [`src/filler-${index}.ts`, 'export {};\n']);
  const large = { ...HELP_DESK, ...Object.fromEntries(filler) };

  test('gives the bytes of the CLI from four workers, in one run that can be undone', () => {
    const dir = layOut(large);
    const { status, stdout } = shiftOnFourWorkers(dir, 'all', 'src');
    expect(stdout).toContain('Spawning 4 workers');
    expect(stdout).toMatch(/src\/confirm.ts migrated/);
    expect(status).toBe(0);
    expect(withoutRunData(dir)).toEqual(byCli(large, 'src'));
    expect(runCli(dir, ['undo']).status).toBe(0);
    expect(readTree(dir)).toEqual(large);
  });

  test('takes the options of the CLI, in band too, and a second run changes nothing', () => {
    const dir = layOut(HELP_DESK);
    const run = () => shift(dir, 'all', '--run-in-band', '--legacy=reject', 'src').stdout;
    expect(run()).toContain('2 ok');
    expect(run()).toContain('0 ok');
    expect(withoutRunData(dir)).toEqual(byCli(HELP_DESK, 'src', '--legacy', 'reject'));
  });

  test('--dry writes nothing', () => {
    const dir = layOut(HELP_DESK);
    const { stdout } = shiftOnFourWorkers(dir, 'all', '--dry', '--print', 'src');
    expect(stdout).toContain('await elicit(');
    expect(stdout).toContain('2 ok');
    expect(readTree(dir)).toEqual(HELP_DESK);
  });

  test('migrates each package of a workspace, and skips build output', () => {
    const files = { 'package.json': '{ "workspaces": ["packages/*"] }', 'packages/a/dist/index.js': blockedServer() };
    for (const name of ['a', 'b']) {
      for (const [path, text] of Object.entries(HELP_DESK)) {
        files[`packages/${name}/${path}`] =
          path === 'package.json' ? text.replace(/("name": ")[^"]*/, `$1${name}`) : text;
      }
    }
    const dir = layOut(files);
    expect(shiftOnFourWorkers(dir, 'all', 'packages').stdout).toContain('1 skipped');
    expect(withoutRunData(dir)).toEqual(byCli(files, 'packages'));
  });

  test('fails on a blocked entry point, and names the cause', () => {
    const files = { 'src/index.ts': blockedServer() };
    const dir = layOut(files);
    expect(shift(dir, 'all', 'src')).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/ERR +src\/index.ts .*src\/index.ts:\d+ .*createMessage/),
    });
    expect(withoutRunData(dir)).toEqual(byCli(files, 'src'));
  });

  test.each([
    [{ 'package.json': '{' }, ['src'], 'not valid JSON'],
    [{}, ['--legacy=drop', 'src'], 'keep or reject'],
    [{}, ['--single-process', 'lib', 'src'], '--single-process=true'],
  ])('fails on %j with %j, and changes nothing', (extra, args, cause) => {
    const dir = layOut({ ...HELP_DESK, ...extra });
    expect(shift(dir, 'all', ...args)).toMatchObject({ status: 1, stdout: expect.stringContaining(cause) });
    expect(readTree(dir)).toEqual({ ...HELP_DESK, ...extra });
  });
});

test.each([ERROR_CODES, CORS_LIST])('$name changes its own lines and nothing else', ({ name, before, after }) => {
  const saved = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
  const dir = layOut({ 'src/a.ts': before, 'src/b.ts': saved(before), 'src/c.ts': 'export {};' });
  const original = readTree(dir);
  expect(shift(dir, name, '--dry', 'src').stdout).toContain('2 ok');
  expect(readTree(dir)).toEqual(original);
  expect(shift(dir, name, 'src').status).toBe(0);
  expect(readTree(dir)).toEqual({ ...original, 'src/a.ts': after, 'src/b.ts': saved(after) });
});

test('error-codes names a number that it cannot fix, and fails on a file that does not parse', () => {
  const dir = layOut(TIMEOUT_CHECK);
  expect(shift(dir, 'error-codes', 'src').stdout).toMatch(/line 3 is left as it is.*SdkErrorCode\.RequestTimeout/);
  expect(readTree(dir)['src/index.ts']).toBe(TIMEOUT_CHECK);
  writeTree(dir, { 'src/index.ts': `${TIMEOUT_CHECK}const = 1;` });
  expect(shift(dir, 'error-codes', 'src')).toMatchObject({ status: 1, stdout: expect.stringContaining('ERR') });
});
