import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FORMAT_NAMES } from '../../report/formats.js';
import { runCli } from '../support/cli.js';
import { layOut, migrate, readTree } from '../support/project.js';
import { HELP_DESK } from './samples.js';

const check = (dir, ...args) => runCli(dir, ['check', ...args]);
const json = (dir, ...args) => JSON.parse(check(dir, '--format', 'json', ...args).stdout);

test.each(FORMAT_NAMES)('%s: exits with 1 on errors, and writes nothing', (format) => {
  const dir = layOut(HELP_DESK);
  expect(check(dir, '--format', format)).toMatchObject({ status: 1, stdout: expect.stringContaining('MCP9005') });
  expect(readTree(dir)).toEqual(HELP_DESK);
});

test('reports only inside PATH, with facts from outside it and names relative to the working folder', () => {
  const { findings, entries } = json(join(layOut(HELP_DESK), 'src'), 'confirm.ts');
  expect(new Set(findings.map(({ file }) => file))).toEqual(new Set(['confirm.ts']));
  expect(findings.flatMap(({ trail }) => trail.map(({ file }) => file))).toContain('index.ts');
  expect(entries).toEqual([]);
});

test('warnings fail only past --max-warnings', () => {
  const dir = layOut(migrate(HELP_DESK).files);
  const { warnings } = json(dir).summary;
  expect(warnings).toBeGreaterThan(0);
  const limits = [[], ['--max-warnings', `${warnings}`], ['--max-warnings', `${warnings - 1}`]];
  expect(limits.map((limit) => check(dir, ...limit).status)).toEqual([0, 0, 1]);
});

test('a pipe gets no colour in CI', () => {
  const dir = layOut(HELP_DESK);
  expect(runCli(dir, ['check'], { CI: 'true' }).stdout).toBe(check(dir).stdout);
});

test('--output takes the report, without colour', () => {
  const dir = layOut(HELP_DESK);
  expect(runCli(dir, ['check'], { FORCE_COLOR: '1' }).stdout).toContain('\x1b[');
  expect(runCli(dir, ['check', '--output', 'reports/audit.txt'], { FORCE_COLOR: '1' }).stdout).toBe('');
  expect(readFileSync(join(dir, 'reports/audit.txt'), 'utf8')).toBe(check(dir).stdout);
});

test('a project with no MCP code is clean, even with a file that only looks related and does not parse', () => {
  const dir = layOut({ 'package.json': '{ "name": "plain" }', 'ask.js': 'inquirer.prompt(<%= questions %>);' });
  expect(check(dir)).toMatchObject({ status: 0, stdout: expect.stringMatching(/^No findings\.\n/) });
});

test('names a file that does not parse', () => {
  const broken = "import { Client } from '@modelcontextprotocol/client';\nconst = 1;\n";
  const dir = layOut({ ...migrate(HELP_DESK).files, 'src/broken.ts': broken });
  expect(check(dir)).toMatchObject({ status: 1, stdout: expect.stringMatching(/Not checked +src\/broken.ts:2:/) });
});

test('points to build output where that is all there is', () => {
  const dir = layOut({ 'dist/index.js': "import '@modelcontextprotocol/sdk/types.js';" });
  expect(check(dir).stdout).toContain('Left out as build output: `dist`');
  expect(check(dir, 'dist').status).toBe(1);
});

test.each([
  [['missing'], 'missing does not exist'],
  [['--format', 'xml'], 'text, json, sarif'],
  [['--max-warnings', 'few'], 'whole number'],
  [['--output', 'src'], 'it is a folder'],
  [['--output', 'src/index.ts'], 'part of the project'],
])('exits with 2 on %j', (args, cause) => {
  const dir = layOut(HELP_DESK);
  expect(check(dir, ...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
  expect(readTree(dir)).toEqual(HELP_DESK);
});
