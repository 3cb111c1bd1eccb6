// Tells the uses of a session's id that 2026-07-28 can do without from those that it cannot.
import type { Node } from '../syntax/nodes.js';
import { definitionOf } from '../syntax/scope.js';
import {
  bodyOf,
  descendants,
  excerptOf,
  isInvocation,
  keyOf,
  methodCall,
  statementOf,
  textOf,
  unwrap,
} from '../syntax/tree.js';
import { type Obstacle, obstacle, type SessionReason } from './obstacle.js';
import type { Passage } from './passage.js';
import { type Route, routesOf } from './route.js';
import type { IdTrail } from './session-ids.js';
import { consistsOf, isOnResponse, keyedAccess } from './steps.js';
import { isLogged, isLogging, mentions, namesIn, targetOf } from './syntax.js';

type Found = Obstacle<SessionReason>;

/** One for each function of the server that uses the id, and one for each thing in the route that hangs on it. */
export function usesOfId(route: Route, ids: IdTrail, passage: Passage, inServer: Set<Node>): Found[] {
  const found = new Map<Node | string, Found>();
  for (const use of [...ids.uses].sort((a, b) => b.start - a.start)) {
    const isOnTheWay = passage.opening.reached.has(use) || passage.later.reached.has(use);
    if (inServer.has(use)) {
      // A key shows best what hangs on the id.
      const other = found.get(bodyOf(use));
      if (other && keyedAccess(other.node) && !keyedAccess(use)) continue;
      if (!(isTested(use) && onlyLogs(statementOf(use)))) found.set(bodyOf(use), obstacle('id-in-handler', use));
    } else if (isOnTheWay && !isHarmless(route, passage, use)) {
      const isReturned = /^(ReturnStatement|ArrowFunctionExpression)$/.test(use.parent.type);
      const name = isReturned ? undefined : excerptOf(keyedAccess(use)?.store ?? use.parent);
      found.set(name ?? use, obstacle('id-in-route', use, name));
    }
  }
  return [...found.values()];
}

function onlyLogs(statement: Node): boolean {
  const acts = (node: Node): boolean =>
    isInvocation(node) || targetOf(node) !== undefined || /^(Return|Throw)Statement$/.test(node.type);
  return (
    statement.type === 'IfStatement' &&
    descendants(statement)
      .filter(acts)
      .every((node) => isLogging(node) || isLogged(node))
  );
}

function isTested({ parent }: Node): boolean {
  return /^(IfStatement|ConditionalExpression|LogicalExpression|UnaryExpression)$/.test(parent.type);
}

/** Tests of the id are judged by the checks that they lead to. */
function isHarmless(route: Route, passage: Passage, use: Node): boolean {
  const { parent } = use;
  if (isTested(use) || parent.type === 'ExpressionStatement') return true;
  const access = keyedAccess(use);
  if (access) {
    const { node, store, writes, removes } = access;
    if (removes || routesOf(route.facts).some((each) => each.isStore(store))) return true;
    const countsOn = mentions(node, (each) => each !== store && textOf(each) === textOf(store));
    return writes ? !countsOn : servesSessionOnly(route, passage, node);
  }
  if (parent.type === 'BinaryExpression') return true;
  if (parent.type === 'MemberExpression') return keyOf(parent) === 'length';
  if (parent.type === 'AssignmentExpression')
    return parent.left.type === 'MemberExpression' && route.isStore(parent.left.object);
  if (!isInvocation(parent)) return false;
  const callee = namesIn(parent).join('.');
  const { object } = methodCall(parent) ?? {};
  if (isOnResponse(parent)) return callee !== 'c.set';
  if (route.entry.transports.includes(parent) || route.keyLookedUpAt(parent) || (object && route.isStore(object)))
    return true;
  return /(^|\.)(isArray|test|Boolean|\w*Error|validate)$/.test(callee);
}

/** `owners.get(id) !== user` guards the session alone, and so does resetting its timer. */
function servesSessionOnly(route: Route, { modern }: Passage, read: Node): boolean {
  const copies = descendants(bodyOf(read)).filter((node) => node.type === 'Identifier' && definitionOf(node) === read);
  const uses = [read, ...copies].filter(({ parent }) => parent.type !== 'VariableDeclarator');
  const isOwnerTest = (node: Node): boolean => {
    if (node.type !== 'BinaryExpression' || !node.operator.startsWith('!=') || modern.reached.has(node)) return false;
    return [node.left, node.right].every((side) => definitionOf(side).type !== 'Literal');
  };
  const isTimer = ({ parent }: Node): boolean =>
    /^(clear(Timeout|Interval)|refresh)$/.test(namesIn(parent).at(-1) ?? '');
  const decidesNothing = (use: Node): boolean => {
    const statement = statementOf(use);
    if (statement.type !== 'IfStatement' || !isTested(use)) return false;
    const exits = mentions(statement, ({ type }) => type === 'ReturnStatement');
    return (
      mentions(unwrap(statement.test), isOwnerTest) ||
      (!exits && consistsOf(route, descendants(statement), 'boilerplate', 'upkeep'))
    );
  };
  return uses.every((use) => isOwnerTest(use.parent) || isTimer(use) || decidesNothing(use));
}
