// Yarn 1 takes the newest release in a range, and then refuses to install it if that needs a later Node.
import { join } from 'node:path';
import { NODE } from '../../analysis/catalog/sdk-exports.js';
import { readIfPresent } from '../../analysis/project/paths.js';
import type { Package, Project } from '../../analysis/project/project.js';
import type { Documents } from './documents.js';
import { allowsNodeBelow, managerOf } from './install.js';

/** SDK 2's Node package accepts two majors of it, and the newest release of the second needs this Node. */
const ADAPTER = '@hono/node-server';
const ADAPTER_2_NODE = '22.12.0';

/** Keeps the Node package's HTTP adapter within `range`. Gives what to tell the user, if that took an edit. */
export function holdAdapterForYarn(
  project: Project,
  documents: Documents,
  pkg: Package,
  range: string,
): string | undefined {
  const root = project.layout.manifestIn(project.layout.workspaceOf(pkg.dir)?.dir ?? pkg.dir);
  if (!root || managerOf(project, pkg.dir) !== 'yarn') return undefined;
  const isYarn1 = readIfPresent(join(root.dir, 'yarn.lock'))?.includes('# yarn lockfile v1');
  if (!isYarn1 || !allowsNodeBelow(pkg.manifest.engines?.node ?? root.manifest.engines?.node ?? '*', ADAPTER_2_NODE)) {
    return undefined;
  }
  const json = documents.manifestOf(root);
  if (json.namesIn(['resolutions']).some((name) => name.includes(ADAPTER))) return undefined;
  json.set(['resolutions', `**/${NODE}/${ADAPTER}`], range);
  return `package.json keeps \`${ADAPTER}\` on ${range}, since Yarn 1 refuses its newest release before Node ${ADAPTER_2_NODE}.`;
}
