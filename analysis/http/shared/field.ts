// A shared server in a field of a class. Its statements move into a method, and the rest of the object stays shared.
import { isLogCall } from '../../effects/logging.js';
import { propertyReadAt } from '../../flow/contents.js';
import { withCallees } from '../../flow/reach.js';
import { returnedExpressions } from '../../flow/returns.js';
import type { Value } from '../../flow/values.js';
import type { Call, ClassNode, FunctionNode, Member, Node, NodeOf } from '../../syntax/nodes.js';
import { bindingOf, isVariable } from '../../syntax/scope.js';
import {
  bare,
  bodyOf,
  callOf,
  closest,
  contains,
  descendants,
  isClass,
  isFunction,
  isWritten,
  keyOf,
  methodCall,
  ownNodes,
  statementOf,
  textOf,
  unwrap,
} from '../../syntax/tree.js';
import type { Route } from '../route.js';
import { childrenOf } from '../syntax.js';
import { buildingAmong, type Rebuilding } from './statements.js';
import { calledOn, usesInRoute } from './uses.js';

export interface Field extends Rebuilding {
  kind: 'field';
  /** The object that the route takes the server from. */
  object: Node;
  /** The field, where the class declares it. */
  declaration: NodeOf<'PropertyDefinition'> | undefined;
  name: string;
  value: Node;
  /** The statement that sets the field, unless its declaration does. */
  definition: Node | undefined;
  /** The later statements that build the server. */
  statements: Node[];
  /** The methods that those call, and that will be given the server. */
  methods: FunctionNode[];
  /** In the statements and the methods: the calls of those methods, and the reads of the field. */
  calls: Call[];
  reads: Member[];
}

/** @param server what the route connects */
export function fieldFor(route: Route, server: Node): Field | undefined {
  const { facts } = route;
  const found = fieldReadAt(route, unwrap(server));
  if (!found) return undefined;
  const { root, object, owner, name } = found;
  const isOfClass = (value: Value): boolean => value.kind === 'object' && value.class?.node === owner;
  const isField = (node: Node): boolean =>
    propertyReadAt(node)?.name === name && facts.valuesOf(propertyReadAt(node)!.object).some(isOfClass);
  const all = [...facts.flow.nodesOf('MemberExpression'), ...facts.flow.nodesOf('Property')].filter(isField);
  const building = buildingOf(route, owner, name, all.filter(isWritten));
  // The rewrite has to name the server's type.
  const isTyped = building?.declaration?.typeAnnotation || building?.value.type === 'NewExpression';
  if (!building || (!isTyped && owner.file.isTypeScript)) return undefined;

  const { value, statements } = building;
  const own = all.filter((node): node is Member => isOwnMember(node, owner) && !isWritten(node));
  const { methods, calls } = methodsReading(route, owner, own, [value, ...statements]);
  const covered = [value, ...statements, ...methods];
  const isCovered = (node: Node): boolean => covered.some((each) => contains(each, node));
  const getter = root.type === 'CallExpression' ? facts.flow.edgesFrom(root)[0]!.target : undefined;
  const isLeftUnused = (node: Node): boolean =>
    node.parent.type === 'ReturnStatement' &&
    facts.flow.edgesTo(bodyOf(node)).length <= Number(bodyOf(node) === getter);
  const names = all.filter((node) => !isWritten(node) && !isCovered(node) && node !== root);
  const { closes, others } = usesInRoute(
    route,
    names.filter((node) => !isLeftUnused(node)),
  );
  const inTheWay = [
    ...others,
    ...names.filter((node) => !/^(connect|close)$/.test(calledOn(node)?.name ?? '') && !isLeftUnused(node)),
    ...methods.flatMap((method) => otherUsesOf(route, method, calls)),
    ...[value, ...statements].flatMap(descendants).filter((node) => isLocalOutside(node, covered, owner)),
    ...statementsBetween(route, statements),
    ...usesBeforeBuilt(route, statements, names),
  ];
  const nodes = [value, ...statements].flatMap(ownNodes);
  const rebuilding = { root, nodes, closes, covered, names, inTheWay };
  return { kind: 'field', ...rebuilding, ...building, object, name, methods, calls, reads: own.filter(isCovered) };
}

/** `this.server`, `shop.server` or `shop.getServer()`, also before `.server` of an `McpServer`. */
function fieldReadAt(
  route: Route,
  root: Node,
): { root: Node; object: Node; owner: ClassNode; name: string } | undefined {
  const { facts } = route;
  const { object } = methodCall(root) ?? (root.type === 'MemberExpression' ? root : {});
  if (!object) return undefined;
  const classes = new Set(facts.valuesOf(object).map((each) => (each.kind === 'object' ? each.class : undefined)));
  const owner = classes.size === 1 ? [...classes][0]?.node : undefined;
  if (!owner || !isClass(owner))
    return root.type === 'MemberExpression' ? fieldReadAt(route, unwrap(object)) : undefined;
  const [edge, ...others] = facts.flow.edgesFrom(root);
  const getter = edge && !others.length && isFunction(edge.target) ? edge.target : undefined;
  const isGetter = getter?.body?.type === 'BlockStatement' && getter.body.body.length === 1 && !getter.async;
  const read = isGetter && root.type === 'CallExpression' ? returnedExpressions(getter).map(unwrap)[0] : root;
  if (read?.type !== 'MemberExpression' || (read === root ? edge : !isOwnMember(read, owner))) return undefined;
  const name = keyOf(read);
  return name ? { root, object, owner, name } : undefined;
}

/** Where the field is set once, and the statements after that which build its server. */
function buildingOf(
  route: Route,
  owner: ClassNode,
  name: string,
  writes: Node[],
): Pick<Field, 'declaration' | 'value' | 'definition' | 'statements'> | undefined {
  const members = owner.body.body;
  const declaration = members.find((each): each is NodeOf<'PropertyDefinition'> => {
    return each.type === 'PropertyDefinition' && !each.static && keyOf(each) === name;
  });
  const first = declaration?.value && !/^(null|undefined)$/.test(textOf(declaration.value)) && declaration.value;
  if (writes.length !== Number(!first)) return undefined;
  if (first) {
    const maker = members.find((each) => each.type === 'MethodDefinition' && each.kind === 'constructor');
    const block = maker?.type === 'MethodDefinition' ? maker.value.body : undefined;
    return { declaration, value: first, definition: undefined, statements: buildingAmong(route, block?.body ?? []) };
  }
  const setter = writes[0]!.parent;
  const definition = statementOf(setter);
  const isInMethod = definition.parent.parent.parent.type === 'MethodDefinition' && isOwnMember(writes[0]!, owner);
  if (setter.type !== 'AssignmentExpression' || definition !== setter.parent || !isInMethod) return undefined;
  const later = childrenOf(definition.parent).filter(({ start }) => start > definition.start);
  return { declaration, value: setter.right, definition, statements: buildingAmong(route, later) };
}

/** Whether the node is `this.something`, with an instance of the class for `this`. */
function isOwnMember(node: Node, owner: ClassNode): boolean {
  if (node.type !== 'MemberExpression' || unwrap(node.object).type !== 'ThisExpression') return false;
  const hasThis = (each: Node): boolean =>
    each.type === 'PropertyDefinition' || (isFunction(each) && each.type !== 'ArrowFunctionExpression');
  const holder = closest(node, hasThis)!;
  const member = isFunction(holder) ? holder.parent : holder;
  return member.parent === owner.body && !('static' in member && member.static);
}

/** The methods that lead from the moved code to a read of the field, by calls on `this` alone. */
function methodsReading(
  { facts }: Route,
  owner: ClassNode,
  reads: Node[],
  moved: Node[],
): Pick<Field, 'methods' | 'calls'> {
  const targetOf = (call: Node): FunctionNode[] => {
    const [edge, ...others] = facts.flow.edgesFrom(call).filter(({ how }) => how === 'call');
    const { parent } = edge?.target ?? call;
    const isMethod = parent.type === 'MethodDefinition' && parent.kind === 'method' && parent.parent === owner.body;
    return isMethod && !others.length ? [edge!.target as FunctionNode] : [];
  };
  const ownCalls = descendants(owner).flatMap((node) => methodCall(node) ?? []);
  const calls = ownCalls.filter(({ member }) => isOwnMember(member, owner)).map(({ call }) => call);
  const calledIn = (node: Node): FunctionNode[] => calls.filter((call) => contains(node, call)).flatMap(targetOf);
  const withCalled = (start: FunctionNode[]): FunctionNode[] => {
    const found = new Set(start);
    for (const each of found) for (const method of calledIn(each)) found.add(method);
    return [...found];
  };
  const readsField = (method: Node): boolean => reads.some((read) => contains(method, read));
  const methods = withCalled(moved.flatMap(calledIn)).filter((method) => withCalled([method]).some(readsField));
  const isInside = (call: Node): boolean => [...moved, ...methods].some((each) => contains(each, call));
  return { methods, calls: calls.filter((call) => isInside(call) && methods.includes(targetOf(call)[0]!)) };
}

/** What depends on a method's parameters as they are. */
function otherUsesOf({ facts }: Route, method: FunctionNode, calls: Call[]): Node[] {
  const definition = method.parent as NodeOf<'MethodDefinition'>;
  const name = keyOf(definition);
  const isSame = (node: Member): boolean =>
    keyOf(node) === name && facts.valuesOf(node).some((each) => each.kind === 'function' && each.node === method);
  const others = facts.flow
    .nodesOf('MemberExpression')
    .filter((node) => isSame(node) && !calls.includes(callOf(node)!));
  const { body, parent: owner } = definition.parent as NodeOf<'ClassBody'>;
  const isFixed =
    definition.decorators.length > 0 ||
    ('implements' in owner && !!owner.implements?.length && !definition.accessibility) ||
    body.some((each) => each !== definition && 'key' in each && keyOf(each) === name) ||
    descendants(method).some((node) => node.type === 'Identifier' && node.name === 'arguments' && isVariable(node)) ||
    facts.project.files.some(({ isTest, text }) => isTest && text.includes(name!));
  return isFixed ? [definition.key] : others;
}

/** A parameter or a variable of the method that the code leaves. */
function isLocalOutside(node: Node, moved: Node[], owner: ClassNode): boolean {
  const declared = node.type === 'Identifier' && isVariable(node) ? bindingOf(node)?.identifier : undefined;
  return !!declared && contains(owner.body, declared) && !moved.some((each) => contains(each, declared));
}

/** The server is built in one go, which would change the order of anything else among its statements. */
function statementsBetween({ facts }: Route, statements: Node[]): Node[] {
  const [first, last] = [statements[0], statements.at(-1)];
  return (first ? childrenOf(first.parent) : []).filter((each) => {
    const logs = each.type === 'ExpressionStatement' && isLogCall(facts, bare(each.expression));
    return first!.start < each.start && each.start < last!.start && !statements.includes(each) && !logs;
  });
}

/** The field is now set in place of the last statement. */
function usesBeforeBuilt({ facts }: Route, statements: Node[], names: Node[]): Node[] {
  const last = statements.at(-1);
  const earlier = last ? childrenOf(last.parent).filter(({ start }) => start < last.start) : [];
  return withCallees(facts, earlier.flatMap(ownNodes), ({ how }) => how !== 'library').filter((node) =>
    names.includes(node),
  );
}
