import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { showProgress } from '../../bin/progress.js';
import { readTree, ROOT } from '../support/project.js';
import { EXAMPLE, sandbox } from './run.js';

const IN_BACKGROUND = EXAMPLE['src/index.ts'].replace(
  "  if (!(await confirm(server, `Close ticket ${id}?`))) return { content: [{ type: 'text', text: 'Left open' }] };",
  "  setTimeout(() => void confirm(server, 'Happy?'), 10);",
);
const AFTER_EFFECT = EXAMPLE['src/index.ts'].replace('  if (!(await', "  await appendFile('audit.log', 'asked');\n$&");

function lineNamed(dir, output, pattern) {
  const [, file, line] = pattern.exec(output);
  return readFileSync(join(dir, file), 'utf8').split('\n')[line - 1];
}

describe('a run', () => {
  test('migrates, says what to do next, and can be undone', () => {
    const { dir, run } = sandbox();
    const { status, stdout } = run(['./src']);
    expect(status).toBe(0);
    expect(stdout).toMatch(/stdio at src\/index.ts:\d+: legacy and 2026-07-28 clients[^]*replayed close_ticket/);
    expect(stdout).toMatch(/1 of 1 entry point migrated[^]*npm install[^]*verify[^]*undo/);
    expect(run([]).stdout).toContain('Nothing to change.');
    expect(run(['undo']).status).toBe(0);
    expect(readTree(dir)).toEqual(EXAMPLE);
  });

  test('writes nothing when dry, and colours only when asked', () => {
    const { dir, run } = sandbox();
    const { status, stdout } = run(['--dry-run']);
    expect(status).toBe(0);
    expect(stdout).toContain('\n+await connectStdio(server, new StdioServerTransport());\n');
    expect(stdout).not.toContain('\x1b');
    expect(run(['--dry-run'], { FORCE_COLOR: '1' }).stdout).toContain('\x1b[32m+');
    expect(run(['--dry-run'], { FORCE_COLOR: '1', NO_COLOR: '1' }).stdout).not.toContain('\x1b');
    expect(readTree(dir)).toEqual(EXAMPLE);
  });

  test('names the call that forces a hold, at its line after the edit', () => {
    const { dir, run } = sandbox({ ...EXAMPLE, 'src/index.ts': AFTER_EFFECT });
    const { status, stdout } = run([]);
    expect(status).toBe(0);
    expect(lineNamed(dir, stdout, /held +close_ticket: .*\((\S+):(\d+)\)/)).toContain("appendFile('audit.log'");
  });

  test('marks a blocker once, and finishes the job when it is gone', () => {
    const { dir, run } = sandbox({ ...EXAMPLE, 'src/index.ts': IN_BACKGROUND });
    const { status, stdout } = run([]);
    expect(status).toBe(1);
    expect(stdout).toContain('0 of 1 entry point migrated');
    expect(lineNamed(dir, stdout, /Left to you\n +(\S+):(\d+) /)).toContain('elicitInput');
    expect(run([]).status).toBe(1);
    expect(readTree(dir)['src/confirm.ts'].match(/TODO\(mcp-migrate\)/g)).toHaveLength(1);

    const index = join(dir, 'src/index.ts');
    writeFileSync(index, readFileSync(index, 'utf8').replace(/setTimeout.*/, "await confirm(server, 'Happy?');"));
    expect(run([]).status).toBe(0);
    expect(readTree(dir)['src/confirm.ts']).not.toContain('TODO');
  });

  test('lists the files outside the path that had to move', () => {
    const script = "import { McpError } from '@modelcontextprotocol/sdk/types.js';\nconsole.log(McpError);\n";
    const { run } = sandbox({ ...EXAMPLE, 'scripts/show.ts': script });
    expect(run(['src']).stdout).toMatch(/Outside the given paths.*\n +scripts\/show.ts\n/);
  });
});

describe('bad input', () => {
  const plain = { 'package.json': '{}', 'src/index.js': 'console.log(1);' };
  test.each([
    ['a missing path', EXAMPLE, ['./nowhere'], './nowhere does not exist'],
    ['a mistyped command', EXAMPLE, ['chekc'], 'Did you mean check?'],
    ['a mistyped option', EXAMPLE, ['--dryrun'], 'Did you mean --dry-run?'],
    ['no MCP code', plain, [], 'There is no MCP code in .'],
    ['a broken package.json', { ...EXAMPLE, 'package.json': '{ "name": ' }, [], 'package.json'],
  ])('%s is named, and nothing changes', (_name, files, args, message) => {
    const { dir, run } = sandbox(files);
    const { status, stderr } = run(args);
    expect(stderr).toContain(message);
    expect(status).toBe(2);
    expect(readTree(dir)).toEqual(files);
  });

  test('a read-only file stops the whole run', () => {
    const { dir, run } = sandbox();
    chmodSync(join(dir, 'src/confirm.ts'), 0o444);
    const { status, stderr } = run([]);
    expect(stderr).toMatch(/confirm\.ts/);
    expect(status).toBe(2);
    expect(readTree(dir)).toEqual(EXAMPLE);
  });

  test.each([
    ['imports the SDK', `${EXAMPLE['src/confirm.ts']}\nconst = ;`],
    ['is imported by the server', 'export const confirm = ;'],
    [
      'is nested past the limit',
      `export const confirm = (s) => s.elicitInput(${'['.repeat(5000)}${']'.repeat(5000)});`,
    ],
  ])('a file that does not parse and %s keeps the server legacy', (_name, text) => {
    const { dir, run } = sandbox({ ...EXAMPLE, 'src/confirm.ts': text });
    const { status, stdout } = run([]);
    expect(stdout).toMatch(/legacy clients only[^]*src\/confirm\.ts:\d+/);
    expect(status).toBe(1);
    expect(readTree(dir)['src/confirm.ts']).toBe(text);
  });
});

test('a reader that closes the pipe early gets no stack trace', async () => {
  const child = spawn(process.execPath, [join(ROOT, 'dist/cli.js'), '--dry-run'], { cwd: sandbox().dir });
  child.stdout.destroy();
  const [errors, [status]] = await Promise.all([child.stderr.toArray(), once(child, 'exit')]);
  expect([errors.join(''), status]).toEqual(['', 0]);
});

test('a file that does not parse and that nothing can load blocks nothing', () => {
  const { run } = sandbox({ ...EXAMPLE, 'examples/use.js': 'await client.callTool({ ...);' });
  expect(run([]).status).toBe(0);
});

test('--version and --help', () => {
  const { run } = sandbox();
  expect(run(['--version']).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
  expect(run(['--help'])).toMatchObject({ status: 0, stdout: expect.stringContaining('Examples:') });
});

test.each([
  [true, 5000, ['Reading…', '\r\x1b[K']],
  [true, 10, []],
  [false, 5000, []],
])('progress on a terminal (%s) after %i ms', (isTTY, now, expected) => {
  vi.stubEnv('TERM', 'xterm');
  const clock = vi.spyOn(performance, 'now').mockReturnValue(now);
  const written = [];
  const progress = showProgress({ isTTY, write: (text) => written.push(text) });
  progress.show('Reading');
  progress.clear();
  clock.mockRestore();
  expect(written).toEqual(expected);
});
