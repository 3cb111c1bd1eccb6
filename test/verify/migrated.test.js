import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { build } from '../support/build.js';
import { layOut, migrate, readTree } from '../support/project.js';
import { cli, here } from './support.js';

const original = readTree(here('../../fixtures/close-ticket/before'));
const SCENARIO = JSON.stringify({ calls: [{ tool: 'close_ticket', arguments: { id: 7 } }] });

test('a real migration verifies, and one that was broken afterwards does not', async () => {
  const cwd = layOut({ ...original, 'scenario.json': SCENARIO });
  const [before, after] = [original, migrate(original).files].map((files) => `${build(files)}/dist`);
  const run = (dist, ...args) =>
    cli([...args, '--', process.execPath, `${dist}/index.js`], { cwd, env: { LEDGER: `${cwd}/ledger` } });
  const verifyEdited = async (file, pattern, replacement) => {
    const text = readFileSync(`${after}/${file}`, 'utf8');
    expect(text).toMatch(pattern);
    writeFileSync(`${after}/${file}`, text.replace(pattern, replacement));
    return run(after, 'verify').finally(() => writeFileSync(`${after}/${file}`, text));
  };

  expect((await run(before, 'record', '--no-wait', '--scenario', 'scenario.json')).code).toBe(0);
  expect((await run(before, 'verify')).code).toBe(1);
  expect(await run(after, 'verify', '--restart')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('refused'),
  });

  const renamed = await verifyEdited('index.js', "'close_ticket'", "'close'");
  expect(renamed).toMatchObject({ code: 1, stdout: expect.stringContaining('tool close_ticket is gone') });

  // On modern stdio the old getter is empty, so this guard approves without asking.
  const unconfirmed = await verifyEdited('confirm.js', 'clientCapabilities(server)', 'server.getClientCapabilities()');
  expect(unconfirmed.code).toBe(1);
  expect(unconfirmed.stdout).toMatch(/close_ticket, user declines \(modern\)\n {2}it no longer asks/);
});

test('migrating and undoing leave the baseline alone', async () => {
  const cwd = layOut(original);
  await cli(['record', '--', process.execPath, `${build(original)}/dist/index.js`], { cwd });
  const baseline = () => readFileSync(`${cwd}/.mcp-migrate/baseline.json`, 'utf8');
  const recorded = baseline();

  const migration = await cli(['./src'], { cwd });
  expect(migration).toMatchObject({ code: 0, stdout: expect.stringContaining('mcp-migrate verify') });
  expect((await cli(['undo'], { cwd })).code).toBe(0);
  expect(readTree(cwd)).toMatchObject(original);
  expect(baseline()).toBe(recorded);
});
