// Picks out, among a block's statements, those that build a server.
import { withCallees } from '../../flow/reach.js';
import { serversAt, serversCalledAt } from '../../server/servers.js';
import type { Node } from '../../syntax/nodes.js';
import { type Binding, referencesTo } from '../../syntax/scope.js';
import { contains, isFunction, isInvocation, ownNodes, unwrap } from '../../syntax/tree.js';
import type { Route } from '../route.js';
import { childrenOf, declaredBy, targetOf } from '../syntax.js';

export interface Rebuilding {
  /** What the route names now, and a call that builds a server will take the place of. */
  root: Node;
  /** What building it runs directly. */
  nodes: Node[];
  /** The calls that close it after each request. */
  closes: Node[];
  /** The code that will deal with a request's own server. */
  covered: Node[];
  /** Where the shared server is still named after that. */
  names: Node[];
  /** What stops the rewrite, as far as this way of rebuilding knows. */
  inTheWay: Node[];
}

const NOT_BUILDING = /\.(connect|close|isConnected)$/;

/** Everything that is done to the route's servers, short of connecting and closing. */
export function callsOn(route: Route): Node[] {
  const { facts } = route;
  const calls = facts
    .sdkCalls(/^((Mcp)?Server\(\)\.|registerApp)/)
    .filter(({ site, callee }) => !NOT_BUILDING.test(callee.path) && route.servesAny(serversCalledAt(facts, site)))
    .map(({ site }): Node => site);
  const hooks = facts.flow
    .nodesOf('AssignmentExpression')
    .filter(({ left }) => left.type === 'MemberExpression' && route.servesAny(serversAt(facts, left.object)));
  return [...calls, ...hooks].filter((node) => !facts.isTest(node.file));
}

/** Those of these statements that build a server further. */
export function buildingAmong(route: Route, statements: Node[]): Node[] {
  const { facts } = route;
  const calls = new Set(callsOn(route));
  const connects = facts.sdkCalls(/Server\(\)\.connect$|Transport$|^serveStdio$/).map(({ site }) => site);
  const starts = new Set<Node>([...connects, ...route.handles]);
  const isGivenServer = (node: Node): boolean =>
    isInvocation(node) && node.arguments.some((each) => serversAt(facts, each).length > 0);
  const setsMember = (node: Node): boolean => {
    const target = targetOf(node);
    return (
      target?.type === 'MemberExpression' &&
      chainOf(target.object).some((each) => route.servesAny(serversAt(facts, each)))
    );
  };
  const builds = (statement: Node): boolean => {
    if (isFunction(statement) || statement.type.startsWith('Export')) return false;
    const own = ownNodes(statement);
    const all = withCallees(facts, own);
    const touches = all.some((node) => calls.has(node)) || own.some((node) => isGivenServer(node) || setsMember(node));
    return touches && !all.some((node) => starts.has(node));
  };
  return statements.filter(builds);
}

function chainOf(node: Node): Node[] {
  const at = unwrap(node);
  return at.type === 'MemberExpression' ? [at, ...chainOf(at.object)] : [at];
}

/** The neighbours of `definition` that build its server further, and the helpers that only they use. */
export function statementsBuilding(route: Route, binding: Binding, definition: Node): Node[] {
  const siblings = childrenOf(definition.parent).filter((node) => node !== definition);
  const moved = new Set(
    buildingAmong(
      route,
      siblings.filter((each) => each.start > definition.start),
    ),
  );
  for (let size = -1; size !== moved.size;) {
    size = moved.size;
    const uses = [binding, ...[...moved].flatMap(declaredBy)].flatMap(referencesTo);
    for (const statement of siblings.filter((each) => uses.some((use) => contains(each, use)))) {
      if (isHelperOf(statement, moved)) moved.add(statement);
    }
  }
  return siblings.filter((each) => moved.has(each));
}

/** A declaration that only the moved statements use, directly or through others of its kind. */
function isHelperOf(statement: Node, moved: Set<Node>, seen: Set<Node> = new Set()): boolean {
  if (seen.has(statement)) return true;
  seen.add(statement);
  const uses = statement.type.startsWith('Export') ? [] : declaredBy(statement).flatMap(referencesTo);
  const siblings = childrenOf(statement.parent);
  const users = uses.map((use) => siblings.find((each) => contains(each, use)));
  return users.length > 0 && users.every((user) => user && (moved.has(user) || isHelperOf(user, moved, seen)));
}
