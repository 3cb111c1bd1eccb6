import { existsSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { declaresSdk, dependencyNames, type ManifestFile, readManifest } from './manifest.js';
import { cached, foldersUp, isInside, relativeName } from './paths.js';
import { readWorkspace, type Workspace } from './workspace.js';

/** Answers which package and which workspace a folder belongs to. */
export class Layout {
  readonly manifestIn = cached(readManifest);

  /**
   * The package whose root is `dir`. A package.json that only sets `type` for a folder is not one, and neither is the
   * copy that a build leaves in its output.
   */
  readonly packageIn = cached((dir: string): ManifestFile | undefined => {
    const found = this.manifestIn(dir);
    if (!found) return undefined;
    const { name, workspaces } = found.manifest;
    const isMarker = !name && !workspaces && dependencyNames(found.manifest).length === 0;
    const mayBeCopy = /(^|[\\/])(dist|build|lib|out)([\\/][^\\/]+)?$/.test(dir);
    if (!isMarker && !mayBeCopy) return found;
    const outer = this.outerFolders(dir).find(this.packageIn);
    return outer && (isMarker || this.packageIn(outer)!.manifest.name === name) ? undefined : found;
  });

  readonly nearestPackage = cached((dir: string): ManifestFile | undefined => {
    const found = this.packageIn(dir);
    if (found || dirname(dir) === dir || basename(dir) === 'node_modules') return found;
    return this.nearestPackage(dirname(dir));
  });

  /** The workspace that has the package in `dir` as a member or as its root. */
  readonly workspaceOf = cached((dir: string): Workspace | undefined => {
    for (const folder of [dir, ...this.outerFolders(dir, { crossRepositories: true })]) {
      const workspace = this.workspaceIn(folder);
      if (workspace?.members.includes(dir)) return workspace;
    }
    return this.workspaceIn(dir);
  });

  /** Every package of a workspace, its root included. */
  membersOf(workspace: Workspace): ManifestFile[] {
    return [workspace.dir, ...workspace.members].flatMap((dir) => this.unlessInvalid(() => this.packageIn(dir)) ?? []);
  }

  /** The nearest package above `dir` whose SDK code in `dir` would load, if it declares none of its own. */
  sdkProviderAbove(dir: string): ManifestFile | undefined {
    return this.outerFolders(dir)
      .map((folder) => this.unlessInvalid(() => this.packageIn(folder)))
      .find((found) => found && declaresSdk(found.manifest));
  }

  /** A broken package.json that no PATH leads to, such as a test fixture or a template, must not stop the run. */
  unlessInvalid(read: () => ManifestFile | undefined): ManifestFile | undefined {
    try {
      return read();
    } catch {
      return undefined;
    }
  }

  private readonly workspaceIn = cached((dir: string): Workspace | undefined =>
    readWorkspace(dir, this.unlessInvalid(() => this.manifestIn(dir))?.manifest),
  );

  /** The folders above `dir` that may be part of the same project: a hidden folder or a repository ends them. */
  private outerFolders(dir: string, { crossRepositories = false } = {}): string[] {
    const folders = foldersUp(dir);
    const last = folders.findIndex(
      (folder) =>
        /^(\.|node_modules$)/.test(basename(folder)) || (!crossRepositories && existsSync(join(folder, '.git'))),
    );
    return folders.slice(1, last === -1 ? undefined : last + 1);
  }
}

/** Whether `path` lies in an installed package, seen from `root`, which may be one itself. */
export function isInstalled(path: string, root: string): boolean {
  const segments = isInside(path, root) ? relativeName(root, path).split('/') : path.split(sep);
  return segments.includes('node_modules');
}
