import { readFileSync } from 'node:fs';
import { afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { readBaseline } from '../../verify/behaviour/baseline.js';
import { printVerify } from '../../verify/behaviour/print.js';
import { record } from '../../verify/behaviour/record.js';
import { verify } from '../../verify/behaviour/verify.js';
import { weaknessesOf } from '../../verify/behaviour/weaknesses.js';
import { bothLanes, legacyWithSessions, sseOnly } from './servers/http.js';
import { build as after } from './servers/tickets-after.js';
import { build as before } from './servers/tickets-before.js';
import { failures, freePort, here, listen, scenario, scratch, target, tickets, wire } from './support.js';

const CLOSE = { tool: 'close_ticket', arguments: { ticketId: 7 } };
const oldServer = async () => target(await listen(await legacyWithSessions(before)));
const newServer = async () => target(await listen(await bothLanes(after)));

afterEach(() => vi.unstubAllEnvs());

describe('on stdio', () => {
  let baseline;
  beforeAll(async () => {
    baseline = await record(
      target(tickets('before')),
      scenario([{ ...CLOSE, answers: [{ when: 'Why', content: { reason: 'example' } }] }]),
    );
  });
  const verifyWith = (fault, options) => {
    vi.stubEnv('FAULT', fault);
    return verify(target(tickets('after')), baseline, options);
  };

  test('the baseline holds what each user saw', () => {
    const [{ accepts, declines, 'cannot-be-asked': unasked }] = baseline.calls;
    expect(accepts.questions.map(({ params }) => params.message)).toEqual(['Why close ticket 7?']);
    expect(accepts.progress).toEqual([{ progress: 1, total: 1, message: 'closing' }]);
    expect(accepts.result.content[0].text).toBe('closed 7: example');
    expect(declines.result.content[0].text).toBe('left open');
    expect(unasked).toMatchObject({ questions: [], result: { isError: true } });
  });

  test('the server fails until it is migrated', async () => {
    const report = await verify(target(tickets('before')), baseline);
    expect(failures(report)).toEqual(['modern: connection']);
    expect(printVerify(report)).toContain('the modern era (2026-07-28) is not on offer');
  });

  test('a faithful migration passes, across restarts too', async () => {
    const report = await verifyWith('', { restart: true });
    expect(failures(report)).toEqual([]);
    expect(report.checks.slice(-2).map(({ name, verdict }) => [name, verdict])).toEqual([
      ['close_ticket, altered requestState', 'refused'],
      ['close_ticket, new process each round', 'same'],
    ]);
  });

  test('a skipped confirmation is caught', async () => {
    const report = await verifyWith('skips-confirmation');
    expect(failures(report)).toEqual(
      ['user accepts', 'user declines', 'cannot be asked'].map((user) => `modern: close_ticket, ${user}`),
    );
    expect(printVerify(report)).toMatch(/it no longer asks[^]*-.*"left open"[^]*\+.*"closed 7: example"/);
  });

  test.each([
    ['trusts-state', ['modern: close_ticket, altered requestState']],
    ['modern-only', ['legacy: connection']],
    ['no-progress', ['legacy: close_ticket, user accepts', 'modern: close_ticket, user accepts']],
    ['approves-unasked', ['legacy: close_ticket, cannot be asked', 'modern: close_ticket, cannot be asked']],
  ])('the fault %s is caught', async (fault, expected) => {
    expect(failures(await verifyWith(fault))).toEqual(expected);
  });

  test('a state that only one process accepts fails with --restart alone', async () => {
    expect(failures(await verifyWith('key-per-process', { restart: true }))).toEqual([
      'modern: close_ticket, new process each round',
    ]);
  });

  test('a renamed tool is caught, and its name cannot clear the screen', async () => {
    const text = printVerify(await verifyWith('renamed'));
    expect(text).toMatch(/tools \(both eras\).*\n {2}tool close_ticket is gone\n {2}tool close\\u001b\[2J is new/);
    expect(text).not.toContain('\u001b[2J');
  });

  test('a server that dies during a call is a finding', async () => {
    expect(printVerify(await verifyWith('crashes'))).toContain('no answer: the process exited with code 3');
  });

  test('a server that does not start is no finding', async () => {
    await expect(verify(target('no-such-command'), baseline)).rejects.toThrow('did not start');
  });

  test('every page of a list counts, and the split into pages does not', async () => {
    const paged = await record(target(wire({ pages: [['a'], [], ['b', 'c']] })), scenario([]));
    const revisions = ['2026-07-28', '2025-06-18'];
    const report = await verify(target(wire({ revisions, pages: [['c', 'a'], ['d']] })), paged);
    const summaries = report.checks.flatMap(({ differences }) => differences.map(({ summary }) => summary));
    expect(summaries).toEqual(['tool b is gone', 'tool d is new', 'tool b is gone', 'tool d is new']);
  });

  test('without a scenario no tool is called', async () => {
    const methodsFile = `${scratch()}/methods`;
    const server = target(wire({ revisions: ['2026-07-28', '2025-06-18'], pages: [['a']], methodsFile }));
    expect((await verify(server, await record(server, scenario([])))).passed).toBe(true);
    expect(readFileSync(methodsFile, 'utf8')).not.toContain('tools/call');
  });

  test('a call that hangs is not recorded as behaviour', async () => {
    const recording = record(target(wire({ pages: [['a']] }), { timeout: 3 }), scenario([{ tool: 'a' }]));
    await expect(recording).rejects.toThrow('Nothing was recorded, because a (user accepts) got no answer');
  });

  test('nor is one that reports progress for ever', async () => {
    const server = target(wire({ pages: [['a']], endlessProgress: true }), { callTimeout: 3 });
    await expect(record(server, scenario([{ tool: 'a' }]))).rejects.toThrow('it had not ended after 3 s');
  });

  test.each([-32603, -32601])(
    'a tools/list that fails with %i is an error, and nothing is called',
    async (listError) => {
      const methodsFile = `${scratch()}/methods`;
      const recording = record(target(wire({ listError, methodsFile })), scenario([{ tool: 'a' }]));
      await expect(recording).rejects.toThrow('Nothing was recorded, because tools/list failed: No list today');
      expect(readFileSync(methodsFile, 'utf8')).not.toContain('tools/call');
    },
  );

  test('a tools/list that failed in an old baseline does not pass by failing again', async () => {
    const old = await record(target(wire()), scenario([]));
    old.surface.tools = { code: -32603, message: 'No list today' };
    const report = await verify(target(wire({ revisions: ['2026-07-28', '2025-06-18'], listError: -32603 })), old);
    expect(failures(report)).toEqual(['legacy: tools', 'modern: tools']);
  });
});

describe('over HTTP', () => {
  test("prompts, resources and the SDK's own errors are the same after a faithful migration", async () => {
    const calls = [
      CLOSE,
      { ...CLOSE, arguments: { ticketId: 'seven' } },
      { tool: 'missing' },
      { prompt: 'summary', arguments: { tone: 'dry' } },
      { prompt: 'summary' },
      { resource: 'tickets://policy' },
      { resource: 'tickets://missing' },
    ];
    const baseline = await record(await oldServer(), scenario(calls));
    expect(weaknessesOf(baseline)).toContain('The server lists no tool named missing.');
    expect(failures(await verify(await newServer(), baseline))).toEqual([]);
  });

  test('a baseline can be recorded over HTTP+SSE', async () => {
    const baseline = await record(target(await listen(await sseOnly(before))), scenario([CLOSE]));
    expect(failures(await verify(await newServer(), baseline))).toEqual([]);
  });

  test('with --reset, a later call shows a doubled effect', async () => {
    vi.stubEnv('LEDGER', `${scratch()}/ledger`);
    const reset = 'node -e "fs.writeFileSync(process.env.LEDGER, \'\')"';
    const baseline = await record(await oldServer(), scenario([CLOSE, { tool: 'closed' }]), { reset });
    expect(failures(await verify(await newServer(), baseline, { reset }))).toEqual([]);
    await expect(verify(await newServer(), baseline)).rejects.toThrow('recorded with --reset');
    await expect(verify(await newServer(), baseline, { reset: 'exit 4' })).rejects.toThrow('exited with code 4');

    vi.stubEnv('FAULT', 'acts-twice');
    expect(failures(await verify(target(tickets('after')), baseline, { reset }))).toEqual([
      'legacy: closed, user accepts',
      'modern: closed, user accepts',
    ]);
  });

  test('masks can be added after recording, and calls cannot', async () => {
    const calls = [{ tool: 'receipt' }];
    const baseline = await record(await oldServer(), scenario(calls, { mask: ['uuid'] }));
    expect((await verify(await newServer(), baseline)).passed).toBe(false);
    const masked = scenario(calls, { mask: ['uuid', 'timestamp'] });
    expect(failures(await verify(await newServer(), baseline, { scenario: masked }))).toEqual([]);
    await expect(verify(await newServer(), baseline, { scenario: scenario([CLOSE]) })).rejects.toThrow(
      'Only its masks',
    );
  });

  test('--restart starts the server itself, and will not use one that is already there', async () => {
    const baseline = await record(await oldServer(), scenario([CLOSE]));
    const port = await freePort();
    vi.stubEnv('TICKETS_PORT', String(port));
    const report = await verify(target([`http://127.0.0.1:${port}/mcp`, ...tickets('after')]), baseline, {
      restart: true,
    });
    expect(failures(report)).toEqual([]);
    expect(report.checks.at(-1).name).toContain('new process');

    const running = await listen(await bothLanes(after));
    await expect(verify(target(running), baseline, { restart: true })).rejects.toThrow('has to start the server');
    await expect(verify(target([running, ...tickets('after')]), baseline)).rejects.toThrow('already listens');
  });

  test('a 401 is no finding', async () => {
    const url = await listen((_, response) => response.writeHead(401).end());
    await expect(record(target(url), scenario([]))).rejects.toThrow('access was denied with HTTP 401');
  });

  test('a version 1 baseline still verifies', async () => {
    const baseline = readBaseline(here('baseline-v1.json'));
    const report = await verify(await newServer(), baseline);
    expect(report).toMatchObject({ passed: true, calls: 5 });
    expect(printVerify(report)).toContain('To check those, record it again');
  });
});

describe('credentials', () => {
  test('those of the environment, the arguments and the scenario stay out of the baseline', async () => {
    vi.stubEnv('TICKETS_TOKEN', 'from-the-environment');
    const flags = ['--api-key=from-a-flag', '--password', 'next-word', 'postgres://app:in-a-url@db/app'];
    const written = scenario([{ tool: 'echo', arguments: { password: 'in-the-scenario' } }]);
    const baseline = await record(target([...tickets('before'), ...flags]), written);
    expect(baseline.calls[0].accepts.result.content[0].text).toBe(
      '<redacted> <redacted> --api-key=<redacted> --password <redacted> postgres://app:<redacted>@db/app',
    );
    expect(JSON.stringify(baseline)).not.toMatch(/from-|next-word|in-a-url|in-the-scenario/);

    vi.stubEnv('TICKETS_TOKEN', 'rotated-since-then');
    const migrated = target([...tickets('after'), ...flags]);
    await expect(verify(migrated, baseline)).rejects.toThrow('Pass it again with --scenario');
    expect(failures(await verify(migrated, baseline, { scenario: written }))).toEqual([]);
  });

  test('a scenario that reads the environment needs no second copy', async () => {
    vi.stubEnv('FOR_THE_SCENARIO', 'swordfish');
    const baseline = await record(
      await oldServer(),
      scenario([{ tool: 'echo', arguments: { password: '${env:FOR_THE_SCENARIO}' } }]),
    );
    expect(baseline.calls[0].accepts.result.content[0].text).toMatch(/^<redacted>/);
    expect(JSON.stringify(baseline)).not.toContain('swordfish');
    expect(failures(await verify(await newServer(), baseline))).toEqual([]);
  });
});
