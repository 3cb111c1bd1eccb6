import { SDK_GIVING_DATA, SDK_OBJECT } from '../catalog/flow-sdk.js';
import { append } from '../syntax/source-file.js';
import type { Limits, Precision } from './limits.js';
import { DATA, LOST, SDK, UNKNOWN, type Value } from './values.js';

/** Every program counts as having this many more nodes, so that a small one can afford to be hard. */
const FREE_NODES = 100_000;
/** Nodes past this many count for a fifth, or a bundle would take minutes to reach its limits. */
const LARGE_PROGRAM_NODES = 250_000;
/** Shorter lists are searched faster than a set. */
const LONGEST_SEARCH = 64;

/** How much it matters not to lose sight of a value. */
export const Rank = { Plain: 0, Code: 1, Sdk: 2 };

const EMPTY: never[] = [];

/** The set of values that an expression, a variable or a property may hold. It only grows. */
export class Cell {
  values: Value[] = EMPTY;
  index: Set<Value> | undefined = undefined;
  targets: Cell[] = EMPTY;
  watchers: ((value: Value) => void)[] = EMPTY;
  /** The object whose named property this is. */
  owner: Value | undefined = undefined;
  /** Whether the owner defines the property itself, which hides that of its parents. */
  isOwn = false;
  /** How many of the values the targets and watchers have had. */
  delivered = 0;
  libraries = 0;
  objects = 0;
  hasData = false;
}

/** Pushes each new value along the links until nothing changes. Cycles end because a cell takes each value once. */
export class Solver {
  /** How many nodes have been connected. */
  size = 0;
  precision: Precision;
  /** False once the budget is spent. */
  isComplete = true;
  /** Values that a full cell dropped. */
  readonly dropped = new Set<Value>();
  /** The one cell of all strings, numbers and booleans. It never grows, so its links and watchers are not kept. */
  readonly data = this.of(DATA);
  private pending: Cell[] = [];
  private steps = 0;
  /** Where objects were dropped, to offer them again if they turn out to hold something of interest. */
  private readonly refused = new Map<Value, Cell[]>();

  constructor(private readonly limits: Limits) {
    this.precision = limits.precision[0]!;
  }

  add(cell: Cell, value: Value): void {
    this.steps++;
    if (cell.index ? cell.index.has(value) : cell.values.includes(value)) return;
    if (!this.hasRoom(cell, value)) {
      this.dropped.add(value);
      return this.add(cell, isOnlyLibrary(value) ? UNKNOWN : LOST);
    }
    if (cell.values.length === cell.delivered) this.pending.push(cell);
    cell.values = extended(cell.values, value);
    if (cell.index) cell.index.add(value);
    else if (cell.values.length > LONGEST_SEARCH) cell.index = new Set(cell.values);
    if (!cell.owner) return;
    // What holds an SDK object ranks with it. What holds that in turn only ranks as code, or the rank would spread.
    const rank = value.kind === 'external' ? rankOf(value) : Math.min(rankOf(value), Rank.Code);
    if (rank > rankOf(cell.owner)) this.promote(cell.owner, rank);
  }

  of(value: Value): Cell {
    const cell = new Cell();
    cell.values = [value];
    cell.delivered = 1;
    return cell;
  }

  link(from: Cell, to: Cell): void {
    if (from === to || from.targets.at(-1) === to) return;
    if (from !== this.data) from.targets = extended(from.targets, to);
    for (let index = 0; index < from.delivered; index++) this.add(to, from.values[index]!);
  }

  /** Calls `watcher` once for each value that the cell has or gets. */
  watch(cell: Cell, watcher: (value: Value) => void): void {
    if (cell !== this.data) cell.watchers = extended(cell.watchers, watcher);
    for (let index = 0, { delivered } = cell; index < delivered; index++) watcher(cell.values[index]!);
  }

  run(): void {
    const nodes = FREE_NODES + this.size - Math.max(this.size - LARGE_PROGRAM_NODES, 0) * 0.8;
    while (this.pending.length && this.isComplete) {
      const batch = this.pending;
      this.pending = [];
      for (const cell of batch) {
        const effort = this.steps / nodes;
        this.isComplete = effort <= this.limits.stepsPerNode;
        if (!this.isComplete) return;
        this.precision = this.limits.precision.findLast(({ fromSteps }) => effort >= fromSteps)!;
        this.deliver(cell);
      }
    }
  }

  private hasRoom(cell: Cell, value: Value): boolean {
    if (value.kind === 'data') cell.hasData = true;
    if (value.kind === 'unknown' || value.kind === 'data') return true;
    const rank = rankOf(value);
    if (value.kind === 'external' && rank !== Rank.Code) {
      return rank === Rank.Sdk || ++cell.libraries <= this.precision.libraries;
    }
    const holdsSdkObject = rank === Rank.Sdk && value.kind !== 'function';
    if (cell.values.length >= (holdsSdkObject ? this.limits.precision[0]! : this.precision).values) return false;
    if (rank === Rank.Sdk || value.kind === 'constant' || value.kind === 'external') return true;
    // A registry holds many things of one sort. Only a generic helper also holds strings and numbers among them.
    const isCounted = rank === Rank.Plain || cell.hasData;
    if (!isCounted || ++cell.objects <= this.precision.objects) return true;
    if (value.kind !== 'function') append(this.refused, value, cell);
    return false;
  }

  private promote(value: Value, rank: number): void {
    value.rank = rank;
    const cells = this.refused.get(value) ?? EMPTY;
    this.refused.delete(value);
    for (const cell of cells) this.add(cell, value);
  }

  private deliver(cell: Cell): void {
    while (cell.delivered < cell.values.length) {
      const value = cell.values[cell.delivered++]!;
      const { targets, watchers } = cell;
      this.steps += watchers.length;
      for (let index = 0; index < targets.length; index++) this.add(targets[index]!, value);
      // A watcher that is added meanwhile has had this value already.
      for (let index = 0, count = watchers.length; index < count; index++) watchers[index]!(value);
    }
  }
}

/** Most lists end with one or two items, and `push` would reserve room for seventeen. */
function extended<Item>(list: Item[], item: Item): Item[] {
  if (list.length === 0) return [item];
  if (list.length === 1) return [list[0]!, item];
  list.push(item);
  return list;
}

/** Nothing of the project is behind such a value, so that what is given to it is as safe as with any unknown code. */
function isOnlyLibrary(value: Value): boolean {
  return value.kind === 'external' && !/^<(?!global)/.test(value.module) && !value.wraps?.values.length;
}

function rankOf(value: Value): number {
  if (value.rank !== undefined) return value.rank;
  switch (value.kind) {
    case 'external':
      if (value.module !== SDK) return Rank.Plain;
      return (value.rank = isSdkEssential(value.path) ? Rank.Sdk : Rank.Code);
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

/** An export, an object or an asking method. Any other name may come from a crowded cell, and there is no end to those. */
function isSdkEssential(path: string): boolean {
  return /^\w*$/.test(path) || SDK_OBJECT.test(path) || SDK_GIVING_DATA.test(path);
}
