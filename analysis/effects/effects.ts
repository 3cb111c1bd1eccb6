import { derive, type Facts } from '../flow/facts.js';
import type { Edge, Value } from '../flow/values.js';
import { cached } from '../project/paths.js';
import { nodesIn, runsTarget } from '../flow/reach.js';
import type { FunctionNode, Node } from '../syntax/nodes.js';
import { type Binding, bindingOf, isVariable } from '../syntax/scope.js';
import { type Body, bodyOf, contains, descendants } from '../syntax/tree.js';
import { conductAt } from './conduct.js';
import { functionsAmong, hiddenCallsAt } from './hidden-calls.js';
import { holdersOf } from './holders.js';
import { isInitialisation, mutationAt, originOf, withContents } from './mutation.js';

export { conductAt };

/** One run of some code, with what it has made itself and so may change freely. */
export class Run {
  private readonly own: Set<Node>;
  private readonly shared = new Set<Value>();
  /** Variables that the run declares, but of which an earlier call has left another copy in a closure. */
  private readonly captured = new Set<Binding>();

  /** @param nodes everything that the run may execute, through calls */
  constructor(
    private readonly facts: Facts,
    readonly nodes: Node[],
    entry?: Body,
  ) {
    this.own = new Set(nodes);
    for (const node of nodes) {
      const isOuter = node.type === 'Identifier' && isVariable(node) && !this.declares(bindingOf(node));
      const isOuterThis = node.type === 'ThisExpression' && entry !== undefined && bodyOf(node) === entry;
      if (isOuter || isOuterThis) withContents(facts.valuesOf(node), this.shared);
    }
    for (const value of this.shared) {
      for (const closure of functionsAmong([value])) if (this.own.has(closure.parent)) this.capture(closure);
    }
  }

  declares(binding: Binding | undefined): boolean {
    return binding !== undefined && this.own.has(binding.identifier) && !this.captured.has(binding);
  }

  made(value: Value): boolean {
    const origin = originOf(value);
    return origin !== undefined && this.own.has(origin) && !this.shared.has(value);
  }

  /** Whether the node changes something that outlives the run. */
  changesShared(node: Node): boolean {
    const mutation = mutationAt(this.facts, node);
    if (!mutation || isInitialisation(mutation)) return false;
    const { target, binding, values } = mutation;
    if (!target) return !this.declares(binding);
    const isOwn = (value: Value): boolean => (value.kind === 'data' ? this.ownsData(target) : this.made(value));
    return !values.length || !values.every(isOwn);
  }

  private ownsData(expression: Node): boolean {
    const { bindings, properties } = holdersOf(this.facts, expression);
    const mayHoldData = ({ identifier }: Binding): boolean =>
      this.facts.valuesOf(identifier).some(({ kind }) => kind !== 'function' && kind !== 'external');
    return (
      bindings.every((binding) => this.declares(binding) || !mayHoldData(binding)) &&
      properties.every(([owner]) => this.made(owner))
    );
  }

  private capture(closure: FunctionNode): void {
    for (const node of descendants(closure)) {
      const binding = node.type === 'Identifier' && isVariable(node) ? bindingOf(node) : undefined;
      if (!binding || contains(closure, binding.identifier)) continue;
      this.captured.add(binding);
      withContents(this.facts.valuesOf(node), this.shared);
    }
  }
}

/** These nodes and those of every body that they run. */
export function withCallees(facts: Facts, nodes: Node[], follows: (edge: Edge) => boolean = () => true): Node[] {
  const all = [...nodes];
  const seen = new Set<Body>();
  const byBody = edgesByBody(facts);
  const pending = [edgesAmong(facts, nodes)];
  for (const edges of pending) {
    for (const edge of edges) {
      if (seen.has(edge.target) || !follows(edge)) continue;
      seen.add(edge.target);
      for (const inner of nodesIn(edge.target)) all.push(inner);
      pending.push(byBody(edge.target));
    }
  }
  return all;
}

const edgesByBody = derive((facts) => cached((body: Body) => edgesAmong(facts, nodesIn(body))));

function edgesAmong(facts: Facts, nodes: Node[]): Edge[] {
  const edges: Edge[] = [];
  for (const site of nodes) {
    for (const edge of facts.flow.edgesFrom(site)) if (runsTarget(facts, edge)) edges.push(edge);
    for (const target of hiddenCallsAt(facts, site)) edges.push({ site, target, how: 'call' });
  }
  return edges;
}

/**
 * The first node, through calls, that may change something which these nodes did not make.
 * `nodes` is every node that runs, as `ownNodes` gives them. Setting up SDK objects, reads and logs are no effects.
 */
export function firstEffectIn(facts: Facts, nodes: Node[]): Node | undefined {
  const run = new Run(facts, withCallees(facts, nodes));
  return run.nodes.find((node) => run.changesShared(node) || /^(write|unknown)$/.test(conductAt(facts, node)));
}
