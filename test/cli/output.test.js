import { spawnSync } from 'node:child_process';
import { existsSync, openSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FORMAT_NAMES } from '../../report/formats.js';
import { ROOT } from '../support/project.js';
import { EXAMPLE, sandbox } from './run.js';

test.each(['README.md', 'tsconfig.json', '.env', 'link.txt'])('--output does not replace %s', (name) => {
  const { dir, run } = sandbox({ ...EXAMPLE, 'README.md': '# Run mcp-migrate\n', '.env': 'A=1\n' });
  symlinkSync('.env', join(dir, 'link.txt'));
  const before = readFileSync(join(dir, name), 'utf8');
  const { status, stderr } = run(['check', '--output', name]);
  expect([status, stderr]).toEqual([2, expect.stringContaining('is part of the project')]);
  expect(readFileSync(join(dir, name), 'utf8')).toBe(before);
});

test('--output replaces an earlier report of any format', () => {
  const { run } = sandbox();
  const statuses = [...FORMAT_NAMES, 'text'].map((format) => run(['check', '-f', format, '-o', 'report.out']).status);
  expect(new Set(statuses)).toEqual(new Set([1]));
});

test.runIf(existsSync('/dev/full')).each([['check'], ['--dry-run'], ['--help']])('%s on a full disk', (word) => {
  const options = { cwd: sandbox().dir, encoding: 'utf8', stdio: ['ignore', openSync('/dev/full', 'w'), 'pipe'] };
  const { status, stderr } = spawnSync(process.execPath, [join(ROOT, 'dist/cli.js'), word], options);
  expect([status, stderr]).toEqual([2, 'mcp-migrate: Cannot write to stdout: the disk is full.\n']);
});
