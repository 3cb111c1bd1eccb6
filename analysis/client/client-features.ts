// What a client uses that 2026-07-28 removed.
import type { Facts } from '../flow/facts.js';
import { methodNamedBy } from '../server/handlers.js';
import type { Node } from '../syntax/nodes.js';
import { callsOn, type Client } from './clients.js';
import { literalProperties, methodsSentBy } from './messages.js';

export interface RemovedUse {
  node: Node;
  feature: string;
  /** Whether it works only after the legacy handshake. The runtime stands in for the others. */
  needsHandshake: boolean;
}

const METHODS: Record<string, string> = {
  ping: 'ping',
  setLoggingLevel: 'logging/setLevel',
  subscribeResource: 'resources/subscribe',
  unsubscribeResource: 'resources/unsubscribe',
  sendRootsListChanged: 'notifications/roots/list_changed',
};
const REMOVED = new Set(Object.values(METHODS));
const STILL_RECEIVED = /^(ping|elicitation\/create|sampling\/createMessage|roots\/list)$/;

/** Undefined for a client that the migration does not have to make negotiate. */
export function negotiationOf(facts: Facts, client: Client): { needsHandshake: Node | undefined } | undefined {
  const { negotiates, isBridged, optOut, transports } = client;
  if (isBridged || optOut || transports !== 'any') return undefined;
  const uses = removedUsesOf(facts, client);
  if (negotiates) return uses.length ? { needsHandshake: undefined } : undefined;
  return { needsHandshake: uses.find((use) => use.needsHandshake)?.node };
}

export function removedUsesOf(facts: Facts, client: Client): RemovedUse[] {
  const calls = (name: string): ReturnType<typeof callsOn> => callsOn(facts, client.site, new RegExp(`^(${name})$`));
  const named = Object.entries(METHODS).flatMap(([name, feature]) => calls(name).map((node) => ({ node, feature })));
  const raw = calls('request|notification').flatMap((node) => {
    const feature = methodsSentBy(facts, node).find((method) => REMOVED.has(method));
    return feature ? { node, feature } : [];
  });
  return [
    ...[...named, ...raw].map((use) => ({ ...use, needsHandshake: false })),
    ...[...handlerUses(facts, client), ...sessionUses(facts, client)].map((use) => ({ ...use, needsHandshake: true })),
  ];
}

type Use = Omit<RemovedUse, 'needsHandshake'>;

function handlerUses(facts: Facts, { site }: Client): Use[] {
  const methodOf = ({ arguments: [first] }: { arguments: Node[] }): string =>
    (first && methodNamedBy(facts, first)) ?? '';
  const requests = callsOn(facts, site, /^setRequestHandler$/).filter((call) => !STILL_RECEIVED.test(methodOf(call)));
  const completions = callsOn(facts, site, /^setNotificationHandler$/).filter((call) => {
    return methodOf(call) === 'notifications/elicitation/complete';
  });
  return [
    ...requests.map((node) => ({ node, feature: 'requests from server to client' })),
    ...completions.map((node) => ({ node, feature: 'notifications/elicitation/complete' })),
  ];
}

function sessionUses(facts: Facts, { site }: Client): Use[] {
  const names = (node: Node, name: string): boolean => literalProperties(facts, node, name).length > 0;
  const resuming = callsOn(facts, site, /./).filter(({ arguments: [, ...rest] }) => {
    return rest.some((options) => names(options, 'resumptionToken') || names(options, 'onresumptiontoken'));
  });

  const transports = new Set(
    callsOn(facts, site, /^connect$/)
      .flatMap((call) => call.arguments.slice(0, 1))
      .flatMap((node) => facts.sdkValuesOf(node).map((transport) => transport.site)),
  );
  const callsOfTransport = (path: RegExp): Node[] =>
    facts
      .sdkCalls(path)
      .filter((call) => !facts.isTest(call.site.file) && transports.has(call.callee.site))
      .map((call) => call.site);
  const idReads = [...facts.flow.files]
    .flatMap((file) => file.identifiersNamed('sessionId').map(({ parent }) => parent))
    .filter((node) => facts.sdkValuesOf(node, /ClientTransport\(\)\.sessionId$/).some((id) => transports.has(id.site)));
  const rejoining = [...transports].flatMap((node) => {
    return node?.type === 'NewExpression' && node.arguments.some((each) => names(each, 'sessionId')) ? node : [];
  });
  return [
    ...[...resuming, ...callsOfTransport(/\(\)\.resumeStream$/)].map((node) => ({
      node,
      feature: 'stream resumption',
    })),
    ...[...rejoining, ...idReads].map((node) => ({ node, feature: 'sessions' })),
    ...callsOfTransport(/ClientTransport\(\)\.send$/).map((node) => ({
      node,
      feature: 'messages that name no version',
    })),
  ];
}
