// What older clients would lose with their sessions.
import { asksOf } from '../asks/asks.js';
import { isLogCall } from '../effects/logging.js';
import { isOnlyLogged } from '../effects/trace-forward.js';
import { handshakeUsesOf } from '../server/handshake.js';
import { serversCalledAt } from '../server/servers.js';
import { serversWithTasksOf } from '../server/tasks.js';
import type { Node } from '../syntax/nodes.js';
import { isInvocation, keyOf, methodCall } from '../syntax/tree.js';
import { endsOfLateWork } from './proofs/late-work.js';
import type { Route } from './route.js';
import { Verdict } from './verdict.js';

const PUSH = /^(Mcp)?Server\(\)\.(send\w+|notification|request|ping|createElicitationCompletionNotifier)$/;
/** The abort signal follows a cancellation, and the log level follows `logging/setLevel`, only within a session. */
const CONTEXT_OF_SESSION =
  /^Context\.(mcpReq\.)?(signal|log|send|sendRequest|elicitInput|requestSampling|(http\.)?close\w+)$/;
const METHOD_OF_SESSION = /^(notifications\/|logging\/setLevel|resources\/(un)?subscribe|tasks\/)/;
const OPTION_WITHOUT_SESSION =
  /^(sessionIdGenerator|onsession(initialized|closed)|enableJsonResponse|enableDnsRebindingProtection|allowed(Hosts|Origins)|maxRequestBodySize|keepAliveMs)$/;

export function asksBehind(route: Route): boolean {
  return asksOf(route.facts).some(({ servers }) => route.servesAny(servers));
}

/** Whether the route's server does something that reaches an older client only within a session. */
export function usesSessions(route: Route): boolean {
  const { facts, served } = route;
  const pushes = facts.sdkCalls(PUSH).filter(({ site }) => !facts.isTest(site.file));
  const isContext = (node: Node): boolean => facts.sdkValuesOf(node, /^Context$/).length > 0;
  // Code that cannot be seen may read anything of a context that it is handed.
  const handsOverContext = (node: Node): boolean =>
    isInvocation(node) &&
    !facts.flow.edgesFrom(node).length &&
    node.arguments.some(isContext) &&
    !isLogCall(facts, node);
  return (
    asksBehind(route) ||
    serversWithTasksOf(facts).some(({ server }) => route.servesAny([server])) ||
    handshakeUsesOf(facts).some(({ servers }) => route.servesAny(servers)) ||
    pushes.some(({ site }) => route.servesAny(serversCalledAt(facts, site))) ||
    route.handlers.some(({ method }) => METHOD_OF_SESSION.test(method ?? '')) ||
    [...served].some((node) => facts.sdkValuesOf(node, CONTEXT_OF_SESSION).length > 0 || handsOverContext(node)) ||
    endsOfLateWork(route).length > 0 ||
    route.hasHiddenOptions ||
    route.options.some((option) => !OPTION_WITHOUT_SESSION.test(keyOf(option) ?? '')) ||
    route.membersNamed('send', 'closeSSEStream', 'closeStandaloneSSEStream').length > 0
  );
}

/** Sessions are taken from older clients only where all five proofs hold with no assumption, and nothing uses them. */
export function sessionsAreUnneeded(verdict: Verdict): boolean {
  const { route, faults, restsOnAssumption, canAlwaysOpen, hasSessionLogic } = verdict;
  const isProved = !faults.length && !restsOnAssumption && canAlwaysOpen;
  return route.hasSessions && isProved && !hasSessionLogic && !usesSessions(route) && !countsSessions(route);
}

/** As a health page or a cap does, with `store.size` or `Object.keys(store).length`. */
function countsSessions(route: Route): boolean {
  return route.facts.flow.nodesOf('MemberExpression').some((node) => {
    if (!/^(size|length)$/.test(keyOf(node) ?? '')) return false;
    const [counted] = methodCall(node.object)?.call.arguments ?? [node.object];
    return counted !== undefined && route.isStore(counted) && !isOnlyLogged(route.facts, node);
  });
}
