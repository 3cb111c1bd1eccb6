import {
  chmodSync,
  closeSync,
  fchmodSync,
  fchownSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { errorCode, realPath } from '../../analysis/project/paths.js';
import { UserError } from '../../analysis/project/user-error.js';
import { causeOf } from './causes.js';

/** Writes a report or a baseline whole or not at all, creating its folder. */
export function writeOutput(path: string, text: string, { ownerOnly = false } = {}): void {
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    // A pipe or a device, such as /dev/stdout, is written to and not replaced.
    if (existing && !existing.isFile()) return writeFileSync(path, text);
    const target = realPath(resolve(path));
    mkdirSync(dirname(target), { recursive: true });
    // A file that is replaced keeps its mode.
    if (ownerOnly && existing) chmodSync(target, 0o600);
    replaceFile(target, text, ownerOnly ? 0o600 : undefined);
  } catch (error) {
    throw new UserError(`Cannot write ${path}: ${causeOf(error)}.`);
  }
}

export function replaceFile(path: string, text: string, newFileMode?: number): void {
  try {
    stage(path, text, newFileMode);
    renameSync(stagedPath(path), path);
  } finally {
    rmSync(stagedPath(path), { force: true });
  }
}

/** Beside the file, because only a rename within one file system is atomic. */
export function stagedPath(path: string): string {
  return join(dirname(path), `.${basename(path)}.mcp-migrate-tmp`);
}

/** Puts the file's next content on disk under its staged name, with the mode and the owner that it has now. */
export function stage(path: string, text: string | Buffer, newFileMode?: number): void {
  const existing = lstatSync(path, { throwIfNoEntry: false });
  rmSync(stagedPath(path), { force: true });
  const descriptor = openSync(stagedPath(path), 'wx', existing ? 0o600 : newFileMode);
  try {
    if (existing) keepOwner(descriptor, existing.uid, existing.gid);
    const mode = existing?.mode ?? newFileMode;
    if (mode !== undefined) fchmodSync(descriptor, mode & 0o7777);
    writeFileSync(descriptor, text);
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** `undefined` where nothing has that name. What is no plain file gives `null`, which equals no content. */
export function bytesAt(path: string): Buffer | null | undefined {
  try {
    return lstatSync(path).isFile() ? readFileSync(path) : null;
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    if (errorCode(error) === 'ENOTDIR') return null;
    throw new UserError(`Cannot read ${path}: ${causeOf(error)}.`);
  }
}

export function holds(bytes: Buffer | null | undefined, text: string | Buffer | undefined): boolean {
  return text === undefined ? bytes === undefined : Boolean(bytes?.equals(Buffer.from(text)));
}

export function removeIfEmpty(dir: string): void {
  try {
    rmdirSync(dir);
  } catch {
    // It holds something else by now, or is gone.
  }
}

function keepOwner(descriptor: number, uid: number, gid: number): void {
  try {
    fchownSync(descriptor, uid, gid);
  } catch {
    // Only root may give a file away, and only root's run would lock its owner out.
  }
}
