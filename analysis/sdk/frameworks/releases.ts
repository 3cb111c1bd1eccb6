// Which release of a framework a package runs, and where it loads it.
import { join } from 'node:path';
import { type Framework, FRAMEWORK_WORD, frameworkOf, type Release } from '../../catalog/frameworks.js';
import { EXT_APPS } from '../../catalog/sdk-exports.js';
import { isRecord, parseJsonc } from '../../project/formats.js';
import type { Manifest } from '../../project/manifest.js';
import { foldersUp, readIfPresent } from '../../project/paths.js';
import type { Package, Project } from '../../project/project.js';
import { isRuntimeCopy } from '../../project/runtime-copy.js';
import { type Load, loadsIn } from '../loads.js';
import { isBelow, lowestVersion } from '../zod.js';

export interface FrameworkLoad extends Load {
  framework: Framework;
}

/** With no lockfile, an open range gets the latest release that it allows. An undeclared package may be of any age. */
export function runsReleaseBelow(project: Project, pkg: Package, name: string, [major, minor]: Release): boolean {
  const declared = project.declaredRange(pkg, name);
  // The lockfile lags behind a range that was just raised.
  if (lowestVersion(declared) && !isBelow(declared, major, minor)) return false;
  const staysInMajor = /^(\^[1-9]|\d+(\.x)?$)/.test(declared ?? '');
  const isCapped = !/[>|]/.test(declared ?? '') && isBelow(declared, major, staysInMajor ? 0 : minor);
  const locked = project.lockedVersion(pkg, name);
  return isCapped || (locked ? isBelow(locked, major, minor) : declared === undefined);
}

export function runsOnSdk1(project: Project, pkg: Package, { name, onSdk2, signOfSdk1 }: Framework): boolean {
  if (signOfSdk1) return pkg.files.some(({ text }) => signOfSdk1.test(text));
  return !onSdk2 || runsReleaseBelow(project, pkg, name, onSdk2);
}

const loadsByPackage = new WeakMap<Package, FrameworkLoad[]>();

/** The loads of frameworks whose release in this package is built on SDK 1. */
export function sdk1FrameworkLoadsIn(project: Project, pkg: Package): FrameworkLoad[] {
  let loads = loadsByPackage.get(pkg);
  if (loads) return loads;
  loads = pkg.files
    .filter(({ text }) => FRAMEWORK_WORD.test(text) && !isRuntimeCopy(text))
    .flatMap((file) => loadsIn(file, (specifier) => frameworkOf(specifier) !== undefined))
    .map((load) => ({ ...load, framework: frameworkOf(load.specifier)! }))
    .filter(({ framework }) => framework.name !== pkg.manifest.name && runsOnSdk1(project, pkg, framework));
  loadsByPackage.set(pkg, loads);
  return loads;
}

/** Those of them that the migration moves. */
export function migratedLoadsIn(project: Project, pkg: Package): FrameworkLoad[] {
  return sdk1FrameworkLoadsIn(project, pkg).filter(({ framework }) => framework.isMigrated);
}

/** The imports of ext-apps 1, which needs SDK 1. */
export function oldAppsLoadsIn(project: Project, pkg: Package): Load[] {
  if (!isBelow(project.declaredRange(pkg, EXT_APPS), 2, 0)) return [];
  const files = pkg.files.filter(({ text }) => text.includes(EXT_APPS));
  return files.flatMap((file) => loadsIn(file, (specifier) => specifier.startsWith(EXT_APPS)));
}

export function installedManifest(pkg: Package, name: string): Manifest | undefined {
  for (const folder of foldersUp(pkg.dir)) {
    const manifest = parseJsonc(readIfPresent(join(folder, 'node_modules', name, 'package.json')) ?? '');
    if (isRecord(manifest)) return manifest as Manifest;
  }
  return undefined;
}
