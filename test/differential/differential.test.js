import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { Linter } from 'eslint';
import globals from 'globals';
import { expect, test } from 'vitest';
import { layOut } from '../support/project.js';
import { describe, render, specOf } from './generate/index.js';
import { judge } from './judge.js';
import * as product from './product.js';

test('generated servers that migrate behave as before, and most harmless ones migrate', { timeout: 600_000 }, () => {
  const run = join(import.meta.dirname, 'run.js');
  const { status, stdout, stderr } = spawnSync(process.execPath, [run, '--count', '60'], { encoding: 'utf8' });
  expect(status, stdout + stderr).toBe(0);
  const { harmless, harmlessBlocked } = JSON.parse(stdout.trim().split('\n').at(-1));
  expect(harmlessBlocked, stdout).toBeLessThan(harmless / 4);
});

// An undefined name would make both sides fail alike, and so pass.
test('generated servers define every name that they use', () => {
  const linter = new Linter();
  const config = { languageOptions: { globals: globals.nodeBuiltin }, rules: { 'no-undef': 'error' } };
  for (let number = 0; number < 100; number++) {
    const spec = specOf('names', number);
    const sources = Object.entries(render(spec).files).filter(([name]) => name.endsWith('.js'));
    expect(
      sources.flatMap(([, text]) => linter.verify(text, config)),
      describe(spec),
    ).toEqual([]);
  }
});

test('a migration that lets modern clients past a check is found', async () => {
  const check = { kind: 'checkOnRequests', scope: 'all', place: 'route', form: 'condition', test: 'missing' };
  const traits = [{ ...check, wrapping: 'inline', names: 'neutral' }];
  const spec = { framework: 'node', route: 'stateless', store: 'map', factory: 'here', mounting: 'inline', traits };
  const weaken = (change) => ({
    ...change,
    after: change.after.replace("!req.headers['authorization']", "$& && !req.headers['mcp-method']"),
  });
  const faulty = {
    ...product,
    planMigration: (review) => ({ changes: product.planMigration(review).changes.map(weaken) }),
  };
  expect(await judge(spec, { product: faulty, scratch: layOut({}) })).toMatchObject({
    verdict: 'broken',
    detail: expect.stringMatching(/^modern: "nobody calls tool1: refused" became/),
  });
});
