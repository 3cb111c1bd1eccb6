// Sessions that a route records by itself, as it would then do for each 2026-07-28 request.
import { withCallees } from '../flow/reach.js';
import type { Node } from '../syntax/nodes.js';
import { bare, bodyOf, contains, isInvocation, statementOf } from '../syntax/tree.js';
import type { Route } from './route.js';
import { mentions, rootOf, variableOf } from './syntax.js';
import { type Condition, FALSE } from './walk/conditions.js';
import { roleOf, type Term } from './walk/terms.js';
import type { Event, Walk } from './walk/walk.js';

export interface EarlyRecord {
  statement: Node;
  /** The transport's own id, which is unset for such a request, or else the request's body or its header. */
  tellsBy: { id: Node } | { body: Node } | { request: Node; isNode: boolean };
}

/** The writes, in a 2026-07-28 request's walk, to the store or under an id that the route has made up. */
export function earlyWritesIn({ events }: Walk): Event[] {
  return events.filter(({ kind, keyedBy, phase, isRemoval }) => {
    return phase === 'route' && !isRemoval && (kind === 'record' || (!!keyedBy && roleOf(keyedBy) === 'newId'));
  });
}

/** Such a record lasts as long as the request, under an id that no one is told. */
export function isDroppedOnClosing({ events, conditions }: Walk, { kind, keyedBy }: Event): boolean {
  const whenAny = (test: (event: Event) => boolean): Condition =>
    conditions.or(...events.filter(test).map(({ when }) => when));
  const isByNewId = (key: Term | undefined): boolean => !!key && roleOf(key) === 'newId';
  const dropped = whenAny((each) => each.kind === 'ending' && each.phase === 'closing' && isByNewId(each.keyedBy));
  const isAlways =
    conditions.without(
      whenAny((each) => each.kind === 'arrival'),
      dropped,
    ) === FALSE;
  return kind === 'record' && isByNewId(keyedBy) && isAlways;
}

/** The write itself, or the call of a helper that only records. Undefined where nothing in reach tells the eras apart. */
export function earlyRecordFor(walk: Walk, { node, via }: Event): EarlyRecord | undefined {
  const { route } = walk;
  const early = earlyWritesIn(walk);
  const onlyRecords = (call: Node): boolean =>
    walk.events.every((event) => !event.via.includes(call) || early.includes(event)) &&
    !withCallees(route.facts, [call]).some((each) => route.isPlumbingCall(each) || route.makesTransport(each));
  return [node, ...via.filter(onlyRecords).reverse()].map((place) => recordAt(route, place)).find(Boolean);
}

function recordAt(route: Route, write: Node): EarlyRecord | undefined {
  const statement = statementOf(write);
  const keys = write.type === 'MemberExpression' ? [write.property] : isInvocation(write) ? write.arguments : [];
  const id = route.membersNamed('sessionId').find((member) => keys.map(bare).includes(member));
  const [request, , body] = [0, 1, 2].map((index) => argumentAt(route, statement, index));
  const isNode = route.handles.some((call) => route.takesNodeRequest(call));
  const tellsBy = id ? { id } : body ? { body } : request && { request, isNode };
  return tellsBy && statement.type === 'ExpressionStatement' ? { statement, tellsBy } : undefined;
}

/** What a `handleRequest` in the same function is given, where the statement can name it too. */
function argumentAt({ handles }: Route, statement: Node, index: number): Node | undefined {
  const isVisible = (node: Node): boolean => {
    const binding = variableOf(rootOf(node));
    return binding !== undefined && binding.identifier.end < statement.start && contains(binding.scope, statement);
  };
  const given = handles.flatMap((call) => call.arguments[index] ?? []);
  return given.find((node) => bodyOf(node) === bodyOf(statement) && isVisible(node) && !mentions(node, isInvocation));
}
