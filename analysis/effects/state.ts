// State: the places that code writes to, and which run of code owns each and so how long it lives.
import { isOpaque, originOf, withContents } from '../flow/contents.js';
import { deriveFor, type Facts } from '../flow/facts.js';
import { isMadeOften } from '../flow/graph.js';
import { functionsAmong } from '../flow/hidden-calls.js';
import type { Value } from '../flow/values.js';
import { cached } from '../project/paths.js';
import type { FunctionNode, Node } from '../syntax/nodes.js';
import { type Binding, bindingOf, isVariable } from '../syntax/scope.js';
import { type Body, bodyOf, contains, descendants, isClass, isFunction } from '../syntax/tree.js';
import { type Mutation, mutationAt } from './mutation.js';
import { type Sources, sourcesOf } from './trace-back.js';

/** A variable, or a property of an object. */
export interface Place {
  owner: Binding | Value;
  /** Undefined for a variable, and for any property. */
  name?: string | undefined;
  /** Plain data has no identity in the flow, so a change to it is put down to each place that holds it. */
  holdsData?: boolean;
}

export const isBinding = (owner: Binding | Value): owner is Binding => 'identifier' in owner;

/** Where a variable is declared, or an object is made. */
export function originOfOwner(owner: Binding | Value): Node | undefined {
  return isBinding(owner) ? owner.identifier : originOf(owner);
}

export function placesChangedBy(facts: Facts, { node }: Mutation): Place[] {
  return placesChangedAt(facts, node);
}

const placesChangedAt = deriveFor((facts, node: Node): Place[] => {
  const { binding, target, values, name } = mutationAt(facts, node)!;
  if (!target) return binding ? [{ owner: binding }] : [];
  // The instance that stands for unseen ones adds nothing where the real ones are seen.
  const isStandIn = (value: Value): boolean =>
    value.kind === 'object' && isClass(value.node) && !isMadeOften(value.class!);
  const hasInstances = values.some((value) => value.kind === 'object' && value.class && !isStandIn(value));
  const places = values
    .filter((value) => !isOpaque(value) && !(hasInstances && isStandIn(value)))
    .map((owner): Place => ({ owner, name: owner.kind === 'list' || owner.kind === 'map' ? undefined : name }));
  if (!values.some(isOpaque)) return places;
  const holders = holdersAmong(facts, sourcesOf(facts, target));
  return places.length ? places.concat(holders) : holders;
});

const holdersAmong = deriveFor((facts, { bindings, properties }: Sources): Place[] => {
  const mayHoldData = ({ identifier }: Binding): boolean =>
    facts.valuesOf(identifier).some(({ kind }) => kind !== 'function' && kind !== 'external');
  return [
    ...bindings.filter(mayHoldData).map((owner) => ({ owner, holdsData: true })),
    ...properties.map(([owner, name]) => ({ owner, name, holdsData: true })),
  ];
});

/** One run of some code, with what it has made itself and so may change freely. */
export class Run {
  private readonly own: Set<Node>;
  private readonly shared = new Set<Value>();
  /** Variables that the run declares, but of which an earlier call has left another copy in a closure. */
  private readonly captured = new Set<Binding>();

  /**
   * @param nodes everything that the run may execute, through calls
   * @param entries the functions at which it starts, whose `this` and outer variables are older than the run
   * @param isSealed says which objects the run does not take older ones out of
   */
  constructor(
    private readonly facts: Facts,
    readonly nodes: Node[],
    entries: Body[] = [],
    private readonly isSealed: (value: Value) => boolean = () => false,
  ) {
    this.own = new Set(nodes);
    const outer = new Set<Binding | undefined>();
    for (const node of nodes) {
      if (node.type === 'ThisExpression' && entries.includes(bodyOf(node))) this.share(node);
      if (node.type !== 'Identifier' || !isVariable(node)) continue;
      const binding = bindingOf(node);
      if (this.owns(binding) || (binding && outer.has(binding))) continue;
      outer.add(binding);
      this.share(node);
    }
    for (const entry of entries) if (isFunction(entry) && this.own.has(entry.parent)) this.capture(entry);
    for (const value of this.shared) {
      for (const closure of functionsAmong([value])) if (this.own.has(closure.parent)) this.capture(closure);
    }
  }

  executes(node: Node | undefined): boolean {
    return node !== undefined && this.own.has(node);
  }

  /** Whether the run has declared the variable or made the object, and no older code can get at it. */
  owns(owner: Binding | Value | undefined): boolean {
    if (!owner || !this.executes(originOfOwner(owner))) return false;
    // Running a function is not making it.
    if (!isBinding(owner) && owner.kind === 'function' && !this.executes(owner.node.parent)) return false;
    return isBinding(owner) ? !this.captured.has(owner) : !this.shared.has(owner);
  }

  /** Whether the node may change something that outlives the run. */
  changesShared(node: Node): boolean {
    const mutation = mutationAt(this.facts, node);
    if (!mutation) return false;
    const { target, binding, values } = mutation;
    const isUntraced = target && values.some(({ kind }) => kind === 'unknown') && sourcesOf(this.facts, target).isOpen;
    if (isUntraced || (target ? !values.length : !binding)) return true;
    return !this.ownsAll(placesChangedBy(this.facts, mutation));
  }

  private readonly ownsAll = cached((places: Place[]) => places.every(({ owner }) => this.owns(owner)));

  private share(node: Node): void {
    withContents(this.facts.valuesOf(node), this.shared, this.isSealed);
  }

  private capture(closure: FunctionNode): void {
    for (const node of descendants(closure)) {
      const binding = node.type === 'Identifier' && isVariable(node) ? bindingOf(node) : undefined;
      if (!binding || contains(closure, binding.identifier)) continue;
      this.captured.add(binding);
      this.share(node);
    }
  }
}
