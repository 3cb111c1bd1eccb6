import { chmodSync, existsSync, readFileSync, renameSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { expect, test, vi } from 'vitest';
import { addUndoCommand } from '../../bin/commands/undo.js';
import { applyChanges, dataFolder, undo, withLock, writeOutput } from '../../codemods/disk/index.js';
import { scratch, snapshot, write } from '../project/scratch.js';

const edit = (root, name, after) => {
  const path = join(root, name);
  return { path, before: existsSync(path) ? readFileSync(path, 'utf8') : undefined, after };
};

function expectRefusal(root, action, message) {
  const before = snapshot(root);
  expect(action).toThrow(message);
  expect(snapshot(root)).toEqual(before);
}

test('runs are undone one by one, with bytes, modes, links and folders', () => {
  const root = scratch({ 'cli.js': '\uFEFFé\r\nno newline', 'real.ts': 'a', 'old.ts': 'b' });
  chmodSync(join(root, 'cli.js'), 0o775);
  chmodSync(join(root, 'old.ts'), 0o700);
  symlinkSync('real.ts', join(root, 'link.ts'));
  const original = snapshot(root);

  applyChanges(root, [edit(root, 'cli.js', '1'), edit(root, 'link.ts', '1'), edit(root, 'a/b/new.ts', '1')]);
  const first = snapshot(root);
  expect(first).toMatchObject({
    'cli.js': '100775 1',
    'link.ts': '-> real.ts',
    'real.ts': expect.stringMatching(/ 1$/),
  });
  expect(first['.mcp-migrate/.gitignore']).toMatch(/ \*\n$/);
  applyChanges(root, [edit(root, 'a/b/new.ts', '2'), edit(root, 'old.ts', undefined)]);

  expect(undo(root).earlierRuns).toBe(1);
  expect(snapshot(root)).toEqual(first);
  undo(root);
  expect(snapshot(root)).toEqual(original);
  expect(() => undo(root)).toThrow(/no run to undo/);
});

test('a run with no changes leaves nothing', async () => {
  const root = scratch({ 'a.ts': 'a' });
  await withLock(root, () => applyChanges(root, [edit(root, 'a.ts', 'a')]));
  expect(Object.keys(snapshot(root))).toEqual(['a.ts']);
});

test.each([
  ['changed', (app) => write(app, { 'b.ts': 'edited' }), 'b.ts', /changed since it was read.*\n {2}b\.ts/],
  ['read-only', (app) => chmodSync(join(app, 'b.ts'), 0o444), 'b.ts', /read-only:\n {2}b\.ts/],
  ['not UTF-8', () => {}, 'latin.ts', /not UTF-8:\n {2}latin\.ts/],
  ['outside', () => {}, '../outside.ts', /outside the project/],
  ['behind a link to outside', (app) => symlinkSync('..', join(app, 'up')), 'up/new.ts', /outside the project/],
  ['a dangling link', (app) => symlinkSync('../none', join(app, 'new.ts')), 'new.ts', /name is taken/],
  ['recorded through a link', (app) => symlinkSync('..', join(app, '.mcp-migrate')), 'b.ts', /must be a plain folder/],
])('nothing is written if one file is %s', (_, meddle, name, message) => {
  const root = scratch({ 'app/a.ts': 'a', 'app/b.ts': 'b', 'app/latin.ts': Buffer.from([0xe9]), 'outside.ts': 'c' });
  const app = join(root, 'app');
  const changes = [edit(app, 'a.ts', 'new'), edit(app, name, 'new')];
  meddle(app);
  expect(() => applyChanges(app, changes)).toThrow(message);
  expect(['app/a.ts', 'outside.ts'].map((file) => readFileSync(join(root, file), 'utf8'))).toEqual(['a', 'c']);
  expect(['new.ts', 'none', 'undo-0001.data'].filter((file) => existsSync(join(root, file)))).toEqual([]);
});

test('undo names each file edited since, and overwrites none', () => {
  const root = scratch({ 'a.ts': 'a', 'b.ts': 'b' });
  applyChanges(
    root,
    ['a.ts', 'b.ts', 'c.ts'].map((name) => edit(root, name, 'new')),
  );
  write(root, { 'b.ts': 'mine', 'c.ts': 'mine' });
  expectRefusal(root, () => undo(root), /edited after the run:\n {2}b\.ts\n {2}c\.ts\n/);
});

test('undo keeps a baseline and what the user put in a new folder', () => {
  const root = scratch({});
  applyChanges(root, [edit(root, 'new/a.ts', 'a')]);
  write(root, { 'new/mine.ts': '' });
  writeOutput(join(dataFolder(root), 'baseline.json'), '{}');
  undo(root);
  expect(Object.keys(snapshot(root)).sort()).toEqual([
    '.mcp-migrate',
    '.mcp-migrate/.gitignore',
    '.mcp-migrate/baseline.json',
    'new',
    'new/mine.ts',
  ]);
});

test('the command works from a subfolder of a project that was moved', async () => {
  const root = scratch({ 'old/src/a.ts': 'a' });
  const original = snapshot(join(root, 'old'));
  applyChanges(join(root, 'old'), [edit(root, 'old/src/a.ts', 'new')]);
  renameSync(join(root, 'old'), join(root, 'moved'));
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  const program = new Command();
  addUndoCommand(program);
  await program.parseAsync(['undo', join(root, 'moved/src')], { from: 'user' });
  expect(log.mock.calls[0][0]).toMatch(/1 file restored, 0 removed/);
  log.mockRestore();
  expect(snapshot(join(root, 'moved'))).toEqual(original);
});

test('undo data of format 1 still opens', () => {
  const root = scratch({
    '.mcp-migrate/undo-0001.json': readFileSync(new URL('format-1/undo-0001.json', import.meta.url)),
    'src/index.ts': 'new\n',
    'src/mcp-runtime/ask.ts': 'new\n',
  });
  undo(root);
  expect(Object.keys(snapshot(root)).sort()).toEqual(['gone.js', 'src', 'src/index.ts']);
  expect(readFileSync(join(root, 'src/index.ts'), 'utf8')).toBe('old\r\n');
  expect(statSync(join(root, 'gone.js')).mode & 0o777).toBe(0o755);
});

test('new undo data has no name that a formatter checks, and stacks on older data', () => {
  const root = scratch({
    '.mcp-migrate/undo-0001.json': readFileSync(new URL('format-2/undo-0001.json', import.meta.url)),
    'bun.lockb': 'new\n',
  });
  applyChanges(root, [{ path: join(root, 'a.ts'), before: undefined, after: 'new\n' }]);
  expect(existsSync(join(root, '.mcp-migrate/undo-0002.data'))).toBe(true);
  undo(root);
  undo(root);
  expect(Object.keys(snapshot(root))).toEqual(['bun.lockb']);
});

test('undo data of format 2 opens', () => {
  const root = scratch({
    '.mcp-migrate/undo-0001.json': readFileSync(new URL('format-2/undo-0001.json', import.meta.url)),
    'bun.lockb': 'new\n',
  });
  undo(root);
  expect([...readFileSync(join(root, 'bun.lockb'))]).toEqual([0xff, 0xfe, 0, 0x80]);
});

const creating = (path) => ({ version: 1, files: [{ path, before: 'planted' }], folders: [] });

test.each([
  [creating('../x'), /not among the project's files/],
  [creating('up/x'), /not among the project's files/],
  [creating('.git/hooks/x'), /not among the project's files/],
  [{ version: 1, files: [], folders: ['..'] }, /not among the project's files/],
  [{ version: 3 }, /format 3, which needs a later mcp-migrate/],
  [{ version: 1, files: [{ path: 1 }], folders: [] }, /damaged/],
  ['{"version": 1, "fi', /damaged/],
])('undo data %j is refused', (record, message) => {
  const root = scratch({ 'app/.mcp-migrate/undo-0001.json': record, 'other/.keep': '' });
  symlinkSync('../other', join(root, 'app/up'));
  expectRefusal(root, () => undo(join(root, 'app')), message);
});

test('writeOutput creates folders, follows links and names a failure', () => {
  const root = scratch({ 'real.json': 'old' });
  symlinkSync('real.json', join(root, 'link.json'));
  writeOutput(join(root, 'link.json'), 'new');
  writeOutput(join(root, 'a/b.json'), 'new');
  expect(snapshot(root)).toMatchObject({ 'link.json': '-> real.json', 'real.json': snapshot(root)['a/b.json'] });
  expect(() => writeOutput(join(root, 'a'), '')).toThrow(/it is a folder/);
});
