// On stdio one process has one client, so the runtime can stand in for what the handshake and sessions used to drive.
import { effectKindAt } from '../effects/calls.js';
import { Changes } from '../effects/changes.js';
import { Run } from '../effects/state.js';
import { derive, type Facts } from '../flow/facts.js';
import { nodesIn, nodesReachedFrom, withCallees } from '../flow/reach.js';
import { isExternal, RUNTIME } from '../flow/values.js';
import type { Entry } from '../server/connections.js';
import { type Handler, handlersOf } from '../server/handlers.js';
import { handshakeUsesOf } from '../server/handshake.js';
import { type Server, serversAt, serversBehindCall, serversCalledAt } from '../server/servers.js';
import { stdioEntriesOf } from '../server/stdio.js';
import type { Invocation, Node } from '../syntax/nodes.js';
import { type Body, unwrap } from '../syntax/tree.js';
import { framesOf, hopsFrom } from './call-paths/call-paths.js';
import { nodesBefore } from './call-paths/order.js';

/** Named as the runtime exports them. */
export type Bridge = 'initializedHook' | 'rootsChanges' | 'subscriptions';

const BRIDGE_OF_METHOD = new Map<string | undefined, Bridge>([
  ['notifications/roots/list_changed', 'rootsChanges'],
  ['resources/subscribe', 'subscriptions'],
  ['resources/unsubscribe', 'subscriptions'],
]);

function bridgeFor({ method }: Handler): Bridge | undefined {
  return BRIDGE_OF_METHOD.get(method);
}

export function bridgesNeededBy(facts: Facts, { servers }: Entry): Bridge[] {
  const isOurs = (user: { servers: Server[] }): boolean => user.servers.some((each) => servers.includes(each));
  const hasHook = handshakeUsesOf(facts).some((use) => use.kind === 'initialized' && isOurs(use));
  const forHandlers = handlersOf(facts).flatMap((handler) => (isOurs(handler) && bridgeFor(handler)) || []);
  // A call waits for the hook before it compares the roots, so the order matters.
  return [...new Set<Bridge>([...(hasHook ? (['initializedHook'] as const) : []), ...forHandlers])].sort();
}

/** `serveStdio` takes no bridges, and neither does HTTP. */
export function takesBridges(facts: Facts, entry: Entry): boolean {
  const isServed = entry.site.type === 'CallExpression' && facts.sdkValuesOf(entry.site.callee, /^serveStdio$/).length;
  return entry.kind === 'stdio' && !isServed;
}

export function hasBridge(facts: Facts, entry: Entry, bridge: Bridge): boolean {
  const calls = stdioEntriesOf(facts).find((each) => each === entry)?.calls ?? [];
  const options = calls.flatMap((call) => call.arguments.slice(2)).flatMap((node) => facts.valuesOf(node));
  const bridges = facts.flow.read(facts.flow.read(options, 'bridges'), undefined);
  return bridges.some((value) => isExternal(value, RUNTIME, bridge));
}

const wrappedServers = derive((facts): Map<string, Server[]> => {
  const serversIn = (name: string): [string, Server[]] => {
    const calls = facts.libraryCalls(RUNTIME, new RegExp(`^${name}$`));
    return [name, calls.flatMap(({ site }) => (site.arguments[0] ? serversAt(facts, site.arguments[0]) : []))];
  };
  return new Map(['withInputRounds', 'withRequestContext', 'withLinkQuestions'].map(serversIn));
});

export function isWrappedIn(facts: Facts, server: Server, helper: string): boolean {
  return wrappedServers(facts).get(helper)!.includes(server);
}

const LOG = 'notifications/message';

/** The methods that the notification of a call may have. One that cannot be read may be a log message. */
function methodsSentAt(facts: Facts, site: Invocation): unknown[] {
  const methods = facts.flow.read(site.arguments[0] ? facts.valuesOf(site.arguments[0]) : [], 'method');
  return methods.length ? methods.map((each) => (each.kind === 'constant' ? each.value : LOG)) : [LOG];
}

/** On 2026-07-28, log messages and progress have to name the request that they belong to. */
export const serversThatNotify = derive((facts): Server[] => {
  const isAboutRequest = (method: unknown): boolean => method === LOG || method === 'notifications/progress';
  return facts
    .sdkCalls(/^(Mcp)?Server\(\)\.(sendLoggingMessage|notification)$/)
    .filter(({ site, callee }) => callee.path.endsWith('Message') || methodsSentAt(facts, site).some(isAboutRequest))
    .flatMap(({ site }) => (facts.isTest(site.file) ? [] : serversCalledAt(facts, site)));
});

/** Over HTTP a 2026-07-28 request's server closes with the response, after which any notification would throw. */
export const serversThatSendNotifications = derive((facts): Server[] =>
  facts
    .sdkCalls(/^Server\(\)\.notification$/)
    .flatMap(({ site }) => (facts.isTest(site.file) ? [] : serversCalledAt(facts, site))),
);

/** Whether a handler of the server may read its abort signal. */
export function readsSignal(facts: Facts, server: Server): boolean {
  if (![...facts.flow.files].some(({ text }) => text.includes('signal'))) return false;
  const bodies = handlersOf(facts).flatMap((each) => (each.servers.includes(server) ? each.bodies : []));
  return nodesReachedFrom(facts, bodies).some((node) => facts.sdkValuesOf(node, /^Context\.(mcpReq\.)?signal$/).length);
}

/** The SDK sends a log message that is given to a handler's context as a notification, whatever level was asked for. */
export const serversThatLogToRequests = derive((facts): Server[] => {
  return facts
    .sdkCalls(/^Context\.(sendNotification|mcpReq\.notify)$/)
    .filter(({ site }) => !facts.isTest(site.file) && methodsSentAt(facts, site).includes(LOG))
    .flatMap(({ site }) => serversBehindCall(facts, site));
});

/**
 * A hook's ask has to wait for a request that may carry it, and a client lists tools before it sends one.
 * So this finds a registration after the ask, or a list that reads or waits for what the hook then sets.
 */
export function listDependingOn(facts: Facts, hook: Body, servers: Server[]): Node | undefined {
  const afterAsk = [...hopsFrom(facts, framesOf(facts).of(hook))].flatMap(([{ body }, hops]) => {
    const { site } = hops[0]!;
    const before = new Set([site, ...nodesBefore(body, site)]);
    return nodesIn(body).filter((node) => !before.has(node));
  });
  const later = withCallees(facts, afterAsk);
  const registration = later.find((node) => changesRegistrations(facts, node));
  if (registration) return registration;

  const changes = new Changes(facts).add(later);
  const lists = handlersOf(facts).filter(
    (each) => each.method?.endsWith('/list') && each.servers.some((one) => servers.includes(one)),
  );
  const listing = nodesReachedFrom(
    facts,
    lists.flatMap(({ bodies }) => bodies),
  );
  const run = new Run(facts, listing);
  const waitsForStoredPromise = (node: Node): boolean => {
    return node.type === 'AwaitExpression' && /^(Identifier|MemberExpression)$/.test(unwrap(node.argument).type);
  };
  return listing.find((node) => waitsForStoredPromise(node) || changes.areReadAt(node, run));
}

export function changesRegistrations(facts: Facts, node: Node): boolean {
  return node.type === 'CallExpression' && effectKindAt(facts, node) === 'register';
}
