import { errorCode } from '../../analysis/project/paths.js';

const CAUSES: Record<string, string> = {
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'it would pass the limit on file size',
  EROFS: 'the file system is read-only',
  EACCES: 'permission is denied',
  EPERM: 'permission is denied',
  EISDIR: 'it is a folder',
};

/** Why a file could not be read or written, in plain words. */
export function causeOf(error: unknown): string {
  return CAUSES[errorCode(error)] ?? (error as Error).message;
}
