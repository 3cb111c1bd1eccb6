// Whether a transport that has no sessions can give way to `createMcpHandler`.
import { announcementsOf } from '../../../analysis/http/announcements.js';
import { type Route, SESSION_OPTIONS } from '../../../analysis/http/route.js';
import { rootOf, targetOf, variableOf } from '../../../analysis/http/syntax.js';
import type { Verdict } from '../../../analysis/http/verdict.js';
import { serverConnectedAt } from '../../../analysis/server/connections.js';
import { serversAt } from '../../../analysis/server/servers.js';
import type { Call, Node } from '../../../analysis/syntax/nodes.js';
import { bindingOf, isReassigned, isVariable, referencesTo } from '../../../analysis/syntax/scope.js';
import {
  ancestors,
  bare,
  bodyOf,
  callOf,
  contains,
  descendants,
  isFunction,
  isInvocation,
  keyOf,
  methodCall,
  statementOf,
  withWrappers,
} from '../../../analysis/syntax/tree.js';
import { isTransportFaked } from './faked-transport.js';
import type { Removal } from './removal.js';
import { honoTransportsOf } from '../../../analysis/sdk/frameworks/hono.js';

export interface Replacement {
  /** The statement that becomes the handler's declaration. */
  declaration: Node;
  handles: Call[];
  /** Calls of a shared transport's `close`, which now close the handler. */
  closes: Node[];
}

/** Adds the transport's code to `removal`, and leaves that alone where the transport has to stay. */
export function withoutTransport({ route, rebuild }: Verdict, removal: Removal): Replacement | undefined {
  const { site, transports, connects } = route.entry;
  const connect = connects[0]!;
  const isLeft = (node: Node): boolean => !removal.has(node);
  const hasOwnOptions =
    route.hasHiddenOptions || route.options.some((each) => isLeft(each) && !SESSION_OPTIONS.includes(keyOf(each)!));
  // Hono's context goes to a helper that needs the transport.
  const isOfHono = honoTransportsOf(route.facts).some((each) => each === site);
  if (hasOwnOptions || isOfHono || announcementsOf(route).length || transports.length > 1) return undefined;
  if (isTransportFaked(route)) return undefined;

  const connecting = statementOf(connect);
  const handles = route.handles.filter(isLeft);
  const declaration = route.isTransportShared ? statementOf(site) : connecting;
  const scope = blockAfterFolding(declaration, removal);
  const isInScope = (call: Call): boolean =>
    contains(scope, call) && (route.isTransportShared || call.start > connect.start);
  if (!isWholeStatement(connect) || !handles.every(isInScope)) return undefined;
  // A closure would lose what TypeScript knows of a variable that is assigned more than once.
  const server = variableOf(rootOf(serverConnectedAt(connect)));
  if (server && !rebuild && isReassigned(server) && server.identifier.file.isTypeScript) return undefined;

  const names = [...new Set([site.file, connect.file])]
    .flatMap((file) => file.nodesOf('Identifier'))
    .filter(
      (node) => isVariable(node) && isLeft(node) && route.isTransport(node) && bindingOf(node)?.identifier !== node,
    );
  const uses = [site, ...names, ...route.members.map(({ object }) => object).filter(isLeft)];
  if (!route.isTransportShared && !uses.every((use) => contains(bodyOf(site), use))) return undefined;

  const spare = new Set<Node>();
  const closes: Node[] = [];
  const owner = variableOf(site.parent.type === 'VariableDeclarator' ? site.parent.id : site);
  for (const use of uses) {
    if (contains(connect, use) || handles.some((call) => methodCall(call)!.object === withWrappers(use))) continue;
    const member = withWrappers(use).parent;
    const closing = member.type === 'MemberExpression' && keyOf(member) === 'close' ? callOf(member) : undefined;
    if (route.isTransportShared && variableOf(use) !== owner && use !== site) {
      if (isAlias(use)) spare.add(statementOf(use));
    } else if (route.isTransportShared && closing) closes.push(use);
    else if (isAlias(use)) spare.add(statementOf(use));
    else if (closing && closingStatement(route, closing)) spare.add(closingStatement(route, closing)!);
    else return undefined;
  }
  if (handles.some((call) => bare(methodCall(call)!.object).type !== 'Identifier')) return undefined;

  spare.delete(declaration);
  // `let transport;` goes with its last use.
  const declares = (statement: Node): boolean => statement.type === 'VariableDeclaration';
  for (const statement of spare) if (!declares(statement) || contains(statement, site)) removal.remove(statement);
  if (declaration !== connecting) removal.remove(connecting);
  removal.drop(declaration);
  removal.keep(serverConnectedAt(connect));
  for (const node of [...handles.map((call) => methodCall(call)!.object), ...closes]) removal.drop(node);
  return { declaration, handles, closes };

  /** `const a = transport` or `a = transport`, on either side. */
  function isAlias(use: Node): boolean {
    const { parent } = withWrappers(use);
    if (parent.type === 'VariableDeclarator') {
      const statement = parent.parent;
      const isAlone = statement.type === 'VariableDeclaration' && statement.declarations.length === 1;
      const binding = variableOf(parent.id);
      return (
        isAlone &&
        statementOf(parent) === statement &&
        binding !== undefined &&
        !referencesTo(binding).some(({ parent }) => parent.type === 'ExportSpecifier')
      );
    }
    if (parent.type !== 'AssignmentExpression' || !variableOf(parent.left) || !isWholeStatement(parent)) return false;
    return route.isTransport(parent.right);
  }
}

/** Whether nothing is done with the expression's value but to wait for it or drop it. */
export function isWholeStatement(node: Node): boolean {
  const { parent } = withWrappers(node);
  const isDropped =
    parent.type === 'AwaitExpression' || (parent.type === 'UnaryExpression' && parent.operator === 'void');
  return isDropped ? isWholeStatement(parent) : parent.type === 'ExpressionStatement' && statementOf(parent) === parent;
}

/** The handler closes what it opens, so a listener that does nothing but close goes whole. */
function closingStatement(route: Route, closing: Call): Node | undefined {
  const closes = (node: Node): boolean => {
    const { object, name } = methodCall(node) ?? {};
    return name === 'close' && (route.isTransport(object!) || serversAt(route.facts, object!).length > 0);
  };
  const callback = bodyOf(closing);
  const isListener = isFunction(callback) && /^(on|once)$/.test(methodCall(callback.parent)?.name ?? '');
  const acts = descendants(callback).filter((node) => isInvocation(node) || targetOf(node));
  if (isListener && acts.every(closes) && isWholeStatement(callback.parent)) return statementOf(callback.parent);
  return isWholeStatement(closing) ? statementOf(closing) : undefined;
}

/** The block that a statement stands in, once the `if`s around it are folded away. */
export function blockAfterFolding(statement: Node, { folded }: Removal): Node {
  const isUnwrapped = (node: Node): boolean =>
    folded.has(node as never) || (node.type === 'BlockStatement' && folded.has(node.parent as never));
  return ancestors(statement).find((outer) => !isUnwrapped(outer))!;
}
