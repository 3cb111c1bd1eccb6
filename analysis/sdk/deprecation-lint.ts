// Whether a use of what SDK 2 marks as deprecated may fail a project's lint.
import { join } from 'node:path';
import { ESLINT_JSON, ESLINT_SCRIPTS, FORBIDS_DEPRECATED, SHARED_LINT_CONFIG } from '../catalog/linters.js';
import { derive, type Facts } from '../flow/facts.js';
import { dependencyNames } from '../project/manifest.js';
import { isInside, readIfPresent } from '../project/paths.js';
import type { Package } from '../project/project.js';
import type { SourceFile } from '../syntax/source-file.js';

/** A shared config's rules are out of sight, so it counts. */
const strictPackagesOf = derive(({ project }): Package[] =>
  project.packages.filter(({ dir, manifest }) => {
    if (dependencyNames(manifest).some((name) => SHARED_LINT_CONFIG.test(name))) return true;
    const configs = [...ESLINT_SCRIPTS, ...ESLINT_JSON].map((name) => readIfPresent(join(dir, name)) ?? '');
    return configs.some((text) => FORBIDS_DEPRECATED.test(text));
  }),
);

export function mayLintForDeprecation(facts: Facts, file: SourceFile): boolean {
  return file.isTypeScript && strictPackagesOf(facts).some(({ dir }) => isInside(file.path, dir));
}
