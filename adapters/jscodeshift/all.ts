import { resolve } from 'node:path';
import { realPath } from '../../analysis/project/paths.js';
import { UserError } from '../../analysis/project/user-error.js';
import { printable } from '../../report/wording.js';
import { IS_WORKER, Run } from './run.js';
import { type Flags, optionsOf, type Transform, withPlainErrors } from './transform.js';

const runs = new WeakMap<object, Run>();

/** Migrates a package on seeing the first of its files, and then only reports on each. */
export const all: Transform = withPlainErrors(async ({ path, source }, api, flags) => {
  // A worker lives for one run, and gets new flags with each chunk of files. In band, a run has one object of flags.
  const scope = IS_WORKER ? process : flags;
  if (!runs.has(scope)) runs.set(scope, new Run(optionsOf(flags), Boolean(flags.dry)));
  const run = runs.get(scope)!;
  const outcome = await run.outcomeOf(realPath(resolve(path)));
  if (!outcome) return undefined;

  const { after, notes, blockers } = outcome;
  if (after !== undefined) api.report(run.isDry ? 'would be migrated' : 'migrated');
  for (const note of notes) api.report(printable(note));
  if (blockers.length > 0) throw new UserError(blockers.join(' '));
  if (after !== undefined && !run.isDry) preventSecondWrite(flags);
  return after ?? source;
});

/**
 * The file is written already. jscodeshift's own write would come later, outside the lock, and could undo what the run
 * for another package has done to it. It reads `dry` as soon as the transform returns, and still counts the file.
 */
function preventSecondWrite(flags: Flags): void {
  flags.dry = true;
  setImmediate(() => (flags.dry = false));
}
