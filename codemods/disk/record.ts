import { createHash } from 'node:crypto';
import { renameSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isRecord } from '../../analysis/project/formats.js';
import { isInside, realPath, relativeName } from '../../analysis/project/paths.js';
import { UserError } from '../../analysis/project/user-error.js';
import { DATA_FOLDER, dataFileNames, dataFolder } from './data-folder.js';
import { bytesAt, holds, replaceFile } from './files.js';

/** Format 2 adds binary files. It is written only for those. */
const FORMAT_VERSIONS = [1, 2];
const RECORD_NAME = /^undo-(\d{4,9})(\.pending)?(\.data|\.json)$/;
/** Formatters check every `.json` file, and do not read the folder's own .gitignore. */
const EXTENSION = '.data';

export interface RecordedFile {
  path: string;
  /** The whole text, or the bytes of a binary lockfile, or `undefined` for a file that the run created. */
  before: string | Buffer | undefined;
  /** `undefined` for a file that the run deleted. */
  afterSha256: string | undefined;
  /** Of a file that the run deleted. */
  mode?: number;
}

/** What it takes to undo one run. Paths are absolute here, and relative on disk so that the project can move. */
export interface RunRecord {
  files: RecordedFile[];
  /** Those that the run created, outermost first. */
  folders: string[];
}

/** A record's place in the stack. It is pending while its run, or the undo of it, is under way. */
export interface Slot {
  root: string;
  number: number;
  isPending: boolean;
  /** Release 0.1 wrote `.json`. */
  extension: string;
}

/** Oldest first. */
export function slotsOf(root: string): Slot[] {
  const slots = dataFileNames(root).flatMap((name) => {
    const match = RECORD_NAME.exec(name);
    return match ? { root, number: Number(match[1]), isPending: Boolean(match[2]), extension: match[3]! } : [];
  });
  return slots.sort((a, b) => a.number - b.number);
}

export function nextSlot(root: string): Slot {
  return { root, number: (slotsOf(root).at(-1)?.number ?? 0) + 1, isPending: true, extension: EXTENSION };
}

export function pathOf({ root, number, isPending, extension }: Slot): string {
  return join(root, DATA_FOLDER, `undo-${String(number).padStart(4, '0')}${isPending ? '.pending' : ''}${extension}`);
}

export function setPending(slot: Slot, isPending: boolean): void {
  renameSync(pathOf(slot), pathOf({ ...slot, isPending }));
  slot.isPending = isPending;
}

export function writeRecord(slot: Slot, { files, folders }: RunRecord): void {
  const stored = {
    version: files.some(({ before }) => Buffer.isBuffer(before)) ? 2 : 1,
    files: files.map(({ path, before, ...rest }) => ({
      path: relativeName(slot.root, path),
      ...(Buffer.isBuffer(before) ? { beforeBase64: before.toString('base64') } : { before }),
      ...rest,
    })),
    folders: folders.map((folder) => relativeName(slot.root, folder)),
  };
  dataFolder(slot.root);
  // It holds copies of files that may be private.
  replaceFile(pathOf(slot), `${JSON.stringify(stored, null, 2)}\n`, 0o600);
}

/** A checkout may bring undo data of its own making, so nothing in it is taken on trust. */
export function readRecord(slot: Slot): RunRecord {
  const refuse = (cause: string): never => {
    throw new UserError(`Cannot use the undo data in ${pathOf(slot)}: ${cause}. Nothing was changed.`);
  };
  const place = (name: unknown): string => {
    if (typeof name !== 'string' || name.includes('\0')) return refuse('it is damaged');
    const path = realPath(resolve(slot.root, name));
    return mayWrite(slot.root, path) ? path : refuse(`${JSON.stringify(name)} is not among the project's files`);
  };
  const optionalText = (value: unknown): string | undefined =>
    value === undefined || typeof value === 'string' ? value : refuse('it is damaged');

  const stored = parseOrUndefined(bytesAt(pathOf(slot))?.toString() ?? '');
  if (!isRecord(stored) || typeof stored.version !== 'number') return refuse('it is damaged');
  if (!FORMAT_VERSIONS.includes(stored.version))
    refuse(`it has format ${stored.version}, which needs a later mcp-migrate`);
  const { files, folders } = stored;
  if (!Array.isArray(files) || !files.every(isRecord) || !Array.isArray(folders)) return refuse('it is damaged');
  return {
    files: files.map((file) => ({
      path: place(file.path),
      before:
        typeof file.beforeBase64 === 'string' ? Buffer.from(file.beforeBase64, 'base64') : optionalText(file.before),
      afterSha256: optionalText(file.afterSha256),
      mode: typeof file.mode === 'number' ? file.mode & 0o777 : undefined,
    })),
    folders: folders.map(place),
  };
}

/** @param path with links resolved, like `root` */
export function mayWrite(root: string, path: string): boolean {
  const isPrivate = /(^|\/)\.(git|hg|svn|mcp-migrate)(\/|$)/i.test(relativeName(root, path));
  return path !== root && isInside(path, root) && !isPrivate;
}

export function stateOf(file: RecordedFile): 'before' | 'after' | 'edited' {
  const bytes = bytesAt(file.path);
  if (holds(bytes, file.before)) return 'before';
  return bytes !== null && (bytes && sha256(bytes)) === file.afterSha256 ? 'after' : 'edited';
}

export function sha256(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex');
}

function parseOrUndefined(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
