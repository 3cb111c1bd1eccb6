// What still mentions the sessions once a route's branches for them are gone: hooks, shutdown loops, the map itself.
import { originOf, withContents } from '../../../analysis/flow/contents.js';
import type { Route } from '../../../analysis/http/route.js';
import { declaredBy, targetOf, variableOf } from '../../../analysis/http/syntax.js';
import { connectionsOf } from '../../../analysis/server/connections.js';
import type { Node } from '../../../analysis/syntax/nodes.js';
import { bindingOf, definitionOf, isVariable, referencesTo } from '../../../analysis/syntax/scope.js';
import {
  ancestors,
  bodyOf,
  contains,
  descendants,
  isFunction,
  isLoop,
  methodCall,
  ownNodes,
  statementOf,
} from '../../../analysis/syntax/tree.js';
import type { Removal } from './removal.js';
import { consistsOf, withCalls } from './steps.js';

const placesOfStores = ({ stores }: Route): Node[] => [...stores].flatMap((store) => originOf(store) ?? []);

/** Mentions of a store, or of an id that the transport no longer has. */
export function leftoversOf(route: Route, ids: Set<Node>, removal: Removal): Node[] {
  const generated = route.optionsNamed('sessionIdGenerator').flatMap(({ value }) => {
    const binding = isFunction(value) && value.body ? variableOf(value.body) : undefined;
    return binding ? referencesTo(binding) : [];
  });
  const ofStores = [...(route.stores.size ? route.facts.flow.files : [])]
    .flatMap((file): Node[] => [...file.nodesOf('Identifier'), ...file.nodesOf('MemberExpression')])
    .filter((node) => route.isStore(node))
    .filter((node) => node.type !== 'Identifier' || (isVariable(node) && bindingOf(node)?.identifier !== node));
  const ofTransport = route.membersNamed('sessionId').filter((node) => ids.has(node));
  return [...ofStores, ...generated, ...ofTransport, ...placesOfStores(route)].filter((node) => !removal.has(node));
}

export function isStoredInto(route: Route, node: Node): boolean {
  const { parent } = node;
  if (parent.type !== 'MemberExpression' || !route.isStore(node)) return false;
  return (
    methodCall(parent.parent)?.name === 'set' ||
    (parent.parent.type === 'AssignmentExpression' && targetOf(parent.parent) === parent)
  );
}

/** @param force removes a map's own logic too, where that is all a statement does */
export function removeLeftovers(route: Route, ids: Set<Node>, removal: Removal, force: boolean): void {
  const places = placesOfStores(route);
  const others = otherTransportsKept(route);
  const isOthers = (statement: Node): boolean =>
    !contains(bodyOf(route.entry.site), statement) ||
    descendants(statement).some((node) => others.includes(definitionOf(node)));
  for (const node of leftoversOf(route, ids, removal)) {
    const statement =
      removal.has(node) || places.includes(node) ? undefined : removableStatementAround(route, removal, node, force);
    if (statement && !(others.length && isOthers(statement))) removal.remove(statement);
  }
  removal.sweep();
  const left = leftoversOf(route, ids, removal);
  if (!left.every((node) => places.includes(node))) return;
  for (const place of left) if (isSpareExport(route, place)) removal.remove(statementOf(place));
  removal.sweep();
}

/** The maps that stay although nothing is put in them any more. */
export function idleStores(route: Route, removal: Removal): Node[] {
  return otherTransportsKept(route).length ? [] : placesOfStores(route).filter((place) => !removal.has(place));
}

/** An HTTP+SSE endpoint often keeps its transports in the same map, and goes on needing it. */
function otherTransportsKept({ facts, stores, entry }: Route): Node[] {
  const kept = new Set([...withContents(stores)].map(originOf));
  return connectionsOf(facts).flatMap(({ site }) => (kept.has(site) && !entry.transports.includes(site) ? site : []));
}

/** The widest statement around a node that does nothing but keep sessions. */
function removableStatementAround(route: Route, removal: Removal, node: Node, force: boolean): Node | undefined {
  const needed = new Set<Node>([...route.entry.transports, ...route.entry.connects, ...route.handles]);
  const isLeft = (each: Node): boolean => !removal.has(each);
  const isSpare = (statement: Node): boolean => {
    const isUsed = declaredBy(statement).flatMap(referencesTo).some(isLeft);
    const exits = ownNodes(statement).some((each) => each.type === 'ReturnStatement' && isLeft(each));
    if (isUsed || exits || isFunction(statement) || statement.type.startsWith('Export')) return false;
    const runs = withCalls(route, descendants(statement).filter(isLeft));
    return !runs.some((each) => needed.has(each)) && consistsOf(route, runs, 'plumbing', force ? 'upkeep' : 'plumbing');
  };
  const spare = ancestors(node).findLast(
    (outer) => outer.type !== 'Program' && statementOf(outer) === outer && isSpare(outer),
  );
  const isInLoopThatStays =
    spare && ancestors(spare).some((outer) => isLoop(outer) || methodCall(outer)?.name === 'forEach');
  return isInLoopThatStays ? undefined : spare;
}

/** A map that is exported for the routes alone. */
function isSpareExport({ facts }: Route, place: Node): boolean {
  const statement = statementOf(place);
  const [binding, ...others] = declaredBy(statement);
  if (!binding || others.length || statement.type !== 'ExportNamedDeclaration' || place.parent !== binding.declaration)
    return false;
  const users = facts.project.files.filter((file) => file !== place.file && file.text.includes(binding.name));
  const isImported = users.some((file) => facts.flow.importsOf(file).has(place.file));
  // The file may go with the map, so nothing else may load it.
  const isLoadedForMore = [...facts.flow.files].some(
    (file) => facts.flow.importsOf(file).has(place.file) && !users.includes(file),
  );
  const isAlone = place.file.ast.body.every((each) => each === statement || each.type === 'ImportDeclaration');
  return isImported && !(isAlone && isLoadedForMore) && !users.some((file) => facts.isTest(file));
}
