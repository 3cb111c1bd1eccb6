import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { UserError } from './user-error.js';

export const SOURCE_EXTENSION = /\.(?:[cm]?[jt]s|[jt]sx)$/;
export const DECLARATION_EXTENSION = /\.d\.[cm]?ts$/;

/** TypeScript that someone wrote, which no build puts in its output. */
export function isTypeScriptSource(path: string): boolean {
  return /\.[cm]?tsx?$/.test(path) && !DECLARATION_EXTENSION.test(path);
}

/** Whether `path` is `dir` or lies below it. Both are absolute and normal. */
export function isInside(path: string, dir: string): boolean {
  return path === dir || path.startsWith(dir.endsWith(sep) ? dir : dir + sep);
}

/** A relative path with forward slashes on every platform. */
export function relativeName(from: string, to: string): string {
  return relative(from, to).replaceAll(sep, '/');
}

/** `dir` and each folder above it, nearest first. */
export function foldersUp(dir: string): string[] {
  const parent = dirname(dir);
  return parent === dir ? [dir] : [dir, ...foldersUp(parent)];
}

export function commonFolder(dirs: string[]): string {
  const candidates = foldersUp(dirs[0]!);
  return candidates.find((candidate) => dirs.every((dir) => isInside(dir, candidate))) ?? dirs[0]!;
}

/** Resolves the links in the part of the path that exists. */
export function realPath(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
}

/** The file's text, BOM included, or `undefined` where there is no such file. */
export function readIfPresent(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'EISDIR'].includes(errorCode(error))) return undefined;
    throw error;
  }
}

/** As `readIfPresent`, for a file of settings. Windows PowerShell saves those as UTF-16, which would read as empty. */
export function readSettings(path: string): string | undefined {
  const text = readIfPresent(path);
  if (text?.includes('\0')) throw new UserError(`${path} is UTF-16. Save it as UTF-8.`);
  return text;
}

export function errorCode(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? '';
}

export function withoutBom(text: string): string {
  return text.replace(/^\uFEFF/, '');
}

/** Remembers `compute`'s result for each key, `undefined` included. */
export function cached<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const values = new Map<Key, Value>();
  return (key) => {
    const value = values.get(key);
    if (value !== undefined || values.has(key)) return value as Value;
    values.set(key, compute(key));
    return values.get(key) as Value;
  };
}
