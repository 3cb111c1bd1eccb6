// SEED picks other servers, and SCALE multiplies their number.
import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { askingHandlersOf } from '../../analysis/asks/asking-handlers.js';
import { SourceFile } from '../../analysis/syntax/source-file.js';
import { undo, withLock } from '../../codemods/disk/index.js';
import { migrate as migrateOnDisk } from '../../codemods/migrate.js';
import { DEFAULT_OPTIONS } from '../../rules/rule.js';
import { build } from '../support/build.js';
import { isRuntimeFile } from '../support/fixtures.js';
import { layOut, migrate, readTree } from '../support/project.js';
import { visit } from '../support/visit.js';
import { render, servers, SIMPLE_TOOLS } from './servers.js';

const seed = Number(process.env.SEED ?? 20260728);
const scale = Number(process.env.SCALE ?? 1);
const options = { timeout: 120_000 * scale };

test('the output parses, keeps its style, has no errors left, and a second run changes nothing', options, () => {
  const property = fc.property(servers(3), (server) => {
    const first = migrate(render(server).files);
    for (const [name, text] of Object.entries(first.files)) {
      if (!name.startsWith('src/') || isRuntimeFile(name)) continue;
      expect(new SourceFile(name, name, text).problem).toBeUndefined();
      expect(text).not.toMatch(server.style.eol === '\n' ? /\r/ : /[^\r]\n/);
      expect(text).not.toContain(server.style.quote === '"' ? "'" : '"');
      if (!server.style.semicolons) expect(text).not.toMatch(/;\r?\n/);
    }
    const second = migrate(first.files);
    expect(second.changes).toEqual([]);
    const errors = second.review.findings.filter(({ rule }) => rule.level === 'error');
    expect(errors.map(({ message }) => message)).toEqual([]);
  });
  fc.assert(property, { seed, numRuns: 30 * scale });
});

test('undo restores every byte', options, async () => {
  const property = fc.asyncProperty(servers(2), async (server) => {
    const dir = layOut(render(server).files);
    const snapshot = () => [readTree(dir), readdirSync(dir, { recursive: true }).sort()];
    const before = snapshot();
    await migrateOnDisk([dir], DEFAULT_OPTIONS);
    expect(snapshot()).not.toEqual(before);
    await withLock(dir, () => undo(dir));
    expect(snapshot()).toEqual(before);
  });
  await fc.assert(property, { seed, numRuns: 8 * scale });
});

/** Branches may finish in any order. Ids differ between runs, but an effect must name the id that its question did. */
function comparable({ questions, effects, results }) {
  const ids = [];
  const numbered = (line) =>
    line.replace(/[\da-f-]{36}/, (id) => `id ${ids.includes(id) ? ids.indexOf(id) : ids.push(id) - 1}`);
  return { questions: questions.map(numbered).sort(), effects: effects.map(numbered).sort(), results };
}

test('clients of both eras see what the original did, with each effect once', options, async () => {
  const verdicts = new Set();
  const [first, ...others] = fc.sample(servers(24), { seed, numRuns: 2 * scale });
  for (const server of [{ ...first, tools: [...SIMPLE_TOOLS, ...first.tools] }, ...others]) {
    const { files, spec } = render(server);
    const plan = migrate(files);
    for (const { heldBy } of askingHandlersOf(plan.review.facts)) verdicts.add(heldBy ? 'held' : 'replayed');
    const [original, migrated] = [files, plan.files].map(build);
    for (const user of ['accepts', 'declines', 'cannot-be-asked']) {
      const visits = [
        visit(original, spec, 'legacy', user),
        ...['legacy', 'modern'].map((era) => visit(migrated, spec, era, user)),
      ];
      const [expected, legacy, modern] = (await Promise.all(visits)).map(comparable);
      if (user === 'accepts') expect(expected.results).not.toContain('failed');
      expect({ legacy, modern }, `a client that ${user}`).toEqual({ legacy: expected, modern: expected });
    }
  }
  expect([...verdicts].sort()).toEqual(['held', 'replayed']);
});
