// The entry points of frameworks, and what keeps those that the migration can move from moving.
import { asksOf } from '../../asks/asks.js';
import { serversThatLogToRequests } from '../../asks/bridges.js';
import { AGENTS, HONO_MCP } from '../../catalog/frameworks.js';
import { HONO_TRANSPORT, ROUTE_HANDLER, WORKER_HANDLER } from '../../catalog/hosts.js';
import { derive, type Facts } from '../../flow/facts.js';
import type { Package } from '../../project/project.js';
import { specifiersIn } from '../../project/read-source.js';
import { handshakeUsesOf } from '../../server/handshake.js';
import type { Node } from '../../syntax/nodes.js';
import { type Load, loadsIn, localOf, usesOfVariable } from '../loads.js';
import { packagesOnSdk1 } from '../sides.js';
import type { Sdk1Tie } from '../ties.js';
import { zodMajorOf } from '../zod.js';
import { exactSdkOf, isOfAgents, needsNewerAgents } from './exact-sdk.js';
import { honoTiesOf } from './hono.js';
import type { PerRequestTieKind } from './per-request.js';
import { type FrameworkLoad, migratedLoadsIn } from './releases.js';
import { routeHandlersOf, type RouteHandlerTieKind, routeHandlerTiesOf } from './route-handlers.js';
import { type FrameworkEntry, ownedEntriesOf } from './uses.js';
import { workerEntriesOf, type WorkerTieKind, workerTiesOf } from './workers.js';

export type FrameworkTieKind =
  | RouteHandlerTieKind
  | WorkerTieKind
  | PerRequestTieKind
  | 'framework-export'
  | 'framework-option'
  | 'unseen-server'
  | 'hono-request'
  | 'rest-of-agents'
  | 'agents-with-zod-3'
  | 'unknown-exact-sdk'
  | 'needs-newer-sdk';

export const frameworkEntriesOf = derive((facts): FrameworkEntry[] => [
  ...ownedEntriesOf(facts),
  ...routeHandlersOf(facts),
  ...workerEntriesOf(facts),
]);

export function frameworkTiesOf(facts: Facts): Sdk1Tie[] {
  const isLegacy = ({ serves }: FrameworkEntry): boolean => serves === 'legacy';
  const ties = [
    ...facts.project.packages.flatMap((pkg) =>
      migratedLoadsIn(facts.project, pkg).flatMap((load) => unmovedExports(facts, load)),
    ),
    ...routeHandlersOf(facts)
      .filter(isLegacy)
      .flatMap((entry) => routeHandlerTiesOf(facts, entry)),
    ...workerEntriesOf(facts)
      .filter(isLegacy)
      .flatMap((entry) => workerTiesOf(facts, entry)),
    ...honoTiesOf(facts),
    ...[...packagesOnSdk1(facts)].flatMap((pkg) => agentsTiesIn(facts, pkg)),
  ];
  // Routes that serve one agent find the same things in it.
  return [...new Map(ties.map((tie) => [tie.node, tie])).values()];
}

function unmovedExports(facts: Facts, { framework: { name }, form, uses, source }: FrameworkLoad): Sdk1Tie[] {
  if (form !== 'list') return form === 'mock' ? [] : [{ node: source, kind: 'framework-export', name }];
  const moved = { [HONO_MCP]: new RegExp(`^${HONO_TRANSPORT.name}$`), [AGENTS]: WORKER_HANDLER.exports }[name];
  return uses.flatMap((use): Sdk1Tie[] => {
    const variable = localOf(use);
    const isMoved = (moved ?? ROUTE_HANDLER.exports).test(use.name) && (variable || !moved);
    const otherUses =
      isMoved && variable ? usesOfVariable(variable).filter((each) => !isRewritten(facts, use.name, each)) : [];
    return (isMoved ? otherUses : [use.node]).map((node) => ({ node, kind: 'framework-export', name }));
  });
}

/** Whether a use of an export still works once the export is replaced. */
function isRewritten(facts: Facts, name: string, { parent }: Node): boolean {
  if (name === 'McpAgent') return workerEntriesOf(facts).some(({ agent }) => agent?.node === parent);
  if (name === HONO_TRANSPORT.name) return /^(NewExpression|TSTypeReference)$/.test(parent.type);
  return !name.endsWith('createMcpHandler') || /^(CallExpression|TSTypeQuery)$/.test(parent.type);
}

function agentsTiesIn(facts: Facts, pkg: Package): Sdk1Tie[] {
  const { project } = facts;
  const exact = exactSdkOf(project, pkg);
  const loads = exact ? agentsLoadsIn(pkg) : [];
  if (!exact || !loads[0]) return [];
  const { source } = loads[0];
  if (!exact.version) return [{ node: source, kind: 'unknown-exact-sdk' }];
  const others = needsNewerAgents(project, pkg) ? loads.filter(({ specifier }) => specifier !== 'agents/mcp') : [];
  return [
    ...others.slice(0, 1).map((load): Sdk1Tie => ({ node: load.source, kind: 'rest-of-agents' })),
    ...(zodMajorOf(project, pkg) === 3 ? [{ node: source, kind: 'agents-with-zod-3' } as const] : []),
    ...needingMiddleware(facts, pkg).map((node): Sdk1Tie => ({ node, kind: 'needs-newer-sdk', name: exact.version! })),
  ];
}

function agentsLoadsIn({ files }: Package): Load[] {
  return files.filter((file) => specifiersIn(file).some(isOfAgents)).flatMap((file) => loadsIn(file, isOfAgents));
}

/** What the copied runtime would have to serve. It is built on the middleware of SDK 2.6. */
function needingMiddleware(facts: Facts, pkg: Package): Node[] {
  const calls = facts.sdkCalls(
    /^(Mcp)?Server\(\)\.(sendLoggingMessage|notification)$|\.experimental\.tasks\.|^(Client|\w+ServerTransport)$/,
  );
  const nodes = [...asksOf(facts), ...calls, ...serversThatLogToRequests(facts)].map(({ site }): Node => site);
  return [...nodes, ...handshakeUsesOf(facts).map(({ node }) => node)].filter(
    ({ file }) => facts.project.packageOf(file) === pkg && !facts.isTest(file),
  );
}
