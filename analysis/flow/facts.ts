import type { Flow, LibraryCall } from './flow.js';
import { DEFAULT_LIMITS, type Limits } from './limits.js';
import { type External, SDK, type Value } from './values.js';
import { cached } from '../project/paths.js';
import type { Project } from '../project/project.js';
import { flowOfProgram, flowOfTests } from './slice.js';
import type { SourceFile } from '../syntax/source-file.js';
import type { ClassNode, Invocation, Node } from '../syntax/nodes.js';

export interface SdkCall extends LibraryCall {
  site: Invocation;
}

/** What is known about a project. Each kind of fact is a `derive` over this, worked out on first use. */
export class Facts {
  /** The program without its tests, whose fakes and direct calls say nothing about how it runs. */
  readonly flow: Flow;
  /** Every file that may have to do with MCP, tests included, without the copied runtime. */
  readonly files: SourceFile[];
  private readonly testFlow: Flow;

  constructor(
    readonly project: Project,
    limits: Limits = DEFAULT_LIMITS,
  ) {
    this.flow = flowOfProgram(project, limits);
    this.testFlow = flowOfTests(project, limits, this.flow);
    this.files = project.files.filter((file) => this.flowOf(file).files.has(file));
  }

  flowOf(file: SourceFile): Flow {
    return file.isTest && !this.flow.files.has(file) ? this.testFlow : this.flow;
  }

  /** Whether only tests load the file. */
  isTest(file: SourceFile): boolean {
    return this.flowOf(file) !== this.flow;
  }

  valuesOf(node: Node): readonly Value[] {
    return this.flowOf(node.file).valuesOf(node);
  }

  /** The SDK's values that a node may be, such as `McpServer()`, `Server()`, `Context` or `Context.signal`. */
  sdkValuesOf(node: Node, path?: RegExp): External[] {
    const values = this.flowOf(node.file).sdkValuesOf(node);
    return path ? values.filter((value) => path.test(value.path)) : values;
  }

  /** Calls and `new`s of the SDK by path, such as `Server().elicitInput`, tests included. One for each site. */
  sdkCalls(path: RegExp): SdkCall[] {
    return this.libraryCalls(SDK, path);
  }

  /** The classes that directly extend one of the SDK's, each with the class that its `super()` calls. Tests included. */
  sdkSubclasses(path: RegExp): { site: ClassNode; callee: External }[] {
    const classes = this.files.flatMap((file) => [
      ...file.nodesOf('ClassDeclaration'),
      ...file.nodesOf('ClassExpression'),
    ]);
    return classes.flatMap((site) => {
      const [callee] = site.superClass ? this.sdkValuesOf(site.superClass, path) : [];
      return callee ? { site, callee } : [];
    });
  }

  libraryCalls(module: string, path: RegExp): SdkCall[] {
    const found = new Map<Node, SdkCall>();
    for (const flow of [this.flow, this.testFlow]) {
      for (const { site, callee } of flow.callsInto(module)) {
        if (!path.test(callee.path) || found.has(site)) continue;
        const isCall = site.type === 'CallExpression' || site.type === 'NewExpression';
        if (isCall && this.flowOf(site.file) === flow) found.set(site, { site, callee });
      }
    }
    return [...found.values()].sort((a, b) => bySourceOrder(a.site, b.site));
  }

  /** The protocol's strings and error numbers that a node may be. */
  constantsOf(node: Node): (string | number)[] {
    return [...new Set(this.valuesOf(node).flatMap((value) => (value.kind === 'constant' ? value.value : [])))];
  }
}

/** Makes a fact that is computed once for each analysis. */
export function derive<Fact>(compute: (facts: Facts) => Fact): (facts: Facts) => Fact {
  const known = new WeakMap<Facts, Fact>();
  return (facts) => {
    const fact = known.get(facts);
    if (fact !== undefined || known.has(facts)) return fact as Fact;
    known.set(facts, compute(facts));
    return known.get(facts)!;
  };
}

/** Makes a fact about one thing, such as a node, that is computed once for each thing and analysis. */
export function deriveFor<Key, Fact>(compute: (facts: Facts, key: Key) => Fact): (facts: Facts, key: Key) => Fact {
  const tables = derive((facts) => cached((key: Key) => compute(facts, key)));
  return (facts, key) => tables(facts)(key);
}

export function bySourceOrder(a: Node, b: Node): number {
  if (a.file === b.file) return a.start - b.start;
  return a.file.path < b.file.path ? -1 : 1;
}
