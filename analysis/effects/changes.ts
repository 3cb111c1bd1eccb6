// The places that some code changes, and who reads them.
import { GIVES_REST_TO_CALLBACK } from '../catalog/language.js';
import { isOpaque, isReadWhole, propertyReadAt, withContents } from '../flow/contents.js';
import { derive, deriveFor, type Facts } from '../flow/facts.js';
import { exportedAs, importedBy } from '../flow/stores.js';
import { GLOBAL, isExternal, SDK, type Value } from '../flow/values.js';
import type { Identifier, Node } from '../syntax/nodes.js';
import { type Binding, bindingOf, isVariable } from '../syntax/scope.js';
import { append } from '../syntax/source-file.js';
import { methodCall, unwrap } from '../syntax/tree.js';
import { callsWithTrait, effectKindAt } from './calls.js';
import { changeAround, directionOf, type Mutation, mutationAt } from './mutation.js';
import { isBinding, originOfOwner, type Place, placesChangedBy } from './state.js';
import { type Sources, sourcesOf } from './trace-back.js';

/** What a reader has made for itself, no one else can change. */
export interface Reader {
  owns(owner: Binding | Value): boolean;
}

type Table = Map<Binding | Value, Set<string | undefined>>;

export class Changes {
  private readonly places: Table = new Map();
  /** Those whose plain data is changed in place. */
  private readonly holders: Table = new Map();
  private readonly globals = new Set<string>();
  private readonly sites = new Set<Node>();
  /** Values that hold nothing changed at any depth, so that no later search has to go through them. */
  private readonly unchanged = new Set<Value>();
  /** The changed owners within a cell's values, or among the sources of some data, where that has been asked. */
  private readonly found = new Map<readonly Value[] | Sources, (Binding | Value)[]>();

  constructor(private readonly facts: Facts) {}

  /** @param isOwn says which declarations and allocations do not count */
  add(nodes: Node[], isOwn: (origin: Node) => boolean = () => false): this {
    const counts = ({ owner }: Place): boolean => {
      const origin = originOfOwner(owner);
      return !origin || !isOwn(origin);
    };
    // Mutations of the same plain data share one list of places.
    const lists = new Set<Place[]>();
    for (const node of nodes) {
      for (const owner of handedAwayAt(this.facts, node)) lists.add([{ owner }]);
      const mutation = mutationAt(this.facts, node);
      if (!mutation || this.storesSdkObject(node)) continue;
      const { name, values } = mutation;
      this.sites.add(node);
      if (name && values.some((value) => isExternal(value, GLOBAL, ''))) this.globals.add(name);
      lists.add(placesChangedBy(this.facts, mutation));
    }
    for (const places of lists) this.addPlaces(places.filter(counts));
    return this;
  }

  addPlaces(places: Place[]): this {
    if (this.found.size) [this.unchanged, this.found].forEach((each) => each.clear());
    for (const { owner, name, holdsData } of places) {
      const table = holdsData ? this.holders : this.places;
      table.set(owner, (table.get(owner) ?? new Set<string | undefined>()).add(name));
    }
    return this;
  }

  /** Whether the node is one of the mutations. */
  has(node: Node): boolean {
    return this.sites.has(node);
  }

  /** Whether the node reads something that is changed. */
  areReadAt(node: Node, reader: Reader): boolean {
    const { facts } = this;
    if (node.type === 'Identifier' && isVariable(node) && this.isChangedVariable(node, reader)) return true;
    const read = propertyReadAt(node);
    if (read && this.isChangedProperty(node, facts.valuesOf(read.object), read.name, reader)) return true;
    if (!isReadWhole(facts, node)) return false;
    const values = facts.valuesOf(node);
    if (!this.found.has(values)) this.found.set(values, this.changedWithin(values));
    return this.found.get(values)!.some((each) => !reader.owns(each));
  }

  private isChangedProperty(node: Node, owners: readonly Value[], name: string | undefined, reader: Reader): boolean {
    const isChanged = (owner: Value): boolean => has(this.places, owner, name) || has(this.holders, owner, name);
    if (owners.some((owner) => isChanged(owner) && !reader.owns(owner))) return true;
    const isModule = owners.some((owner) => owner.kind === 'object' && owner.node.type === 'Program');
    if (isModule && name && exportedAs(this.facts, name).some((each) => this.isAssigned(each))) return true;
    return owners.some((owner) => !isOpaque(owner) && !reader.owns(owner)) && this.isChangedData(node, reader);
  }

  private changedWithin(values: readonly Value[]): Value[] {
    const contents = [...withContents(values, new Set(), (value) => this.unchanged.has(value))];
    const changed = contents.filter((value) => this.places.has(value) || this.holders.has(value));
    if (!changed.length) for (const value of contents) this.unchanged.add(value);
    return changed;
  }

  private isChangedVariable(node: Identifier, reader: Reader): boolean {
    const binding = bindingOf(node);
    if (!binding) return this.globals.has(node.name);
    if (reader.owns(binding)) return false;
    const isAssigned =
      this.places.has(binding) || importedBy(this.facts, binding.declaration).some((each) => this.isAssigned(each));
    return isAssigned || this.isChangedData(node, reader);
  }

  private isAssigned(node: Node): boolean {
    return node.type === 'Identifier' && this.places.has(bindingOf(node)!);
  }

  private isChangedData(node: Node, reader: Reader): boolean {
    if (!this.holders.size || node.type === 'Property' || !this.facts.valuesOf(node).some(isOpaque)) return false;
    const sources = sourcesOf(this.facts, node);
    if (!this.found.has(sources)) this.found.set(sources, this.changedAmong(sources));
    return this.found.get(sources)!.some((each) => !reader.owns(each));
  }

  private changedAmong({ bindings, properties }: Sources): (Binding | Value)[] {
    const changed = new Set<Binding | Value>(bindings.filter((each) => this.holders.has(each)));
    for (const [owner, name] of properties) if (has(this.holders, owner, name)) changed.add(owner);
    return [...changed];
  }

  /** Keeping a server in a variable does not make the handlers' data change. */
  private storesSdkObject(node: Node): boolean {
    const { parent } = node;
    if (parent.type !== 'AssignmentExpression' || parent.left !== node) return false;
    const stored = this.facts.valuesOf(parent.right);
    return stored.length > 0 && stored.every((value) => isExternal(value, SDK, /\(\)$/));
  }
}

/** Those of one mutation alone. */
export function changesBy(facts: Facts, mutation: Mutation): Changes {
  return changesOf(facts, placesChangedBy(facts, mutation));
}

const changesOf = deriveFor((facts, places: Place[]) => new Changes(facts).addPlaces(places));

/** Whether the node could read any place at all. Most cannot, which saves asking about each change. */
export function mayRead(facts: Facts, node: Node): boolean {
  if ((node.type === 'Identifier' && isVariable(node)) || propertyReadAt(node)) return true;
  return isReadWhole(facts, node) && !facts.valuesOf(node).every(isOpaque);
}

export const isFromPackage = (value: Value): boolean => value.kind === 'external' && !/^(<|node:)/.test(value.module);

/** The objects that go where the flow does not follow them, and where they may be changed. */
export function handedAwayAt(facts: Facts, node: Node): Value[] {
  const given = operandsHandedAway(facts, node);
  return given.flatMap((each) => facts.valuesOf(each)).filter(({ kind }) => /^(object|list|map)$/.test(kind));
}

function operandsHandedAway(facts: Facts, node: Node): Node[] {
  if (node.type === 'ThrowStatement') return [node.argument];
  if (node.type === 'TaggedTemplateExpression') return facts.flow.edgesFrom(node).length ? node.quasi.expressions : [];
  if (node.type !== 'CallExpression' && node.type !== 'NewExpression') return [];
  const runsAnyCode = (callee: Value): boolean => isFromPackage(callee) || isExternal(callee, 'node:vm');
  if (facts.valuesOf(node.callee).some(runsAnyCode) && effectKindAt(facts, node) === 'unknown') return node.arguments;
  if (callsWithTrait(facts, node, 'runsListeners')) return node.arguments;
  // What follows a built-in's callback is given to it, as its `this` or as arguments.
  const name = methodCall(node)?.name ?? (node.callee.type === 'Identifier' ? node.callee.name : '');
  const givesRest = GIVES_REST_TO_CALLBACK.has(name) && !facts.flow.edgesFrom(node).some(({ how }) => how === 'call');
  return givesRest ? node.arguments.slice(1) : [];
}

/** The program's mutations, by the variable or the object that each changes. */
const mutationsByOwner = derive((facts) => {
  const found = new Map<Binding | Value, Mutation[]>();
  const { flow } = facts;
  const targets = [...flow.nodesOf('UpdateExpression'), ...flow.nodesOf('UnaryExpression')].map(
    ({ argument }) => argument,
  );
  const assigned = flow.nodesOf('AssignmentExpression').map(({ left }) => left);
  for (const node of [...targets, ...assigned, ...flow.nodesOf('CallExpression')]) {
    const mutation = mutationAt(facts, unwrap(node));
    for (const owner of mutation?.binding ? [mutation.binding] : (mutation?.values ?? []))
      append(found, owner, mutation!);
  }
  return found;
});

export function mutationsOf(facts: Facts, { owner, name }: Place): Mutation[] {
  return (mutationsByOwner(facts).get(owner) ?? []).filter((each) => !name || !each.name || each.name === name);
}

/** @param known how many places that write to it are known of, in a table whose entries may also be removed */
export function isChangedAnywhere(facts: Facts, place: Place, known: number = 0): boolean {
  const removes = ({ node }: Mutation): boolean =>
    changeAround(node).type === 'UnaryExpression' || /^(delete|clear)$/.test(methodCall(node)?.name ?? '');
  const isLost = !isBinding(place.owner) && facts.flow.isLost(place.owner);
  return isLost || mutationsOf(facts, place).filter((each) => !known || !removes(each)).length > known;
}

export function isCountedDown(facts: Facts, mutation: Mutation): boolean {
  return placesChangedBy(facts, mutation).some((place) =>
    mutationsOf(facts, place).some((each) => directionOf(each) < 0),
  );
}

/** An undefined name stands for every property. */
function has(table: Table, owner: Binding | Value, name: string | undefined): boolean {
  const names = table.get(owner);
  return !!names && (name === undefined || names.has(name) || names.has(undefined));
}
