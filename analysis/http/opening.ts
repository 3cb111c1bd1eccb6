// What a route does once for each session. For 2026-07-28 its own part runs for each request, and its hooks never.
import { conductAt } from '../effects/effects.js';
import { nodesIn } from '../reach.js';
import type { Node } from '../syntax/nodes.js';
import { bodyOf, contains, descendants, excerptOf } from '../syntax/tree.js';
import { type Obstacle, obstacle, type SessionReason } from './obstacle.js';
import type { Passage } from './passage.js';
import type { Route } from './route.js';
import type { IdTrail } from './session-ids.js';
import { isOnResponse, kindOf, withCalls } from './steps.js';
import {
  bare,
  functionsAt,
  isInvocation,
  isLogging,
  mentions,
  namesIn,
  rootOf,
  targetOf,
  variableOf,
} from './syntax.js';

type Found = Obstacle<SessionReason>;

export function hookNodes(route: Route, ...names: string[]): Node[] {
  const hooks = route.optionsNamed(...names).flatMap(({ value }) => functionsAt(route.facts, value));
  return withCalls(route, hooks.flatMap(nodesIn));
}

/** The calls on the way to a new session alone whose result is not used, and which refuse nothing. */
export function choresOfOpening(route: Route, { opening, later }: Passage): Node[] {
  const { transports, connects } = route.entry;
  const needed = new Set<Node>([...transports, ...connects, ...route.handles]);
  return [...opening.reached].flatMap((statement) => {
    if (statement.type !== 'ExpressionStatement' || later.reached.has(statement)) return [];
    const node = bare(statement.expression);
    const chore = node.type === 'UnaryExpression' && node.operator === 'void' ? bare(node.argument) : node;
    const isNeeded = withCalls(route, descendants(chore)).some(
      (each) => needed.has(each) || kindOf(route, each) === 'answer',
    );
    return isNeeded || isLogging(chore) || isOnResponse(chore) ? [] : chore;
  });
}

/** A call that cannot be seen into may be a check, which has to run. Only a known write counts. */
export function effectOfOpening(route: Route, passage: Passage): Node | undefined {
  const writes = (node: Node): boolean =>
    !isLogging(node) && kindOf(route, node) === 'unknown' && conductAt(route.facts, node) === 'write';
  return choresOfOpening(route, passage).find((chore) => isInvocation(chore) && withCalls(route, [chore]).some(writes));
}

function counted(nodes: Node[], sign: '+' | '-'): Node[] {
  return nodes.filter((node) => 'operator' in node && targetOf(node) && node.operator.startsWith(sign));
}

const counterOf = (node: Node): string => namesIn(targetOf(node)!).join();

/** A limit on how many sessions are ever opened would become one on requests. */
export function limitsOnOpening(route: Route, { opening, later }: Passage): Found[] {
  const own = [...opening.reached].filter((node) => !later.reached.has(node));
  const tests = own.flatMap((node) => (node.type === 'IfStatement' ? descendants(node.test) : []));
  const isLimit = (node: Node): boolean => {
    const binding = variableOf(rootOf(targetOf(node)!));
    const isLocal = binding !== undefined && bodyOf(binding.identifier) === bodyOf(node);
    const goesDown = counted(node.file.nodes, '-').some((each) => counterOf(each) === counterOf(node));
    return !isLocal && !goesDown && tests.some((each) => namesIn(each).join() === counterOf(node));
  };
  return counted(own, '+')
    .filter(isLimit)
    .map((node) => obstacle('limit-on-opening', node, excerptOf(targetOf(node)!)));
}

/** A count of open sessions that goes down when any transport closes, but up only when a session opens. */
export function unevenCounts(route: Route, ids: IdTrail): Found[] {
  const names = counted(hookNodes(route, 'onsessioninitialized'), '+').map(counterOf);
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
    .filter((node) => names.includes(counterOf(node)) && !isGuarded(node))
    .map((node) => obstacle('uneven-count', node, excerptOf(targetOf(node)!)));
}
