import { resolve } from 'node:path';
import { foldersUp, realPath, relativeName } from '../../analysis/project/paths.js';
import { UserError } from '../../analysis/project/user-error.js';
import { pathOf, readRecord, setPending, slotsOf, stateOf } from './record.js';
import { discard, isReadOnly, refuseFiles, restoring, swapIn } from './swap.js';

export interface UndoResult {
  /** Absolute paths. */
  restored: string[];
  removed: string[];
  wasInterrupted: boolean;
  /** How many more runs can be undone. */
  earlierRuns: number;
}

/** The nearest folder, from `path` up, that has a run to undo. */
export function findUndoRoot(path: string): string | undefined {
  return foldersUp(realPath(resolve(path))).find((dir) => slotsOf(dir).length > 0);
}

/** Takes back the latest run, finished or interrupted. Call it inside `withLock`. */
export function undo(projectRoot: string): UndoResult {
  const root = realPath(resolve(projectRoot));
  const slots = slotsOf(root);
  const slot = slots.pop();
  if (!slot) throw new UserError(`There is no run to undo in ${root}.`);
  const wasInterrupted = slot.isPending;
  const record = readRecord(slot);
  const states = record.files.map(stateOf);
  const edited = record.files.filter((_, index) => states[index] === 'edited');
  const changed = record.files.filter((_, index) => states[index] === 'after');
  const remedy = `Take back those edits and undo again. The originals are in ${relativeName(root, pathOf(slot))}.`;
  refuseFiles(root, edited, 'was edited after the run', remedy);
  const readOnly = changed.filter(({ path }) => isReadOnly(path));
  refuseFiles(root, readOnly, 'is read-only', 'Allow writing, and undo again.');

  setPending(slot, true);
  try {
    swapIn(root, restoring(changed));
  } catch (error) {
    const isUntouched = changed.every((file) => stateOf(file) === 'after');
    if (isUntouched) setPending(slot, wasInterrupted);
    const outcome = isUntouched ? 'Nothing was changed.' : 'Some files are restored: undo again for the rest.';
    throw new UserError(`${(error as Error).message} ${outcome}`);
  }
  discard(slot, record);
  return {
    restored: changed.filter(({ before }) => before !== undefined).map(({ path }) => path),
    removed: changed.filter(({ before }) => before === undefined).map(({ path }) => path),
    wasInterrupted,
    earlierRuns: slots.length,
  };
}

/** The text of each file before the first run that touched it; `undefined` for one that a run created. */
export function originalTexts(root: string): Map<string, string | undefined> {
  const newestFirst = slotsOf(realPath(resolve(root))).reverse();
  return new Map(
    newestFirst.flatMap((slot) =>
      readRecord(slot).files.map(({ path, before }) => [path, before?.toString()] as const),
    ),
  );
}
