// Moves a Cloudflare Worker to the handler of `agents/mcp/server`.
import { WORKER_HANDLER } from '../../analysis/catalog/hosts.js';
import { workerEntriesOf } from '../../analysis/sdk/frameworks/workers.js';
import type { Invocation, Node, NodeOf } from '../../analysis/syntax/nodes.js';
import { definitionOf } from '../../analysis/syntax/scope.js';
import { methodCall, ownNodes, propertyOf, stringOf, unwrap } from '../../analysis/syntax/tree.js';
import type { Part } from '../edit/editor.js';
import { quoted } from '../edit/style.js';
import type { Codemod, Migration } from '../migration.js';

export const moveWorkers: Codemod = (migration) => {
  const { facts, review, notes } = migration;
  for (const { site, serves, agent } of workerEntriesOf(facts)) {
    if (serves !== 'legacy' || review.isPinned(site.file)) continue;
    allowModernHeaders(migration, optionsOf(site));
    if (!agent) {
      passFactory(migration, site);
      continue;
    }
    serveStatelessAgent(migration, site);
    const message =
      'This agent no longer makes Durable Objects. Its binding can go, with a `deleted_classes` migration.';
    notes.push({ node: site, message });
  }
};

function optionsOf({ arguments: [, given] }: Invocation): NodeOf<'ObjectExpression'> | undefined {
  const options = given && unwrap(given);
  return options?.type === 'ObjectExpression' ? options : undefined;
}

/** The new handler turns away browsers of other origins, which the old one served. */
function anyOrigin({ file }: Node): string {
  return `allowedOriginHostnames: ${quoted(file, '*')}`;
}

function passFactory({ edit }: Migration, site: Invocation): void {
  const server = site.arguments[0]!;
  const options = optionsOf(site);
  const head = ownNodes(server).some(({ type }) => type === 'AwaitExpression') ? 'async () => ' : '() => ';
  edit.wrap(server, head, options ? '' : `, { ${anyOrigin(site)} }`);
  if (options) edit.addItem(options, anyOrigin(site));
}

function serveStatelessAgent({ edit, imports }: Migration, site: Invocation): void {
  const options = optionsOf(site);
  const cors = options && propertyOf(options, 'corsOptions');
  const head: Part[] = [`${imports.runtime(site, 'serveAgent')}(`, methodCall(site)!.object, ', '];
  const handler = imports.add(site, WORKER_HANDLER.module, 'createMcpHandler');
  const route: Part[] = ['route: ', site.arguments[0]!, ...(cors ? [', ', cors] : [])];
  edit.replace(site, ...head, handler, ', { ', ...route, `, ${anyOrigin(site)} })`);
}

/** A list of its own replaces the handler's, which has the headers of 2026-07-28. */
function allowModernHeaders({ edit }: Migration, options: NodeOf<'ObjectExpression'> | undefined): void {
  const given = options && propertyOf(options, 'corsOptions')?.value;
  const cors = given && definitionOf(given);
  const list = cors?.type === 'ObjectExpression' ? propertyOf(cors, 'headers')?.value : undefined;
  const names = stringOf(list);
  if (list && names && !/\*|mcp-method/i.test(names))
    edit.replace(list, quoted(list.file, `${names}, Mcp-Method, Mcp-Name`));
}
