// Whether a route is put together in a way that a migration can rewrite.
import { SESSION_HEADER } from '../catalog/http-exchange.js';
import type { Run } from '../effects/state.js';
import { sourcesOf } from '../effects/trace-back.js';
import { originOf, withContents } from '../flow/contents.js';
import { isUnread, LOST, type Value } from '../flow/values.js';
import { cached } from '../project/paths.js';
import { connectionsOf, outermostConnects, serverConnectedAt } from '../server/connections.js';
import { serversCalledAt } from '../server/servers.js';
import type { Invocation, Node } from '../syntax/nodes.js';
import { referencesTo } from '../syntax/scope.js';
import {
  bodyOf,
  contains,
  isFunction,
  isInvocation,
  isWritten,
  methodCall,
  ownNodes,
  statementOf,
  stringOf,
} from '../syntax/tree.js';
import { announcementsOf, isAnnounced, isUnconditional } from './announcements.js';
import type { Fault, ShapeFault } from './fault.js';
import { approachTo, mountsBefore } from './listeners.js';
import { eventsOf } from './proofs/outcomes.js';
import type { Passage } from './proofs/passage.js';
import type { Route } from './route.js';
import { usesSessions } from './session-needs.js';
import type { Rebuild } from './shared/rebuilds.js';
import { latestValueAt, variableOf } from './syntax.js';

/** What stops a route from being followed at all. */
export function wiringFaultOf(route: Route): Fault<ShapeFault> | undefined {
  const { facts } = route;
  const { site, connects, transports } = route.entry;
  const [connect, second] = connects;
  if (!isInvocation(site)) return { kind: 'transport-subclass', node: site };
  if (!connect || second || !route.handles.length || serverConnectedAt(connect).type === 'Super') {
    return { kind: 'connected-elsewhere', node: second ?? site };
  }
  const hook =
    route.membersNamed('onmessage', 'send', 'handleRequest', 'start').find(isWritten) ?? useInOverride(route, connect);
  if (hook) return { kind: 'transport-hooked', node: hook };
  const isShared = connectionsOf(facts).some((each) => {
    const isOther = each.transport.includes('Streamable') && !transports.includes(each.site);
    return isOther && outermostConnects(facts, each.connects).includes(connect);
  });
  if (isShared) return { kind: 'connect-shared', node: connect };
  if (!route.isTransportShared || canOpenPerRequest(route)) return undefined;
  const isInMiddleware = approachTo(facts, transports, route.handles).listeners.some(({ mounts }) => mounts.length);
  return { kind: isInMiddleware ? 'connected-elsewhere' : 'shared-transport', node: site };
}

/** A subclass's `connect` is given another kind of transport for 2026-07-28, so it may only pass that on. */
function useInOverride({ facts }: Route, connect: Invocation): Node | undefined {
  const parameters = facts.flow.edgesFrom(connect).flatMap(({ target }) => {
    return (isFunction(target) && target.params[0] && variableOf(target.params[0])) || [];
  });
  return parameters.flatMap(referencesTo).find(({ parent }) => methodCall(parent)?.object.type !== 'Super');
}

function canOpenPerRequest(route: Route): boolean {
  const { site, transports, connects } = route.entry;
  const declarator = site.parent;
  const binding = declarator.type === 'VariableDeclarator' ? variableOf(declarator.id) : undefined;
  const { parent: declaration } = declarator;
  const isAlone =
    declaration.type === 'VariableDeclaration' &&
    declaration.declarations.length === 1 &&
    statementOf(site) === declaration;
  const isNamed = (node: Node): boolean => variableOf(node) === binding;
  const isDirect =
    route.handles.every((call) => isNamed(methodCall(call)!.object)) &&
    connects.every((call) => isNamed(call.arguments[0]!));
  const isPlain = route.members.every((member) => route.membersNamed('handleRequest', 'close').includes(member));
  const needsSessions = route.hasSessions && (usesSessions(route) || route.stores.size + route.headerReads.size > 0);
  return binding !== undefined && isAlone && isDirect && isPlain && !needsSessions && transports.length === 1;
}

/** What comes after such a middleware runs only for requests with no session, which the walks do not tell. */
export function sessionMiddlewareOf({ opening, later: [call] }: Passage): Fault<ShapeFault>[] {
  return [...call!.walks].flatMap(([listener, walk]) => {
    const [arrival] = eventsOf(walk, 'arrival');
    const own = opening.walks.get(listener);
    const passesOn = own && eventsOf(own, 'pass').length > 0 && !eventsOf(own, 'arrival').length;
    return arrival && passesOn ? { kind: 'connected-elsewhere', node: arrival.node } : [];
  });
}

/** Middleware that cannot be followed, or a library's that is told of the handshake or the session. */
export function unseenMiddlewareOf({ facts, listeners }: Route): Fault<ShapeFault>[] {
  const namesHandshake = (value: Value): boolean =>
    value.kind === 'constant' && [SESSION_HEADER, 'initialize'].includes(String(value.value).toLowerCase());
  const isTold = (value: Value): boolean => {
    const site = value.kind === 'external' && !/cors/.test(value.module) ? value.site : undefined;
    const given = (site ? ownNodes(site) : [])
      .filter(isInvocation)
      .flatMap((call) => call.arguments)
      .flatMap((each) => facts.valuesOf(each));
    return [...withContents(given)].some(namesHandshake);
  };
  const isLoadedByName = (node: Node): boolean =>
    facts.valuesOf(node).some(({ kind }) => kind === 'unknown') &&
    sourcesOf(facts, node).nodes.some(
      (each) => each.type === 'ImportExpression' && stringOf(each.source) === undefined,
    );
  return mountsBefore(facts, listeners)
    .flatMap((call) => call.arguments)
    .filter(
      (node) =>
        facts.valuesOf(node).some((value) => value === LOST || isUnread(value) || isTold(value)) ||
        isLoadedByName(node),
    )
    .map((node) => ({ kind: 'unseen-middleware', node }));
}

/** Whether the server that is connected may be older than the run that connects it. */
export function outlivesRequest({ facts, entry }: Route, run: Run): boolean {
  const server = serverConnectedAt(entry.connects[0]!);
  const sites = entry.servers.map(({ site }) => site);
  const isServer = (value: Value): boolean =>
    [value, ...(value.parents?.values ?? [])].some((each) => sites.includes(originOf(each) as never));
  const hasServer = cached((values: readonly Value[]) => [...withContents(values)].some(isServer));
  const holdsServer = (node: Node): boolean => hasServer(facts.valuesOf(node));
  const isOnTheWay = (node: Node): boolean =>
    (run.executes(node) || bodyOf(node).type === 'Program') && holdsServer(node);
  const { bindings, properties, isOpen } = sourcesOf(facts, latestValueAt(server) ?? server, isOnTheWay);
  const isMade = (site: Node): boolean =>
    isInvocation(site) ? run.executes(site) : facts.valuesOf(server).some((each) => run.executes(originOf(each)));
  const holders = properties
    .map(([owner]) => owner)
    .filter((owner) => owner.kind !== 'external' && !(owner.kind === 'object' && owner.node.type === 'Program'));
  return (
    isOpen ||
    !sites.some(isMade) ||
    bindings.some(({ identifier }) => !run.executes(identifier) && holdsServer(identifier)) ||
    (holders.length > 0 && !holders.some((owner) => run.executes(originOf(owner))))
  );
}

/** What is sent before a client listens, or where no 2026-07-28 client would hear it. */
export function notificationFaultsOf(route: Route, run: Run, rebuild: Rebuild | undefined): Fault<ShapeFault>[] {
  const { facts, served } = route;
  const connect = route.entry.connects[0]!;
  // The server is connected by its first request, so nothing can be sent before that.
  const early = facts
    .sdkCalls(/^(Mcp)?Server\(\)\.(sendLoggingMessage|notification|sendResourceUpdated)$|^Server\(\)\.send/)
    .filter(
      ({ site }) =>
        run.executes(site) && bodyOf(site) === bodyOf(connect) && route.servesAny(serversCalledAt(facts, site)),
    )
    .map(({ site }): Fault<ShapeFault> => ({ kind: 'sends-before-request', node: site }));
  const locals = rebuild?.kind === 'variable' ? rebuild.locals.flatMap(({ names }) => names) : [];
  const isToOwnClient = (call: Node): boolean => locals.some((name) => contains(call, name));
  const unheard = (route.hasSessions || rebuild ? announcementsOf(route) : []).filter((each) => {
    const isHeard = each.broadcast ? isUnconditional(each) : served.has(each.call);
    return !isHeard && !isToOwnClient(each.call) && !isAnnounced(route, each);
  });
  return [
    ...early.slice(0, 1),
    ...unheard.map(({ call }): Fault<ShapeFault> => ({ kind: 'change-outside-request', node: call })),
  ];
}
