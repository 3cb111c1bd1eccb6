import { mentionsMcp } from './relevance.js';
import { append, type SourceFile } from '../syntax/source-file.js';
import type { ClassNode, FunctionNode, Node } from '../syntax/nodes.js';
import { bindingOf } from '../syntax/scope.js';
import { type Body, closest, isClass, isFunction, operandOf } from '../syntax/tree.js';
import { Heap } from './heap.js';
import { alternativesOf, returnedExpressions, unchangedParameterIndex } from './returns.js';
import { Cell, Rank } from './solver.js';
import { type ClassValue, type Edge, type External, GLOBAL, type ObjectValue, type Value } from './values.js';

/** A class that is made in more places, such as an error, has one instance for the rest. */
const MOST_INSTANCE_SITES = 24;

export const NONE: readonly never[] = [];

export const isMadeOften = ({ sites }: ClassValue): boolean => sites > MOST_INSTANCE_SITES;

/** The cells that a function's callers and its body share. */
export interface Signature {
  value: Value;
  parameters: Cell[];
  /** The list behind `...rest`, which keeps positions. */
  rest: ObjectValue | undefined;
  /** What it returns, other than the parameters in `passedBack`. */
  returned: Cell;
  /** The parameters that it returns unchanged. Each caller gets its own argument back, and not those of the others. */
  passedBack: number[];
  self: Cell;
}

/** Which cell stands for which piece of syntax, and the calls found so far. */
export class Graph extends Heap {
  readonly edgesFrom = new Map<Node, Edge[]>();
  readonly edgesTo = new Map<Body, Edge[]>();
  /** Calls by the library values that they may call. */
  readonly libraryCalls: { site: Node; callee: External }[] = [];
  readonly callsByLibrary = new Map<string, { site: Node; callee: External }[]>();
  /** Library calls that return a wrapper of the function that they are given, which is then called. */
  readonly wrappers = new Set<Node>();
  /** Steps that need to know what a cell lacks, and so wait until the rest is solved. */
  readonly deferred: (() => void)[] = [];
  /** For the cells that a returned value passes without a link: where a type that is declared for one has to go too. */
  readonly returnedThrough = new Map<Cell, Cell>();
  private readonly cells = new Map<SourceFile, (Cell | undefined)[]>();
  private readonly signatures = new Map<FunctionNode, Signature>();
  private readonly classes = new Map<ClassNode, ClassValue>();
  private readonly named = new Map<string, Cell>();

  cellOf(node: Node): Cell {
    return (this.cellsOf(node.file)[node.serial] ??= this.sharedCell(node) ?? new Cell());
  }

  /** As `cellOf(node).values`, but it makes no cell for a node that has none. */
  valuesOf(node: Node): readonly Value[] {
    const cells = this.cellsOf(node.file);
    const { serial } = node;
    return (cells[serial] ??= this.sharedCell(node))?.values ?? NONE;
  }

  setCell(node: Node, cell: Cell): void {
    this.cellsOf(node.file)[node.serial] = cell;
  }

  /** A cell that belongs to a name across the project. */
  cellNamed(name: string, fill?: (cell: Cell) => void): Cell {
    let cell = this.named.get(name);
    if (cell) return cell;
    this.named.set(name, (cell = new Cell()));
    fill?.(cell);
    return cell;
  }

  signatureOf(node: FunctionNode): Signature {
    let signature = this.signatures.get(node);
    if (signature) return signature;
    const declared = node.params.filter((each) => !(each.type === 'Identifier' && each.name === 'this'));
    const last = declared.at(-1);
    const rest = last?.type === 'RestElement' ? this.list(last) : undefined;
    const parameters = (rest ? declared.slice(0, -1) : declared).map((each) => this.cellOf(each));
    if (rest) this.add(this.cellOf(last!), rest);
    // A function beside MCP code may be a handler, which must not be lost in a crowd.
    const rank = mentionsMcp(node.file) ? Rank.Sdk : Rank.Code;
    signature = {
      value: { kind: 'function', node, rank },
      parameters,
      rest,
      returned: new Cell(),
      passedBack: [],
      self: new Cell(),
    };
    this.signatures.set(node, signature);
    const expressions = [...returnedExpressions(node)];
    for (const expression of expressions) {
      const alternatives = alternativesOf(expression);
      const index = unchangedParameterIndex(expression, node, declared);
      expressions.push(...alternatives);
      if (index !== -1) signature.passedBack.push(index);
      if (index !== -1 || alternatives.length) this.returnedThrough.set(this.cellOf(expression), signature.returned);
      else this.link(this.cellOf(expression), signature.returned);
    }
    return signature;
  }

  classOf(node: ClassNode): ClassValue {
    let value = this.classes.get(node);
    if (value) return value;
    const prototype: ObjectValue = { kind: 'object', node: node.body };
    value = { kind: 'class', node, prototype, typical: prototype, self: new Cell(), sites: 0 };
    prototype.class = value;
    value.typical = this.instantiate(value, node);
    this.classes.set(node, value);
    return value;
  }

  instantiate(of: ClassValue, site: Node): ObjectValue {
    if (++of.sites > MOST_INSTANCE_SITES) return of.typical;
    const instance: ObjectValue = { kind: 'object', node: site, class: of, parents: this.of(of.prototype) };
    this.add(of.self, instance);
    return instance;
  }

  addEdge(edge: Edge): void {
    const known = this.edgesFrom.get(edge.site);
    if (known?.some(({ target, how }) => target === edge.target && how === edge.how)) return;
    append(this.edgesFrom, edge.site, edge);
    append(this.edgesTo, edge.target, edge);
  }

  protected runGetter(getter: Node, site: Node | undefined, result: Cell): void {
    if (!isFunction(getter)) return;
    if (site) this.addEdge({ site, target: getter, how: 'call' });
    this.link(this.signatureOf(getter).returned, result);
  }

  private cellsOf(file: SourceFile): (Cell | undefined)[] {
    let cells = this.cells.get(file);
    if (!cells) this.cells.set(file, (cells = new Array(file.nodes.length)));
    return cells;
  }

  /** Most nodes need no cell of their own. */
  private sharedCell(node: Node): Cell | undefined {
    switch (node.type) {
      case 'Identifier': {
        const binding = bindingOf(node);
        if (!binding) return this.globalNamed(node.name);
        return binding.identifier === node ? undefined : this.cellOf(binding.identifier);
      }
      case 'ThisExpression':
        return this.thisAt(node);
      case 'AwaitExpression':
        return this.cellOf(node.argument);
      case 'AssignmentExpression':
        return node.operator === '=' ? this.cellOf(node.right) : undefined;
      case 'SequenceExpression':
        return this.cellOf(node.expressions.at(-1)!);
      case 'BinaryExpression':
      case 'UpdateExpression':
        return this.data;
      case 'ChainExpression':
      case 'TSNonNullExpression':
      case 'TSSatisfiesExpression':
      case 'TSInstantiationExpression':
        return this.cellOf(operandOf(node)!);
      case 'Literal':
      case 'TemplateLiteral':
      case 'UnaryExpression':
        return this.literal(node);
      default:
        return undefined;
    }
  }

  private literal(node: Node): Cell | undefined {
    let value: unknown;
    if (node.type === 'Literal') value = node.raw === 'null' ? null : node.value;
    else if (node.type === 'TemplateLiteral' && !node.expressions.length) value = node.quasis[0]!.value.cooked;
    else if (node.type === 'UnaryExpression' && node.operator === 'void') value = null;
    else if (node.type === 'UnaryExpression' && node.operator === '-' && node.argument.type === 'Literal') {
      value = -Number(node.argument.value);
    }
    if (value === null) return undefined;
    return isProtocolConstant(value) ? this.of({ kind: 'constant', node, value }) : this.data;
  }

  private globalNamed(name: string): Cell | undefined {
    if (name === 'undefined') return undefined;
    if (name === 'arguments') return this.unknown;
    return this.cellNamed(`global ${name}`, (cell) => {
      const root = this.library(GLOBAL);
      this.link(this.field(root, name), cell);
      if (name in globalThis) return this.add(cell, this.member(root, name));
      this.deferred.push(() => cell.values.length || this.add(cell, this.member(root, name)));
    });
  }

  private thisAt(node: Node): Cell | undefined {
    const owner = closest(node, (each) => {
      return each.parent?.type === 'ClassBody' || (isFunction(each) && each.type !== 'ArrowFunctionExpression');
    });
    if (!owner) return undefined;
    const member = owner.parent.type === 'MethodDefinition' ? owner.parent : owner;
    if (isFunction(member)) return this.signatureOf(member).self;
    const value = this.classOf(closest(member, isClass)!);
    return member.type === 'StaticBlock' || ('static' in member && member.static) ? this.of(value) : value.self;
  }
}

const PROTOCOL_STRING =
  /^((tools|prompts|resources|roots|sampling|elicitation|notifications|logging|completion|tasks|subscriptions|server)\/[\w/]+|initialize|ping|mcp-[a-z-]+-(id|version)|mcp-(method|name))$/i;

function isProtocolConstant(value: unknown): value is string | number {
  if (typeof value === 'number') return value <= -32000 && value >= -32768;
  return typeof value === 'string' && value.length < 48 && PROTOCOL_STRING.test(value);
}
