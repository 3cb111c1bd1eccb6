// Removes and moves whole statements. Each is taken with the line break, blank lines and comments above it,
// so that edits to neighbours never overlap.
import type { SourceFile } from '../../analysis/source-file.js';
import type { Node } from '../../analysis/syntax/nodes.js';
import { descendants } from '../../analysis/syntax/tree.js';
import type { Editor, Part, Range } from '../edit/editor.js';
import { indentOf, lineStartOf, startsLine, styleOf } from '../edit/style.js';

export function siblingsOf({ parent }: Node): Node[] {
  if (parent.type === 'SwitchCase') return parent.consequent;
  return 'body' in parent && Array.isArray(parent.body)
    ? parent.body
    : descendants(parent).filter((each) => each.parent === parent);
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
  return { file, start, end: endOfLine(file, statement.end) };
}

/** The blank lines at the start of a statement's lines. */
export function gapAbove(statement: Node): Range | undefined {
  const { file, start } = linesOf(statement);
  const gap = /^(\r?\n[ \t]*)+(?=\r?\n)/.exec(file.text.slice(start, statement.start));
  return gap ? { file, start, end: start + gap[0].length } : undefined;
}

/** The comment lines above a statement, with the line break before them. */
export function commentsAbove(statement: Node): Range {
  const { file, start } = linesOf(statement);
  const from = gapAbove(statement)?.end ?? start;
  const lineBreak = lineStartOf(file, statement.start) - styleOf(file).eol.length;
  return { file, start: from, end: startsLine(statement) ? Math.max(from, lineBreak) : from };
}

/** These neighbouring statements at another indentation, each on a line of its own. */
export function movedTo(indent: string, statements: Node[]): Part {
  const [first] = statements;
  const lines = { ...linesOf(first!), end: linesOf(statements.at(-1)!).end };
  if (startsLine(first!) && lines.start < first!.start) return { parts: [lines], from: indentOf(first!), to: indent };
  return { parts: [`\n${indentOf(first!)}`, { ...lines, start: first!.start }], from: indentOf(first!), to: indent };
}

/** At the top level, imports are edited by whole lines, so statements have to be too. */
export function removeTopLevel(edit: Editor, statement: Node, removed: Set<Node>): void {
  const { file } = statement;
  const lines = linesOf(statement);
  if (!startsLine(statement) || !/^\r?\n/.test(file.text.slice(lines.end, lines.end + 2)))
    return edit.replace(statement);
  const siblings = siblingsOf(statement);
  const next = siblings[siblings.indexOf(statement) + 1];
  const { eol } = styleOf(file);
  // A paragraph that goes whole takes one of the blank lines around it along.
  const before = siblings.slice(0, siblings.indexOf(statement) + 1);
  const opener = before.findLast((each) => !removed.has(each) || gapAbove(each));
  const isWhole = opener && removed.has(opener) && next && gapAbove(next);
  edit.removeStatement(statement, { comments: true });
  if (isWhole) edit.replace({ file, start: lines.end + eol.length, end: lines.end + 2 * eol.length });
}
