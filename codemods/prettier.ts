import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createRequire } from 'node:module';
import { cached, foldersUp, SOURCE_EXTENSION } from '../analysis/project/paths.js';
import type { Project } from '../analysis/project/project.js';
import type { FileChange } from './disk/change.js';
import { isPrettierIgnored, type PrettierOptions, prettierOptionsReader } from './prettier-config.js';
import { isPlainlyUnformatted } from './prettier-signs.js';

/** The part that Prettier 2 and 3 share. Given options, it looks for no config and loads no plugin of the project's. */
interface Prettier {
  format(text: string, options: PrettierOptions): string | Promise<string>;
}

/**
 * Formats new files, and edited ones that were Prettier-clean, so that the project's format check still passes and only
 * our lines change. It takes a static config, and prefers the project's own release of Prettier to ours.
 */
export async function formatNewCode(project: Project, changes: FileChange[]): Promise<FileChange[]> {
  const load = cached(loadPrettier);
  const prettierOptions = prettierOptionsReader();
  const optionsOf = cached(({ path, after }: FileChange) =>
    SOURCE_EXTENSION.test(path) && after ? prettierOptions(path) : undefined,
  );
  const isInOtherStyle = cached((change: FileChange): boolean => {
    const file = optionsOf(change) && project.fileAt(change.path);
    return !!file && file.text === change.before && isPlainlyUnformatted(file, optionsOf(change)!);
  });
  const edited = changes.filter(
    (change) => change.before !== undefined && optionsOf(change) && !isPrettierIgnored(change.path, project.root),
  );
  // Such a project has no passing format check for new files to keep.
  if (sizeOf(edited.filter(isInOtherStyle)) > sizeOf(edited) / 2) return changes;
  const formatted: FileChange[] = [];
  for (const change of changes) {
    const options = isInOtherStyle(change) ? undefined : optionsOf(change);
    const home = options && foldersUp(dirname(change.path)).find((dir) => hasOwnPrettier(project, dir));
    const prettier = options && !isPrettierIgnored(change.path, project.root) ? await load(home) : undefined;
    formatted.push(prettier ? await format(prettier, change, options!) : change);
  }
  return formatted;
}

const sizeOf = (changes: FileChange[]): number => changes.reduce((sum, { before = '' }) => sum + before.length, 0);

async function format(prettier: Prettier, change: FileChange, options: PrettierOptions): Promise<FileChange> {
  const { path, before, after } = change;
  // Line ends are git's business: a Windows checkout of clean code is clean.
  const settings = { ...options, filepath: path, endOfLine: 'auto', plugins: [], pluginSearchDirs: false };
  try {
    if (before !== undefined && (await prettier.format(before, settings)) !== before) return change;
    return { path, before, after: await prettier.format(after!, settings) };
  } catch {
    return change; // Syntax or an option that this release of Prettier does not know.
  }
}

function hasOwnPrettier(project: Project, dir: string): boolean {
  return dir.length >= project.root.length && existsSync(join(dir, 'node_modules', 'prettier', 'package.json'));
}

async function loadPrettier(dir: string | undefined): Promise<Prettier | undefined> {
  if (!dir) return import('prettier');
  try {
    const loaded = createRequire(join(dir, 'package.json'))('prettier');
    return loaded.default ?? loaded;
  } catch {
    return undefined; // A broken install costs only the formatting.
  }
}
