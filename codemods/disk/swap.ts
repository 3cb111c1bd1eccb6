import { accessSync, constants, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { relativeName } from '../../analysis/project/paths.js';
import { UserError } from '../../analysis/project/user-error.js';
import { causeOf } from './causes.js';
import { removeUnusedDataFolder } from './data-folder.js';
import { removeIfEmpty, stage, stagedPath } from './files.js';
import { pathOf, type RecordedFile, type RunRecord, type Slot } from './record.js';

export interface Write {
  path: string;
  /** `undefined` deletes the file. */
  text: string | Buffer | undefined;
  mode?: number;
}

/** All new content reaches the disk before any file is replaced, so a full disk finds the project as it was. */
export function swapIn(root: string, writes: Write[]): void {
  const each = (step: (write: Write) => void): void => {
    for (const write of writes) {
      try {
        step(write);
      } catch (error) {
        throw new UserError(`Cannot write ${relativeName(root, write.path)}: ${causeOf(error)}.`);
      }
    }
  };
  try {
    each(({ path, text, mode }) => {
      if (text === undefined) return;
      mkdirSync(dirname(path), { recursive: true });
      stage(path, text, mode);
    });
    each(({ path, text }) => (text === undefined ? rmSync(path) : renameSync(stagedPath(path), path)));
  } catch (error) {
    removeStaged(writes);
    throw error;
  }
}

export function restoring(files: RecordedFile[]): Write[] {
  return files.map(({ path, before, mode }) => ({ path, text: before, mode }));
}

export function removeStaged(files: { path: string }[]): void {
  for (const { path } of files) {
    try {
      rmSync(stagedPath(path));
    } catch {
      // It was never staged.
    }
  }
}

/** Drops the record of a run none of whose changes are in the project. The record goes last, in case we are killed. */
export function discard(slot: Slot, record: RunRecord): void {
  removeStaged(record.files);
  record.folders.toReversed().forEach(removeIfEmpty);
  rmSync(pathOf(slot), { force: true });
  removeUnusedDataFolder(slot.root);
}

/** A rename would replace a read-only file without complaint, and root may write to any, so the mode is checked too. */
export function isReadOnly(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return false;
  try {
    accessSync(path, constants.W_OK);
    return (stats.mode & 0o222) === 0;
  } catch {
    return true;
  }
}

/** Throws one message that names every file with the same problem. */
export function refuseFiles(root: string, files: { path: string }[], problem: string, remedy: string): void {
  if (files.length === 0) return;
  const names = files.map(({ path }) => `  ${relativeName(root, path)}\n`).join('');
  throw new UserError(
    `${files.length === 1 ? 'This file' : 'Each of these files'} ${problem}:\n${names}Nothing was changed. ${remedy}`,
  );
}
