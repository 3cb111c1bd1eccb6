import { chmodSync, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { cli, listen, scratch, startCli, tickets, wire } from './support.js';

describe('probe', () => {
  test('exits 0, 1 or 2, with JSON on stdout each time', async () => {
    const run = async (...args) => {
      const { code, stdout } = await cli(['probe', '--format', 'json', ...args]);
      return [code, JSON.parse(stdout).era];
    };
    expect(await run('--', ...wire())).toEqual([0, 'legacy']);
    expect(await run('--era', 'modern', '--', ...wire())).toEqual([1, null]);
    expect(await run('--', 'no-such-command')).toEqual([2, null]);
  });

  test('sends credentials from the URL and the environment, and prints none that the server echoes', async () => {
    const seen = [];
    const url = await listen((request, response) => {
      const { authorization, 'x-tenant': tenant } = request.headers;
      seen.push(authorization, tenant);
      const message = `${authorization} pa55word ${tenant} ${request.url}`;
      response.writeHead(401).end(JSON.stringify({ jsonrpc: '2.0', id: null, error: { code: -32000, message } }));
    });
    const address = `${url.replace('//', '//me:pa55word@')}?key=in%20query`;
    const { code, stdout, stderr } = await cli(['probe', address, '-H', 'X-Tenant: ${TENANT}'], {
      env: { TENANT: 'acme' },
    });
    expect(seen).toEqual([`Basic ${btoa('me:pa55word')}`, 'acme']);
    expect([code, stdout]).toEqual([2, '']);
    expect(stderr).toContain(
      `${url}: access was denied with HTTP 401, error -32000 (Basic <redacted> <redacted> <redacted> /mcp?key=<redacted>)`,
    );
  });

  test.each([
    [[], 'Name a server'],
    [['localhost:3000/mcp'], 'must start with http'],
    [['node', 'server.js', '--token=hunter2'], 'put -- before the command'],
    [['http://127.0.0.1/', '-H', 'Bearer hunter2'], 'Write a header as'],
    [['http://127.0.0.1/', '-H', 'A: “hunter2”'], 'HTTP does not allow'],
    [['http://127.0.0.1/', '-H', 'A: ${NOT_SET_ANYWHERE}'], 'NOT_SET_ANYWHERE is not set'],
    [['--timeout', 'soon', 'node'], 'number of seconds'],
  ])('refuses %j', async (args, message) => {
    const { code, stderr } = await cli(['probe', ...args]);
    expect(code).toBe(2);
    expect(stderr).toContain(message);
    expect(stderr).not.toContain('hunter2');
  });
});

describe('record and verify', () => {
  test('from a starter scenario to a verified migration', async () => {
    const cwd = scratch();
    const run = (stage, ...args) => cli([...args, '--', ...tickets(stage)], { cwd });
    expect((await run('after', 'verify')).stderr).toContain('There is no baseline');

    expect((await run('before', 'record', '--init-scenario', 'calls.jsonc')).code).toBe(0);
    expect((await run('before', 'record', '--init-scenario', 'calls.jsonc')).stderr).toContain('already exists');
    const starter = readFileSync(`${cwd}/calls.jsonc`, 'utf8');
    writeFileSync(`${cwd}/calls.jsonc`, starter.replace('// { "tool": "close_ticket"', '{ "tool": "close_ticket"'));

    const recorded = await run('before', 'record', '--no-wait', '--scenario', 'calls.jsonc');
    expect(recorded.stderr).toMatch(/really run.*: close_ticket\n/);
    expect(recorded.stdout).toContain(
      'Recorded 4 tools, 1 prompt, 1 resource and 1 call in .mcp-migrate/baseline.json',
    );
    expect(readFileSync(`${cwd}/.mcp-migrate/.gitignore`, 'utf8').trim()).toBe('*');

    expect((await run('before', 'verify')).code).toBe(1);
    const verified = await run('after', 'verify', '--format', 'json');
    expect([verified.code, JSON.parse(verified.stdout).passed]).toEqual([0, true]);
  });

  test('--baseline replaces a baseline and nothing else', async () => {
    const cwd = scratch({ 'package.json': '{}' });
    const recordTo = (file) => cli(['record', '--baseline', file, '--', ...wire()], { cwd });
    expect(await recordTo('package.json')).toMatchObject({ code: 2, stderr: expect.stringContaining('left as it is') });
    expect(readFileSync(`${cwd}/package.json`, 'utf8')).toBe('{}');
    expect((await recordTo('test/baseline.json')).code).toBe(0);
    expect((await recordTo('test/baseline.json')).code).toBe(0);
    expect(existsSync(`${cwd}/.mcp-migrate`)).toBe(false);
  });

  test.skipIf(process.platform === 'win32')('only its owner can read a baseline, new or replaced', async () => {
    const file = `${scratch()}/baseline.json`;
    const modeAfterRecording = async () => {
      await cli(['record', '--baseline', file, '--', ...wire()]);
      return statSync(file).mode & 0o777;
    };
    expect(await modeAfterRecording()).toBe(0o600);
    chmodSync(file, 0o644);
    expect(await modeAfterRecording()).toBe(0o600);
  });
});

describe.skipIf(process.platform === 'win32')('no process outlives the command', () => {
  const patiently = (check) => vi.waitFor(check, { timeout: 30_000 });
  const pidsIn = (file) => readFileSync(file, 'utf8').trim().split('\n').map(Number);
  function isAlive(pid) {
    try {
      // Where nothing reaps orphans, a dead process stays as a zombie.
      return existsSync('/proc') ? !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8')) : process.kill(pid, 0);
    } catch {
      return false;
    }
  }
  /** A server that ignores signals and the end of its input, behind a wrapper that passes no signal on. */
  const wrapped = (habits) => ['sh', '-c', '"$@"; true', 'sh', ...wire({ stubborn: true, ...habits })];

  test('when it finishes', async () => {
    const pidFile = `${scratch()}/pids`;
    expect((await cli(['probe', '--', ...wrapped({ pidFile, revisions: ['2026-07-28'] })])).code).toBe(0);
    expect(pidsIn(pidFile).map(isAlive)).toEqual([false, false]);
  });

  test.each([
    ['SIGINT', 130],
    ['SIGTERM', 143],
    ['SIGKILL', null],
  ])('on %s', async (signal, code) => {
    const cwd = scratch();
    const pidFile = `${cwd}/pids`;
    const { child, done } = startCli(['record', '--', ...wrapped({ pidFile, mute: true })], { cwd });
    await patiently(() => expect(pidsIn(pidFile)[0]).toBeGreaterThan(0));
    child.kill(signal);
    expect(await done).toEqual({ code, stdout: '', stderr: '' });
    const expectGone = () => expect(pidsIn(pidFile).map(isAlive)).toEqual([false]);
    await (signal === 'SIGKILL' ? patiently(expectGone) : expectGone());
    expect(existsSync(`${cwd}/.mcp-migrate`)).toBe(false);
  });
});
