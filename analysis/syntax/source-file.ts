import { type Comment, type ParseResult, parseSync, rawTransferSupported, visitorKeys } from 'oxc-parser';
import { nestingRefusal } from './nesting.js';
import type { Identifier, Node, NodeOf, NodeType } from './nodes.js';

export interface Problem {
  message: string;
  offset: number;
  /** The file is past a limit or in another encoding, and may well be valid. */
  isRefusal: boolean;
}

interface Tree {
  ast: NodeOf<'Program'>;
  comments: Comment[];
  problem: Problem | undefined;
  /** Every node, in pre-order. */
  nodes: Node[];
  byType: Map<string, Node[]>;
  /** By a node's serial, that of the first node after it and all that is in it. */
  ends: Int32Array;
}

/**
 * Above this, the parser hands its tree over in memory and not as JSON, which is twenty times the size of the source.
 * Setting that up costs a full garbage collection, so smaller files are faster without it.
 */
const LARGE_FILE = 200_000;

const TEST_PATH = /(^|\/)(tests?|__tests__|__mocks__|e2e)\/|[._-](test|spec|e2e)(\.\w+)?\.[cm]?[jt]sx?$/;

/** One source file. It is parsed on first use, so filter by `text` first. */
export class SourceFile {
  /** As saved, but with `\n` in a file whose lines all end in `\r` alone. Offsets are the same in both. */
  readonly text: string;
  readonly isTypeScript: boolean;
  readonly isTest: boolean;
  #tree: Tree | undefined;
  #lineStarts: number[] | undefined;
  #identifiers: Map<string, Identifier[]> | undefined;

  /**
   * @param path absolute
   * @param name relative to the file's package, with forward slashes
   * @param savedText as on disk, BOM included
   * @param refusal why the file cannot be analysed or edited, where that is known before parsing
   */
  constructor(
    readonly path: string,
    readonly name: string,
    readonly savedText: string,
    private readonly refusal?: string,
  ) {
    this.text = savedText.includes('\n') ? savedText : savedText.replaceAll('\r', '\n');
    this.isTypeScript = /\.[cm]?tsx?$/.test(path);
    this.isTest = TEST_PATH.test(name);
  }

  get ast(): NodeOf<'Program'> {
    return this.tree.ast;
  }

  get comments(): Comment[] {
    return this.tree.comments;
  }

  /** Why the file cannot be read as code. Its tree is then empty. */
  get problem(): Problem | undefined {
    return this.tree.problem;
  }

  get nodes(): Node[] {
    return this.tree.nodes;
  }

  nodesOf<Type extends NodeType>(type: Type): NodeOf<Type>[] {
    return (this.tree.byType.get(type) ?? []) as NodeOf<Type>[];
  }

  /** The serial of the first node that comes after this one and all that is in it. */
  endOf(serial: number): number {
    return this.tree.ends[serial]!;
  }

  /** Every identifier with this name, whatever its role. */
  identifiersNamed(name: string): Identifier[] {
    if (!this.#identifiers) {
      this.#identifiers = new Map();
      for (const node of this.nodesOf('Identifier')) append(this.#identifiers, node.name, node);
    }
    return this.#identifiers.get(name) ?? [];
  }

  /** Both start at 1. */
  positionOf(offset: number): { line: number; column: number } {
    const first = this.text.startsWith('\uFEFF') ? 1 : 0;
    this.#lineStarts ??= [first, ...Array.from(this.text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
    let index = 0;
    for (let end = this.#lineStarts.length; end - index > 1;) {
      const middle = (index + end) >> 1;
      if (this.#lineStarts[middle]! <= offset) index = middle;
      else end = middle;
    }
    return { line: index + 1, column: Math.max(offset - this.#lineStarts[index]!, 0) + 1 };
  }

  /** An edited `text`, with the line ends that the file is saved with. */
  asSaved(text: string): string {
    return this.text === this.savedText ? text : text.replaceAll('\n', '\r');
  }

  /** Why another text for this file would not parse. No tree is built, which is most of the cost. */
  problemWith(text: string): Problem | undefined {
    return problemIn(this.runParser(text, false));
  }

  private parseText(text: string): ParseResult {
    try {
      return this.runParser(text, text.length > LARGE_FILE && rawTransferSupported());
    } catch (error) {
      // Raw transfer builds the tree by recursion, which a long chain of operators is too much for.
      if (error instanceof RangeError) return this.runParser(text, false);
      throw error;
    }
  }

  private runParser(text: string, rawTransfer: boolean): ParseResult {
    const lang = this.isTypeScript ? undefined : 'jsx';
    // A shebang only parses at offset 0, so a BOM before one is read as part of a comment of the same length.
    return parseSync(this.path, text.replace(/^\uFEFF#!/, ' //'), {
      astType: 'ts',
      preserveParens: false,
      lang,
      rawTransfer,
    });
  }

  private get tree(): Tree {
    return (this.#tree ??= this.parse());
  }

  private parse(): Tree {
    const refusal = this.refusal ?? nestingRefusal(this.text);
    const parsed = this.parseText(refusal ? '' : this.text);
    const problem = refusal ? { message: refusal, offset: 0, isRefusal: true } : problemIn(parsed);
    const ast = (problem ? parseSync('empty.ts', '') : parsed).program as unknown as NodeOf<'Program'>;
    return { ast, comments: problem ? [] : parsed.comments, problem, ...this.index(ast) };
  }

  /** A loop rather than recursion, so that a long chain of calls cannot overflow the stack. */
  private index(ast: Node): Pick<Tree, 'nodes' | 'byType' | 'ends'> {
    const nodes: Node[] = [];
    const byType = new Map<string, Node[]>();
    const parents: number[] = [];
    const pending = [ast];
    const pendingParents = [-1];
    for (let node; (node = pending.pop());) {
      const serial = nodes.push(node) - 1;
      const parent = pendingParents.pop()!;
      const { type, keys } = shapeOf(node.type);
      parents.push(parent);
      (node as { type: string }).type = type;
      if (parent >= 0) node.parent = nodes[parent]!;
      node.file = this;
      node.serial = serial;
      append(byType, type, node);
      const fields = node as unknown as Record<string, Node | (Node | null)[] | null>;
      for (let key = keys.length - 1; key >= 0; key--) {
        const child = fields[keys[key]!];
        if (Array.isArray(child)) {
          if (!child.length) fields[keys[key]!] = NO_CHILDREN;
          for (let index = child.length - 1; index >= 0; index--) if (child[index]) pending.push(child[index]!);
        } else if (child) pending.push(child);
      }
      while (pendingParents.length < pending.length) pendingParents.push(serial);
    }
    return { nodes, byType, ends: endsOf(parents) };
  }
}

/** Each identifier would otherwise keep an empty list of decorators of its own. */
const NO_CHILDREN: Node[] = [];

/** One string for each type, since JSON gives every node its own copy, which is slower to compare. */
const SHAPES = new Map(Object.entries(visitorKeys).map(([type, keys]) => [type, { type, keys }]));

function shapeOf(type: string): { type: string; keys: readonly string[] } {
  return SHAPES.get(type) ?? { type, keys: [] };
}

function endsOf(parents: number[]): Int32Array {
  const ends = new Int32Array(parents.length);
  for (let serial = parents.length - 1; serial >= 0; serial--) {
    ends[serial] ||= serial + 1;
    if (serial > 0) ends[parents[serial]!] ||= ends[serial]!;
  }
  return ends;
}

function problemIn({ errors }: ParseResult): Problem | undefined {
  const error = errors.find(({ severity }) => severity === 'Error');
  return error && { message: error.message, offset: error.labels[0]?.start ?? 0, isRefusal: false };
}

export function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

export function groupBy<Item, Key>(items: Item[], keyOf: (item: Item) => Key): [Key, Item[]][] {
  const groups = new Map<Key, Item[]>();
  for (const item of items) append(groups, keyOf(item), item);
  return [...groups];
}
