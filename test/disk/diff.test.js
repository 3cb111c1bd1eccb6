import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatDiff } from '../../report/diff.js';
import { scratch, snapshot } from '../project/scratch.js';

function expectGitApplies(changes) {
  const tree = (side) =>
    scratch(Object.fromEntries(changes.filter((c) => c[side] !== undefined).map((c) => [c.path, c[side]])));
  const cwd = tree('before');
  const input = formatDiff(
    changes.map((change) => ({ ...change, path: join(cwd, change.path) })),
    { cwd, colour: false },
  );
  execFileSync('git', ['-c', 'core.autocrlf=false', 'apply', '--whitespace=nowarn'], { cwd, input });
  expect(snapshot(cwd)).toEqual(snapshot(tree('after')));
  return input;
}

test('git applies the diff, whatever the line ends', () => {
  const piece = fc.constantFrom('a\n', 'b\r\n', '\uFEFF', 'c', '\n', '--- x\n', '日本\n', '\r', '\\ No\n');
  const text = fc.array(piece, { maxLength: 25, size: 'max' }).map((pieces) => pieces.join(''));
  const pairs = fc.sample(fc.tuple(text, text), { seed: 1, numRuns: 300 });
  expectGitApplies(pairs.map(([before, after], index) => ({ path: `${index}.ts`, before, after })));
});

test('git applies new and deleted files, and unusual names', () => {
  expectGitApplies([
    { path: 'new dir/a b.ts', after: 'new' },
    { path: 'gone.ts', before: 'old\n' },
    { path: 'ü 日本 "x"\t.ts', before: 'a\n', after: 'b\n' },
  ]);
});

test('a long file with many edits gives small hunks, and one that differs throughout still applies', () => {
  const text = (edit) => Array.from({ length: 15_000 }, (_, line) => `${edit(line)}line ${line}\n`).join('');
  const before = text(() => '');
  const diff = expectGitApplies([{ path: 'a.ts', before, after: text((line) => (line % 30 ? '' : 'new ')) }]);
  expect(diff.match(/^@@/gm)).toHaveLength(500);
  expectGitApplies([{ path: 'a.ts', before, after: text(() => '  ') }]);
});

test("colour marks the lines, and a file's own escapes stay text", () => {
  const diff = formatDiff([{ path: '/a.ts', before: 'a\r\n', after: '\x1b[2Jb\r\n' }], { cwd: '/', colour: true });
  expect(diff).toContain('\x1b[31m-a\x1b[39m\n\x1b[32m+\uFFFD[2Jb\x1b[39m\n');
});
