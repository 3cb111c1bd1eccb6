import { describe, expect, test } from 'vitest';
import { readBaseline } from '../../verify/behaviour/baseline.js';
import { printRecord, printVerify } from '../../verify/behaviour/print.js';
import { record } from '../../verify/behaviour/record.js';
import { verify } from '../../verify/behaviour/verify.js';
import { weaknessesOf } from '../../verify/behaviour/weaknesses.js';
import { withoutCredentials } from '../../verify/server/target.js';
import { vault } from './servers/vault.js';
import { failures, here, listen, scenario, target } from './support.js';

const ANN = { header: ['Authorization: Bearer token-of-ann'] };
const ANN_AND_BOB = { ...ANN, secondHeader: ['Authorization: Bearer token-of-bob'] };
const calls = (...tools) => scenario(tools.map((tool) => (typeof tool === 'string' ? { tool } : tool)));
const only =
  (...methods) =>
  (method) =>
    methods.includes(method);

async function start(habits, options = ANN) {
  const handler = await vault(habits);
  const anonymousRuns = () => handler.ran.filter((line) => line.endsWith('nobody'));
  return { server: target(await listen(handler), options), anonymousRuns };
}

async function verifyMigrated(baseline, habits, options, verifyOptions) {
  const { server, anonymousRuns } = await start({ migrated: true, ...habits }, options);
  const report = await verify(server, baseline, verifyOptions);
  return { report, failed: failures(report), anonymousRuns: anonymousRuns() };
}

describe('a client without credentials', () => {
  const recordGuarded = async (guards, script = calls('reset', 'purges')) =>
    record((await start({ guards })).server, script);

  test('is still refused by a faithful migration', async () => {
    const baseline = await recordGuarded(only('initialize'));
    expect(printRecord(baseline, 'file')).toContain('no credentials: refused (HTTP 401)');
    const { report, failed } = await verifyMigrated(baseline, {});
    expect(failed).toEqual([]);
    expect(printVerify(report)).toMatch(/reset, no credentials +refused +refused/);
  });

  test.each([[['initialize']], [['initialize', 'server/discover']]])(
    'is seen to get past a check of %j alone, and no tool runs for it',
    async (methods) => {
      const baseline = await recordGuarded(only('initialize'));
      expect(await verifyMigrated(baseline, { guards: only(...methods) })).toMatchObject({
        failed: ['modern: lists, no credentials'],
        anonymousRuns: [],
      });
    },
  );

  test('makes no more calls once one gets through', async () => {
    const baseline = await recordGuarded(only('initialize'));
    expect(await verifyMigrated(baseline, { guards: (method) => method !== 'tools/call' })).toMatchObject({
      failed: ['modern: reset, no credentials'],
      anonymousRuns: ['reset by nobody'],
    });
  });

  test('never makes a call that the scenario keeps from it', async () => {
    const baseline = await recordGuarded(only('initialize'), calls({ tool: 'reset', withoutCredentials: false }));
    const { anonymousRuns } = await verifyMigrated(baseline, { guards: (method) => method !== 'tools/call' });
    expect(anonymousRuns).toEqual([]);
  });

  test('only reads from a server that lets anyone in, unless the scenario says more', async () => {
    const { server, anonymousRuns } = await start({ guards: () => false });
    const baseline = await record(server, calls('reset', 'purges', { tool: 'note', withoutCredentials: true }));
    expect(anonymousRuns()).toEqual(['purges by nobody', 'note by nobody']);
    expect(weaknessesOf(baseline).join()).toMatch(/Not called without credentials.*: reset\./);
    expect((await verifyMigrated(baseline, { guards: () => false })).failed).toEqual([]);
  });

  test('shows a lost check on calls alone', async () => {
    const baseline = await recordGuarded(only('tools/call'));
    expect((await verifyMigrated(baseline, { guards: only('tools/call') })).failed).toEqual([]);
    expect((await verifyMigrated(baseline, { guards: () => false })).failed).toEqual([
      'legacy: purges, no credentials',
      'modern: purges, no credentials',
    ]);
  });

  test('is reported as left out where no header looks like a credential', async () => {
    const { server } = await start({ guards: () => false }, { header: ['X-Door: open'] });
    expect(weaknessesOf(await record(server, calls())).join()).toContain('no header is named like a credential');
  });

  test('keeps the headers and query values that may choose the data', () => {
    const header = ['X-Tenant: test', 'X-Api-Key: abc', 'Cookie: a=b'];
    const { url, headers } = withoutCredentials(
      target('http://me:pw@127.0.0.1/?db=test&token=abc', { header }).endpoint,
    );
    expect([url.href, [...headers]]).toEqual(['http://127.0.0.1/?db=test', [['x-tenant', 'test']]]);
  });
});

describe('a second client', () => {
  test('shows data that callers have come to share', async () => {
    const baseline = await record((await start({}, ANN_AND_BOB)).server, calls('note'));
    expect(JSON.stringify(baseline)).not.toContain('token-of');
    expect((await verifyMigrated(baseline, {}, ANN_AND_BOB)).failed).toEqual([]);
    expect((await verifyMigrated(baseline, { fault: 'shares-notes' }, ANN_AND_BOB)).failed).toEqual(
      expect.arrayContaining(['legacy: note, second client', 'modern: note, second client']),
    );
    await expect(verifyMigrated(baseline, {}, ANN)).rejects.toThrow('recorded with --second-header');
  });
});

describe('a user who never answers', () => {
  const script = calls('reset', 'purge', 'purges');
  const recordSilence = async (habits, patience = 30) => record((await start(habits)).server, script, { patience });

  test('shows an effect that follows no answer', async () => {
    const baseline = await recordSilence();
    expect(baseline.calls[1]['never-answers']).toMatchObject({ result: { isError: true } });
    expect((await verifyMigrated(baseline, {})).failed).toEqual([]);
    expect((await verifyMigrated(baseline, { fault: 'purges-unanswered' })).failed).toEqual([
      'modern: purges, user never answers',
    ]);
    expect((await verifyMigrated(baseline, { fault: 'assumes-consent' })).failed).toContain(
      'legacy: purge, user never answers',
    );
    expect((await verifyMigrated(baseline, { fault: 'purges-unanswered' }, ANN, { wait: false })).failed).toEqual([]);
  });

  test('accepts the questions that the scenario does not leave open', async () => {
    const script = calls({ tool: 'purge', leaveOpen: 'Which account' }, { tool: 'purge', leaveOpen: 'Purge' });
    const baseline = await record((await start()).server, script, { patience: 30 });
    expect(baseline.calls.map((call) => call['never-answers'].result.isError)).toEqual([undefined, true]);
    expect(weaknessesOf(baseline)).toEqual(['No question of purge #1 contains its "leaveOpen" text.']);
  });

  test('is reported where the original goes ahead, or waits longer', async () => {
    expect(weaknessesOf(await recordSilence({ fault: 'assumes-consent' })).join()).toContain('purge goes ahead');
    expect(weaknessesOf(await recordSilence({}, 0.1)).join()).toContain('Raise --patience');
  });
});

test('a version 2 baseline still verifies', async () => {
  const { report } = await verifyMigrated(readBaseline(here('baseline-v2.json')), {}, ANN_AND_BOB);
  expect(report).toMatchObject({ passed: true, notes: [] });
  expect(printVerify(report)).toMatch(/purge, no credentials[^]*purge, second client[^]*purge, user never answers/);
});
