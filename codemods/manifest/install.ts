import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type intersects from 'semver/ranges/intersects.js';
import type validRange from 'semver/ranges/valid.js';
import { isRecord, loadLibrary } from '../../analysis/project/formats.js';
import { foldersUp, isInside } from '../../analysis/project/paths.js';
import type { Package, Project } from '../../analysis/project/project.js';
import type { FileChange } from '../disk/change.js';

const SDK_NODE_MAJOR = 20;

export const MANAGER_BY_FILE = {
  'pnpm-lock.yaml': 'pnpm',
  'yarn.lock': 'yarn',
  'bun.lock': 'bun',
  'bun.lockb': 'bun',
  'package-lock.json': 'npm',
  'npm-shrinkwrap.json': 'npm',
  'pnpm-workspace.yaml': 'pnpm',
  '.yarnrc.yml': 'yarn',
};

/** For the project's root, or for `pkg`, which may be a nested package with a package manager of its own. */
export function installCommand(project: Project, pkg?: Package): string {
  return `${managerOf(project, pkg?.dir ?? project.root)} install`;
}

/** `npm`, `pnpm`, `yarn` or `bun`. */
export function managerOf(project: Project, packageDir: string): string {
  const folders = foldersUp(packageDir).filter((dir) => isInside(dir, project.root));
  return folders.map((dir) => managerIn(project, dir)).find(Boolean) ?? 'npm';
}

/** What to tell the user if the package claims to run on a Node that SDK 2 does not. */
export function engineWarning({ manifest }: Package): string | undefined {
  const range = manifest.engines?.node;
  if (!allowsNodeBelow(range, `${SDK_NODE_MAJOR}.0.0`)) return undefined;
  return `package.json allows Node ${range}, but SDK 2 needs Node ${SDK_NODE_MAJOR} or later. Raise engines.node.`;
}

/** @param range as in `engines.node` */
export function allowsNodeBelow(range: unknown, version: string): boolean {
  if (typeof range !== 'string') return false;
  const valid: typeof validRange = loadLibrary('semver/ranges/valid.js');
  const overlaps: typeof intersects = loadLibrary('semver/ranges/intersects.js');
  return valid(range, true) !== null && overlaps(range, `<${version}-0`, true);
}

/** Unlike other lockfiles, this one is published, and so decides what the package's users install. */
export function shrinkwrapWarning(changes: FileChange[]): string | undefined {
  const isStale = ({ path }: FileChange): boolean =>
    basename(path) === 'package.json' && existsSync(join(dirname(path), 'npm-shrinkwrap.json'));
  if (!changes.some(isStale)) return undefined;
  return 'npm-shrinkwrap.json is out of date, and is published with the package. Run `npm install` before you publish.';
}

function managerIn(project: Project, dir: string): string | undefined {
  const { packageManager, devEngines } =
    project.layout.unlessInvalid(() => project.layout.manifestIn(dir))?.manifest ?? {};
  const wanted = [isRecord(devEngines) && devEngines.packageManager].flat().find(isRecord);
  const named = /^(npm|pnpm|yarn|bun)(@|$)/.exec(String(packageManager ?? wanted?.name))?.[1];
  return named ?? Object.entries(MANAGER_BY_FILE).find(([file]) => existsSync(join(dir, file)))?.[1];
}
