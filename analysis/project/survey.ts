import { existsSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { SourceFile } from '../syntax/source-file.js';
import { UserError } from './user-error.js';
import { Layout } from './layout.js';
import { Lister } from './listing.js';
import { declaresSdk, type ManifestFile } from './manifest.js';
import { cached, commonFolder, realPath } from './paths.js';
import { importsSdk, readSource } from './read-source.js';
import { Tsconfigs } from './tsconfig.js';

export type Reader = (path: string) => SourceFile | string | undefined;

export interface OpenOptions {
  cwd?: string;
  /** Supplies a file's unsaved text, or a file that was read before. `undefined` leaves it to the disk. */
  read?: Reader;
}

/** What the PATHs and the manifests around them say, before the source is read. */
export interface Survey {
  root: string;
  targets: string[];
  /** Every package of the workspaces involved. */
  members: ManifestFile[];
  workspaceFolder: (name: string) => string | undefined;
  layout: Layout;
  lister: Lister;
  tsconfigs: Tsconfigs;
}

export function surveyProject(paths: string[], options: OpenOptions): Survey {
  const targets = [...new Set((paths.length > 0 ? paths : ['.']).map((path) => locate(path, options)))];
  const layout = new Layout();
  const starts = targets.map(folderOf).map((folder) => layout.nearestPackage(folder)?.dir ?? folder);
  const workspaces = new Set(starts.flatMap((dir) => layout.workspaceOf(dir) ?? []));
  const members = [...workspaces].flatMap((workspace) => layout.membersOf(workspace));
  const workspaceFolder = cached((name: string) => members.find(({ manifest }) => manifest.name === name)?.dir);
  const tsconfigs = new Tsconfigs(workspaceFolder);
  const lister = new Lister(layout, tsconfigs, targets);

  starts.forEach((dir, index) => {
    if (layout.packageIn(dir) || lister.packagesBelow(dir, targets[index]!).length > 0) return;
    const isDeno = lister.list(dir).files.some((path) => readSource(path).text.includes('npm:@modelcontextprotocol/'));
    const remedy = isDeno
      ? 'Imports with an `npm:` specifier are not migrated: declare the SDK in a package.json, and import it by name.'
      : 'Run this in a Node.js project.';
    throw new UserError(`There is no package.json in or above ${dir}. ${remedy}`);
  });
  const owners = starts.flatMap((dir) =>
    borrowsSdk(dir, layout, lister) ? [dir, layout.sdkProviderAbove(dir)!.dir] : dir,
  );
  const root = commonFolder(owners.map((dir) => layout.workspaceOf(dir)?.dir ?? dir));
  return { root, targets, members, workspaceFolder, layout, lister, tsconfigs };
}

export function folderOf(path: string): string {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ? path : dirname(path);
}

function borrowsSdk(dir: string, layout: Layout, lister: Lister): boolean {
  const manifest = layout.packageIn(dir)?.manifest;
  if (!manifest || declaresSdk(manifest) || !layout.sdkProviderAbove(dir)) return false;
  return lister.list(dir).files.some((path) => importsSdk(readSource(path).text));
}

function locate(path: string, { cwd = process.cwd(), read }: OpenOptions): string {
  // A path may have been written on Windows, in an npm script.
  const spellings = [path, path.replaceAll('\\', '/')].map((spelling) => resolve(cwd, spelling));
  const found = spellings.find((spelling) => existsSync(spelling) || read?.(realPath(spelling)) !== undefined);
  if (!found) throw new UserError(`${path} does not exist.`);
  return realPath(found);
}
