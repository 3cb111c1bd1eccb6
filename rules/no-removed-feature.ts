import { asksOf } from '../analysis/asks/asks.js';
import { type Bridge, hasBridge, takesBridges } from '../analysis/asks/bridges.js';
import { removedUsesOf } from '../analysis/client/client-features.js';
import { clientsOf } from '../analysis/client/clients.js';
import { literalProperties, methodsSentBy } from '../analysis/client/messages.js';
import { doesNothing, isForLegacyOnly, serverRequestsOf } from '../analysis/client/server-requests.js';
import { entriesOf, entriesServing, mayGoModern } from './entries.js';
import type { Facts } from '../analysis/flow/facts.js';
import { RUNTIME } from '../analysis/flow/values.js';
import { type Handler, handlersOf } from '../analysis/server/handlers.js';
import { serversAt, serversBehindCall } from '../analysis/server/servers.js';
import { receiverOf } from '../analysis/server/receivers.js';
import type { Call, Node } from '../analysis/syntax/nodes.js';
import { isFunction, methodCall } from '../analysis/syntax/tree.js';
import type { Report, Rule } from './rule.js';

/** What has a rewrite of its own. The other findings go with that of their client, entry or ask. */
export type RemovedFeature = { kind: 'level-handler'; server: Node } | { kind: 'completion'; call: Call };

type Found = Report<RemovedFeature>;

const BRIDGES = new Map<string | undefined, Bridge>([
  ['resources/subscribe', 'subscriptions'],
  ['notifications/roots/list_changed', 'rootsChanges'],
]);

export const noRemovedFeature: Rule<RemovedFeature> = {
  id: 'no-removed-feature',
  summary: 'Disallow what 2026-07-28 removed, unless the runtime stands in for it',
  level: 'error',
  messageIds: ['client-call', 'server-request', 'unreached-handler', 'elicitation-id', 'completion', 'event-store'],
  check: (facts) => [
    ...inClients(facts),
    ...requestsToClient(facts),
    ...handlersOf(facts).flatMap((handler) => unreachedHandler(facts, handler)),
    ...urlElicitation(facts),
    ...resumption(facts),
  ],
};

function inClients(facts: Facts): Found[] {
  const exposed = clientsOf(facts).filter(({ isBridged, optOut, transports }) => {
    return !isBridged && !optOut && transports === 'any';
  });
  const reports = exposed.flatMap((client) =>
    removedUsesOf(facts, client).map(({ node, feature }): Found => {
      const message = `2026-07-28 has no ${feature}, so this would fail against a server on that revision.`;
      return { node, messageId: 'client-call', message };
    }),
  );
  return [...new Map(reports.map((report) => [report.node, report])).values()];
}

const LEGACY_ONLY = "Remove it, or run it only if (server.getNegotiatedProtocolVersion() ?? '') < '2026-07-28'.";

function requestsToClient(facts: Facts): Found[] {
  return serverRequestsOf(facts)
    .filter(({ servers }) => mayGoModern(facts, servers))
    .map(({ site, isPing, servers }) => ({
      node: site,
      messageId: 'server-request',
      message: isPing
        ? '2026-07-28 has no ping, so this would fail for every client on that revision as if it had gone.'
        : '2026-07-28 has no requests from server to client, so this one would fail.',
      remedy: isPing ? LEGACY_ONLY : `Take what it asks for as a tool argument. ${LEGACY_ONLY}`,
      blocks: entriesServing(facts, servers),
    }));
}

function unreachedHandler(facts: Facts, handler: Handler): Found[] {
  const { site, method, servers, bodies } = handler;
  const bridge = BRIDGES.get(method);
  if ((!bridge && method !== 'logging/setLevel') || !mayGoModern(facts, servers)) return [];
  const found = {
    node: site,
    messageId: 'unreached-handler',
    message: `2026-07-28 has no ${method}, so this handler would never run.`,
  };
  if (!bridge) return levelHandler(facts, handler, found);

  const entries = entriesServing(facts, servers);
  const matters = !bodies.length || !bodies.every((body) => isFunction(body) && doesNothing(facts, body.body));
  const overHttp = entries.filter(({ kind }) => kind === 'http');
  if (bridge === 'rootsChanges' && overHttp.length && matters) {
    const remedy = 'Ask for the roots in the tools that need them, and remove this handler.';
    return [{ ...found, remedy, blocks: overHttp }];
  }
  const unbridged = entries.filter((entry) => entry.kind === 'stdio' && !hasBridge(facts, entry, bridge));
  const handWritten = unbridged.filter((entry) => !takesBridges(facts, entry));
  if (unbridged.length > handWritten.length) return [found];
  if (!matters || (entries.length && !handWritten.length)) return [];
  const remedy = `Serve with connectStdio(server, transport, { bridges: [${bridge}] }), which a plain connect is migrated to.`;
  return [{ ...found, remedy, blocks: handWritten }];
}

function levelHandler(facts: Facts, { site, servers }: Handler, found: Found): Found[] {
  const wrapped = facts.libraryCalls(RUNTIME, /^withLevelRequests$/).flatMap((call) => call.site.arguments);
  if (wrapped.some((node) => serversAt(facts, node).some((each) => servers.includes(each)))) return [];
  const receiver = methodCall(site)?.object;
  if (receiver) return [{ ...found, subject: { kind: 'level-handler', server: receiver } }];
  const remedy = 'Register it with a direct call of server.setRequestHandler.';
  return [{ ...found, remedy, blocks: entriesServing(facts, servers) }];
}

function urlElicitation(facts: Facts): Found[] {
  const ids = asksOf(facts)
    .filter(({ form, servers }) => form === 'method' && mayGoModern(facts, servers))
    .flatMap(({ site }) =>
      site.arguments.slice(0, 1).flatMap((node) => literalProperties(facts, node, 'elicitationId')),
    )
    .map((node): Found => ({
      node,
      messageId: 'elicitation-id',
      message: '2026-07-28 has no elicitationId: the retry ties the answer to its ask.',
    }));

  const sends =
    /^(Server\(\)\.(notification|createElicitationCompletionNotifier)|Context\.(sendNotification|mcpReq\.notify))$/;
  const completions = facts.sdkCalls(sends).flatMap(({ site, callee }): Found[] => {
    const isNotifier = callee.path.endsWith('Notifier');
    if (!isNotifier && !methodsSentBy(facts, site).includes('notifications/elicitation/complete')) return [];
    const servers = serversBehindCall(facts, site);
    if (facts.isTest(site.file) || isForLegacyOnly(site) || !mayGoModern(facts, servers)) return [];
    const found = {
      node: site,
      messageId: 'completion',
      message: '2026-07-28 has no notifications/elicitation/complete, so this would throw.',
    };
    if (isNotifier && site.type === 'CallExpression' && receiverOf(facts, site)) {
      return [{ ...found, subject: { kind: 'completion', call: site } }];
    }
    return [{ ...found, remedy: LEGACY_ONLY, blocks: entriesServing(facts, servers) }];
  });
  return [...ids, ...completions];
}

function resumption(facts: Facts): Found[] {
  const message = '2026-07-28 has no stream resumption, so this store can serve legacy clients only.';
  return entriesOf(facts)
    .flatMap(({ kind, serves, site }) => {
      return kind === 'http' && serves === 'legacy' && site.type === 'NewExpression' ? site.arguments : [];
    })
    .flatMap((options) => literalProperties(facts, options, 'eventStore'))
    .map((node) => ({ node, messageId: 'event-store', message }));
}
