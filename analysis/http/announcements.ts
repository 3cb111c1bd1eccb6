// Change notifications. A 2026-07-28 client hears them on a stream of its own, not through a session.
import { RUNTIME } from '../flow/values.js';
import { serversAt, serversCalledAt } from '../server/servers.js';
import type { Invocation, Node } from '../syntax/nodes.js';
import { optionIn } from '../syntax/options.js';
import { definitionOf } from '../syntax/scope.js';
import { ancestors, bodyOf, contains, descendants, isLoop, methodCall, statementOf, textOf } from '../syntax/tree.js';
import { httpEntriesOf } from './entries.js';
import type { Route } from './route.js';
import { mentions, rootOf, variableOf } from './syntax.js';

export interface Announcement {
  call: Invocation;
  /** The method of `notify` that says the same. */
  notifier: string;
  /** The loop, where it is sent to every session. */
  broadcast: Node | undefined;
  /** For an updated resource, where it is known before the loop. */
  uri: Node | undefined;
}

const NOTIFIERS: [RegExp, string][] = [
  [/sendToolListChanged|tools\/list_changed/, 'toolsChanged'],
  [/sendPromptListChanged|prompts\/list_changed/, 'promptsChanged'],
  [/sendResourceListChanged|resources\/list_changed/, 'resourcesChanged'],
  [/sendResourceUpdated|resources\/updated/, 'resourceUpdated'],
];
const SENDS =
  /^((Mcp)?Server\(\)\.(send\w+(Changed|Updated)|notification)|Context\.(sendNotification|mcpReq\.notify)|\w+Transport\(\)\.send)$/;

export function announcementsOf(route: Route): Announcement[] {
  const { facts, entry } = route;
  return facts.sdkCalls(SENDS).flatMap(({ site: call, callee }) => {
    const { object } = methodCall(call) ?? {};
    const isOnServer = serversCalledAt(facts, call).some((each) => entry.servers.includes(each));
    const isOurs = isOnServer || route.served.has(call) || (object && route.isTransport(object));
    const [first] = call.arguments;
    const method = optionIn(first, 'method');
    const name = method ? facts.constantsOf(method.value).join() : callee.path;
    const notifier = NOTIFIERS.find(([pattern]) => pattern.test(name))?.[1];
    if (!notifier || !isOurs || facts.isTest(call.file) || greetsSseClient(route, call)) return [];
    const broadcast = loopOverSessions(route, call);
    const uri = optionIn(method ? optionIn(first, 'params')?.value : first, 'uri')?.value;
    const isLocal = (node: Node): boolean => {
      const binding = variableOf(node);
      return binding !== undefined && contains(broadcast!, binding.identifier);
    };
    return { call, notifier, broadcast, uri: uri && broadcast && !mentions(uri, isLocal) ? uri : undefined };
  });
}

/** An HTTP+SSE route that sends on the server which it has just connected tells only its own client. */
function greetsSseClient({ facts, entry }: Route, call: Invocation): boolean {
  const receiverOf = (node: Invocation): string => textOf(rootOf(node.callee));
  const isBefore = (connect: Invocation): boolean =>
    bodyOf(connect) === bodyOf(call) && connect.end < call.start && receiverOf(connect) === receiverOf(call);
  return (
    !entry.connects.some(isBefore) &&
    httpEntriesOf(facts).some(({ kind, connects }) => kind === 'sse' && connects.some(isBefore))
  );
}

function loopOverSessions(route: Route, call: Invocation): Node | undefined {
  const { facts } = route;
  const receiver = variableOf(rootOf(definitionOf(rootOf(call.callee))));
  const holdsSessions = (list: Node): boolean =>
    mentions(list, (node) => route.isStore(node) || facts.flow.read(facts.valuesOf(node), undefined).length > 0) &&
    (route.isSession(rootOf(call.callee)) || serversAt(facts, methodCall(call)?.object ?? call).length > 0);
  const loop = ancestors(call).find((outer) => {
    const list = isLoop(outer) && 'right' in outer ? outer.right : methodCall(outer)?.object;
    if (!list || contains(list, call) || !holdsSessions(list)) return false;
    return (
      mentions(list, (node) => route.isStore(node)) || (receiver !== undefined && contains(outer, receiver.identifier))
    );
  });
  return loop && bodyOf(statementOf(loop)) === bodyOf(loop) ? statementOf(loop) : undefined;
}

/** Whether a broadcast goes to every session, so that every listener may hear it too. */
export function isUnconditional({ call, broadcast, notifier, uri }: Announcement): boolean {
  const isChoice = ({ type }: Node): boolean => type === 'IfStatement' || type === 'ConditionalExpression';
  const isFiltered = (node: Node): boolean => methodCall(node)?.name === 'filter';
  const isSelective = descendants(broadcast!).some(
    (node) => (isChoice(node) && node.start < call.start) || isFiltered(node),
  );
  return !isSelective && (notifier !== 'resourceUpdated' || uri !== undefined);
}

/** Whether the code next to it already tells the listeners. */
export function isAnnounced({ facts }: Route, { call, broadcast, notifier }: Announcement): boolean {
  const isSame = new RegExp(`\\bnotify\\.${notifier}$`);
  const calls = [...facts.libraryCalls(RUNTIME, isSame), ...facts.sdkCalls(isSame)];
  return calls.some(({ site }) => bodyOf(site) === bodyOf(broadcast ?? call));
}
