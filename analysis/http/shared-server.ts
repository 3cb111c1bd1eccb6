// A server that all requests share: which statements build it, and whether they can move into a factory.
import { firstEffectIn, withCallees } from '../effects/effects.js';
import { serversAt, serversCalledAt } from '../servers.js';
import type { Identifier, Node, NodeOf } from '../syntax/nodes.js';
import { type Binding, bindingOf, identifiersIn, referencesTo } from '../syntax/scope.js';
import {
  bodyOf,
  contains,
  descendants,
  excerptOf,
  isFunction,
  isWritten,
  keyOf,
  methodCall,
  ownNodes,
  statementOf,
} from '../syntax/tree.js';
import { type Obstacle, obstacle } from './obstacle.js';
import type { Route } from './route.js';
import { bare, isInvocation, namesIn, rootOf, targetOf } from './syntax.js';

export interface Factory {
  /** The variable that holds the shared server. */
  binding: Binding;
  /** The expression that it is set to, and the statement that does so. */
  value: Node;
  definition: Node;
  /** The later statements that build the server, and the helpers that only they use. */
  statements: Node[];
  /** What building it runs directly. */
  nodes: Node[];
  /** The calls that close it after each request, which the SDK does for a server of its own. */
  closes: Node[];
}

const NOT_BUILDING = /\.(connect|close|isConnected)$/;

/** @param name where the route names the shared server */
export function factoryFor(route: Route, name: Identifier): Factory | Obstacle {
  const binding = declarationBehind(route, name);
  const setters = binding ? settersOf(binding) : [];
  const [setter] = setters;
  if (!binding || !setter || setters.length > 1 || !isWholeStatement(setter)) return obstacle('shared-server', name);
  const definition = statementOf(setter);
  const value = setter.type === 'VariableDeclarator' ? setter.init! : setter.right;
  if (route.bodies.has(bodyOf(definition)) && !route.isTransportShared) return obstacle('shared-server', name);

  const statements = statementsBuilding(route, binding, definition);
  const isMoved = (node: Node): boolean => [value, ...statements].some((each) => contains(each, node));
  const nodes = [value, ...statements.filter((each) => !isFunction(each))].flatMap(ownNodes);
  const built = new Set(withCallees(route.facts, nodes));
  const isCovered = (node: Node): boolean => isMoved(node) || built.has(node) || route.served.has(node);

  const escaping = statements
    .flatMap(declaredBy)
    .flatMap(referencesTo)
    .find((each) => !isMoved(each));
  const outside = escaping ?? callsOn(route).find((call) => !isCovered(call));
  if (outside) return obstacle('shared-server-used', outside);
  const names = namesOf(route, binding).filter((each) => !isMoved(each));
  const inHandler = names.find((each) => built.has(each) || route.served.has(each));
  if (inHandler) return obstacle('shared-server-used', inHandler);

  const perRequest = names.filter((each) => isPerRequest(route, each) && each !== name);
  const closes = perRequest.flatMap((each) => closeCalledOn(each) ?? []);
  const other = perRequest.find(
    (each) => !closeCalledOn(each) && !route.entry.connects.some((call) => contains(call, each)),
  );
  if (other) return obstacle('shared-server-used', other);
  const effect = firstEffectIn(route.facts, nodes);
  if (effect) return obstacle('effect-in-shared-build', effect, excerptOf(effect));
  return { binding, value, definition, statements, nodes, closes };
}

function isPerRequest(route: Route, node: Node): boolean {
  return route.listeners.some((listener) => contains(listener.node, node)) || route.bodies.has(bodyOf(node));
}

function closeCalledOn(name: Node): Node | undefined {
  let chain = name;
  while (chain.parent.type === 'MemberExpression') chain = chain.parent;
  return methodCall(chain.parent)?.name === 'close' ? chain.parent : undefined;
}

/** Through a named import, to the module's own variable. */
function declarationBehind({ facts }: Route, name: Identifier): Binding | undefined {
  const binding = bindingOf(name);
  if (binding?.kind !== 'import') return binding?.declaration.type === 'VariableDeclarator' ? binding : undefined;
  const statement = binding.declaration.parent;
  const file =
    statement.type === 'ImportDeclaration' && facts.project.resolve(name.file, String(statement.source.value));
  const values = facts.valuesOf(name);
  const declarators = file ? file.nodesOf('VariableDeclarator').filter((each) => bodyOf(each) === file.ast) : [];
  const found = declarators.filter(({ id }) => facts.valuesOf(id).some((value) => values.includes(value)));
  return found.length === 1 && found[0]!.id.type === 'Identifier' ? bindingOf(found[0]!.id) : undefined;
}

/** Where the variable is named, in its own file and in those that import it. */
export function namesOf(route: Route, binding: Binding): Identifier[] {
  const imports = [...route.facts.flow.files]
    .filter((file) => route.facts.flow.importsOf(file).has(binding.identifier.file))
    .flatMap((file) => [...file.nodesOf('ImportSpecifier'), ...file.nodesOf('ImportDefaultSpecifier')])
    .filter(({ local }) => declarationBehind(route, local) === binding);
  return [binding, ...imports.map(({ local }) => bindingOf(local)!)].flatMap(referencesTo);
}

type Setter = NodeOf<'VariableDeclarator' | 'AssignmentExpression'>;

function settersOf(binding: Binding): Setter[] {
  const all = [binding.identifier, ...referencesTo(binding).filter(isWritten)].map(({ parent }) => parent as Setter);
  return all.filter((setter) => {
    const value = setter.type === 'VariableDeclarator' ? setter.init : setter.right;
    return value !== null && (!value || (value.type !== 'Literal' && namesIn(value).join() !== 'undefined'));
  });
}

function isWholeStatement(setter: Setter): boolean {
  const { parent } = setter;
  if (setter.type === 'VariableDeclarator')
    return parent.type === 'VariableDeclaration' && parent.declarations.length === 1;
  return setter.type === 'AssignmentExpression' && setter.operator === '=' && statementOf(setter) === parent;
}

export function declaredBy(statement: Node): Binding[] {
  const node = statement.type === 'ExportNamedDeclaration' ? statement.declaration : statement;
  const patterns = node?.type === 'VariableDeclaration' ? node.declarations.map(({ id }) => id) : [];
  const names = node && 'id' in node && node.id?.type === 'Identifier' ? [node.id] : patterns.flatMap(identifiersIn);
  return names.flatMap((name) => bindingOf(name) ?? []);
}

/** Everything that is done to the route's servers, short of connecting and closing. */
function callsOn({ facts, entry }: Route): Node[] {
  const isOurs = (servers: unknown[]): boolean => entry.servers.some((each) => servers.includes(each));
  const calls = facts
    .sdkCalls(/^((Mcp)?Server\(\)\.|registerApp)/)
    .filter(({ site, callee }) => !NOT_BUILDING.test(callee.path) && isOurs(serversCalledAt(facts, site)))
    .map(({ site }): Node => site);
  const hooks = [...facts.flow.files]
    .flatMap((file) => file.nodesOf('AssignmentExpression'))
    .filter(({ left }) => left.type === 'MemberExpression' && isOurs(serversAt(facts, left.object)) && keyOf(left));
  return [...calls, ...hooks].filter((node) => !facts.isTest(node.file));
}

function statementsBuilding(route: Route, binding: Binding, definition: Node): Node[] {
  const { facts } = route;
  const siblings = descendants(definition.parent).filter(
    (node) => node.parent === definition.parent && node !== definition,
  );
  const calls = new Set(callsOn(route));
  const starts = [...facts.sdkCalls(/Server\(\)\.connect$|Transport$/).map(({ site }) => site), ...route.handles];
  const builds = (statement: Node): boolean => {
    if (isFunction(statement) || statement.type.startsWith('Export')) return false;
    const own = ownNodes(statement);
    const all = withCallees(facts, own);
    const isGivenServer = (node: Node): boolean =>
      isInvocation(node) && node.arguments.some((each) => serversAt(facts, each).length > 0);
    const setsMember = (node: Node): boolean => {
      const target = targetOf(node);
      return target !== undefined && rootOf(target) !== target && bindingOf(rootOf(target) as Identifier) === binding;
    };
    // A timer or a listener that uses the server later does not build it, but the effect check refuses those.
    const touches = all.some((node) => calls.has(node)) || own.some((node) => isGivenServer(node) || setsMember(node));
    return touches && !all.some((node) => starts.includes(node as never));
  };
  const moved = new Set(siblings.filter((each) => each.start > definition.start && builds(each)));
  const inner = new Set([binding]);
  for (let size = -1; size !== moved.size + inner.size;) {
    size = moved.size + inner.size;
    for (const statement of moved) for (const each of declaredBy(statement)) inner.add(each);
    const uses = [...inner].flatMap(referencesTo);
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
  const users = uses.map((use) => {
    let user = bare(use);
    while (user.parent !== statement.parent) user = user.parent;
    return user;
  });
  return users.length > 0 && users.every((user) => moved.has(user) || isHelperOf(user, moved, seen));
}
