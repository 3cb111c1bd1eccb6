// Which state changes while a server is serving. What is only set during start-up is the same in every round.
import { derive, type Facts } from '../facts.js';
import { SDK, type Value } from '../flow/values.js';
import { handlersOf } from '../handlers.js';
import { callersOf, nodesReachedFrom, runsTarget } from '../reach.js';
import { serversOf } from '../servers.js';
import type { FunctionNode, Node } from '../syntax/nodes.js';
import { type Binding, bindingOf, isVariable } from '../syntax/scope.js';
import { type Body, bodyOf, isFunction, keyOf, methodCall, withWrappers } from '../syntax/tree.js';
import { isInitialisation, mutationAt, originOf, rootOf, withContents } from './mutation.js';

/** The variables and properties that some code changes. */
export class Changes {
  private readonly bindings = new Set<Binding>();
  /** Exported variables, which other files know under bindings of their own. */
  private readonly exported = new Set<string>();
  private readonly properties = new Map<Value, Set<string | undefined>>();

  constructor(private readonly facts: Facts) {}

  /** @param isOwn says which declarations and allocations do not count */
  add(nodes: Node[], isOwn: (origin: Node) => boolean = () => false): this {
    for (const node of nodes) {
      const mutation = mutationAt(this.facts, node);
      if (!mutation || isInitialisation(mutation) || this.storesSdkObject(node)) continue;
      const root = mutation.target && rootOf(mutation.target);
      // Plain data has no identity, so a change to it is charged to the variable that holds it.
      const holder = root?.type === 'Identifier' && mutation.values.some(isOpaque) ? bindingOf(root) : undefined;
      const binding = mutation.binding ?? holder;
      if (binding && !isOwn(binding.identifier)) {
        this.bindings.add(binding);
        if (binding.scope.type === 'Program') this.exported.add(binding.name);
      }
      for (const value of mutation.values) {
        const origin = originOf(value);
        if (!isOpaque(value) && !(origin && isOwn(origin))) this.change(value, mutation.name);
      }
      if (!holder && mutation.values.some(isOpaque)) this.changeHolder(mutation.target!);
    }
    return this;
  }

  /** Whether the node reads something that is changed. `isOwn` names what the reader has made for itself. */
  areReadAt(node: Node, isOwn: (thing: Value | Binding) => boolean): boolean {
    const isChanged = (value: Value, name: string | undefined): boolean => {
      const names = this.properties.get(value);
      return !!names && !isOwn(value) && (name === undefined || names.has(name) || names.has(undefined));
    };
    if (node.type === 'Identifier' && isVariable(node)) {
      const binding = bindingOf(node);
      if (binding && !isOwn(binding) && this.isChangedVariable(binding)) return true;
    }
    const read = propertyReadAt(node);
    if (read && this.facts.valuesOf(read.object).some((value) => isChanged(value, read.name))) return true;
    if (!this.isReadWhole(node)) return false;
    return [...withContents(this.facts.valuesOf(node))].some((value) => isChanged(value, undefined));
  }

  private change(value: Value, name: string | undefined): void {
    this.properties.set(value, (this.properties.get(value) ?? new Set<string | undefined>()).add(name));
  }

  /** For `this.settings.limit = 1`, where `settings` is plain data. */
  private changeHolder(target: Node): void {
    const read = propertyReadAt(target);
    if (!read) return;
    const owners = this.facts.valuesOf(read.object);
    for (const owner of owners) if (!isOpaque(owner)) this.change(owner, read.name);
    if (owners.some(isOpaque)) this.changeHolder(read.object);
  }

  private isChangedVariable(binding: Binding): boolean {
    const { declaration } = binding;
    const imported = declaration.type === 'ImportSpecifier' && keyOf({ key: declaration.imported, computed: false });
    return this.bindings.has(binding) || (!!imported && this.exported.has(imported));
  }

  /** Keeping a server in a variable does not make the handlers' data change. */
  private storesSdkObject(node: Node): boolean {
    const { parent } = node;
    if (parent.type !== 'AssignmentExpression' || parent.left !== node) return false;
    const stored = this.facts.valuesOf(parent.right);
    return (
      stored.length > 0 &&
      stored.every((value) => value.kind === 'external' && value.module === SDK && value.path.endsWith('()'))
    );
  }

  /** Spread, looped over, or handed to code that the analysis does not follow. */
  private isReadWhole(node: Node): boolean {
    const { parent } = withWrappers(node);
    if (parent?.type === 'CallExpression' || parent?.type === 'NewExpression') {
      const isFollowed = this.facts.flow.edgesFrom(parent).some(({ how }) => how === 'call');
      return !isFollowed && withWrappers(node) !== parent.callee && !this.facts.sdkValuesOf(node).length;
    }
    if (parent?.type === 'MemberExpression' && methodCall(parent.parent)) {
      return (
        this.facts.valuesOf(node).some(({ kind }) => kind === 'list') &&
        /^(join|toString|flat)$/.test(keyOf(parent) ?? '')
      );
    }
    if (parent?.type === 'BinaryExpression') return parent.operator === 'in';
    return (
      /^(SpreadElement|ForOfStatement|ForInStatement|TemplateLiteral)$/.test(parent?.type) || isArrayDestructured(node)
    );
  }
}

const isOpaque = ({ kind }: Value): boolean => kind === 'data' || kind === 'unknown' || kind === 'constant';

function isArrayDestructured({ parent }: Node): boolean {
  return parent?.type === 'VariableDeclarator' && parent.id.type === 'ArrayPattern';
}

export function propertyReadAt(node: Node): { object: Node; name: string | undefined } | undefined {
  if (node.type === 'MemberExpression') return { object: node.object, name: keyOf(node) };
  const inPattern = node.parent?.type === 'ObjectPattern';
  return inPattern ? { object: node.parent, name: node.type === 'Property' ? keyOf(node) : undefined } : undefined;
}

export const changesWhileServing = derive((facts): Changes => {
  const { flow } = facts;
  const functions = [...flow.files].flatMap((file) => file.nodes.filter(isFunction));
  const isCalledFromOutside = (node: FunctionNode): boolean => {
    const edges = flow.edgesTo(node);
    return !edges.length || edges.some((edge) => edge.how === 'library' && runsTarget(facts, edge));
  };
  const builders = callersOf(
    facts,
    serversOf(facts).map(({ site }) => bodyOf(site)),
  );
  const callbacks: Body[] = functions.filter(isCalledFromOutside);
  const serving = [
    ...handlersOf(facts).flatMap(({ bodies }) => bodies),
    ...callbacks.filter((body) => !builders.has(body)),
  ];
  const changes = new Changes(facts).add(nodesReachedFrom(facts, serving));
  // A callback that builds a server, such as a route, is that server's start-up as far as its own objects go.
  for (const builder of callbacks.filter((body) => builders.has(body))) {
    const nodes = nodesReachedFrom(facts, [builder]);
    const own = new Set(nodes);
    changes.add(nodes, (origin) => own.has(origin));
  }
  return changes;
});
