// A run that installs writes in several steps. Each has undo data of its own, so a kill between two loses nothing.
import { isUtf8 } from 'node:buffer';
import { rmSync } from 'node:fs';
import { realPath } from '../../analysis/project/paths.js';
import { bytesAt, holds } from './files.js';
import {
  mayWrite,
  nextSlot,
  pathOf,
  readRecord,
  type RecordedFile,
  sha256,
  slotsOf,
  stateOf,
  writeRecord,
} from './record.js';
import { discard } from './swap.js';

/** Lets `undo` take back what another program, which `work` runs, does to these files. */
export async function recordingWrites<Result>(
  root: string,
  paths: string[],
  work: () => Promise<Result>,
): Promise<Result> {
  const watched = [...new Set(paths.map(realPath))].filter((path) => mayWrite(root, path));
  const originals = watched.map((path) => ({ path, bytes: bytesAt(path) ?? undefined }));
  try {
    return await work();
  } finally {
    const files = originals.flatMap(({ path, bytes }): RecordedFile | [] => {
      const now = bytesAt(path) ?? undefined;
      if (holds(now, bytes)) return [];
      return { path, before: bytes && isUtf8(bytes) ? bytes.toString() : bytes, afterSha256: now && sha256(now) };
    });
    if (files.length > 0) writeRecord({ ...nextSlot(root), isPending: false }, { files, folders: [] });
  }
}

/** Joins the steps that `work` records, so that one `undo` takes back all of them. */
export async function asOneRun<Result>(root: string, work: () => Promise<Result>): Promise<Result> {
  const first = nextSlot(root).number;
  try {
    return await work();
  } finally {
    joinRecords(root, first);
  }
}

/** The last record gets the whole run before the others go: if we are killed in between, undoing those does nothing. */
function joinRecords(root: string, first: number): void {
  const slots = slotsOf(root).filter(({ number }) => number >= first);
  if (slots.length < 2 || slots.some(({ isPending }) => isPending)) return;
  const records = slots.map(readRecord);
  const byPath = new Map<string, RecordedFile>();
  for (const file of records.flatMap(({ files }) => files)) {
    const earlier = byPath.get(file.path) ?? file;
    byPath.set(file.path, { ...file, before: earlier.before });
  }
  const files = [...byPath.values()].filter((file) => stateOf(file) !== 'before');
  const joined = { files, folders: [...new Set(records.flatMap(({ folders }) => folders))].sort() };
  const last = slots.pop()!;
  writeRecord(last, joined);
  for (const slot of slots) rmSync(pathOf(slot));
  if (files.length === 0) discard(last, joined);
}
