// Change notifications that a server sends without declaring their capability.
import { CHANGE_NOTIFICATIONS, type ChangeNotification } from '../catalog/change-notifications.js';
import { derive, type Facts } from '../flow/facts.js';
import { RUNTIME, type Value } from '../flow/values.js';
import { constructionsOf } from '../server/constructions.js';
import { handlersOf } from '../server/handlers.js';
import { type Server, serversAt, serversBehindCall, serversCalledAt, serversNear } from '../server/servers.js';
import { argumentsOf } from '../syntax/arguments.js';
import type { Invocation, Node, NodeOf } from '../syntax/nodes.js';
import { propertyOf, stringOf, textOf, unwrap } from '../syntax/tree.js';

export interface UndeclaredNotification {
  /** The first call that sends it. */
  site: Invocation;
  server: Server;
  notification: ChangeNotification;
  /** Whether a client that reads the capability is served: `subscribe` needs a handler in the legacy era. */
  isServed: boolean;
}

const SENDS =
  /^((Mcp)?Server\(\)\.(send\w+(Changed|Updated)|notification)|Context\.(sendNotification|mcpReq\.notify))$/;

export const undeclaredNotificationsOf = derive((facts): UndeclaredNotification[] => {
  const found: UndeclaredNotification[] = [];
  for (const { site, callee } of facts.sdkCalls(SENDS)) {
    if (facts.isTest(site.file)) continue;
    const behind = serversBehindCall(facts, site);
    for (const server of behind.length ? behind : serversNear(facts, site)) {
      for (const notification of sentAt(facts, site, callee.path)) {
        const isKnown = found.some((each) => each.server === server && each.notification === notification);
        if (isKnown || isDeclared(facts, server, notification)) continue;
        const isServed = notification.flag === 'listChanged' || answersSubscribe(facts, server);
        found.push({ site, server, notification, isServed });
      }
    }
  }
  return found;
});

/** A notification that is passed on from elsewhere, as by a gateway, may be any of them. */
function sentAt(facts: Facts, site: Invocation, path: string): ChangeNotification[] {
  if (/(Changed|Updated)$/.test(path)) return CHANGE_NOTIFICATIONS.filter(({ sender }) => path.endsWith(sender));
  const [message] = argumentsOf(site) ?? [];
  const messages = message ? facts.valuesOf(message) : [];
  if (!messages.length || messages.some(({ kind }) => kind !== 'object')) return CHANGE_NOTIFICATIONS;
  const methods = facts.flow.read(messages, 'method');
  return CHANGE_NOTIFICATIONS.filter(({ method }) =>
    methods.some((each) => each.kind === 'constant' && each.value === method),
  );
}

function answersSubscribe(facts: Facts, server: Server): boolean {
  return handlersOf(facts).some(({ method, servers }) => method === 'resources/subscribe' && servers.includes(server));
}

/** The object literals that the server's constructor is given for one of its capabilities. */
export function featureLiteralsOf(facts: Facts, server: Server, feature: string): NodeOf<'ObjectExpression'>[] {
  const options = constructionsOf(facts, server).flatMap(({ arguments: [, given] }) =>
    given ? facts.valuesOf(given) : [],
  );
  return literalsAmong(facts.flow.read(facts.flow.read(options, 'capabilities'), feature));
}

function literalsAmong(values: readonly Value[]): NodeOf<'ObjectExpression'>[] {
  return values.flatMap((value) =>
    value.kind === 'object' && value.node.type === 'ObjectExpression' ? value.node : [],
  );
}

function isDeclared(facts: Facts, server: Server, { feature, flag }: ChangeNotification): boolean {
  const valueIn = (literal: NodeOf<'ObjectExpression'>): string | undefined => {
    const value = propertyOf(literal, flag)?.value;
    return value && textOf(unwrap(value));
  };
  const isTrue = (literal: NodeOf<'ObjectExpression'>): boolean => /^(true|!0)$/.test(valueIn(literal) ?? '');
  const given = featureLiteralsOf(facts, server, feature);
  const registered = facts
    .sdkCalls(/^Server\(\)\.registerCapabilities$/)
    .filter(({ site }) => site.arguments[0] && serversCalledAt(facts, site).includes(server))
    .flatMap(({ site }) => literalsAmong(facts.flow.read(facts.valuesOf(site.arguments[0]!), feature)));
  if (registered.some(isTrue) || (given.length && given.every(isTrue))) return true;
  const isLeftOut = [...given, ...registered].every((literal) => valueIn(literal) === undefined);
  // McpServer declares `listChanged` for each feature that it is given, or that has something registered.
  if (!server.lowLevel && flag === 'listChanged' && isLeftOut) return true;
  return facts.libraryCalls(RUNTIME, /^withDeclared$/).some(({ site }) => {
    const [wrapped, ...flags]: Node[] = site.arguments;
    const isNamed = flags.some((each) => stringOf(each) === `${feature}.${flag}`);
    return isNamed && serversAt(facts, wrapped!).includes(server);
  });
}
