// Routes on mcp-handler. Release 2 has no HTTP+SSE, answers at any path, and takes one object of options.
import { MCP_HANDLER } from '../../catalog/frameworks.js';
import { ROUTE_HANDLER } from '../../catalog/hosts.js';
import { derive, type Facts } from '../../flow/facts.js';
import { nodesIn } from '../../flow/reach.js';
import { serversOf } from '../../server/servers.js';
import type { Invocation, Node, NodeOf } from '../../syntax/nodes.js';
import { definitionOf } from '../../syntax/scope.js';
import { descendants, keyOf, methodCall, propertyOf, stringOf, textOf, unwrap } from '../../syntax/tree.js';
import type { Sdk1Tie } from '../ties.js';
import { perRequestTiesOf } from './per-request.js';
import { runsReleaseBelow } from './releases.js';
import { frameworkCallsOf, type FrameworkEntry, isUsedOnSdk1 } from './uses.js';

export type RouteHandlerTieKind = 'unread-config' | 'framework-sse' | 'route-events';

export interface RouteHandler extends FrameworkEntry {
  site: Invocation;
}

export const routeHandlersOf = derive((facts): RouteHandler[] =>
  frameworkCallsOf(facts).flatMap((call): RouteHandler | [] => {
    const servers = serversOf(facts).filter(({ site }) => site === call.node);
    if (!servers.length) return [];
    const serves = isUsedOnSdk1(facts, call) ? 'legacy' : 'both';
    const framework = call.framework.name;
    const pkg = facts.project.packageOf(call.node.file);
    const isStateless =
      framework === MCP_HANDLER && !runsReleaseBelow(facts.project, pkg, MCP_HANDLER, ROUTE_HANDLER.perRequestFrom);
    return { kind: 'http', site: call.node, servers, serves, framework, isServerless: true, isStateless };
  }),
);

export function routeHandlerTiesOf(facts: Facts, entry: RouteHandler): Sdk1Tie[] {
  const { site, isStateless } = entry;
  const config = configOf(site);
  if (site.arguments.some(({ type }) => type === 'SpreadElement') || !isReadable(site, config)) {
    return [{ node: site.arguments.at(-1)!, kind: 'unread-config' }];
  }
  const ties: Sdk1Tie[] = [];
  const sse = servesSse(facts, site, config);
  if (sse) ties.push({ node: sse, kind: 'framework-sse', name: 'Set `disableSse: true` in the third argument' });
  const onEvent = config && propertyOf(config, 'onEvent');
  if (onEvent && !onlyPrints(onEvent.value)) ties.push({ node: onEvent, kind: 'route-events' });

  const building = facts.flow.edgesFrom(site).flatMap(({ target }) => nodesIn(target));
  return isStateless ? ties : [...ties, ...perRequestTiesOf(facts, entry.servers, building)];
}

/** The third argument, which release 2 does not have. */
export function configOf({ arguments: args }: Invocation): NodeOf<'ObjectExpression'> | undefined {
  const config = args[2] && unwrap(args[2]);
  return config?.type === 'ObjectExpression' ? config : undefined;
}

function isReadable(site: Invocation, config: NodeOf<'ObjectExpression'> | undefined): boolean {
  if (!config) return site.arguments.length < 3;
  const isKnown = config.properties.every(
    (each) => each.type === 'Property' && ROUTE_HANDLER.config.test(keyOf(each) ?? ''),
  );
  return isKnown && endpointOf(site) !== undefined;
}

/** The one path at which release 1 answered. */
export function endpointOf(site: Invocation): string | undefined {
  const config = configOf(site);
  const [base, endpoint] = ['basePath', 'streamableHttpEndpoint'].map(
    (key) => config && propertyOf(config, key)?.value,
  );
  if (base) return stringOf(definitionOf(base))?.replace(/\/?$/, '/mcp');
  return endpoint ? stringOf(definitionOf(endpoint)) : '/mcp';
}

/** Whether Next.js sends this route no path but its endpoint, by the place of its file. */
export function isOnlyRoutedToEndpoint({ project, flow }: Facts, site: Invocation): boolean {
  const folder = /(?:^|\/)app(\/.+)\/route\.[jt]sx?$/.exec(site.file.name)?.[1];
  const isNext = project.declaredRange(project.packageOf(site.file), 'next') !== undefined;
  const isImported = [...flow.files].some((file) => flow.importsOf(file).has(site.file));
  return isNext && !isImported && folder?.replace(/\/\([^/]*\)/g, '') === endpointOf(site);
}

/** HTTP+SSE needs Redis, whose address comes from the environment only when there is no config at all. */
function servesSse(facts: Facts, site: Invocation, config: NodeOf<'ObjectExpression'> | undefined): Node | undefined {
  if (isOnlyRoutedToEndpoint(facts, site)) return undefined;
  if (!config) return site;
  const disabled = propertyOf(config, 'disableSse')?.value;
  return disabled && textOf(definitionOf(disabled)) === 'true' ? undefined : propertyOf(config, 'redisUrl');
}

/** The two releases send different events, which matters to any listener that does more than print them. */
function onlyPrints(listener: Node): boolean {
  const body = definitionOf(listener);
  const isConsole = (node: Node): boolean => /^console\.\w+$/.test(textOf(node));
  if (isConsole(body)) return true;
  const nodes = descendants(body);
  const calls = nodes.filter(({ type }) => /^(Call|New|Assignment|Update)Expression$/.test(type));
  const prints = calls.length > 0 && calls.every((call) => isConsole(methodCall(call)?.member ?? call));
  return prints && !ROUTE_HANDLER.removedEventParts.test(textOf(body));
}
