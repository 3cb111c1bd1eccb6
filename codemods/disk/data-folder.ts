import { lstatSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode } from '../../analysis/project/paths.js';
import { UserError } from '../../analysis/project/user-error.js';
import { removeIfEmpty } from './files.js';

export const DATA_FOLDER = '.mcp-migrate';

/** Creates the project's `.mcp-migrate/`, which ignores itself in git, and returns its path. */
export function dataFolder(root: string): string {
  const dir = checkedDataFolder(root);
  mkdirSync(dir, { recursive: true });
  const ignoreFile = join(dir, '.gitignore');
  const existing = lstatSync(ignoreFile, { throwIfNoEntry: false });
  // An empty one is what a killed run leaves.
  if (!existing || (existing.isFile() && existing.size === 0)) writeFileSync(ignoreFile, '*\n');
  return dir;
}

/** The folder's path. A checkout could make it a link, which would lead our writes out of the project. */
export function checkedDataFolder(root: string): string {
  const dir = join(root, DATA_FOLDER);
  if (lstatSync(dir, { throwIfNoEntry: false })?.isDirectory() === false) {
    throw new UserError(`${dir} must be a plain folder, not a file or a link. Move it away.`);
  }
  return dir;
}

export function dataFileNames(root: string): string[] {
  try {
    return readdirSync(checkedDataFolder(root));
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(errorCode(error))) return [];
    throw error;
  }
}

export function removeUnusedDataFolder(root: string): void {
  // The second is the plan that jscodeshift's workers share, which none of them can know to be the last to need.
  const disposable = ['.gitignore', 'jscodeshift.json'];
  if (dataFileNames(root).some((name) => !disposable.includes(name))) return;
  for (const name of disposable) rmSync(join(root, DATA_FOLDER, name), { force: true });
  removeIfEmpty(join(root, DATA_FOLDER));
}
