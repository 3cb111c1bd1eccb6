import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ROOT } from '../support/project.js';

/** The built launcher, beside a command that prints one word. */
function install() {
  const dir = mkdtempSync(join(tmpdir(), 'mcp-migrate-cache-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const launcher = join(dir, 'dist/cli.mjs');
  const folder = join(dir, 'node_modules/.cache/mcp-migrate');
  cpSync(join(ROOT, 'dist/cli.js'), launcher);
  const say = (word) => writeFileSync(join(dir, 'dist/command.cjs'), `(() => console.log('${word}'))();`);
  const run = (env = {}) => {
    const { stdout, stderr } = spawnSync(process.execPath, [launcher], { encoding: 'utf8', env });
    return (stdout + stderr).trim();
  };
  say('old');
  return { dir, folder, say, run, cacheFile: () => join(folder, readdirSync(folder)[0]) };
}

test('a second run uses the cache that the first one wrote', () => {
  const { run, cacheFile } = install();
  expect(run()).toBe('old');
  const { ino } = statSync(cacheFile());
  expect(run()).toBe('old');
  expect(statSync(cacheFile()).ino).toBe(ino);
});

test('changed code of the same length does not run from the old cache', () => {
  const { run, say } = install();
  run();
  say('new');
  expect(run()).toBe('new');
});

test('a cache that is cut short, or made under other V8 flags, is replaced', () => {
  const { run, cacheFile } = install();
  run();
  const { size } = statSync(cacheFile());
  writeFileSync(cacheFile(), readFileSync(cacheFile()).subarray(0, 40));
  expect(run({ NODE_OPTIONS: '--max-old-space-size=500' })).toBe('old');
  expect(run()).toBe('old');
  expect(statSync(cacheFile()).size).toBe(size);
});

test('the command runs where no cache can be written, and writes none when it is turned off', () => {
  const { dir, folder, run } = install();
  expect(run({ NODE_DISABLE_COMPILE_CACHE: '1' })).toBe('old');
  expect(existsSync(folder)).toBe(false);
  writeFileSync(join(dir, 'node_modules'), '');
  expect(run()).toBe('old');
});
