import type { Node } from '../../analysis/syntax/nodes.js';
import { serversOf } from '../../analysis/servers.js';
import type { Migration } from '../migration.js';

/** Imports a name that the client and server packages both export, from the one that the code works with. */
export function importShared({ facts, imports }: Migration, place: Node, name: string): string {
  const home = facts.project.packageOf(place.file);
  const hasServer = serversOf(facts).some(({ site }) => facts.project.packageOf(site.file) === home);
  const isClient = !hasServer || /@modelcontextprotocol\/(sdk\/)?client/.test(place.file.text);
  return imports.add(place, `@modelcontextprotocol/${isClient ? 'client' : 'server'}`, name);
}
