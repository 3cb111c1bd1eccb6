import { append, type SourceFile } from '../../analysis/syntax/source-file.js';
import type { Node, NodeOf } from '../../analysis/syntax/nodes.js';
import { type Edit, type Part, type Range, Rendering } from './render.js';
import { indentOf, isMultiline, lineStartOf, startsLine, styleOf } from './style.js';

export type { Part, Range } from './render.js';

/** Collects edits. A replacement names the nodes that it keeps, so codemods compose without knowing of each other. */
export class Editor {
  private readonly edits = new Map<SourceFile, Edit[]>();
  private readonly renderings = new Map<SourceFile, Rendering>();

  get files(): SourceFile[] {
    return [...this.edits.keys()];
  }

  /** With no parts, it removes. */
  replace({ file, start, end, serial }: Range, ...parts: Part[]): void {
    append(this.edits, file, { file, start, end, serial, parts });
    this.renderings.delete(file);
  }

  /** For a place between nodes. Next to a node, `wrap` stays with the node when that moves. */
  insert(file: SourceFile, offset: number, ...parts: Part[]): void {
    this.replace({ file, start: offset, end: offset }, ...parts);
  }

  wrap(node: Range, before: string, after: string = ''): void {
    this.replace(node, before, node, after);
  }

  /** Puts a statement, whose later lines are already indented, above another and its comments. */
  insertBefore(statement: Node, ...parts: Part[]): void {
    if (!startsLine(statement)) return this.replace(statement, ...parts, endOfInlineStatement(statement), statement);
    this.insert(statement.file, startWithComments(statement), indentOf(statement), ...parts, '\n');
  }

  /** Puts a statement below another and any comment on its last line. */
  insertAfter(statement: Node, ...parts: Part[]): void {
    const { file, end } = statement;
    const rest = /^[ \t]*(\/\/.*)?(?=\r?\n|$)/.exec(file.text.slice(end, end + 400));
    if (rest) this.insert(file, end + rest[0].length, '\n', indentOf(statement), ...parts);
    else this.replace(statement, statement, file.text[end - 1] === ';' ? ' ' : '; ', ...parts);
  }

  /** Removes a statement, with its lines where it has them to itself. */
  removeStatement(statement: Node, { comments = false }: { comments?: boolean } = {}): void {
    const { file, end } = statement;
    const rest = (comments ? /^[ \t]*(\/\/.*)?\r?\n/ : /^[ \t]*\r?\n/).exec(file.text.slice(end, end + 400));
    if (!rest || !startsLine(statement)) return this.replace(statement);
    const start = comments ? startWithComments(statement) : lineStartOf(file, statement.start);
    this.replace({ file, start, end: end + rest[0].length });
  }

  /** Adds a last item to an object or array literal, on a line of its own where the others have theirs. */
  addItem(literal: NodeOf<'ObjectExpression' | 'ArrayExpression'>, ...parts: Part[]): void {
    const { file, start } = literal;
    const last = (literal.type === 'ObjectExpression' ? literal.properties : literal.elements).at(-1);
    if (last) return this.replace(last, last, startsLine(last) ? `,\n${indentOf(last)}` : ', ', ...parts);
    const padding = literal.type === 'ObjectExpression' && !isMultiline(literal) ? ' ' : '';
    const comma = this.edits.get(file)?.some((edit) => edit.start === start + 1 && edit.end === start + 1);
    if (comma || !padding) this.insert(file, start + 1, comma ? ', ' : '', ...parts);
    else this.insert(file, start + 1, padding, ...parts, literal.end - start === 2 ? padding : '');
  }

  /** Takes an item out of a list, with the comma before it. The first has none. */
  removeItem(items: (Node | null)[], item: Node): void {
    const index = items.indexOf(item);
    const [previous, next] = [items[index - 1], items[index + 1]];
    if (previous) this.replace({ file: item.file, start: previous.end, end: item.end });
    else this.replace({ file: item.file, start: item.start, end: next?.start ?? item.end });
  }

  /** Whether the first character of a node is still in the file after the edits so far. */
  survives(node: Range): boolean {
    return this.renderingOf(node.file).kept.some(({ start, end }) => start <= node.start && node.start < end);
  }

  textOf(file: SourceFile): string {
    return this.renderingOf(file).text;
  }

  private renderingOf(file: SourceFile): Rendering {
    let rendering = this.renderings.get(file);
    if (!rendering) this.renderings.set(file, (rendering = new Rendering(file, this.edits.get(file) ?? [])));
    return rendering;
  }
}

function endOfInlineStatement({ file }: Node): string {
  return styleOf(file).semicolon ? ' ' : '; ';
}

/** The start of the statement's line, or of the comment lines that stand directly above it. */
function startWithComments({ file, start }: Node): number {
  let first = lineStartOf(file, start);
  for (const comment of file.comments.filter(({ end }) => end <= first).reverse()) {
    const line = lineStartOf(file, comment.start);
    const isAttached = /^[ \t]*\r?\n$/.test(file.text.slice(comment.end, first));
    if (!isAttached || file.text.slice(line, comment.start).trim() || file.text.startsWith('#!', comment.start)) break;
    first = line;
  }
  return first;
}
