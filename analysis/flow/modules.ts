// Imports and exports, in ESM, in CommonJS and as compilers write them.
import { mentionsMcp } from './relevance.js';
import type { SourceFile } from '../syntax/source-file.js';
import type { Call, Node, NodeOf } from '../syntax/nodes.js';
import { bindingOf, identifiersIn } from '../syntax/scope.js';
import { enclosingFunction, isFunction, methodCall, propertyOf, stringOf, textOf, unwrap } from '../syntax/tree.js';
import { invoke, spreadCells } from './calls.js';
import type { Graph } from './graph.js';
import { Cell } from './solver.js';
import { type ObjectValue, UNREAD, type Value } from './values.js';

/** The project's file, or the name of the library, that a specifier stands for. */
export type Resolve = (from: SourceFile, specifier: string) => SourceFile | string;

const INTEROP = /^(__importDefault|__importStar|__toESM|_interopRequire(Default|Wildcard))$/;
const exportedName = (node: Node): string => (node.type === 'Identifier' ? node.name : stringOf(node)!);

export class Modules {
  /** What each loaded file imports at run time. */
  readonly imports = new Map<SourceFile, Set<SourceFile>>();
  private readonly records = new Map<SourceFile, { object: ObjectValue; exports: Cell }>();

  hasComputedImport = false;
  /** What an import with a computed specifier may give. */
  private readonly computed = new Cell();
  private readonly importedFiles = new Set<SourceFile>();

  constructor(
    private readonly graph: Graph,
    private readonly resolve: Resolve,
    private readonly need: (file: SourceFile) => void,
  ) {}

  connect(file: SourceFile): void {
    const { graph } = this;
    const { object, exports } = this.recordOf(file);
    this.imports.set(file, new Set());
    this.graph.link(exports, this.graph.cellNamed(UNREAD + file.path));
    if (file.text.includes('exports')) this.connectCommonJs(file, exports);
    for (const statement of file.ast.body) this.connectStatement(statement, object);
    for (const node of file.nodesOf('ImportExpression')) graph.link(this.imported(node.source), graph.cellOf(node));
    for (const node of file.nodesOf('TSImportEqualsDeclaration')) {
      const from = node.moduleReference;
      if (from.type === 'TSExternalModuleReference') graph.link(this.imported(from.expression), graph.cellOf(node.id));
    }
  }

  private connectCommonJs(file: SourceFile, exports: Cell): void {
    const module = this.graph.of({ kind: 'object', node: file.ast, fields: new Map([['exports', exports]]) });
    for (const node of file.nodesOf('Identifier')) {
      if (node.name !== 'exports' && node.name !== 'module') continue;
      if (!bindingOf(node)) this.graph.setCell(node, node.name === 'module' ? module : exports);
    }
  }

  /** Runs once all files are connected. A plug-in loader may load any MCP code that nothing else imports. */
  connectComputedImports(): void {
    this.graph.link(this.graph.unknown, this.computed);
    for (const [file, { exports }] of this.records)
      if (!this.importedFiles.has(file) && mentionsMcp(file)) this.graph.link(exports, this.computed);
  }

  /** Handles `require` and the helpers of compiled modules. Returns false for any other call. */
  connectCall(call: Call): boolean {
    const { graph } = this;
    const [first, second, third] = call.arguments;
    const callee = unwrap(call.callee);
    const name = callee.type === 'Identifier' ? callee.name : methodCall(call)?.name;
    if (!first || !name) return false;
    const result = graph.cellOf(call);
    if (name === 'require' && callee.type === 'Identifier') graph.link(this.imported(first), result);
    else if (INTEROP.test(name)) {
      const wrapper: ObjectValue = { kind: 'object', node: call, parents: graph.cellOf(first) };
      graph.link(graph.cellOf(first), graph.field(wrapper, 'default'));
      graph.add(result, wrapper);
    } else if (name === '__exportStar') {
      graph.link(graph.cellOf(first), graph.parentsOf(this.recordOf(call.file).object));
    } else if (/^__(awaiter|async|generator)$/.test(name) && second && isFunction(call.arguments.at(-1)!)) {
      const body = call.arguments.at(-1)!;
      // A function with default parameters has them moved into the generator, and its arguments passed along as a list.
      const outer = second?.type === 'Identifier' && second.name === 'arguments' ? enclosingFunction(call) : undefined;
      const args = outer
        ? graph.signatureOf(outer).parameters
        : name === '__generator'
          ? []
          : spreadCells(graph, graph.cellOf(second));
      invoke(graph, graph.cellOf(body), { site: call, args, result, how: 'call', receiver: graph.cellOf(first) });
    } else if (name === 'defineProperty' && third?.type === 'ObjectExpression' && textOf(callee).startsWith('Object')) {
      const [value, getter] = ['value', 'get'].map((key) => propertyOf(third, key)?.value);
      const stored = getter && isFunction(getter) ? graph.signatureOf(getter).returned : value && graph.cellOf(value);
      if (stored) graph.write(graph.cellOf(first), stringOf(second), stored);
      // On anything but a module's exports, it is also an ordinary call that changes its argument.
      return textOf(first).endsWith('exports');
    } else return false;
    return true;
  }

  private recordOf(file: SourceFile): { object: ObjectValue; exports: Cell } {
    let record = this.records.get(file);
    if (record) return record;
    const object: ObjectValue = { kind: 'object', node: file.ast };
    this.records.set(file, (record = { object, exports: this.graph.of(object) }));
    return record;
  }

  private libraryNamed(name: string): Cell {
    const { graph } = this;
    return graph.cellNamed(name, (cell) => graph.add(cell, graph.library(name)));
  }

  private imported(source: Node, runs: boolean = true): Cell {
    const specifier = stringOf(source);
    this.hasComputedImport ||= specifier === undefined;
    if (specifier === undefined) return this.computed;
    const target = this.resolve(source.file, specifier);
    if (typeof target === 'string') return this.libraryNamed(target);
    this.need(target);
    this.importedFiles.add(target);
    if (runs) this.imports.get(source.file)!.add(target);
    return target.problem ? this.graph.unknown : this.recordOf(target).exports;
  }

  private connectStatement(node: Node, module: ObjectValue): void {
    const { graph } = this;
    switch (node.type) {
      case 'ImportDeclaration':
        return this.connectImport(node);
      case 'ExportAllDeclaration': {
        const target = node.exported ? graph.field(module, exportedName(node.exported)) : graph.parentsOf(module);
        return graph.link(this.imported(node.source, node.exportKind !== 'type'), target);
      }
      case 'ExportDefaultDeclaration':
        return graph.link(graph.cellOf(node.declaration), graph.field(module, 'default'));
      case 'TSExportAssignment':
        return graph.link(graph.cellOf(node.expression), this.recordOf(node.file).exports);
      case 'ExportNamedDeclaration': {
        const source = node.source && this.imported(node.source, node.exportKind !== 'type');
        for (const { local, exported } of node.specifiers) {
          const target = graph.field(module, exportedName(exported));
          if (source) graph.read(source, exportedName(local), target);
          else graph.link(graph.cellOf(local), target);
        }
        const declared =
          node.declaration?.type === 'VariableDeclaration' ? node.declaration.declarations : [node.declaration];
        for (const identifier of declared.flatMap((each) => identifiersIn(each && 'id' in each ? each.id : null))) {
          graph.link(graph.cellOf(identifier), graph.field(module, identifier.name));
        }
      }
    }
  }

  private connectImport(node: NodeOf<'ImportDeclaration'>): void {
    const { graph } = this;
    const source = this.imported(node.source, node.importKind !== 'type');
    for (const specifier of node.specifiers) {
      const local = graph.cellOf(specifier.local);
      if (specifier.type === 'ImportNamespaceSpecifier') graph.link(source, local);
      else if (specifier.type === 'ImportSpecifier') graph.read(source, exportedName(specifier.imported), local);
      else {
        graph.read(source, 'default', local);
        // The default export of a CommonJS module is all of its exports.
        graph.watch(source, (value) => isCommonJs(value) && graph.add(local, value));
      }
    }
  }
}

function isCommonJs(value: Value): boolean {
  return 'node' in value && !value.node.file.ast.body.some(({ type }) => type.startsWith('Export'));
}
