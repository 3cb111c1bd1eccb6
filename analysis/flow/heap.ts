import { SDK_CLASS } from '../catalog/flow-sdk.js';
import type { Node } from '../syntax/nodes.js';
import { callOf, unwrap } from '../syntax/tree.js';
import { Cell, Solver } from './solver.js';
import { DATA, type External, GLOBAL, LOST, type ObjectValue, SDK, UNKNOWN, type Value } from './values.js';

const DEEPEST_PATH = 8;

/** Reads and writes of properties. */
export abstract class Heap extends Solver {
  readonly unknown = this.of(UNKNOWN);
  readonly lost = this.of(LOST);
  readonly getterNames = new Set<string>();
  /** Cells whose values were stored in, or passed to, something lost. */
  readonly escaping = new Set<Cell>();
  /** The names that are read from something lost. `undefined` stands for a computed one. */
  readonly lostNames = new Set<string | undefined>();
  private readonly writtenNames = new Set<string | undefined>();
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
    const isInstance = name === 'prototype' && owner.module === SDK && SDK_CLASS.test(owner.path);
    const step = isInstance ? '()' : `.${name}`;
    const path = lowLevel ? 'Server()' : isRoot ? name : owner.path + step;
    // `experimental.tasks` lies deeper than anything else of the SDK that has to be followed.
    const depth = owner.module === SDK && name === 'experimental' && /^\w+\(\)$/.test(owner.path) ? 1 : owner.depth + 1;
    member = { kind: 'external', module: owner.module, path, site: owner.site, owner, depth };
    owner.members.set(name, member);
    return member;
  }

  /** What a library gives back, or passes to a callback, at one site. */
  derive(from: External, suffix: string, site: Node): Value {
    if (from.depth >= (from.module === SDK ? 3 : DEEPEST_PATH - 1)) {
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
    if (name === undefined) return this.readComputed(object, result, site);
    let found: Cell | undefined;
    this.watch(object, (value) => {
      if (value.kind === 'data' || value.kind === 'constant') return this.add(result, DATA);
      if (value.kind === 'unknown') return this.add(result, this.readUnknown(value, name));
      if (value.kind === 'external' && !this.writtenNames.has(name)) return this.readExternal(value, name, result);
      if (!this.getterNames.has(name)) return this.link(this.lookUp(value, name), result);
      if (!found) {
        this.watch((found = new Cell()), (each) => {
          return each.kind === 'getter' ? this.runGetter(each.node, site, result) : this.add(result, each);
        });
      }
      this.link(this.lookUp(value, name), found);
    });
    return result;
  }

  write(object: Cell, name: string | undefined, stored: Cell): void {
    this.writtenNames.add(name);
    let targets = 0;
    this.watch(object, (value) => {
      if (value === LOST) this.escaping.add(stored);
      if (value.kind === 'data' || value.kind === 'constant' || value.kind === 'unknown') return;
      // Code that fills a registry writes to few objects. A generic copy would put everything into everything.
      const isGeneric = name === undefined && ++targets > this.precision.computedTargets;
      if (isGeneric) this.escaping.add(stored);
      this.link(isGeneric ? this.lost : stored, this.field(value, name ?? '*'));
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

  private readUnknown(value: Value, name: string | undefined): Value {
    if (value === LOST) this.lostNames.add(name);
    return value;
  }

  private readExternal(value: External, name: string | undefined, result: Cell): void {
    if (value.depth >= (value.module === SDK ? 4 : DEEPEST_PATH)) {
      return this.add(result, value.module === SDK ? DATA : UNKNOWN);
    }
    // A global that the project makes up holds only what the project stores in it.
    const madeUp = value.module === GLOBAL && value.path === '' && name !== undefined && !(name in globalThis);
    if (!madeUp) this.add(result, this.member(value, name ?? '*'));
  }

  /** What reading a property gives, from the value or from those that it falls back on. All reads share it. */
  private lookUp(value: Value, name: string): Cell {
    if (value.kind === 'data' || value.kind === 'constant') return this.data;
    if (value.kind === 'unknown') return this.readUnknown(value, name) === LOST ? this.lost : this.unknown;
    const own = value.fields?.get(name);
    if (own?.isOwn) return own;
    const isCollection = value.kind === 'list' || value.kind === 'map';
    if (isCollection && (name === 'length' || name === 'size')) return this.data;
    let found = (value.lookups ??= new Map()).get(name);
    if (found) return found;
    value.lookups.set(name, (found = new Cell()));
    this.link(this.field(value, name), found);
    if (value.kind === 'external') this.readExternal(value, name, found);
    else if (isCollection && !/^\d/.test(name)) this.link(this.data, found);
    else if (!(value.kind === 'object' && value.class)) this.link(this.field(value, '*'), found);
    if (value.kind !== 'external' && !isCollection) {
      this.watch(this.parentsOf(value), (parent) => this.link(this.lookUp(parent, name), found));
    }
    return found;
  }

  private readComputed(object: Cell, result: Cell, site: Node | undefined): Cell {
    // Methods are not enumerable, so only a dispatch by name gets at them.
    const mayDispatch =
      site?.type === 'MemberExpression' && (!!callOf(site) || unwrap(site.object).type === 'ThisExpression');
    let parents: Set<Value> | undefined;
    const visit = (value: Value): void => {
      if (value.kind === 'data' || value.kind === 'constant') return this.add(result, DATA);
      if (value.kind === 'unknown') return this.add(result, this.readUnknown(value, undefined));
      if (value.kind === 'external') this.readExternal(value, undefined, result);
      this.link(this.everythingIn(value), result);
      if (value.kind !== 'object' || (value.class && !mayDispatch)) return;
      this.watch(this.parentsOf(value), (parent) => {
        if (!(parents ??= new Set()).has(parent) && parents.add(parent)) visit(parent);
      });
    };
    this.watch(object, visit);
    return result;
  }

  private everythingIn(value: Value): Cell {
    if (value.everything) return value.everything;
    value.everything = new Cell();
    for (const [name, cell] of value.fields ?? []) if (!name.startsWith('<')) this.link(cell, value.everything);
    return value.everything;
  }
}
