// Traces a value back to where it may come from. That tells plain data apart, which has no identity in the flow.
import { COPIES_ONE_LEVEL, MAKES_NEW_DATA, STORING_METHODS } from '../catalog/language.js';
import { isOpaque, propertyReadAt } from '../flow/contents.js';
import { derive, type Facts } from '../flow/facts.js';
import { functionsAmong, schemaCallbacksOf, schemaParsedAt } from '../flow/hidden-calls.js';
import { nodesIn } from '../flow/reach.js';
import { returnedExpressions } from '../flow/returns.js';
import { assignedAs, exportedAs, importedBy } from '../flow/stores.js';
import { type Edge, GLOBAL, isExternal, SDK, type Value } from '../flow/values.js';
import type { FunctionNode, Identifier, Invocation, Node } from '../syntax/nodes.js';
import { type Binding, bindingOf, referencesTo } from '../syntax/scope.js';
import { isFunction, isWritten, methodCall, propertyOf, unwrap } from '../syntax/tree.js';

export interface Sources {
  /** The variables and properties that it may have passed through, and through which other code could see it. */
  bindings: Binding[];
  properties: [owner: Value, name: string | undefined][];
  /** Every expression on the way, the one that made it among them. */
  nodes: Node[];
  /** Whether the trace ends at code that cannot be seen. */
  isOpen: boolean;
}

/** The value is what the node gives, or with `isInside`, some part of that. */
type Source = [node: Node, isInside: boolean];

const inside = (node: Node): Source => [node, true];

const traces = derive(() => ({
  whole: new Map<Node, Step>(),
  part: new Map<Node, Step>(),
  results: new Map<Step, Sources>(),
}));

/** @param follows leaves out the expressions that do not matter, and all that is only reached through them */
export function sourcesOf(
  facts: Facts,
  expression: Node,
  follows?: (node: Node, from: Binding | undefined) => boolean,
): Sources {
  const { whole, part, results } = traces(facts);
  const stepAt = ([wrapped, isInside]: Source): Step => {
    const bare = unwrap(wrapped);
    const node = (bare.type === 'Identifier' && bindingOf(bare)?.identifier) || bare;
    const known = isInside ? part : whole;
    if (!known.has(node)) known.set(node, new Step(facts, node, isInside));
    return known.get(node)!;
  };
  const first = stepAt([expression, false]);
  if (!follows && results.has(first)) return results.get(first)!;
  const steps = new Set([first]);
  const found: Sources = { bindings: [], properties: [], nodes: [], isOpen: false };
  for (const step of steps) {
    step.earlier ??= step.sources.map(stepAt);
    step.earlier.forEach(
      (earlier, index) => (follows?.(step.sources[index]![0], step.binding) ?? true) && steps.add(earlier),
    );
    if (step.binding) found.bindings.push(step.binding);
    for (const property of step.properties) found.properties.push(property);
    found.nodes.push(step.node);
    found.isOpen ||= step.isOpen;
  }
  if (!follows) results.set(first, found);
  return found;
}

/** One step back, from an expression to where its data may come from. */
class Step {
  binding: Binding | undefined;
  readonly properties: Sources['properties'] = [];
  readonly sources: Source[];
  earlier: Step[] | undefined;
  /** Whether code that cannot be seen may have put it there. */
  isOpen = false;

  constructor(
    private readonly facts: Facts,
    readonly node: Node,
    isInside: boolean,
  ) {
    this.sources = this.sourcesOf(node, isInside);
  }

  private sourcesOf(node: Node, isInside: boolean): Source[] {
    const same = (...nodes: (Node | null)[]): Source[] => nodes.flatMap((each) => (each ? [[each, isInside]] : []));
    switch (node.type) {
      case 'Identifier':
        return this.ofVariable(node, isInside);
      case 'MemberExpression':
        return this.ofProperty(node, isInside);
      case 'CallExpression':
      case 'NewExpression':
        return this.ofCall(node, isInside);
      case 'Super':
        this.isOpen = true;
        return [];
      case 'ThisExpression':
        for (const value of this.facts.valuesOf(node)) if (!isOpaque(value)) this.properties.push([value, undefined]);
        this.isOpen = !this.properties.length;
        return [];
      case 'AwaitExpression':
      case 'YieldExpression':
      case 'SpreadElement':
        return same(node.argument);
      case 'ConditionalExpression':
        return same(node.consequent, node.alternate);
      case 'LogicalExpression':
      case 'AssignmentExpression':
        return same(node.left, node.right);
      case 'ArrayExpression':
        return isInside ? same(...node.elements) : [];
      case 'ObjectExpression':
        return isInside ? same(...node.properties.map((each) => (each.type === 'Property' ? each.value : each))) : [];
      default:
        return [];
    }
  }

  private ofVariable(node: Identifier, isInside: boolean): Source[] {
    const binding = bindingOf(node);
    this.isOpen = !binding && node.name !== 'undefined' && !(node.name in globalThis);
    if (!binding) return [];
    this.binding = binding;
    if (binding.kind === 'import') return importedBy(this.facts, binding.declaration).map((each) => [each, isInside]);
    const references = referencesTo(binding);
    const given = [node, ...references.filter(isWritten)].flatMap((target) => this.givenTo(target, isInside));
    return isInside ? [...given, ...references.flatMap(putInto).map(inside)] : given;
  }

  /** What is declared as, assigned to or passed for a pattern. */
  private givenTo(target: Node, isInside: boolean): Source[] {
    const { parent } = target;
    switch (parent.type) {
      case 'VariableDeclarator':
        return parent.init ? [[parent.init, isInside]] : this.givenTo(parent.parent, isInside);
      case 'AssignmentExpression':
        return [[parent.right, isInside]];
      case 'AssignmentPattern':
        return [[parent.right, isInside], ...this.givenTo(parent, isInside)];
      case 'ForOfStatement':
        return [inside(parent.right)];
      case 'Property':
        return [...this.storedAt(parent, isInside), ...this.givenTo(parent.parent, true)];
      case 'ObjectPattern':
      case 'ArrayPattern':
      case 'RestElement':
      case 'TSParameterProperty':
        return this.givenTo(parent, true);
      default:
        return isFunction(parent) && parent.id !== target ? this.passedFor(parent, target, isInside) : [];
    }
  }

  /** A library's callback gets data that is new, as a handler gets its arguments. */
  private passedFor(owner: FunctionNode, parameter: Node, isInside: boolean): Source[] {
    const edges = this.facts.flow.edgesTo(owner);
    const holdsObject = this.facts.valuesOf(parameter).some(({ kind }) => /^(object|list|map)$/.test(kind));
    const isBound = ({ site }: Edge): boolean =>
      'callee' in site && this.facts.valuesOf(site.callee).some(({ kind }) => kind === 'bound');
    this.isOpen ||=
      !edges.length || edges.some((edge) => isBound(edge) || (edge.how === 'library' && (!edge.via || holdsObject)));
    return edges.flatMap(({ site, how, via }): Source[] => {
      if (!('arguments' in site)) return [];
      if (how === 'library')
        return via?.module === SDK && parameter === owner.params[0] ? this.givenBySchemas(site.arguments) : [];
      const method = methodCall(site);
      if (how !== 'call') return [...(method ? [method.object] : []), ...site.arguments].map(inside);
      const isShifted =
        /^(call|apply)$/.test(method?.name ?? '') ||
        [...site.arguments, ...owner.params].some(({ type }) => type === 'SpreadElement' || type === 'RestElement') ||
        owner.params.some((each) => each.type === 'Identifier' && each.name === 'this');
      if (isShifted) return site.arguments.map(inside);
      const argument = site.arguments[(owner.params as Node[]).indexOf(parameter)];
      return argument ? [[argument, isInside]] : [];
    });
  }

  private ofProperty(node: Node & { object: Node }, isInside: boolean): Source[] {
    const owners = this.facts.valuesOf(node.object);
    const isNamed =
      propertyReadAt(node)!.name !== undefined && owners.every(({ kind }) => /^(object|class)$/.test(kind));
    const isMadeFromOthers = owners.some(
      (owner) =>
        owner.kind === 'object' &&
        !owner.class &&
        (owner.parents?.values.length || owner.node.type === 'CallExpression'),
    );
    const fromGetters = this.returnedAt(node, isInside);
    return [
      ...this.storedAt(node, isInside),
      ...fromGetters,
      ...(isNamed && !isMadeFromOthers ? [] : [inside(node.object)]),
    ];
  }

  /** What the project's objects have under the name that a node reads. */
  private storedAt(node: Node, isInside: boolean): Source[] {
    const { object, name } = propertyReadAt(node)!;
    const owners = this.facts.valuesOf(object).filter((owner) => !isOpaque(owner));
    for (const owner of owners) this.properties.push([owner, name]);
    if (name === undefined || !owners.length) return [];
    const declared = owners.flatMap((owner): Node[] => {
      if (owner.kind !== 'object') return [];
      if (owner.node.type === 'Program') return exportedAs(this.facts, name);
      const property = owner.node.type === 'ObjectExpression' ? propertyOf(owner.node, name) : undefined;
      return property ? [property.value] : [];
    });
    return [...declared, ...assignedAs(this.facts, name, owners)].map((each) => [each, isInside]);
  }

  private ofCall(call: Invocation, isInside: boolean): Source[] {
    const method = methodCall(call);
    const isCopy = call.type === 'NewExpression' || COPIES_ONE_LEVEL.has(method?.name ?? '');
    const isFollowed = this.facts.flow.edgesFrom(call).some(({ how }) => how === 'call');
    if (isFollowed && call.type === 'CallExpression') return this.returnedAt(call, isInside);
    const schemas = this.givenBySchemas(schemaParsedAt(call));
    if (schemas.length) return schemas;
    const isClone = this.facts.valuesOf(call.callee).some((value) => isExternal(value, GLOBAL, 'structuredClone'));
    if (isClone || MAKES_NEW_DATA.has(method?.name ?? '') || (isCopy && !isInside)) return [];
    if (method) {
      const isCollection = (each: Value): boolean =>
        /^(list|map)$/.test(each.kind) || !!each.fields?.get('*')?.values.length;
      const collections = this.facts.valuesOf(method.object).filter(isCollection);
      for (const collection of collections) this.properties.push([collection, undefined]);
    }
    // What a map gives is no part of the key.
    const given = method?.name === 'get' && this.properties.length ? [] : call.arguments;
    return [...this.returnedAt(call, true), ...[...(method ? [method.object] : []), ...given].map(inside)];
  }

  /** What is parsed is new, but for the objects that a transform or a default puts in. */
  private givenBySchemas(schemas: Node[]): Source[] {
    const returned = schemas.length
      ? functionsAmong(schemaCallbacksOf(this.facts, schemas)).flatMap(returnedExpressions)
      : [];
    return returned
      .filter((each) => this.facts.valuesOf(each).some(({ kind }) => /^(object|list|map)$/.test(kind)))
      .map(inside);
  }

  private returnedAt(site: Node, isInside: boolean): Source[] {
    const functions = this.facts.flow.edgesFrom(site).flatMap(({ target }) => (isFunction(target) ? target : []));
    const yielded = functions
      .filter(({ generator }) => generator)
      .flatMap(nodesIn)
      .filter(({ type }) => type === 'YieldExpression');
    return [...functions.flatMap(returnedExpressions), ...yielded].map((each) => [each, isInside]);
  }
}

/** `item` in `list.push(item)` and `table[key] = item`. */
function putInto({ parent }: Node): Node[] {
  if (parent.type !== 'MemberExpression') return [];
  const use = parent.parent;
  if (use.type === 'AssignmentExpression' && use.left === parent) return [use.right];
  const method = methodCall(use);
  return method && STORING_METHODS.has(method.name) ? method.call.arguments.slice(method.name === 'set' ? 1 : 0) : [];
}
