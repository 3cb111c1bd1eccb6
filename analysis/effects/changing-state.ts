import type { Facts } from '../flow/facts.js';
import { GLOBAL, isExternal, SDK, type Value } from '../flow/values.js';
import type { Identifier, Node } from '../syntax/nodes.js';
import { type Binding, bindingOf, isVariable } from '../syntax/scope.js';
import { conductAt } from './conduct.js';
import { type Holders, holdersOf } from './holders.js';
import {
  isInitialisation,
  isOpaque,
  isReadWhole,
  mutationAt,
  originOf,
  propertyReadAt,
  withContents,
} from './mutation.js';
import { exportedAs, importedBy } from './stores.js';

/** What a reader has made for itself, and no one else can change. */
export interface Owner {
  declares(binding: Binding): boolean;
  made(value: Value): boolean;
}

/** The variables and properties that some code changes. */
export class Changes {
  private readonly assigned = new Set<Binding>();
  private readonly globals = new Set<string>();
  /** Variables whose plain data is changed in place. */
  private readonly holders = new Set<Binding>();
  private readonly properties = new Map<Value, Set<string | undefined>>();
  /** Properties whose plain data is changed in place. */
  private readonly holdingProperties = new Map<Value, Set<string | undefined>>();
  private readonly changedHolders = new Map<Node, Holders>();

  constructor(private readonly facts: Facts) {}

  /** @param isOwn says which declarations and allocations do not count */
  add(nodes: Node[], isOwn: (origin: Node) => boolean = () => false): this {
    const note = (table: Changes['properties'], owner: Value, name: string | undefined): void => {
      const origin = originOf(owner);
      if (origin && isOwn(origin)) return;
      const isCollection = owner.kind === 'list' || owner.kind === 'map';
      table.set(owner, (table.get(owner) ?? new Set<string | undefined>()).add(isCollection ? undefined : name));
    };
    for (const node of nodes) {
      for (const value of this.handedToLibraryAt(node)) note(this.properties, value, undefined);
      const mutation = mutationAt(this.facts, node);
      if (!mutation || isInitialisation(mutation) || this.storesSdkObject(node)) continue;
      const { binding, target, values, name } = mutation;
      if (binding && !isOwn(binding.identifier)) this.assigned.add(binding);
      if (name && values.some((value) => isExternal(value, GLOBAL, ''))) this.globals.add(name);
      for (const value of values) if (!isOpaque(value)) note(this.properties, value, name);
      if (!target || !values.some(isOpaque)) continue;
      const { bindings, properties } = holdersOf(this.facts, target);
      for (const holder of bindings) if (!isOwn(holder.identifier)) this.holders.add(holder);
      for (const [owner, key] of properties) note(this.holdingProperties, owner, key);
    }
    return this;
  }

  /** Whether the node reads something that is changed. */
  areReadAt(node: Node, reader: Owner): boolean {
    const { facts } = this;
    const isChanged = (owner: Value, name: string | undefined): boolean =>
      [this.properties, this.holdingProperties].some((table) => has(table, owner, name)) && !reader.made(owner);
    if (node.type === 'Identifier' && isVariable(node) && this.isChangedVariable(node, reader)) return true;
    const read = propertyReadAt(node);
    const owners = read ? facts.valuesOf(read.object) : [];
    if (owners.some((owner) => isChanged(owner, read!.name))) return true;
    const isModule = owners.some((owner) => owner.kind === 'object' && owner.node.type === 'Program');
    if (isModule && read!.name && exportedAs(facts, read!.name).some((each) => this.isAssigned(each))) return true;
    if (owners.some((owner) => !isOpaque(owner) && !reader.made(owner)) && this.isChangedData(node, reader))
      return true;
    return (
      isReadWhole(facts, node) && [...withContents(facts.valuesOf(node))].some((each) => isChanged(each, undefined))
    );
  }

  private isChangedVariable(node: Identifier, reader: Owner): boolean {
    const binding = bindingOf(node);
    if (!binding) return this.globals.has(node.name);
    if (reader.declares(binding)) return false;
    const variables = [node, ...importedBy(this.facts, binding.declaration)];
    return variables.some((each) => this.isAssigned(each)) || this.isChangedData(node, reader);
  }

  private isAssigned(node: Node): boolean {
    return node.type === 'Identifier' && this.assigned.has(bindingOf(node)!);
  }

  private isChangedData(node: Node, reader: Owner): boolean {
    if (!this.holders.size && !this.holdingProperties.size) return false;
    if (node.type === 'Property' || !this.facts.valuesOf(node).some(isOpaque)) return false;
    const { bindings, properties } = this.changedHoldersOf(
      (node.type === 'Identifier' && bindingOf(node)?.identifier) || node,
    );
    return bindings.some((each) => !reader.declares(each)) || properties.some(([owner]) => !reader.made(owner));
  }

  private changedHoldersOf(node: Node): Holders {
    if (!this.changedHolders.has(node)) {
      const { bindings, properties } = holdersOf(this.facts, node);
      this.changedHolders.set(node, {
        bindings: bindings.filter((each) => this.holders.has(each)),
        properties: properties.filter(([owner, name]) => has(this.holdingProperties, owner, name)),
      });
    }
    return this.changedHolders.get(node)!;
  }

  /** A package may change the objects that it is given. */
  private handedToLibraryAt(node: Node): Value[] {
    const { facts } = this;
    if (node.type !== 'CallExpression' && node.type !== 'NewExpression') return [];
    const isPackage = (value: Value): boolean => value.kind === 'external' && !/^(<|node:)/.test(value.module);
    if (!facts.valuesOf(node.callee).some(isPackage) || conductAt(facts, node) !== 'unknown') return [];
    return node.arguments
      .flatMap((each) => facts.valuesOf(each))
      .filter(({ kind }) => /^(object|list|map)$/.test(kind));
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
}

/** An undefined name stands for every property. */
function has(table: Map<Value, Set<string | undefined>>, owner: Value, name: string | undefined): boolean {
  const names = table.get(owner);
  return !!names && (name === undefined || names.has(name) || names.has(undefined));
}
