import { execFile, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { buildSync } from 'esbuild';
import { afterAll, beforeAll, expect, test } from 'vitest';
import {
  applyChanges,
  findUndoRoot,
  interruptedRun,
  settleInterruptedRun,
  undo,
  withLock,
} from '../../codemods/disk/index.js';
import { scratch, snapshot, write } from '../project/scratch.js';

const CHILD = resolve(`.tmp/disk-child-${process.pid}.mjs`);
const FILES = { 'a.ts': 'old a', 'src/b.ts': 'old b' };
const changes = [
  { path: 'a.ts', before: 'old a', after: 'new a' },
  { path: 'src/new/deep/c.ts', after: 'new c' },
  { path: 'src/b.ts', before: 'old b' },
];

beforeAll(() => {
  buildSync({
    entryPoints: ['test/disk/child.js'],
    outfile: CHILD,
    bundle: true,
    platform: 'node',
    format: 'esm',
    packages: 'external',
  });
});
afterAll(() => rmSync(CHILD));

const run = (job) => spawnSync(process.execPath, [CHILD, JSON.stringify({ changes, ...job })], { encoding: 'utf8' });
const withoutData = (tree) =>
  Object.fromEntries(Object.entries(tree).filter(([name]) => !name.startsWith('.mcp-migrate')));

function trees() {
  const root = scratch(FILES);
  const original = snapshot(root);
  applyChanges(root, changes);
  return { original, migrated: withoutData(snapshot(root)) };
}

function prepared(action) {
  const root = scratch(FILES);
  if (action === 'undo') applyChanges(root, changes);
  return root;
}

test.each(['apply', 'undo'])(
  'killed before any write of %s, the project is whole or recoverable, and said to be',
  async (action) => {
    const { original, migrated } = trees();
    const seen = new Set();
    for (let killAt = 1; ; killAt++) {
      const root = prepared(action);
      const { signal, status } = run({ root, action, killAt });
      if (status === 0) break;
      expect(signal).toBe('SIGKILL');
      const state = interruptedRun(root)?.state;
      seen.add(state);
      await withLock(root, () => {
        if (state === 'partial')
          return expect(() => settleInterruptedRun(root)).toThrow(/of 3 files changed.*mcp-migrate undo/);
        settleInterruptedRun(root);
        expect(withoutData(snapshot(root))).toEqual(findUndoRoot(root) ? migrated : original);
      });
      if (findUndoRoot(root)) await withLock(root, () => undo(root));
      expect(snapshot(root), `killed at write ${killAt}`).toEqual(original);
    }
    expect(seen).toEqual(new Set([undefined, 'none', 'partial', 'all']));
  },
);

test('a disk that is full at any write leaves the project as it was', () => {
  const { original } = trees();
  let failAt = 1;
  for (; ; failAt++) {
    const root = prepared('apply');
    const { status, stderr } = run({ root, action: 'apply', failAt });
    if (status === 0) break;
    expect(stderr).toMatch(/disk is full.*Nothing was changed/);
    expect(snapshot(root)).toEqual(original);
  }
  expect(failAt).toBeGreaterThan(6);
});

test.skipIf(process.platform === 'win32')('a write that the system cuts short leaves the project as it was', () => {
  const root = scratch(FILES);
  const original = snapshot(root);
  const job = JSON.stringify({
    root,
    action: 'apply',
    changes: [changes[0], { path: 'big/c.ts', after: 'x'.repeat(50_000) }],
  });
  const { stderr } = spawnSync('sh', ['-c', 'ulimit -f 16; exec "$@"', 'sh', process.execPath, CHILD, job], {
    encoding: 'utf8',
  });
  expect(stderr).toMatch(/Cannot write big\/c\.ts: it would pass the limit on file size\. Nothing was changed/);
  expect(snapshot(root)).toEqual(original);
});

test('runs at the same time take turns', async () => {
  const root = scratch({ 'count.txt': '' });
  const job = JSON.stringify({ root, action: 'count' });
  await Promise.all(Array.from({ length: 6 }, () => promisify(execFile)(process.execPath, [CHILD, job])));
  expect(readFileSync(join(root, 'count.txt'), 'utf8')).toBe('xxxxxx');
  expect(readdirSync(join(root, '.mcp-migrate'))).toHaveLength(7);
});

test('a lock that stays held is named, and one that fails is released', async () => {
  const root = scratch({});
  const claim = `.mcp-migrate/lock-${process.ppid}-a@${hostname()}`;
  write(root, { [claim]: '' });
  await expect(withLock(root, () => {}, { waitMs: 0 })).rejects.toThrow(claim);
  rmSync(join(root, claim));
  await expect(withLock(root, () => writeFileSync(root, ''))).rejects.toThrow(/EISDIR/);
  expect(snapshot(root)).toEqual({});
});
