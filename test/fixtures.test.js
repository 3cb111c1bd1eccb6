// Run one with `-t NAME`. UPDATE=1 rewrites after/, and KEEP=1 keeps the built projects and shows their stderr.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { build } from './support/build.js';
import { fixtures, isRuntimeFile } from './support/fixtures.js';
import { migrate, readTree, writeTree } from './support/project.js';
import { visit } from './support/visit.js';

describe.each(fixtures.map((fixture) => [fixture.name, fixture]))('%s', (_name, { dir, spec, before }) => {
  test('becomes its after folder', () => {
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
  });

  test('is left alone by a second run', () => {
    const { changes, review } = migrate(migrate(before, spec.options).files, spec.options);
    expect(changes).toEqual([]);
    const errors = review.findings.filter(({ rule }) => rule.level === 'error').map(({ message }) => message);
    if (!spec.blocked) expect(errors).toEqual([]);
  });

  test('compiles, and behaves as before in both eras', async () => {
    const [original, migrated] = [before, migrate(before, spec.options).files].map(build);
    const eras = spec.options?.legacy === 'reject' ? ['modern'] : ['legacy', spec.blocked ? 'auto' : 'modern'];
    for (const user of spec.calls ? (spec.users ?? ['accepts', 'declines', 'cannot-be-asked']) : []) {
      const [expected, ...seen] = await Promise.all([
        visit(original, spec, 'legacy', user),
        ...eras.map((era) => visit(migrated, spec, era, user)),
      ]);
      if (user === 'accepts')
        expect(expected.results, 'the original works').not.toEqual(spec.calls.map(() => 'failed'));
      eras.forEach((era, index) => expect(seen[index], `${era} client that ${user}`).toEqual(expected));
    }
  });
});
