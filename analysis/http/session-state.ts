// Data, limits and checks that hang on a session, which a 2026-07-28 request does not have.
import { operandsOf } from '../error-codes/checks.js';
import { callersOf, nodesIn, runsTarget, withCallees } from '../flow/reach.js';
import type { Node } from '../syntax/nodes.js';
import { definitionOf } from '../syntax/scope.js';
import {
  ancestors,
  bodyOf,
  contains,
  descendants,
  excerptOf,
  isClass,
  isInvocation,
  keyOf,
  methodCall,
  statementOf,
} from '../syntax/tree.js';
import { usesOfId } from './id-uses.js';
import { isStoredInto } from './leftovers.js';
import { hookNodes, lifetimeFaults } from './lifetime.js';
import { type Obstacle, obstacle, type SessionReason } from './obstacle.js';
import { effectOfOpening } from './opening.js';
import type { Passage } from './passage.js';
import { effectAmong } from './rebuilding.js';
import type { Route } from './route.js';
import { stateInServer } from './server-state.js';
import type { IdTrail } from './session-ids.js';
import { kindOf, withCalls } from './steps.js';
import { functionsAt, isInCatch, isLogged, mentions, namesIn, targetOf } from './syntax.js';

type Found = Obstacle<SessionReason>;

export function sessionStateOf(route: Route, ids: IdTrail, passage: Passage): Found[] {
  const { opening, later } = passage;
  const building = new Set(withCallees(route.facts, [...opening.entered].flatMap(nodesIn)));
  const builders = buildingCalls(route, passage);
  const built = new Set(withCallees(route.facts, builders));
  const inServer = new Set([...route.served, ...built]);
  const between = withCalls(route, [...later.reached].filter((node) => !opening.reached.has(node)).flatMap(withTarget));
  const effect = effectAmong(route.facts, builders) ?? effectOfOpening(route, passage);
  const found = [
    ...usesOfId(route, ids, passage, inServer),
    ...otherKeys(route, ids, passage),
    ...stateInServer(route, building, [...between, ...hookNodes(route, 'onsessioninitialized')]),
    ...subscriptionsOf(route),
    ...skippedChecks(passage, ids),
    ...passage.refusing.map((node) => obstacle('session-required', node, excerptOf(node))),
    ...checksInHooks(route),
    ...checksOnRecording(route, ids, passage),
    ...handshakeData(route, passage),
    ...lifetimeFaults(route, ids, passage, built),
    ...(effect ? [obstacle('effect-in-build', effect, excerptOf(effect))] : []),
  ];
  // One for each statement is enough to act on.
  const places = found.map(({ node }) => statementOf(node));
  return found.filter((_, index) => places.indexOf(places[index]!) === index);
}

function skippedChecks({ skipped }: Passage, ids: IdTrail): Found[] {
  const found = skipped.map((node) => {
    const takesId = isInvocation(node) && node.arguments.some((each) => ids.carriers.has(each));
    return obstacle(takesId ? 'id-in-route' : 'check-skipped', node, excerptOf(node));
  });
  return found.filter(
    (each) => each.reason === 'check-skipped' || found.find(({ name }) => name === each.name) === each,
  );
}

const withTarget = (node: Node): Node[] => [node, ...(targetOf(node) ? [targetOf(node)!] : [])];

/** The calls by which a route makes its server or registers on it. */
function buildingCalls(route: Route, { opening }: Passage): Node[] {
  const { facts, entry, handlers } = route;
  const sites = new Set<Node>([...entry.servers, ...handlers].map(({ site }) => site));
  const subclassBodies = [...sites]
    .filter(isClass)
    .flatMap(descendants)
    .map(bodyOf)
    .filter((body) => body.type !== 'Program');
  const builders = callersOf(facts, [...[...sites].filter(isInvocation).map(bodyOf), ...subclassBodies]);
  const builds = (call: Node): boolean =>
    sites.has(call) || facts.flow.edgesFrom(call).some((edge) => runsTarget(facts, edge) && builders.has(edge.target));
  const isFollowed = (call: Node): boolean => facts.flow.edgesFrom(call).some(({ target }) => route.bodies.has(target));
  return [...opening.reached].filter((node) => isInvocation(node) && !isFollowed(node) && builds(node));
}

/** Transports that are found by something else than the session header would be handed 2026-07-28 requests. */
function otherKeys(route: Route, ids: IdTrail, { modern }: Passage): Found[] {
  return [...modern.reached].flatMap((node) => {
    const key = route.keyLookedUpAt(node);
    const isRead = key && targetOf(node.parent) !== node;
    const isOther = isRead && modern.verdictOn(key) !== false && !ids.carriers.has(key);
    return isOther && !isInLoop(node) && !isForSse(route, node) ? obstacle('keyed-by-other', node, excerptOf(key)) : [];
  });
}

function isForSse(route: Route, lookup: Node): boolean {
  const block = statementOf(lookup).parent;
  return (
    mentions(block, (node) => methodCall(node)?.name === 'handlePostMessage') &&
    !route.handles.some((call) => contains(block, call))
  );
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

/** A session that is not recorded cannot be used, so a condition on that is a check which comes too late. */
function checksOnRecording(route: Route, ids: IdTrail, { opening }: Passage): Found[] {
  const inHook = new Set(hookNodes(route, 'onsessioninitialized'));
  const isLate = (node: Node): boolean =>
    inHook.has(node) ||
    route.handles.some(
      (call) => bodyOf(call) === bodyOf(node) && call.end < node.start && contains(statementOf(call).parent, node),
    );
  const isOfSession = (part: Node): boolean =>
    ids.carriers.has(part) || route.isStore(part) || route.isSession(part) || route.openingTests.has(part);
  const records = [...inHook, ...[...opening.entered].flatMap(nodesIn)].filter((node) => isStoredInto(route, node));
  const tests = records.flatMap((record) =>
    nodesIn(bodyOf(record)).flatMap((node) => {
      if (node.type !== 'IfStatement' || node.start > record.start || !isLate(node)) return [];
      const decides = contains(node, record) || mentions(node, ({ type }) => type === 'ReturnStatement');
      return decides ? operandsOf(node.test) : [];
    }),
  );
  const check = tests.find((test) => opening.verdictOn(test) === undefined && !mentions(test, isOfSession));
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
  const read = [...withCalls(route, [...opening.reached]), ...route.nodesOnTheWay(isOfHandshake)].find(
    (node) => !route.served.has(node) && (isOfHandshake(node) || isDestructured(node)),
  );
  return read && !route.entry.modern ? [obstacle('handshake-data', read, excerptOf(read))] : [];
}
