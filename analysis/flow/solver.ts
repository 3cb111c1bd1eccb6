import { append } from '../syntax/source-file.js';
import type { Limits } from './limits.js';
import { LOST, SDK, type Value } from './values.js';

/**
 * A generic helper, such as a logger or a deep merge, sees something of everything, and following all of it takes
 * cubic time. Past these many values of a sort, a cell holds `unknown` for the rest, which counts against a change.
 */
const MOST_EXTERNALS = 6;
const MOST_UNREAD = 16;

const FREE_STEPS = 300_000;

/** How much it matters not to lose sight of a value. */
export const Rank = { Plain: 0, Code: 1, Sdk: 2 };

/** The set of values that an expression, a variable or a property may hold. It only grows. */
export class Cell {
  readonly values: Value[] = [];
  index: Set<Value> | undefined = undefined;
  targets: Cell[] | undefined = undefined;
  watchers: ((value: Value) => void)[] | undefined = undefined;
  /** The object whose named property this is. */
  owner: Value | undefined = undefined;
  /** How many of the values the targets and watchers have had. */
  delivered = 0;
  externals = 0;
  objects = 0;
  hasData = false;
}

/** Pushes values along links until nothing changes. Cycles end because a cell takes each value once. */
export class Solver {
  private pending: Cell[] = [];
  private steps = 0;
  private level = 0;
  /** How many nodes have been connected. */
  size = 0;
  /** Objects that full cells turned away, to offer again if they turn out to hold something of interest. */
  private readonly refused = new Map<Value, Cell[]>();

  /** Values that a full cell dropped. */
  readonly dropped = new Set<Value>();
  /** Cells whose values were stored in, or passed to, something lost. */
  readonly escaping = new Set<Cell>();

  constructor(private readonly limits: Limits) {}

  get isComplete(): boolean {
    return this.steps <= (FREE_STEPS + this.size) * this.limits.stepsPerNode;
  }

  add(cell: Cell, value: Value): void {
    const { values } = cell;
    this.steps++;
    if (cell.index ? cell.index.has(value) : values.includes(value)) return;
    if (!this.hasRoom(cell, value)) {
      this.dropped.add(value);
      return this.add(cell, LOST);
    }
    if (values.length === cell.delivered) this.pending.push(cell);
    values.push(value);
    if (cell.index) cell.index.add(value);
    else if (values.length > 8) cell.index = new Set(values);
    // What holds an SDK object ranks with it. What holds that in turn only ranks as code, or the rank would spread.
    const rank = value.kind === 'external' ? rankOf(value) : Math.min(rankOf(value), Rank.Code);
    if (cell.owner && rank > rankOf(cell.owner)) this.promote(cell.owner, rank);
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
    while (this.pending.length && this.isComplete) {
      const batch = this.pending;
      this.pending = [];
      for (const cell of batch) {
        this.deliver(cell);
        const next = this.limits.precision[this.level + 1];
        if (next && this.steps > (FREE_STEPS + this.size) * next.fromSteps) this.level++;
      }
    }
  }

  private hasRoom(cell: Cell, value: Value): boolean {
    if (value.kind === 'data') cell.hasData = true;
    if (value.kind === 'unknown' || value.kind === 'data' || value.kind === 'constant') return true;
    if (value.kind === 'external') {
      return value.module === SDK || ++cell.externals <= (value.module.startsWith('<') ? MOST_UNREAD : MOST_EXTERNALS);
    }
    const rank = rankOf(value);
    const holdsSdkObject = rank === Rank.Sdk && value.kind !== 'function';
    if (cell.values.length >= this.limits.precision[holdsSdkObject ? 0 : this.level]!.values) return false;
    if (rank === Rank.Sdk) return true;
    // A registry holds many things of one sort. Only a generic helper also holds strings and numbers among them.
    const isCounted = rank === Rank.Plain || cell.hasData;
    if (!isCounted || ++cell.objects <= this.limits.precision[this.level]!.objects) return true;
    if (value.kind !== 'function') append(this.refused, value, cell);
    return false;
  }

  private promote(value: Value, rank: number): void {
    value.rank = rank;
    const cells = this.refused.get(value) ?? [];
    this.refused.delete(value);
    for (const cell of cells) this.add(cell, value);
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

function rankOf(value: Value): number {
  if (value.kind === 'external') return value.module === SDK ? Rank.Sdk : Rank.Plain;
  if (value.rank !== undefined) return value.rank;
  switch (value.kind) {
    case 'object':
      return value.class ? Rank.Code : Rank.Plain;
    case 'function':
    case 'bound':
    case 'getter':
    case 'class':
    case 'type':
      return Rank.Code;
    default:
      return Rank.Plain;
  }
}
