import { existsSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { foldersUp, realPath } from '../../analysis/project/paths.js';
import { UserError } from '../../analysis/project/user-error.js';
import { causeOf } from './causes.js';
import type { FileChange } from './change.js';
import { DATA_FOLDER, removeUnusedDataFolder } from './data-folder.js';
import { bytesAt, holds } from './files.js';
import { mayWrite, nextSlot, type RunRecord, setPending, sha256, type Slot, stateOf, writeRecord } from './record.js';
import { settleInterruptedRun } from './recovery.js';
import { discard, isReadOnly, refuseFiles, restoring, swapIn } from './swap.js';

/** Writes all of the changes, with the data to undo them, or none. Call it inside `withLock`. */
export function applyChanges(projectRoot: string, requested: FileChange[]): void {
  const root = realPath(resolve(projectRoot));
  const changes = realChanges(root, requested);
  if (changes.length === 0) return;
  settleInterruptedRun(root);
  check(root, changes);

  const slot = nextSlot(root);
  const record = recordOf(changes);
  try {
    writeRecord(slot, record);
  } catch (error) {
    removeUnusedDataFolder(root);
    throw new UserError(`Cannot write the undo data in ${DATA_FOLDER}: ${causeOf(error)}. Nothing was changed.`);
  }
  try {
    swapIn(
      root,
      changes.map(({ path, after }) => ({ path, text: after })),
    );
    setPending(slot, false);
  } catch (error) {
    const failure = error instanceof UserError ? error.message : `Cannot finish the undo data: ${causeOf(error)}.`;
    throw new UserError(`${failure} ${rollBack(slot, record)}`);
  }
}

/** Writing to what a link points to keeps the link. */
function realChanges(root: string, requested: FileChange[]): FileChange[] {
  const byPath = new Map<string, FileChange>();
  for (const change of requested.filter(({ before, after }) => before !== after)) {
    const path = realPath(resolve(root, change.path));
    if (byPath.has(path) && byPath.get(path)!.after !== change.after) {
      throw new UserError(`${path} has two names, which need different changes. Nothing was changed.`);
    }
    byPath.set(path, { ...change, path });
  }
  return [...byPath.values()];
}

function check(root: string, changes: FileChange[]): void {
  const refuse = (test: (change: FileChange) => boolean, problem: string, remedy: string): void =>
    refuseFiles(root, changes.filter(test), problem, remedy);
  refuse(
    ({ path }) => !mayWrite(root, path),
    `lies outside the project in ${root}`,
    'Name its folder as another PATH.',
  );
  refuse(
    ({ path, before }) => before === undefined && bytesAt(path) !== undefined,
    'would be created, but its name is taken',
    'Move what is there, and run again.',
  );
  refuse(
    ({ path, before }) => !holds(bytesAt(path), before),
    'changed since it was read, or is not UTF-8',
    'Run again.',
  );
  refuse(({ path }) => isReadOnly(path), 'is read-only', 'Allow writing, and run again.');
}

function recordOf(changes: FileChange[]): RunRecord {
  const folders = changes.flatMap(({ path }) => foldersUp(dirname(path)).filter((dir) => !existsSync(dir)));
  return {
    files: changes.map(({ path, before, after }) =>
      after === undefined
        ? { path, before, afterSha256: undefined, mode: statSync(path).mode & 0o777 }
        : { path, before, afterSha256: sha256(after) },
    ),
    folders: [...new Set(folders)].sort(),
  };
}

/** Returns what to tell the user about the project's state. */
function rollBack(slot: Slot, record: RunRecord): string {
  try {
    swapIn(slot.root, restoring(record.files.filter((file) => stateOf(file) === 'after')));
    discard(slot, record);
    return 'Nothing was changed.';
  } catch {
    return 'Some files were changed already: `mcp-migrate undo` restores them.';
  }
}
