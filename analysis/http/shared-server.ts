// A server that all requests share: what builds it, and whether that can run for each request instead.
import { mutationAt } from '../effects/mutation.js';
import { Run } from '../effects/state.js';
import { originOf } from '../flow/contents.js';
import { withCallees } from '../flow/reach.js';
import { serversAt } from '../server/servers.js';
import type { Identifier, Invocation, Node, NodeOf } from '../syntax/nodes.js';
import { type Binding, bindingOf, referencesTo } from '../syntax/scope.js';
import {
  bodyOf,
  closest,
  contains,
  isClass,
  isFunction,
  isInvocation,
  isWritten,
  methodCall,
  nameOf,
  ownNodes,
  statementOf,
} from '../syntax/tree.js';
import { callsOn, statementsBuilding } from './build-statements.js';
import type { Fault } from './fault.js';
import type { Route } from './route.js';
import { declaredBy, mentions, namesIn, rootOf, variableOf } from './syntax.js';
import { connectGuardOf } from './connect-guard.js';

interface Rebuilding {
  /** Where the route names the shared server, or the object that holds it. */
  root: Node;
  /** What building it runs directly. */
  nodes: Node[];
  /** The calls that close it after each request, which is done anyway for a request's own server. */
  closes: Node[];
}

/** A variable whose statements move into a function. */
export interface Factory extends Rebuilding {
  kind: 'variable';
  binding: Binding;
  /** The expression that it is set to, and the statement that does so. */
  value: Node;
  definition: Node;
  /** The later statements that build the server, and the helpers that only they use. */
  statements: Node[];
  /** Where it is passed to the function that mounts the route, which will be passed the factory. */
  passed?: { argument: Identifier; parameter: Identifier };
}

/** A class whose constructor builds the server, and which can be made again. */
export interface Instance extends Rebuilding {
  kind: 'instance';
  className: string;
}

export type Rebuild = Factory | Instance;

/** @param run what runs for each request */
export function rebuildOf(route: Route, server: Node, run: Run): Rebuild | Fault {
  const root = rootOf(server);
  const isLookedUp = mentions(
    server,
    (node) => isInvocation(node) || (node.type === 'MemberExpression' && node.computed),
  );
  const isOlder = !isLookedUp && !run.executes(variableOf(root)?.identifier);
  const rebuild = isOlder && (root.type === 'Identifier' ? factoryFor(route, root) : instanceFor(route, root));
  if (!rebuild) return { kind: 'shared-server', node: server };
  const { facts, served, entry } = route;
  const moved = rebuild.kind === 'variable' ? [rebuild.value, ...rebuild.statements] : [];
  const isMoved = (node: Node): boolean => moved.some((each) => contains(each, node));
  const built = new Set(withCallees(facts, rebuild.nodes));
  const guard = connectGuardOf(route);
  const isInGuard = (node: Node): boolean => guard !== undefined && contains(guard.test, node);
  const isCovered = (node: Node): boolean => isMoved(node) || isInGuard(node) || built.has(node) || served.has(node);

  const names = (rebuild.kind === 'variable' ? namesFor(route, rebuild) : []).filter((each) => !isMoved(each));
  const uses = rebuild.kind === 'variable' ? names : membersLike(route, root);
  const perRequest = uses.filter(
    (each) => isPerRequest(route, each) && !isInGuard(each) && !entry.connects.some((call) => contains(call, each)),
  );
  const inTheWay = [
    ...moved
      .flatMap(declaredBy)
      .flatMap(referencesTo)
      .filter((each) => !isMoved(each)),
    ...callsOn(route).filter((call) => !isCovered(call)),
    ...names.filter((each) => built.has(each) || served.has(each) || isBeforeLast(each, moved)),
    ...perRequest.filter((each) => !closeCalledOn(each)),
    ...changesTo(route, built).filter((node) => !isCovered(node)),
  ];
  if (inTheWay[0]) return { kind: 'shared-server-used', node: inTheWay[0] };
  return { ...rebuild, closes: perRequest.map((each) => closeCalledOn(each)!) };
}

function factoryFor(route: Route, root: Identifier): Factory | undefined {
  const argument = argumentFor(route, root);
  const binding = declarationBehind(route, argument ?? root);
  const [setter, ...others] = binding ? settersOf(binding) : [];
  if (!binding || !setter || others.length || !isAlone(setter)) return undefined;
  const definition = statementOf(setter);
  if (isPerRequest(route, definition)) return undefined;
  const value = setter.type === 'VariableDeclarator' ? setter.init! : setter.right;
  const statements = statementsBuilding(route, binding, definition);
  const nodes = [value, ...statements.filter((each) => !isFunction(each))].flatMap(ownNodes);
  const passed = argument && { passed: { argument, parameter: bindingOf(root)!.identifier } };
  return { kind: 'variable', root, nodes, closes: [], binding, value, definition, statements, ...passed };
}

/** What is passed for a parameter, where a single call depends on the function's signature. */
function argumentFor(route: Route, name: Identifier): Identifier | undefined {
  const { facts } = route;
  const binding = bindingOf(name);
  const owner = binding?.kind === 'parameter' && binding.declaration;
  if (!owner || !isFunction(owner) || !referencesTo(binding).every((each) => isPerRequest(route, each)))
    return undefined;
  const [edge, ...others] = facts.flow.edgesTo(owner);
  const isTested = facts.project.files.some(({ isTest, text }) => isTest && text.includes(`${nameOf(owner)}(`));
  if (edge?.how !== 'call' || others.length || isTested || !isInvocation(edge.site)) return undefined;
  const argument = edge.site.arguments[(owner.params as Node[]).indexOf(binding.identifier)];
  return argument?.type === 'Identifier' ? argument : undefined;
}

function instanceFor({ facts }: Route, root: Node): Instance | undefined {
  const owner = root.type === 'ThisExpression' ? closest(root, isClass) : undefined;
  const sites = facts.valuesOf(root).flatMap((value) => originOf(value) ?? []);
  const [site, ...others] = sites.filter((each): each is Invocation => each.type === 'NewExpression');
  const className = owner?.id?.name;
  const isPlain = site && !others.length && !site.arguments.length && namesIn(site).at(-1) === className;
  return isPlain && className ? { kind: 'instance', root, nodes: [site], closes: [], className } : undefined;
}

/** The other places where a class's methods use its server. */
function membersLike({ facts }: Route, root: Node): Node[] {
  const members = root.file.nodesOf('MemberExpression').filter(({ object }) => object.type === 'ThisExpression');
  return members.filter((member) => serversAt(facts, member).length > 0).map(rootOf);
}

/** What is later changed in the objects that the build makes would be missing from a new build. */
function changesTo({ facts }: Route, built: Set<Node>): Node[] {
  return [...facts.flow.files].flatMap((file) =>
    file.nodes.filter((node) => {
      const mutation = mutationAt(facts, node);
      if (!mutation) return false;
      const origins = [mutation.binding?.identifier, ...mutation.values.map(originOf)];
      return origins.some((origin) => origin && built.has(origin) && bodyOf(origin) !== bodyOf(node));
    }),
  );
}

/** The shared instance is made after the last statement that builds it. */
function isBeforeLast(name: Node, moved: Node[]): boolean {
  const [first] = moved;
  const last = moved.findLast((each) => !isFunction(each))!;
  return bodyOf(name) === bodyOf(first!) && first!.start < name.start && name.start < last.start;
}

function isPerRequest(route: Route, node: Node): boolean {
  return route.listeners.some((each) => contains(each.node, node)) || route.bodies.has(bodyOf(node));
}

function closeCalledOn(name: Node): Node | undefined {
  let chain = name;
  while (chain.parent.type === 'MemberExpression') chain = chain.parent;
  return methodCall(chain.parent)?.name === 'close' ? chain.parent : undefined;
}

/** Through an import, to the module's own variable. */
function declarationBehind({ facts }: Route, name: Identifier): Binding | undefined {
  const binding = bindingOf(name);
  if (binding?.kind !== 'import') return binding?.declaration.type === 'VariableDeclarator' ? binding : undefined;
  const statement = binding.declaration.parent;
  const isNamed = statement.type === 'ImportDeclaration' && binding.declaration.type !== 'ImportNamespaceSpecifier';
  const file = isNamed && facts.project.resolve(name.file, String(statement.source.value));
  const values = facts.valuesOf(name);
  const declarators = file ? file.nodesOf('VariableDeclarator').filter((each) => bodyOf(each) === file.ast) : [];
  const [found, ...others] = declarators.filter(({ id }) => facts.valuesOf(id).some((value) => values.includes(value)));
  return found?.id.type === 'Identifier' && !others.length ? bindingOf(found.id) : undefined;
}

/** Where the variable is named: in its own file, in those that import it, and as the route's parameter. */
export function namesFor(route: Route, { binding, passed }: Factory): Identifier[] {
  const imports = [...route.facts.flow.files]
    .filter((file) => route.facts.flow.importsOf(file).has(binding.identifier.file))
    .flatMap((file) => [...file.nodesOf('ImportSpecifier'), ...file.nodesOf('ImportDefaultSpecifier')])
    .map(({ local }) => local)
    .filter((local) => declarationBehind(route, local) === binding);
  return [binding.identifier, ...imports, ...(passed ? [passed.parameter] : [])].flatMap((name) =>
    referencesTo(bindingOf(name)!),
  );
}

type Setter = NodeOf<'VariableDeclarator' | 'AssignmentExpression'>;

function settersOf(binding: Binding): Setter[] {
  const all = [binding.identifier, ...referencesTo(binding).filter(isWritten)].map(({ parent }) => parent as Setter);
  return all.filter((setter) => {
    const value = setter.type === 'VariableDeclarator' ? setter.init : setter.right;
    return value !== null && (!value || (value.type !== 'Literal' && namesIn(value).join() !== 'undefined'));
  });
}

function isAlone(setter: Setter): boolean {
  const { parent } = setter;
  if (parent.type === 'VariableDeclaration') return parent.declarations.length === 1;
  return setter.type === 'AssignmentExpression' && setter.operator === '=' && statementOf(setter) === parent;
}
