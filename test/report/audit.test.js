import Ajv from 'ajv';
import { describe, expect, test } from 'vitest';
import schema from '../../schema/check.schema.json' with { type: 'json' };
import { fixtures } from '../support/fixtures.js';
import { migrate } from '../support/project.js';
import { ASK, audit, blockedServer, HELP_DESK, httpServer } from './samples.js';

const validate = new Ajv().compile(schema);
const LEGACY = { legacy: true, modern: false };
const BOTH = { legacy: true, modern: true };

test('gives an ask its place and the path from its handler', () => {
  const { findings, entries } = audit(HELP_DESK);
  const ask = findings.find(({ rule }) => rule === 'no-server-initiated-request');
  expect(ask).toMatchObject({ file: 'src/confirm.ts', line: 6, column: 26, severity: 'error', fix: 'automatic' });
  expect(ask.trail.at(0)).toMatchObject({ file: 'src/index.ts', label: expect.stringContaining('close_ticket') });
  expect(ask.trail.at(-1).file).toBe('src/confirm.ts');
  expect(entries).toMatchObject([
    { kind: 'stdio', today: LEGACY, after: BOTH, blocked: false, replicas: { verdict: 'not-applicable' } },
  ]);
});

test('has nothing left to do after the migration', () => {
  const { summary, entries } = audit(migrate(HELP_DESK).files);
  expect(summary).toMatchObject({ errors: 0, automatic: 0 });
  expect(entries).toMatchObject([{ today: BOTH, after: BOTH, work: [] }]);
});

test('puts what blocks an entry point before the migration', () => {
  const { findings, entries } = audit(blockedServer());
  const [{ id, after, work }] = entries;
  expect(after).toEqual(LEGACY);
  expect(work[0]).toMatchObject({ rule: 'no-input-outside-request', place: { line: 6 } });
  expect(work.findIndex(({ text }) => text.includes('`npx mcp-migrate .`'))).toBeGreaterThan(0);
  expect(findings.find(({ rule }) => rule === work[0].rule)).toMatchObject({ fix: 'manual', blocks: [id] });
  expect(findings.find(({ rule }) => rule === 'require-modern-entry')).toMatchObject({ waits: true });
});

test('a comment silences a blocker, and the entry point stays blocked', () => {
  const { findings, suppressed, entries } = audit(blockedServer('// eslint-disable-next-line'));
  expect(findings.map(({ line }) => line)).not.toContain(6);
  expect(suppressed.map(({ rule }) => rule)).toContain('no-input-outside-request');
  expect(entries[0]).toMatchObject({ blocked: true, after: LEGACY });
  expect(entries[0].work[0]).toMatchObject({ suppressed: true });
});

describe('replicas', () => {
  const held = httpServer(`await rm('cache'); ${ASK}`);
  const replicas = (files, options) => audit(files, options).entries[0].replicas;

  test.each([
    ['sessions that nothing needs', httpServer(''), 'yes'],
    ['a replayed handler', httpServer(ASK), 'sticky-legacy'],
    ['a held handler', held, 'no'],
    ['state in the session', httpServer('calls.push(Date.now()); console.log(calls);', 'const calls = [];'), 'no'],
  ])('%s, before and after migrating', (_name, source, verdict) => {
    expect(replicas(source).verdict).toBe(verdict);
    expect(replicas(migrate(source).files).verdict).toBe(verdict);
  });

  test('--single-process unblocks a held handler, which still needs one process', () => {
    const { entries, command } = audit(held, { singleProcess: true });
    expect(command).toBe('npx mcp-migrate . --single-process');
    expect(entries[0]).toMatchObject({ after: BOTH, replicas: { verdict: 'no' } });
    expect(entries[0].replicas.reasons).toMatchObject([
      { text: expect.stringContaining('clean'), place: { line: 11 } },
    ]);
  });
});

describe.each(fixtures)('$name', ({ before, spec }) => {
  test('fits the schema, and foretells what the migration does', () => {
    const forecast = audit(before, spec.options);
    expect(validate(JSON.parse(JSON.stringify(forecast))), JSON.stringify(validate.errors)).toBe(true);

    const outcome = audit(migrate(before, spec.options).files, spec.options);
    expect(outcome.findings.filter(({ fix, waits }) => fix === 'automatic' && !waits)).toEqual([]);
    const servesModern = (entries, when) => entries.some((entry) => entry[when].modern);
    expect(servesModern(outcome.entries, 'today')).toBe(servesModern(forecast.entries, 'after'));
  });
});
