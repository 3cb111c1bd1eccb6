// What a package has to declare once its framework is on SDK 2.
import { AGENTS, HONO_MCP, MCP_HANDLER, VERCEL_ADAPTER } from '../../analysis/catalog/frameworks.js';
import { ROUTE_HANDLER, WORKER_HANDLER } from '../../analysis/catalog/hosts.js';
import { CLIENT, CORE, SERVER } from '../../analysis/catalog/sdk-exports.js';
import type { Facts } from '../../analysis/flow/facts.js';
import { exactSdkOf, needsNewerAgents } from '../../analysis/sdk/frameworks/exact-sdk.js';
import { migratedLoadsIn } from '../../analysis/sdk/frameworks/releases.js';
import type { DependencyRequest } from '../manifest/index.js';

/** @param serverRange the range that the server package gets where nothing pins it */
export function withFrameworks({ project }: Facts, request: DependencyRequest, serverRange: string): DependencyRequest {
  const { pkg } = request;
  const [add, raise, remove] = [{ ...request.add }, { ...request.raise }, [...(request.remove ?? [])]];
  const names = new Set(migratedLoadsIn(project, pkg).map(({ framework }) => framework.name));
  if (names.size) add[SERVER] = { range: serverRange };
  if (names.has(MCP_HANDLER) || names.has(VERCEL_ADAPTER)) {
    add[MCP_HANDLER] = { range: ROUTE_HANDLER.range };
    raise[MCP_HANDLER] = ROUTE_HANDLER.range;
  }
  remove.push(...[VERCEL_ADAPTER, HONO_MCP].filter((name) => names.has(name)));
  if (needsNewerAgents(project, pkg)) raise[AGENTS] = WORKER_HANDLER.range;

  const exact = exactSdkOf(project, pkg);
  for (const name of exact ? [SERVER, CLIENT, CORE] : []) {
    delete raise[name];
    if (add[name] && exact?.version) add[name] = { ...add[name], range: exact.version };
  }
  return { pkg, add, raise, remove };
}
