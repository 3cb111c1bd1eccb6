import type { Node } from '../syntax/nodes.js';
import { callOf, unwrap } from '../syntax/tree.js';
import { Cell, Solver } from './solver.js';
import { DATA, type External, GLOBAL, type ObjectValue, SDK, UNKNOWN, type Value } from './values.js';

const DEEPEST_PATH = 8;
/** Code that fills a registry writes to few objects. A generic copy would put everything into everything. */
const MOST_COMPUTED_TARGETS = 8;

/** Reads and writes of properties. */
export abstract class Heap extends Solver {
  readonly data = this.of(DATA);
  readonly unknown = this.of(UNKNOWN);
  private readonly libraries = new Map<string, External>();

  /** Runs a getter that a read at `site` has found. */
  protected abstract runGetter(getter: Node, site: Node | undefined, result: Cell): void;

  library(module: string): External {
    let root = this.libraries.get(module);
    if (!root) this.libraries.set(module, (root = { kind: 'external', module, path: '', depth: 0 }));
    return root;
  }

  member(owner: External, name: string): External {
    const isRoot = owner.path === '';
    if (isRoot && (owner.module === GLOBAL ? /^(global(This)?|window|self)$/.test(name) : name === 'default')) {
      return owner;
    }
    let member = (owner.members ??= new Map()).get(name);
    if (member) return member;
    const lowLevel = owner.module === SDK && owner.path === 'McpServer()' && name === 'server';
    const path = lowLevel ? 'Server()' : isRoot ? name : `${owner.path}.${name}`;
    member = { kind: 'external', module: owner.module, path, site: owner.site, owner, depth: owner.depth + 1 };
    owner.members.set(name, member);
    return member;
  }

  /** What a library gives back, or passes to a callback, at one site. */
  derive(from: External, suffix: string, site: Node): Value {
    if (from.depth >= (from.module === SDK ? 3 : DEEPEST_PATH)) {
      return from.module === SDK
        ? DATA
        : { kind: 'external', module: from.module, path: `…${suffix}`, site, depth: DEEPEST_PATH - 1 };
    }
    return { kind: 'external', module: from.module, path: from.path + suffix, site, depth: from.depth + 1 };
  }

  field(value: Value, name: string): Cell {
    let cell = (value.fields ??= new Map()).get(name);
    if (cell) return cell;
    value.fields.set(name, (cell = new Cell()));
    if (name !== '*' || value.kind !== 'object') cell.owner = value;
    if (value.everything && !name.startsWith('<')) this.link(cell, value.everything);
    return cell;
  }

  parentsOf(value: Value): Cell {
    return (value.parents ??= new Cell());
  }

  /** `name` is undefined where it is computed. */
  read(object: Cell, name: string | undefined, result: Cell = new Cell(), site?: Node): Cell {
    let visited: Set<Value> | undefined;
    const visitParent = (parent: Value): void => {
      if ((visited ??= new Set()).has(parent)) return;
      visited.add(parent);
      visit(parent);
    };
    const visit = (value: Value): void => {
      if (value.kind === 'data' || value.kind === 'constant') return this.add(result, DATA);
      if (value.kind === 'unknown') return this.add(result, UNKNOWN);
      if (value.kind === 'external') this.readExternal(value, name, result);
      if (name === undefined) return this.readComputed(value, result, visitParent, site);
      const stored = this.field(value, name);
      const getter = value.own?.has(name) && stored.values[0];
      if (getter && getter.kind === 'getter') return this.runGetter(getter.node, site, result);
      this.link(stored, result);
      if (value.own?.has(name)) return;
      if (value.kind === 'list' || value.kind === 'map') {
        this.link(/^\d/.test(name) ? this.field(value, '*') : this.data, result);
      } else if (value.kind !== 'external') {
        if (!(value.kind === 'object' && value.class)) this.link(this.field(value, '*'), result);
        this.watch(this.parentsOf(value), visitParent);
      }
    };
    this.watch(object, visit);
    return result;
  }

  write(object: Cell, name: string | undefined, stored: Cell): void {
    let targets = 0;
    this.watch(object, (value) => {
      if (value.kind === 'data' || value.kind === 'constant' || value.kind === 'unknown') return;
      const isGeneric = name === undefined && ++targets > MOST_COMPUTED_TARGETS;
      this.link(isGeneric ? this.unknown : stored, this.field(value, name ?? '*'));
    });
  }

  /** What a loop or a spread takes from a collection. */
  iterate(collection: Cell, result: Cell = new Cell()): Cell {
    const others = new Cell();
    this.watch(collection, (value) => {
      if (value.kind !== 'map') return this.add(others, value);
      const entries = this.field(value, '<entries>');
      if (!entries.values.length) this.add(entries, this.pair(value.node, this.field(value, '*')));
      this.link(entries, result);
    });
    return this.read(others, undefined, result);
  }

  list(node: Node, elements?: Cell): ObjectValue {
    const list: ObjectValue = { kind: 'list', node };
    if (elements) this.link(elements, this.field(list, '*'));
    return list;
  }

  /** A `[key, value]` entry. */
  pair(node: Node, second: Cell): ObjectValue {
    const pair = this.list(node);
    this.link(this.data, this.field(pair, '0'));
    this.link(second, this.field(pair, '1'));
    return pair;
  }

  private readExternal(value: External, name: string | undefined, result: Cell): void {
    if (value.depth >= (value.module === SDK ? 4 : DEEPEST_PATH)) {
      return this.add(result, value.module === SDK ? DATA : UNKNOWN);
    }
    // A global that the project makes up holds only what the project stores in it.
    const madeUp = value.module === GLOBAL && value.path === '' && name !== undefined && !(name in globalThis);
    if (!madeUp) this.add(result, this.member(value, name ?? '*'));
  }

  private readComputed(value: Value, result: Cell, visitParent: (parent: Value) => void, site?: Node): void {
    if (!value.everything) {
      value.everything = new Cell();
      for (const [name, cell] of value.fields ?? []) if (!name.startsWith('<')) this.link(cell, value.everything);
    }
    this.link(value.everything, result);
    // Methods are not enumerable, so only a dispatch by name gets at them.
    const mayDispatch =
      site?.type === 'MemberExpression' && (!!callOf(site) || unwrap(site.object).type === 'ThisExpression');
    if (value.kind === 'object' && (!value.class || mayDispatch)) this.watch(this.parentsOf(value), visitParent);
  }
}
