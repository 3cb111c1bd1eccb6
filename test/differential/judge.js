// Migrates one generated program, and compares it with its original.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { concernsSessionsOnly, render } from './generate/index.js';
import { observe, SERVED_WITHOUT_HANDSHAKE } from './observe.js';

export function writeFiles(dir, files) {
  for (const [name, text] of Object.entries(files)) {
    if (text === undefined) continue;
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), text);
  }
  return dir;
}

/**
 * Gives `{ verdict, detail }`. The verdict is `passed`, `blocked`, `broken` (exit code 0, and other behaviour),
 * `crashed` (the migration threw) or `invalid` (the generator is at fault).
 */
export async function judge(spec, { product, scratch, runsBlocked }) {
  const { files, tools } = render(spec);
  const home = mkdtempSync(join(scratch, 'program-'));
  const original = writeFiles(join(home, 'original'), files);
  let verdictOnError = 'crashed';
  try {
    const review = product.reviewOf(original, { singleProcess: spec.singleProcess });
    const { changes } = product.planMigration(review);
    const [blocker] = review.blockers;
    const blocked = blocker && { verdict: 'blocked', detail: `${blocker.rule.id}: ${blocker.message}` };
    if (blocked && !runsBlocked) return blocked;

    verdictOnError = 'invalid';
    const legacy = await observe(original, tools, 'legacy');
    const fault = legacy.find((line) => line.endsWith('no reply'));
    if (fault) return { verdict: 'invalid', detail: fault };
    // No real legacy client goes on after a refused handshake, so a modern one must get what those that stop got.
    const modern = legacy.some((line) => line.endsWith(SERVED_WITHOUT_HANDSHAKE))
      ? await observe(writeFiles(join(home, 'original-again'), files), tools, 'legacy', { persists: false })
      : legacy;

    verdictOnError = 'broken';
    const migrated = {
      ...files,
      ...Object.fromEntries(changes.map(({ path, after }) => [relative(original, path), after])),
    };
    for (const era of blocked || concernsSessionsOnly(spec) ? ['legacy'] : ['legacy', 'modern']) {
      const expected = { legacy, modern }[era];
      // A module is loaded once, so a fresh server needs a fresh folder.
      const seen = await observe(writeFiles(join(home, era), migrated), tools, era);
      const at = expected.findIndex((line, index) => line !== seen[index]);
      if (at >= 0) return { verdict: 'broken', detail: `${era}: "${expected[at]}" became "${seen[at]}"`, migrated };
    }
    return blocked ?? { verdict: 'passed' };
  } catch (error) {
    return { verdict: verdictOnError, detail: error.stack };
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
