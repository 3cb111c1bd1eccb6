import { SDK, UNKNOWN, type Value } from './values.js';

/** A generic helper sees something of every library. Past this many, which ones no longer matters. */
const MOST_EXTERNALS = 6;

/** The set of values that an expression, a variable or a property may hold. It only grows. */
export class Cell {
  readonly values: Value[] = [];
  index: Set<Value> | undefined = undefined;
  targets: Cell[] | undefined = undefined;
  watchers: ((value: Value) => void)[] | undefined = undefined;
  /** How many of the values the targets and watchers have had. */
  delivered = 0;
  externals = 0;
}

/** Pushes values along links until nothing changes. Cycles end because a cell takes each value once. */
export class Solver {
  private pending: Cell[] = [];

  add(cell: Cell, value: Value): void {
    const { values } = cell;
    if (cell.index ? cell.index.has(value) : values.includes(value)) return;
    if (value.kind === 'external' && value.module !== SDK && ++cell.externals > MOST_EXTERNALS) {
      return this.add(cell, UNKNOWN);
    }
    if (values.length === cell.delivered) this.pending.push(cell);
    values.push(value);
    if (cell.index) cell.index.add(value);
    else if (values.length > 8) cell.index = new Set(values);
  }

  of(value: Value): Cell {
    const cell = new Cell();
    this.add(cell, value);
    return cell;
  }

  link(from: Cell, to: Cell): void {
    if (from === to) return;
    (from.targets ??= []).push(to);
    for (let index = 0; index < from.delivered; index++) this.add(to, from.values[index]!);
  }

  /** Calls `watcher` once for each value that the cell has or gets. */
  watch(cell: Cell, watcher: (value: Value) => void): void {
    (cell.watchers ??= []).push(watcher);
    for (let index = 0, { delivered } = cell; index < delivered; index++) watcher(cell.values[index]!);
  }

  run(): void {
    while (this.pending.length) {
      const batch = this.pending;
      this.pending = [];
      for (const cell of batch) this.deliver(cell);
    }
  }

  private deliver(cell: Cell): void {
    while (cell.delivered < cell.values.length) {
      const value = cell.values[cell.delivered++]!;
      const { targets, watchers } = cell;
      if (targets) for (const target of targets) this.add(target, value);
      // A watcher that is added meanwhile has had this value already.
      if (watchers) for (let index = 0, count = watchers.length; index < count; index++) watchers[index]!(value);
    }
  }
}
