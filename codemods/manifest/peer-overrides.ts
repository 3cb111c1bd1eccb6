// npm refuses an install over a peer range, even that of a dependency which nothing loads. Other managers only warn.
import type { Package, Project } from '../../analysis/project/project.js';
import type { Documents } from './documents.js';
import { managerOf } from './install.js';

/** Has `holder` accept these ranges. Gives whether that took an edit. */
export function overridePeers(
  project: Project,
  documents: Documents,
  pkg: Package,
  holder: string,
  ranges: Record<string, string>,
): boolean {
  const root = project.layout.manifestIn(project.layout.workspaceOf(pkg.dir)?.dir ?? pkg.dir);
  if (!root || managerOf(project, pkg.dir) !== 'npm') return false;
  const json = documents.manifestOf(root);
  const before = json.text;
  const own = json.get(['overrides', holder]);
  if (typeof own === 'string') json.set(['overrides', holder], { '.': own });
  for (const [name, range] of Object.entries(ranges)) json.set(['overrides', holder, name], range);
  return json.text !== before;
}
