// A project's own `onmessage` on a stdio transport, which sees each message before the server does, or in its place.
import { derive, type Facts } from '../flow/facts.js';
import { functionsAmong } from '../flow/hidden-calls.js';
import { nodesIn, nodesReachedFrom } from '../flow/reach.js';
import { isExternal, RUNTIME } from '../flow/values.js';
import { arrivesOnEveryPath } from '../syntax/every-path.js';
import type { FunctionNode, Member, Node } from '../syntax/nodes.js';
import { definitionOf } from '../syntax/scope.js';
import { bodyOf, contains, descendants, isWritten, keyOf, textOf, unwrap } from '../syntax/tree.js';
import { connectionsOf } from './connections.js';
import { type Server, serversBehind, serversNear } from './servers.js';

export interface TransportListener {
  /** The `transport.onmessage` that is assigned. */
  node: Member;
  value: Node;
  /**
   * - `watches`: it only learns from `initialize`. `bridged`: it is given a stand-in for that already.
   * - `decides`: it may refuse, change or hold back the handshake. `replaces`: it takes all messages from the server.
   */
  role: 'watches' | 'bridged' | 'decides' | 'replaces';
  /** The reads of the listener that was there before. */
  earlier: Member[];
  servers: Server[];
}

const STDIO = /^(StdioServerTransport\(\)|Server\(\)\.transport)$/;

/** Those that 2026-07-28 makes a difference to. */
export const transportListenersOf = derive((facts): TransportListener[] =>
  facts.flow.nodesOf('AssignmentExpression').flatMap(({ left, right }) => {
    const node = unwrap(left);
    return (isOnMessage(node) && !facts.isTest(node.file) && listenerAt(facts, node, right)) || [];
  }),
);

function isOnMessage(node: Node): node is Member {
  return node.type === 'MemberExpression' && keyOf(node) === 'onmessage';
}

function listenerAt(facts: Facts, node: Member, value: Node): TransportListener | undefined {
  const transports = facts.sdkValuesOf(node.object, STDIO);
  if (!transports.length) return undefined;
  const owners = serversBehind(facts, transports, node);
  const connections = connectionsOf(facts).filter(({ transport, site, servers }) => {
    const isMeant = transports.some((each) => each.site === site) || servers.some((each) => owners.includes(each));
    return isMeant && transport === 'StdioServerTransport';
  });
  const isThroughServer = transports.every(({ path }) => path.endsWith('.transport'));
  const servers = connections.flatMap((each) => each.servers);
  if (!servers.length && isThroughServer) return undefined;

  // `connect` keeps a listener that is there already, but one that is set later has to pass messages on itself.
  const body = bodyOf(node);
  const connects = connections.flatMap((each) => each.connects);
  const isLater = connects.some((call) => (bodyOf(call) === body ? call.end <= node.start : isThroughServer));
  const earlier = descendants(body).flatMap((each) =>
    isOnMessage(each) && !isWritten(each) && each.end < node.start ? each : [],
  );
  const role = isLater && !earlier.length ? 'replaces' : roleInHandshake(facts, value, earlier);
  return role && { node, value, role, earlier, servers: servers.length ? servers : serversNear(facts, node) };
}

function roleInHandshake(facts: Facts, value: Node, earlier: Member[]): TransportListener['role'] | undefined {
  const listeners = functionsAmong(facts.valuesOf(value));
  const nodes = nodesReachedFrom(facts, listeners);
  const looksFor = (method: string, helper: RegExp): boolean =>
    nodes.some((each) => {
      const isName = each.type !== 'MemberExpression' && facts.constantsOf(each).includes(method);
      return isName || facts.sdkValuesOf(each, helper).length > 0;
    });
  if (looksFor('notifications/initialized', /^(isInitializedNotification|InitializedNotificationSchema)$/))
    return 'decides';
  if (!looksFor('initialize', /^(isInitializeRequest|InitializeRequestSchema)$/)) return undefined;

  const interferes = (node: Node): boolean =>
    facts.sdkValuesOf(node, /(Transport\(\)|\.transport)\.(send|close)$/).length > 0 ||
    (node.type === 'MemberExpression' && isWritten(node) && /\b(params|method)\b/.test(textOf(node)));
  if (nodes.some(interferes) || !listeners.every((each) => passesAllOn(each, earlier))) return 'decides';
  const isWrapped =
    value.type === 'CallExpression' && facts.valuesOf(value.callee).some((each) => isExternal(each, RUNTIME));
  return isWrapped ? 'bridged' : 'watches';
}

function passesAllOn(listener: FunctionNode, earlier: Member[]): boolean {
  const nodes = nodesIn(listener);
  const namesEarlier = (node: Node): boolean =>
    descendants(node).some((each) => earlier.some((read) => contains(definitionOf(each), read)));
  const calls = nodes.filter((node) => node.type === 'CallExpression' && namesEarlier(node.callee));
  const isOnlyAboutEarlier = (test: Node): boolean => test.type !== 'LogicalExpression' && namesEarlier(test);
  const [message] = listener.params;
  return !earlier.length || (!!message && arrivesOnEveryPath(message, calls, isOnlyAboutEarlier));
}
