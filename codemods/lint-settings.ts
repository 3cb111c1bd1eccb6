// What tells a package's lint rules without running its config.
import { join } from 'node:path';
import { ESLINT_JSON, ESLINT_SCRIPTS } from '../analysis/catalog/linters.js';
import { dependencyNames } from '../analysis/project/manifest.js';
import { foldersUp, isInside, readIfPresent } from '../analysis/project/paths.js';
import type { Package, Project } from '../analysis/project/project.js';

/** Of the package, and of the folders above it in its workspace. */
export interface LintSettings {
  dependencies: string[];
  /** The text of ESLint's config files. */
  config: string;
}

const CONFIGS = [...ESLINT_SCRIPTS, ...ESLINT_JSON, '.eslintrc.yml', '.eslintrc.yaml'];

const known = new WeakMap<Package, LintSettings>();

export function lintSettingsOf({ layout }: Project, pkg: Package): LintSettings {
  if (!known.has(pkg)) {
    const homes = foldersUp(pkg.dir).filter((each) => isInside(each, layout.workspaceOf(pkg.dir)?.dir ?? pkg.dir));
    const manifests = homes.flatMap((each) => layout.manifestIn(each) ?? []);
    known.set(pkg, {
      dependencies: manifests.flatMap(({ manifest }) => dependencyNames(manifest)),
      config: homes.flatMap((each) => CONFIGS.map((name) => readIfPresent(join(each, name)) ?? '')).join('\n'),
    });
  }
  return known.get(pkg)!;
}
