// Sorts what a route does into the keeping of sessions, which 2026-07-28 can do without, and everything else.
import { withCallees } from '../flow/reach.js';
import { GLOBAL, isExternal, type Value } from '../flow/values.js';
import { serversAt } from '../server/servers.js';
import type { Invocation, Node } from '../syntax/nodes.js';
import { bodyOf, isInvocation, keyOf, methodCall, stringOf } from '../syntax/tree.js';
import type { Route } from './route.js';
import {
  fixedString,
  headerReadAt,
  isContainer,
  isLogged,
  isLogging,
  isRequest,
  namesIn,
  rootOf,
  targetOf,
  variableOf,
} from './syntax.js';

/**
 * - `boilerplate`: what every session map does, and logging.
 * - `upkeep`: a map's own logic, such as clocks and counters. It turns no request away.
 * - `answer`: a response or a `throw`.
 * - `unknown`: it may check the request or change it.
 */
export type StepKind = 'boilerplate' | 'upkeep' | 'answer' | 'unknown';

const PLAIN_FUNCTION =
  /^(String|Boolean|Number|Array\.\w+|Object\.(keys|values|entries|hasOwn)|JSON\.\w+|Promise\.\w+|Map|Error|URL)$/;
const TEXT_METHOD =
  /^(toString|trim|to(Lower|Upper)Case|slice|substring|(starts|ends)With|includes|split|join|replace|test|then|catch|finally)$/;
const LIST_METHOD = /^(some|every|map|filter|forEach|keys|values|entries|has)$/;
const CLOCK = /^(Date(\.now|\.\w+)?|performance\.now|Math\.\w+|(set|clear)(Timeout|Interval))$/;
const COUNTER = /^(refresh|restart|touch|unref|getTime|toISOString|inc|dec|increment|decrement|observe|gauge)$/;
const COLLECTION_METHOD = /^(get|set|add|delete|clear|push)$/;
const RESPONSE_NAME = /^_?(res|response|reply|c|ctx|context|(Next)?Response)$/;

export function isOnResponse(node: Node): boolean {
  return RESPONSE_NAME.test(namesIn(node)[0] ?? '');
}

/** What one node does, without what it calls. */
export function kindOf(route: Route, node: Node): StepKind {
  const isResponse = (value: Value): boolean => isExternal(value, GLOBAL, /^Response(\.json)?\(\)$/);
  const isReady =
    node.type === 'Identifier' && node.parent.type === 'ReturnStatement' && route.facts.valuesOf(node).some(isResponse);
  if (node.type === 'ThrowStatement' || isReady) return 'answer';
  const target = targetOf(node);
  if (target) return kindOfWrite(route, target);
  return isInvocation(node) && !isLogging(node) && !isLogged(node) ? kindOfCall(route, node) : 'boilerplate';
}

function kindOfWrite(route: Route, target: Node): StepKind {
  if (target.type !== 'MemberExpression') {
    const binding = variableOf(target);
    return !binding || bodyOf(binding.identifier) === bodyOf(target) ? 'boilerplate' : 'upkeep';
  }
  if (route.isStore(target.object) || keyOf(target) === 'onclose') return 'boilerplate';
  if (isRequest(rootOf(target))) return 'unknown';
  if (keyOf(target) === 'respond') return 'boilerplate';
  return isOnResponse(target) ? 'answer' : 'upkeep';
}

function kindOfCall(route: Route, call: Invocation): StepKind {
  const { facts } = route;
  const { object, name = '' } = methodCall(call) ?? {};
  const callee = namesIn(call.callee).join('.');
  const [first] = call.arguments;
  if (route.openingTests.has(call) || route.keyLookedUpAt(call) || headerReadAt(facts, call)) return 'boilerplate';
  if (object && (route.isStore(object) || route.isTransport(object))) return 'boilerplate';
  if (name === 'close' && serversAt(facts, object!).length) return 'boilerplate';
  if (/^(on|once)$/.test(name) && /^(close|finish)$/.test(stringOf(first) ?? '')) return 'boilerplate';
  if (callee === 'next') return first ? 'answer' : 'boilerplate';
  if (facts.flow.edgesFrom(call).some(({ how }) => how === 'call') && name !== 'run') return 'boilerplate';
  if (
    /(^|\.)(isModernRequest|InitializeRequestSchema\.safeParse|randomUUID|uuid\w*|nanoid)$/.test(callee) ||
    PLAIN_FUNCTION.test(callee)
  )
    return 'boilerplate';
  if (isOnResponse(call) && !isRequest(call)) {
    if (!/^(setHeader|set|header)$/.test(name)) return 'answer';
    return first && fixedString(facts, first)?.toLowerCase() === 'mcp-session-id' ? 'boilerplate' : 'upkeep';
  }
  if (CLOCK.test(callee) || COUNTER.test(name)) return 'upkeep';
  const receivers = object ? facts.valuesOf(object) : [];
  const isCollection = receivers.length > 0 && receivers.every((each) => isContainer(each) || each.kind === 'data');
  if (isCollection && COLLECTION_METHOD.test(name)) return 'upkeep';
  const isLibrarys = receivers.some((each) => each.kind === 'external' && !isExternal(each, GLOBAL));
  const isPlain = TEXT_METHOD.test(name) || (LIST_METHOD.test(name) && (!isLibrarys || isRequest(call)));
  return isPlain ? 'boilerplate' : 'unknown';
}

/** The nodes, and all that their calls may run, short of a logger's insides. */
export function withCalls(route: Route, nodes: Node[]): Node[] {
  return withCallees(route.facts, nodes, ({ site }) => !isLogging(site) && !isLogged(site));
}

export function consistsOf(route: Route, nodes: Node[], ...kinds: StepKind[]): boolean {
  return withCalls(route, nodes).every((node) => kinds.includes(kindOf(route, node)));
}

export interface KeyedAccess {
  node: Node;
  store: Node;
  writes: boolean;
  removes: boolean;
}

/** `map.set(key, value)`, `map[key] = value`, `map.get(key)` and the like, seen from the key. */
export function keyedAccess(key: Node): KeyedAccess | undefined {
  const { parent } = key;
  if (parent.type === 'MemberExpression' && parent.computed && parent.property === key) {
    const change = targetOf(parent.parent) === parent ? parent.parent : undefined;
    const writes = change?.type === 'AssignmentExpression' && change.operator === '=';
    const removes = change?.type === 'UnaryExpression';
    return { node: writes || removes ? change : parent, store: parent.object, writes, removes };
  }
  if (parent.type === 'BinaryExpression' && parent.operator === 'in') {
    return { node: parent, store: parent.right, writes: false, removes: false };
  }
  const { call, object, name = '' } = methodCall(parent) ?? {};
  if (!call || !object || call.arguments[0] !== key || !/^(get|has|set|add|delete)$/.test(name)) return undefined;
  return { node: call, store: object, writes: name === 'set' || name === 'add', removes: name === 'delete' };
}
