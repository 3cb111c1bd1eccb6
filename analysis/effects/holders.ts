// Plain data, such as parsed JSON, has no identity in the flow. It is told apart by what holds it.
import { derive, type Facts } from '../flow/facts.js';
import { GLOBAL, isExternal, type Value } from '../flow/values.js';
import { returnedExpressions } from '../asks/call-paths/frames.js';
import type { FunctionNode, Identifier, Invocation, Node } from '../syntax/nodes.js';
import { type Binding, bindingOf, referencesTo } from '../syntax/scope.js';
import { isFunction, isWritten, methodCall, propertyOf, unwrap } from '../syntax/tree.js';
import { isOpaque, propertyReadAt } from './mutation.js';
import { assignedAs, exportedAs, importedBy } from './stores.js';

/** The variables and properties through which other code could see the same data. */
export interface Holders {
  bindings: Binding[];
  properties: [owner: Value, name: string | undefined][];
}

/** The data is what the node gives, or with `isInside`, some part of that. */
type Source = [node: Node, isInside: boolean];

const MAKES_NEW_DATA = /^(split|match(All)?|exec|keys|parse|json|toString|join)$/;
const COPIES_ONE_LEVEL =
  /^(slice|filter|map|flat(Map)?|concat|to(Sorted|Reversed|Spliced)|values|entries|from(Entries)?)$/;
const KEEPS_ARGUMENT = /^(push|unshift|splice|set|add)$/;

const inside = (node: Node): Source => [node, true];

const stepsOf = derive(() => ({ whole: new Map<Node, Step>(), part: new Map<Node, Step>() }));

export function holdersOf(facts: Facts, expression: Node): Holders {
  const { whole, part } = stepsOf(facts);
  const stepAt = ([wrapped, isInside]: Source): Step => {
    const bare = unwrap(wrapped);
    const node = (bare.type === 'Identifier' && bindingOf(bare)?.identifier) || bare;
    const known = isInside ? part : whole;
    if (!known.has(node)) known.set(node, new Step(facts, node, isInside));
    return known.get(node)!;
  };
  const steps = new Set([stepAt([expression, false])]);
  for (const step of steps) for (const earlier of (step.earlier ??= step.sources.map(stepAt))) steps.add(earlier);
  const holders: Holders = { bindings: [], properties: [] };
  for (const { binding, properties } of steps) {
    if (binding) holders.bindings.push(binding);
    for (const property of properties) holders.properties.push(property);
  }
  return holders;
}

/** One step back, from an expression to where its data may come from. */
class Step {
  binding: Binding | undefined;
  readonly properties: Holders['properties'] = [];
  readonly sources: Source[];
  earlier: Step[] | undefined;

  constructor(
    private readonly facts: Facts,
    node: Node,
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
    return this.facts.flow.edgesTo(owner).flatMap(({ site, how }): Source[] => {
      if (how === 'library' || !('arguments' in site)) return [];
      const method = methodCall(site);
      if (how !== 'call') return [...(method ? [method.object] : []), ...site.arguments].map(inside);
      const isShifted =
        /^(call|apply)$/.test(method?.name ?? '') ||
        [...site.arguments, ...owner.params].some(({ type }) => type === 'SpreadElement' || type === 'RestElement') ||
        owner.params.length !== site.arguments.length;
      if (isShifted) return site.arguments.map(inside);
      return [[site.arguments[(owner.params as Node[]).indexOf(parameter)]!, isInside]];
    });
  }

  private ofProperty(node: Node & { object: Node }, isInside: boolean): Source[] {
    const owners = this.facts.valuesOf(node.object);
    const isNamed =
      propertyReadAt(node)!.name !== undefined && owners.every(({ kind }) => /^(object|class)$/.test(kind));
    const isSpread = owners.some((owner) => owner.kind === 'object' && !owner.class && owner.parents?.values.length);
    const fromGetters = this.returnedAt(node, isInside);
    return [...this.storedAt(node, isInside), ...fromGetters, ...(isNamed && !isSpread ? [] : [inside(node.object)])];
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
    return [...declared, ...assignedAs(this.facts, name)].map((each) => [each, isInside]);
  }

  private ofCall(call: Invocation, isInside: boolean): Source[] {
    const method = methodCall(call);
    const isCopy = call.type === 'NewExpression' || COPIES_ONE_LEVEL.test(method?.name ?? '');
    const isFollowed = this.facts.flow.edgesFrom(call).some(({ how }) => how === 'call');
    if (isFollowed && call.type === 'CallExpression') return this.returnedAt(call, isInside);
    const isClone = this.facts.valuesOf(call.callee).some((value) => isExternal(value, GLOBAL, 'structuredClone'));
    if (isClone || MAKES_NEW_DATA.test(method?.name ?? '') || (isCopy && !isInside)) return [];
    if (method) {
      const collections = this.facts.valuesOf(method.object).filter(({ kind }) => kind === 'list' || kind === 'map');
      for (const collection of collections) this.properties.push([collection, undefined]);
    }
    return [...this.returnedAt(call, true), ...[...(method ? [method.object] : []), ...call.arguments].map(inside)];
  }

  private returnedAt(site: Node, isInside: boolean): Source[] {
    const functions = this.facts.flow.edgesFrom(site).flatMap(({ target }) => (isFunction(target) ? target : []));
    return functions.flatMap(returnedExpressions).map((each) => [each, isInside]);
  }
}

/** `item` in `list.push(item)` and `table[key] = item`. */
function putInto({ parent }: Node): Node[] {
  if (parent.type !== 'MemberExpression') return [];
  const use = parent.parent;
  if (use.type === 'AssignmentExpression' && use.left === parent) return [use.right];
  const method = methodCall(use);
  return method && KEEPS_ARGUMENT.test(method.name) ? method.call.arguments : [];
}
