// What is done to lasting state as a session opens and closes. For 2026-07-28 the route's part of opening, and all of
// closing, happen around each request, and `onsessioninitialized` never runs.
import { effectKindAt } from '../effects/calls.js';
import { changeAround, type Mutation, mutationAt } from '../effects/mutation.js';
import { Run } from '../effects/state.js';
import { originOf } from '../flow/contents.js';
import { nodesIn, withCallees } from '../flow/reach.js';
import { serversAt } from '../server/servers.js';
import type { Node } from '../syntax/nodes.js';
import { bindingOf } from '../syntax/scope.js';
import {
  ancestors,
  bodyOf,
  contains,
  descendants,
  excerptOf,
  isInvocation,
  methodCall,
  textOf,
  unwrap,
} from '../syntax/tree.js';
import { type Obstacle, obstacle, type SessionReason } from './obstacle.js';
import type { Passage } from './passage.js';
import { readsAmong } from './reads.js';
import { runEachTime } from './rebuilding.js';
import type { Route } from './route.js';
import type { IdTrail } from './session-ids.js';
import { kindOf, withCalls } from './steps.js';
import { functionsAt, isInCatch, isLogged, isLogging, mentions, rootOf, targetOf } from './syntax.js';

type Found = Obstacle<SessionReason>;

export function hookNodes(route: Route, ...names: string[]): Node[] {
  const hooks = route.optionsNamed(...names).flatMap(({ value }) => functionsAt(route.facts, value));
  return withCalls(route, hooks.flatMap(nodesIn));
}

/** @param building what the calls that make the server run, which is judged by itself */
export function lifetimeFaults(route: Route, ids: IdTrail, passage: Passage, building: Set<Node>): Found[] {
  const { facts, served } = route;
  const { opening, later } = passage;
  const always = new Set(withCalls(route, [...later.reached].filter(isCallOutside(route))));
  const onTheWay = [...opening.reached].filter((node) => !later.reached.has(node));
  const opens = runEachTime(facts, ownPartOf(route, onTheWay)).filter(
    (node) => !always.has(node) && !building.has(node) && !isInCatch(node),
  );
  const closes = closingNodes(route, ids);
  const hooks = hookNodes(route, 'onsessioninitialized');
  const fresh = new Set(withCallees(facts, [...opening.entered].flatMap(nodesIn)));
  const run = new Run(facts, [...fresh, ...closes]);
  const isOfNewInstance = ({ target }: Mutation): boolean => {
    const owners = target && rootOf(target).type === 'ThisExpression' ? facts.valuesOf(rootOf(target)) : [];
    return owners.some((owner) => originOf(owner)?.type === 'NewExpression' && fresh.has(originOf(owner)!));
  };
  const changesIn = (nodes: Node[]): Mutation[] =>
    nodes.flatMap((node) => {
      const mutation = run.changesShared(node) && mutationAt(facts, node);
      return mutation && !isOfSession(route, ids, mutation) && !isOfNewInstance(mutation) ? mutation : [];
    });
  const [opened, closed, hooked] = [changesIn(opens), changesIn(closes), changesIn(hooks)];

  const refuses = opens.some((node) => kindOf(route, node) === 'answer');
  const isLimit = (change: Mutation): boolean => {
    const whole = changeAround(change.node);
    const isRead = readsAmong(facts, opens, change).some((node) => !contains(whole, node));
    const isTested = whole.parent.type !== 'ExpressionStatement' || isRead;
    return refuses && isTested && !closed.some((each) => isSameSubject(each, change));
  };
  const isData = (change: Mutation): boolean => !isCount(change) && readsAmong(facts, served, change).length > 0;
  const isUneven = (change: Mutation): boolean => isCount(change) && hooked.some((each) => isSameSubject(each, change));
  const writes = (node: Node): boolean => effectKindAt(facts, node) === 'write';
  const as = (reason: SessionReason, changes: Mutation[]): Found[] =>
    changes
      .filter((change, index) => !changes.slice(0, index).some((each) => isSameSubject(each, change)))
      .map((change) => obstacle(reason, change.node, subjectNameOf(change)));
  return [
    ...as('limit-on-opening', opened.filter(isLimit)),
    ...as('limit-on-session', tallies(route, passage)),
    ...as('set-on-opening', opened.filter(isData)),
    ...as('set-in-hook', hooked.filter(isData)),
    ...as('uneven-count', closed.filter(isUneven)),
    ...as('done-on-closing', closed.filter(isData)),
    ...closes.filter(writes).map((node) => obstacle('done-on-closing', node, excerptOf(node))),
  ];
}

/** Counts that each request adds to on its session's transport or record, and that the route then tests. */
function tallies(route: Route, { later, modern }: Passage): Mutation[] {
  const nodes = runEachTime(
    route.facts,
    ownPartOf(
      route,
      [...later.reached].filter((node) => modern.reached.has(node)),
    ),
  );
  const tests = nodes.flatMap((node) => (node.type === 'IfStatement' ? descendants(node.test) : []));
  const tested = new Set(tests.flatMap((node) => descendants(sourceOf(node))).map(textOf));
  return nodes.flatMap((node) => {
    const change = mutationAt(route.facts, node);
    if (!change?.target) return [];
    const { call, name } = methodCall(node) ?? {};
    const { target } = change;
    if (name === 'set') return route.isSession(call!.arguments[0]!) && tested.has(textOf(target)) ? change : [];
    const counter = name === 'push' ? target : isCount(change) ? node : undefined;
    const isOnSession = counter?.type === 'MemberExpression' && route.isSession(unwrap(counter.object));
    return isOnSession && tested.has(textOf(counter)) ? change : [];
  });
}

/** Some of the nodes that a walk has reached, with what they write to and the methods that they call. */
function ownPartOf(route: Route, nodes: Node[]): Node[] {
  const parts = nodes.flatMap((node) => targetOf(node) ?? methodCall(node)?.member ?? []);
  return [...nodes, ...parts].filter(isCallOutside(route));
}

/** A walk has been through the route's own functions already, and knows which parts of them run. */
function isCallOutside({ facts, bodies }: Route): (node: Node) => boolean {
  return (node) => !facts.flow.edgesFrom(node).some(({ target }) => bodies.has(target));
}

/** What the `onclose` of a transport or its server runs, even where no session has opened. */
function closingNodes(route: Route, ids: IdTrail): Node[] {
  const { facts } = route;
  const hooks = [...facts.flow.files]
    .flatMap((file) => file.identifiersNamed('onclose'))
    .flatMap(({ parent: member }) => {
      if (member.type !== 'MemberExpression' || member.parent.type !== 'AssignmentExpression') return [];
      const isOurs = route.isTransport(member.object) || route.servesAny(serversAt(facts, member.object));
      return isOurs && !facts.isTest(member.file) ? functionsAt(facts, member.parent.right) : [];
    });
  const runs = (node: Node): boolean => !isLogging(node) && !isLogged(node) && !needsId(ids, node);
  return withCallees(facts, hooks.flatMap(nodesIn), ({ site }) => runs(site)).filter(runs);
}

/** Whether the node is given the session's id, or stands behind a test of it. */
function needsId(ids: IdTrail, node: Node): boolean {
  const hasId = (part: Node): boolean =>
    mentions(part, (each) => ids.carriers.has(each) || mentions(sourceOf(each), (inner) => ids.carriers.has(inner)));
  if (isInvocation(node) && node.arguments.some((each) => ids.carriers.has(each))) return true;
  const isExit = (statement: Node): boolean =>
    statement.type === 'IfStatement' &&
    statement.end <= node.start &&
    hasId(statement.test) &&
    descendants(statement).some(({ type }) => type === 'ReturnStatement');
  return ancestors(node).some((outer) => {
    if (bodyOf(outer) !== bodyOf(node)) return false;
    return outer.type === 'BlockStatement'
      ? outer.body.some(isExit)
      : outer.type === 'IfStatement' && hasId(outer.test);
  });
}

function sourceOf(node: Node): Node {
  const declaration = node.type === 'Identifier' ? bindingOf(node)?.declaration : undefined;
  return (declaration?.type === 'VariableDeclarator' && declaration.init) || node;
}

/** Whether it changes the session map, or the session's own record in some other. */
function isOfSession(route: Route, ids: IdTrail, { node, target }: Mutation): boolean {
  if (!target) return route.isSession(node) || serversAt(route.facts, node).length > 0;
  const keys = node.type === 'MemberExpression' ? [node.property] : (methodCall(node)?.call.arguments ?? []);
  const isOwn = (key: Node): boolean =>
    ids.carriers.has(key) || route.isSession(key) || serversAt(route.facts, key).length > 0;
  return route.isStore(target) || route.isSession(target) || keys.some(isOwn);
}

function isCount({ node }: Mutation): boolean {
  const change = changeAround(node);
  return 'operator' in change && /^[+-]/.test(change.operator);
}

function isSameSubject(a: Mutation, b: Mutation): boolean {
  if (a.binding || b.binding) return a.binding === b.binding;
  return a.name === b.name && a.values.some((value) => originOf(value) && b.values.includes(value));
}

export function subjectNameOf({ node, target, name }: Mutation): string {
  return excerptOf(name ? node : (target ?? node));
}
