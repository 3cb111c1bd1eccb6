// Data, limits and checks that hang on a session, which a 2026-07-28 request does not have.
import { withCallees } from '../effects/effects.js';
import { nodesIn } from '../reach.js';
import type { Node } from '../syntax/nodes.js';
import { definitionOf } from '../syntax/scope.js';
import { ancestors, bodyOf, contains, descendants, excerptOf, keyOf, methodCall, statementOf } from '../syntax/tree.js';
import { type Obstacle, obstacle, type SessionReason } from './obstacle.js';
import type { Passage } from './passage.js';
import type { Route } from './route.js';
import { stateInServer } from './server-state.js';
import type { IdTrail } from './session-ids.js';
import { effectAmong, isOnResponse, keyedAccess, kindOf, withCalls } from './steps.js';
import {
  functionsAt,
  isInCatch,
  isInvocation,
  isLogged,
  isLogging,
  mentions,
  namesIn,
  targetOf,
  variableOf,
} from './syntax.js';

type Found = Obstacle<SessionReason>;

export function sessionStateOf(route: Route, ids: IdTrail, passage: Passage): Found[] {
  const { opening, later } = passage;
  const building = new Set(withCallees(route.facts, [...opening.entered].flatMap(nodesIn)));
  const builders = buildingCalls(route, passage);
  const inServer = new Set([...route.served, ...withCallees(route.facts, builders)]);
  const between = withCalls(route, [...later.reached].filter((node) => !opening.reached.has(node)).flatMap(withTarget));
  const effect = effectAmong(route, builders);
  const found = [
    ...usesOfId(route, ids, passage, inServer),
    ...otherKeys(route, ids, passage),
    ...stateInServer(route, building, [...between, ...hookNodes(route, 'onsessioninitialized')]),
    ...subscriptionsOf(route),
    ...passage.skipped.map((node) => obstacle('check-skipped', node, excerptOf(node))),
    ...checksInHooks(route),
    ...handshakeData(route, passage),
    ...unevenCounts(route, ids),
    ...(effect ? [obstacle('effect-in-build', effect, excerptOf(effect))] : []),
  ];
  // One for each statement is enough to act on.
  const places = found.map(({ node }) => statementOf(node));
  return found.filter((_, index) => places.indexOf(places[index]!) === index);
}

const withTarget = (node: Node): Node[] => [node, ...(targetOf(node) ? [targetOf(node)!] : [])];

/** The calls by which a route makes its server or registers on it. */
function buildingCalls(route: Route, { opening }: Passage): Node[] {
  const marks = new Set<Node>([...route.entry.servers, ...route.handlers].map(({ site }) => site));
  const builds = (call: Node): boolean =>
    withCallees(route.facts, [call]).some(
      (node) => marks.has(node) || (node.type === 'Super' && isInServerClass(node)),
    );
  const isInServerClass = (node: Node): boolean => ancestors(node).some((outer) => marks.has(outer));
  const isFollowed = (call: Node): boolean =>
    route.facts.flow.edgesFrom(call).some(({ target }) => route.bodies.has(target));
  return [...opening.reached].filter((node) => isInvocation(node) && !isFollowed(node) && builds(node));
}

function hookNodes(route: Route, ...names: string[]): Node[] {
  const hooks = route.optionsNamed(...names).flatMap(({ value }) => functionsAt(route.facts, value));
  return withCalls(route, hooks.flatMap(nodesIn));
}

function usesOfId(route: Route, ids: IdTrail, { opening, later }: Passage, inServer: Set<Node>): Found[] {
  const onTheWay = new Set([...opening.reached, ...later.reached]);
  const isMiddleware = (node: Node): boolean => route.listeners.some((each) => each.node === bodyOf(node));
  const inHandlers = new Map<Node, Found>();
  const inRoute: Found[] = [];
  for (const use of ids.uses) {
    if (inServer.has(use)) {
      const isOnlyLogged = statementOf(use).type === 'IfStatement' && isTested(use) && onlyLogs(statementOf(use));
      const first = inHandlers.get(bodyOf(use));
      if (!isOnlyLogged && (!first || use.start < first.node.start))
        inHandlers.set(bodyOf(use), obstacle('id-in-handler', use));
    } else if (onTheWay.has(use) && !isHarmless(route, use)) {
      const isReturned = isMiddleware(use) && /^(ReturnStatement|ArrowFunctionExpression)$/.test(use.parent.type);
      inRoute.push(
        obstacle('id-in-route', use, isReturned ? undefined : excerptOf(keyedAccess(use)?.store ?? use.parent)),
      );
    }
  }
  const isFirstOfItsName = (each: Found): boolean => inRoute.find(({ name }) => name === each.name) === each;
  return [...inHandlers.values(), ...inRoute.filter(isFirstOfItsName)];
}

function onlyLogs(statement: Node): boolean {
  const acts = (node: Node): boolean =>
    isInvocation(node) || targetOf(node) !== undefined || /^(Return|Throw)Statement$/.test(node.type);
  return descendants(statement)
    .filter(acts)
    .every((node) => isLogging(node) || isLogged(node));
}

function isTested({ parent }: Node): boolean {
  return /^(IfStatement|ConditionalExpression|LogicalExpression|UnaryExpression)$/.test(parent.type);
}

/** Tests of the id are judged by the checks that they lead to. */
function isHarmless(route: Route, use: Node): boolean {
  const { parent } = use;
  if (isTested(use) || parent.type === 'ExpressionStatement') return true;
  const access = keyedAccess(use);
  if (access) {
    if (route.isStore(access.store) || access.removes) return true;
    return access.writes
      ? !mentions(access.node, (node) => readsSame(node, access.store))
      : isOwnerOrTimer(access.node);
  }
  if (parent.type === 'BinaryExpression') return true;
  if (parent.type === 'MemberExpression') return keyOf(parent) === 'length';
  if (parent.type === 'AssignmentExpression')
    return parent.left.type === 'MemberExpression' && route.isStore(parent.left.object);
  if (!isInvocation(parent)) return false;
  const { object } = methodCall(parent) ?? {};
  if (isOnResponse(parent) && namesIn(parent).join('.') !== 'c.set') return true;
  if (route.entry.transports.includes(parent) || route.keyLookedUpAt(parent)) return true;
  return (
    (object !== undefined && route.isStore(object)) ||
    /(^|\.)(isArray|test|Boolean|\w*Error|validate)$/.test(namesIn(parent).join('.'))
  );
}

function readsSame(node: Node, store: Node): boolean {
  return (
    node !== store &&
    node.type === 'Identifier' &&
    variableOf(node) !== undefined &&
    variableOf(node) === variableOf(store)
  );
}

/** `owners.get(id) !== user` guards the session alone, and so does resetting its timer. */
function isOwnerOrTimer(read: Node): boolean {
  const isUse = ({ parent }: Node): boolean =>
    (parent.type === 'BinaryExpression' && parent.operator.startsWith('!=')) ||
    /^(clear(Timeout|Interval)|refresh)$/.test(namesIn(parent).at(-1) ?? '');
  if (isUse(read) || isTested(read)) return true;
  const others = descendants(bodyOf(read)).filter((node) => node !== read && definitionOf(node) === read);
  const uses = others.filter((node) => node.parent.type !== 'VariableDeclarator');
  return uses.some(isUse) && uses.every((node) => isUse(node) || isTested(node));
}

/** Transports that are found by something else than the session header would be handed 2026-07-28 requests. */
function otherKeys(route: Route, ids: IdTrail, { modern }: Passage): Found[] {
  return [...modern.reached].flatMap((node) => {
    const key = route.keyLookedUpAt(node);
    const isRead = key && targetOf(node.parent) !== node;
    const isOther = isRead && modern.verdictOn(key) !== false && !ids.carriers.has(key);
    return isOther && !isInLoop(node) ? obstacle('keyed-by-other', node, excerptOf(key)) : [];
  });
}

function isInLoop(node: Node): boolean {
  return ancestors(node).some((outer) => /^For(In|Of)Statement$/.test(outer.type) && bodyOf(outer) === bodyOf(node));
}

/** 2026-07-28 has no `resources/subscribe`, so what its handler records or refuses is lost. */
function subscriptionsOf(route: Route): Found[] {
  return route.handlers
    .filter(({ method }) => method === 'resources/subscribe')
    .filter(({ bodies }) =>
      withCalls(route, bodies.flatMap(nodesIn)).some((node) => kindOf(route, node) !== 'boilerplate'),
    )
    .map(({ site }) => obstacle('subscription', site));
}

/** No session is opened for a 2026-07-28 request, so these hooks do not run. */
function checksInHooks(route: Route): Found[] {
  const needed = new Set<Node>([...route.handlers.map(({ site }) => site), ...route.entry.connects]);
  const closes = new Set<Node>(route.membersNamed('close'));
  const isCheck = (node: Node): boolean => needed.has(node) || (kindOf(route, node) === 'answer' && !isInCatch(node));
  const hooks = route
    .optionsNamed('sessionIdGenerator', 'onsessioninitialized')
    .flatMap(({ value }) => functionsAt(route.facts, value));
  const check = hooks.flatMap(nodesIn).find((node) => {
    // A helper whose result is used is there for that result, whatever it may throw.
    const isForItself =
      isInvocation(node) &&
      statementOf(node).type === 'ExpressionStatement' &&
      !targetOf(node.parent) &&
      !isInvocation(node.parent);
    return closes.has(node) || (isForItself ? withCalls(route, [node]) : [node]).some(isCheck);
  });
  return check ? [obstacle('check-in-hook', check)] : [];
}

/** What only `initialize` carries. */
function handshakeData(route: Route, { opening }: Passage): Found[] {
  const isOfHandshake = (node: Node): boolean => {
    if (node.type !== 'MemberExpression' || !/^(clientInfo|capabilities|protocolVersion)$/.test(keyOf(node) ?? ''))
      return false;
    const isSafelyLogged = isLogged(node) && (node.parent.type !== 'MemberExpression' || node.parent.optional);
    return namesIn(definitionOf(node.object)).at(-1) === 'params' && !isSafelyLogged;
  };
  const isDestructured = (node: Node): boolean =>
    node.type === 'VariableDeclaration' &&
    node.declarations.some(({ id, init }) => {
      return (
        id.type === 'ObjectPattern' &&
        init &&
        namesIn(init).at(-1) === 'params' &&
        mentions(id, (part) => /^(clientInfo|capabilities|protocolVersion)$/.test(namesIn(part).join()))
      );
    });
  const read = withCalls(route, [...opening.reached]).find(
    (node) => !route.served.has(node) && (isOfHandshake(node) || isDestructured(node)),
  );
  return read && !route.entry.modern ? [obstacle('handshake-data', read, excerptOf(read))] : [];
}

/** A count of open sessions that goes down when any transport closes, but up only when a session opens. */
function unevenCounts(route: Route, ids: IdTrail): Found[] {
  const counted = (nodes: Node[], operator: string): Node[] =>
    nodes.filter((node) => 'operator' in node && targetOf(node) && node.operator.startsWith(operator));
  const names = counted(hookNodes(route, 'onsessioninitialized'), '+').map((node) => namesIn(targetOf(node)!).join());
  const closers = route.membersNamed('onclose').flatMap(({ parent }) => {
    return parent.type === 'AssignmentExpression' ? functionsAt(route.facts, parent.right) : [];
  });
  const isGuarded = (node: Node): boolean =>
    descendants(bodyOf(node)).some((each) => {
      if (each.type !== 'IfStatement' || !mentions(each.test, (part) => ids.carriers.has(part))) return false;
      return (
        contains(each, node) || (each.end < node.start && mentions(each, ({ type }) => type === 'ReturnStatement'))
      );
    });
  return counted(withCalls(route, closers.flatMap(nodesIn)), '-')
    .filter((node) => names.includes(namesIn(targetOf(node)!).join()) && !isGuarded(node))
    .map((node) => obstacle('uneven-count', node, excerptOf(targetOf(node)!)));
}
