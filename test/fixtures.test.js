// Run one with `-t NAME`. UPDATE=1 rewrites after/, and KEEP=1 keeps the built projects and shows their stderr.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { askingHandlersOf, waitsForAnswers } from '../analysis/asks/asking-handlers.js';
import { asksOf } from '../analysis/asks/asks.js';
import { build } from './support/build.js';
import { fixtures, isRuntimeFile } from './support/fixtures.js';
import { migrate, readTree, writeTree } from './support/project.js';
import { visit } from './support/visit.js';

/** Checking types is most of a fixture's time, and only the migrated project's are in question. */
function unchecked(files) {
  const config = files['tsconfig.json']?.replace(/"compilerOptions":\s*\{/, '$& "noCheck": true, "noResolve": true,');
  return config ? { ...files, 'tsconfig.json': config.replace(/"types":\s*\[.*?\]/, '"types": []') } : files;
}

function verdictsOf({ facts }) {
  const handlers = askingHandlersOf(facts).filter(waitsForAnswers);
  const namesOf = (isHeld) => handlers.filter(({ heldBy }) => !!heldBy === isHeld).map(({ name }) => name);
  return { replayed: namesOf(false).sort(), held: namesOf(true).sort() };
}

describe.each(fixtures.map((fixture) => [fixture.name, fixture]))('%s', (_name, { dir, spec, before }) => {
  test('becomes its after folder, which a second run leaves alone', () => {
    const { files, review } = migrate(before, spec.options);
    const shown = Object.fromEntries(Object.entries(files).filter(([name]) => !isRuntimeFile(name)));
    if (process.env.UPDATE) {
      rmSync(join(dir, 'after'), { recursive: true, force: true });
      writeTree(join(dir, 'after'), shown);
    }
    expect(shown).toEqual(readTree(join(dir, 'after')));

    const blockers = review.findings.filter(({ blocks, pinsPackage }) => blocks || pinsPackage);
    const said = blockers.map(({ message, remedy }) => `${message} ${remedy}`);
    if (spec.blocked) expect(said).toContainEqual(expect.stringContaining(spec.blocked === true ? '' : spec.blocked));
    else expect(said).toEqual([]);

    const second = migrate(files, spec.options);
    expect(second.changes).toEqual([]);
    const errors = second.review.findings.filter(({ rule }) => rule.level === 'error').map(({ message }) => message);
    if (!spec.blocked) expect(errors).toEqual([]);

    if (!spec.replayed && !spec.held) return;
    const verdicts = { replayed: spec.replayed?.toSorted() ?? [], held: spec.held?.toSorted() ?? [] };
    expect([review, second.review].map(verdictsOf)).toEqual([verdicts, verdicts]);
  });

  test('compiles, and behaves as before in both eras', async () => {
    const { files, review } = migrate(before, spec.options);
    const migrated = build(files);
    if (!spec.calls) return;
    const original = build(unchecked(before));
    const eras = spec.options?.legacy === 'reject' ? ['modern'] : ['legacy', spec.blocked ? 'auto' : 'modern'];
    const users = spec.users ?? ['accepts', ...(asksOf(review.facts).length ? ['declines', 'cannot-be-asked'] : [])];
    const compared = (seen) => (spec.questions === 'differ' ? { ...seen, questions: [] } : seen);
    for (const user of users) {
      const [expected, ...seen] = await Promise.all([
        visit(original, spec, 'legacy', user),
        ...eras.map((era) => visit(migrated, spec, era, user)),
      ]);
      if (user === 'accepts')
        expect(expected.results, 'the original works').not.toEqual(spec.calls.map(() => 'failed'));
      eras.forEach((era, at) => expect(compared(seen[at]), `${era} client that ${user}`).toEqual(compared(expected)));
    }
  });
});
