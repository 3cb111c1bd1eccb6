// Removes and moves whole statements. Each is taken with the line break, blank lines and comments above it,
// so that edits to neighbours never overlap.
import { childrenOf } from '../../analysis/http/syntax.js';
import type { SourceFile } from '../../analysis/syntax/source-file.js';
import type { Node } from '../../analysis/syntax/nodes.js';
import { textOf } from '../../analysis/syntax/tree.js';
import type { Editor, Part, Range } from '../edit/editor.js';
import { indentOf, lineStartOf, startsLine } from '../edit/style.js';

export function siblingsOf({ parent }: Node): Node[] {
  return parent.type === 'SwitchCase' ? parent.consequent : childrenOf(parent);
}

/** Past a comment that ends the line. */
function endOfLine(file: SourceFile, offset: number): number {
  return offset + (/^[ \t]*(\/\/[^\r\n]*)?(?=\r?\n|$)/.exec(file.text.slice(offset, offset + 400))?.[0].length ?? 0);
}

export function linesOf(statement: Node): Range {
  const { file, parent } = statement;
  const previous = siblingsOf(statement).findLast((each) => each.end <= statement.start);
  const opening = /^(BlockStatement|ClassBody)$/.test(parent.type) ? parent.start + 1 : statement.start;
  const start = previous || opening < statement.start ? endOfLine(file, previous?.end ?? opening) : opening;
  return { file, start, end: endOfLine(file, statement.end), serial: statement.serial - 1 };
}

/** The blank lines at the start of a statement's lines. */
export function gapAbove(statement: Node): Range | undefined {
  const { file, start } = linesOf(statement);
  const gap = /^(\r?\n[ \t]*)+(?=\r?\n)/.exec(file.text.slice(start, statement.start));
  return gap ? { file, start, end: start + gap[0].length } : undefined;
}

/** The comment lines above a statement. */
export function commentsAbove(statement: Node): Range {
  const { file, start } = linesOf(statement);
  const end = lineStartOf(file, statement.start);
  const first = file.comments.find((comment) => comment.start > start && comment.end <= end);
  return { file, start: first ? lineStartOf(file, first.start) : end, end };
}

/** These neighbouring statements at another indentation, each on a line of its own. */
export function movedTo(indent: string, statements: Node[]): Part {
  const [first] = statements;
  const lines = { ...linesOf(first!), end: linesOf(statements.at(-1)!).end };
  if (startsLine(first!) && lines.start < first!.start) return { parts: [lines], from: indentOf(first!), to: indent };
  // The space before the first is kept, since edits of that statement start there.
  const space = first!.file.text.slice(lines.start, first!.start);
  const margin = indent.endsWith(space) ? indent.slice(0, indent.length - space.length) : indent;
  return { parts: [`\n${margin}`, { parts: [lines], from: indentOf(first!), to: indent }], from: '', to: '' };
}

/** Whether the statement is the first after the imports, which are edited with the line breaks that end them. */
export function followsImports(statement: Node): boolean {
  const previous = siblingsOf(statement).findLast((each) => each.end <= statement.start);
  const isImport = previous && (previous.type === 'ImportDeclaration' || /\brequire\(/.test(textOf(previous)));
  return statement.parent.type === 'Program' && (!previous || Boolean(isImport));
}

/** Takes a statement out of its place. Parts that name its lines still get it. */
export function cut(edit: Editor, statement: Node, ...parts: Part[]): void {
  const lines = linesOf(statement);
  const lineBreak = followsImports(statement)
    ? (/^\r?\n/.exec(statement.file.text.slice(lines.start, statement.start))?.[0] ?? '')
    : '';
  edit.replace({ ...lines, start: lines.start + lineBreak.length }, ...parts);
}

/** Moves a statement's lines into a part, and leaves `rest` in their place. */
export function move(edit: Editor, statement: Node, indent: string, ...rest: Part[]): Part {
  const lines = linesOf(statement);
  edit.replace({ ...lines, serial: lines.serial! - 1 }, ...rest);
  return movedTo(indent, [statement]);
}

/** Puts a blank line above a statement that becomes a function. */
export function separate(edit: Editor, statement: Node): void {
  const lines = linesOf(statement);
  const isFirst = siblingsOf(statement)[0] === statement || followsImports(statement);
  if (!isFirst && !gapAbove(statement) && startsLine(statement)) edit.replace(lines, '\n', lines);
}
