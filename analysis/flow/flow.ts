import type { SourceFile } from '../syntax/source-file.js';
import type { FunctionNode, Node, NodeOf, NodeType } from '../syntax/nodes.js';
import { type Body, FUNCTION_TYPES } from '../syntax/tree.js';
import { Annotations } from './annotations.js';
import { connectFile } from './constraints.js';
import { Graph, NONE } from './graph.js';
import type { Limits } from './limits.js';
import { lostValuesIn } from './lost.js';
import { Modules, type Resolve } from './modules.js';
import { type Edge, type External, LOST, SDK, type Value } from './values.js';

function mayBeOfSdk(value: Value): boolean {
  return value.kind === 'external' ? value.module === SDK : value.kind === 'object' && value.class !== undefined;
}

/** A call of something in a library, with what it is. */
export interface LibraryCall {
  site: Node;
  callee: External;
}

/**
 * Which values each expression may have, and so which functions each call may run, across files.
 * It ignores the order of statements and merges all calls of a function, so it errs by seeing too much.
 */
export class Flow {
  /** The given files and all that they import. */
  readonly files = new Set<SourceFile>();
  /** All that `LOST` may stand for. */
  lostValues: ReadonlySet<Value> = new Set();
  private readonly graph: Graph;
  private readonly modules: Modules;

  constructor(starts: SourceFile[], resolve: Resolve, limits: Limits) {
    this.graph = new Graph(limits);
    this.modules = new Modules(this.graph, resolve, (file) => this.files.add(file));
    this.extend(starts);
  }

  /** Takes in more files, and what they import. */
  extend(files: SourceFile[]): void {
    const known = this.files.size;
    for (const file of files) this.files.add(file);
    let index = 0;
    for (const file of this.files) if (index++ >= known) connectFile(this.graph, this.modules, file);
    this.modules.connectComputedImports();
    this.solve();
    this.fillGaps([...this.files].slice(known));
    this.lostValues = lostValuesIn(this.graph);
  }

  /** False when the solver's budget ran out. Any cell may then lack values, and any call its targets. */
  get isComplete(): boolean {
    return this.graph.isComplete;
  }

  /** Whether the solver stopped following a value or what holds it, so that reads, writes and calls of it may be missing. */
  isLost(value: Value): boolean {
    if (value.kind === 'data' || value.kind === 'unknown') return value === LOST;
    return !this.isComplete || this.lostValues.has(value);
  }

  /** Those of all its files. */
  nodesOf<Type extends NodeType>(type: Type): NodeOf<Type>[] {
    return ([] as NodeOf<Type>[]).concat(...Array.from(this.files, (file) => file.nodesOf(type)));
  }

  /** For an expression, a declared name, an object pattern or one of its properties. */
  valuesOf(node: Node): readonly Value[] {
    return this.files.has(node.file) ? this.graph.valuesOf(node) : NONE;
  }

  /** What a property of these values may hold, inherited and spread ones included. */
  read(values: readonly Value[], name: string | undefined): readonly Value[] {
    const cells = values.map((value) => this.graph.read(this.graph.of(value), name));
    this.graph.run();
    return [...new Set(cells.flatMap((cell) => cell.values))];
  }

  returnedBy(node: FunctionNode): readonly Value[] {
    const { returned, parameters, passedBack } = this.graph.signatureOf(node);
    return [...new Set([...returned.values, ...passedBack.flatMap((index) => parameters[index]!.values)])];
  }

  /** The SDK's objects among a node's values, those behind a subclass included. */
  sdkValuesOf(node: Node): External[] {
    return this.sdkValuesAmong(this.valuesOf(node));
  }

  sdkValuesAmong(candidates: readonly Value[]): External[] {
    if (!candidates.some(mayBeOfSdk)) return [];
    const values = new Set(candidates);
    for (const value of values) {
      if (value.kind === 'object' && value.class) for (const parent of value.parents?.values ?? []) values.add(parent);
    }
    return [...values].filter((value): value is External => value.kind === 'external' && value.module === SDK);
  }

  /** The bodies that a call, a `new` or a property read runs or hands over. */
  edgesFrom(site: Node): readonly Edge[] {
    return this.graph.edgesFrom.get(site) ?? NONE;
  }

  edgesTo(body: Body): readonly Edge[] {
    return this.graph.edgesTo.get(body) ?? [];
  }

  /** Whether a library call only wraps the function that it is given, for someone else to call. */
  isWrapper(site: Node): boolean {
    return this.graph.wrappers.has(site);
  }

  get libraryCalls(): readonly LibraryCall[] {
    return this.graph.libraryCalls;
  }

  callsInto(module: string): readonly LibraryCall[] {
    return this.graph.callsByLibrary.get(module) ?? [];
  }

  /** Whether some import's specifier is only known at run time. */
  get hasComputedImport(): boolean {
    return this.modules.hasComputedImport;
  }

  /** The files that running this one loads directly. */
  importsOf(file: SourceFile): ReadonlySet<SourceFile> {
    return this.modules.imports.get(file) ?? new Set();
  }

  /** These files and all that running them loads. */
  loadedBy(files: SourceFile[]): Set<SourceFile> {
    const loaded = new Set(files);
    for (const file of loaded) for (const imported of this.importsOf(file)) loaded.add(imported);
    return loaded;
  }

  private solve(): void {
    const { graph } = this;
    for (graph.run(); graph.deferred.length && graph.isComplete; graph.run())
      for (const step of graph.deferred.splice(0)) step();
  }

  private fillGaps(files: SourceFile[]): void {
    const { graph } = this;
    const annotations = new Annotations(graph);
    // One at a time, since filling one gap often closes those further on with something more exact.
    for (const [cell, type] of files.flatMap((file) => annotations.gapsIn(file))) {
      annotations.fill(cell, type);
      this.solve();
    }
    for (const file of files) {
      for (const node of FUNCTION_TYPES.flatMap((type) => file.nodesOf(type))) {
        if (graph.edgesTo.has(node)) continue;
        for (const cell of graph.signatureOf(node).parameters) if (!cell.values.length) graph.link(graph.unknown, cell);
      }
    }
    this.solve();
  }
}
