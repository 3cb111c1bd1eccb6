import { SDK_1 } from '../catalog/sdk-exports.js';
import { FIRST_RELEASE_WITH } from '../catalog/sdk-releases.js';
import type { Package, Project } from '../project/project.js';

/** The release of SDK 1 that the package runs. Undefined for an open range with no lockfile, which gets the latest. */
export function sdk1ReleaseOf(project: Project, pkg: Package): string | undefined {
  const declared = project.declaredRange(pkg, SDK_1) ?? '';
  const isNarrow = /^(\^0|[~=]?\d+\.\d)[^|]*$/.test(declared);
  return isNarrow ? declared.replace(/^\D+/, '') : project.lockedVersion(pkg, SDK_1);
}

/** Whether the package's release of SDK 1 came before a change. */
export function predates(project: Project, pkg: Package, change: keyof typeof FIRST_RELEASE_WITH): boolean {
  const release = sdk1ReleaseOf(project, pkg);
  return !!release && release.localeCompare(FIRST_RELEASE_WITH[change], 'en', { numeric: true }) < 0;
}
