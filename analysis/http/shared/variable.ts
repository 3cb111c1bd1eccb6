// A shared server in a variable or a parameter, whose statements move into a function.
import { isOnlyLogged } from '../../effects/trace-forward.js';
import type { FunctionNode, Identifier, Node, NodeOf } from '../../syntax/nodes.js';
import { type Binding, bindingOf, referencesTo } from '../../syntax/scope.js';
import {
  ancestors,
  bodyOf,
  contains,
  isFunction,
  isInvocation,
  isWritten,
  nameOf,
  ownNodes,
  statementOf,
} from '../../syntax/tree.js';
import type { Route } from '../route.js';
import { declaredBy, namesIn } from '../syntax.js';
import { callsOn, type Rebuilding, statementsBuilding } from './statements.js';
import { calledOn, isPerRequest, usesInRoute } from './uses.js';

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
  /** The listeners that keep their server in a variable of their own. */
  locals: Local[];
}

export interface Local {
  /** The statement above which it is declared. */
  before: Node;
  names: Identifier[];
}

const SENDS_LIST_CHANGE = /^send\w+ListChanged$/;

export function factoryFor(route: Route, root: Identifier): Factory | undefined {
  const argument = argumentFor(route, root);
  const binding = declarationBehind(route, argument ?? root);
  const [setter, ...others] = binding ? settersOf(binding) : [];
  if (!binding || !setter || others.length || !isAlone(setter)) return undefined;
  const definition = statementOf(setter);
  if (isPerRequest(route, definition)) return undefined;
  const value = setter.type === 'VariableDeclarator' ? setter.init! : setter.right;
  const statements = statementsBuilding(route, binding, definition);
  const moved = [value, ...statements];
  const isMoved = (node: Node): boolean => moved.some((each) => contains(each, node));
  const passed = argument && { argument, parameter: bindingOf(root)!.identifier };

  const names = namesFor(route, { binding, ...(passed && { passed }) }).filter((each) => !isMoved(each));
  const listeners = new Set(names.flatMap((name) => listenerAround(route, name) ?? []));
  const locals = [...listeners].flatMap((listener) => localIn(route, listener, names, root, !!passed) ?? []);
  const shared = names.filter((name) => !locals.some((local) => local.names.includes(name)));
  const { closes, others: inRoute } = usesInRoute(route, shared);
  // A handler that got at the shared server that way would send to no one.
  const sendsFromAfar = callsOn(route).some((call) => route.served.has(call) && !isMoved(call));
  const inTheWay = [
    ...moved
      .flatMap(declaredBy)
      .flatMap(referencesTo)
      .filter((each) => !isMoved(each)),
    ...shared.filter((each) => isBeforeLast(each, moved) || (sendsFromAfar && isStored(each))),
    ...inRoute,
    // A parameter that takes the factory has no shared server to offer.
    ...shared.filter((each) => passed && bindingOf(each)!.kind === 'parameter' && !isPerRequest(route, each)),
  ];
  const nodes = [binding.identifier, ...moved.filter((each) => !isFunction(each))].flatMap(ownNodes);
  const covered = [...moved, ...locals.flatMap((local) => local.names.flatMap((name) => calledOn(name)?.call ?? []))];
  const rebuilding = { root, nodes, closes, covered, names: shared, inTheWay };
  return { kind: 'variable', ...rebuilding, binding, value, definition, statements, locals, ...(passed && { passed }) };
}

/** A listener that connects the server and does more with it, or whose parameter will be the factory. */
function localIn(
  route: Route,
  listener: FunctionNode,
  all: Identifier[],
  root: Node,
  isPassed: boolean,
): Local | undefined {
  const names = all.filter((name) => contains(listener, name));
  const methodOn = (name: Node): string => calledOn(name)?.name ?? '';
  const others = names.filter((name) => !/^(connect|close)$/.test(methodOn(name)));
  const isOwn = contains(listener, root);
  if (!names.some((name) => methodOn(name) === 'connect') || (isOwn ? !others.length : !isPassed)) return undefined;
  // With no session there is no stream that would carry it, and an SSE listener tells only its own client.
  const isUnheard = (name: Node): boolean => SENDS_LIST_CHANGE.test(methodOn(name)) && !(isOwn && route.hasSessions);
  if (!others.every((name) => isUnheard(name) || isOnlyLogged(route.facts, name))) return undefined;
  const holdsAll = (node: Node): boolean =>
    node.type === 'BlockStatement' && names.every((each) => contains(node, each));
  const block = ancestors(names[0]!).find(holdsAll) as NodeOf<'BlockStatement'> | undefined;
  const before = block && contains(listener, block) && block.body.find((each) => contains(each, names[0]!));
  return before ? { before, names } : undefined;
}

function listenerAround(route: Route, node: Node): FunctionNode | undefined {
  return ancestors(node)
    .filter(isFunction)
    .findLast((each) => route.isMounted(each));
}

function isStored(name: Node): boolean {
  return (
    !isWritten(name) && /^(Property|VariableDeclarator|AssignmentExpression|ArrayExpression)$/.test(name.parent.type)
  );
}

/** What is passed for a parameter, where a single call depends on the function's signature. */
function argumentFor(route: Route, name: Identifier): Identifier | undefined {
  const { facts } = route;
  const binding = bindingOf(name);
  const owner = binding?.kind === 'parameter' && binding.declaration;
  if (
    !owner ||
    !isFunction(owner) ||
    !referencesTo(binding).every((each) => isPerRequest(route, each) || listenerAround(route, each))
  )
    return undefined;
  const [edge, ...others] = facts.flow.edgesTo(owner);
  const isTested = facts.project.files.some(({ isTest, text }) => isTest && text.includes(`${nameOf(owner)}(`));
  if (edge?.how !== 'call' || others.length || isTested || !isInvocation(edge.site)) return undefined;
  const argument = edge.site.arguments[(owner.params as Node[]).indexOf(binding.identifier)];
  return argument?.type === 'Identifier' ? argument : undefined;
}

/** The shared instance is made after the last statement that builds it. */
function isBeforeLast(name: Node, moved: Node[]): boolean {
  const [first] = moved;
  const last = moved.findLast((each) => !isFunction(each))!;
  return bodyOf(name) === bodyOf(first!) && first!.start < name.start && name.start < last.start;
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
function namesFor(route: Route, { binding, passed }: Pick<Factory, 'binding' | 'passed'>): Identifier[] {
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
