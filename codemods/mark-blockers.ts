// One searchable comment at each place that is left to a person. It goes when the cause has gone.
import type { SourceFile } from '../analysis/syntax/source-file.js';
import type { Node, Span } from '../analysis/syntax/nodes.js';
import { ancestors, statementOf } from '../analysis/syntax/tree.js';
import { indentOf, lineStartOf, startsLine } from './edit/style.js';
import type { Codemod } from './migration.js';

const MARKER = 'TODO(mcp-migrate)';
const MARKED_LINES = /^[ \t]*\/\/ TODO\(mcp-migrate\):.*\r?\n(?:[ \t]*\/\/ {3}\S.*\r?\n)*/gm;
const WIDTH = 100;

export const markBlockers: Codemod = ({ facts, review, edit }) => {
  const texts = new Map<Node, string>();
  for (const { node, blocks, message, remedy } of review.findings) {
    const place = blocks && remedy && !node.file.problem ? placeFor(node) : undefined;
    if (place && !texts.has(place)) texts.set(place, `${message} ${remedy}`);
  }
  for (const file of facts.project.files) {
    for (const comment of file.text.includes(MARKER) && !file.problem ? markersIn(file) : []) {
      const isAbove = (place: Node): boolean =>
        place.file === file && onlyComments(file.text.slice(comment.end, place.start));
      const place = [...texts.keys()].find((each) => each.start >= comment.end && isAbove(each));
      if (place) texts.delete(place);
      else edit.replace({ file, ...comment });
    }
  }
  for (const [place, text] of texts) edit.insertBefore(place, commentFor(text, indentOf(place)));
};

/** The nearest statement or class member that has a line to itself. */
function placeFor(node: Node): Node | undefined {
  const places = [node, ...ancestors(node)].filter((each) => each.type !== 'Program');
  return places.find((each) => (statementOf(each) === each || each.parent.type === 'ClassBody') && startsLine(each));
}

function markersIn(file: SourceFile): Span[] {
  const lines = new Set(file.comments.map(({ start }) => lineStartOf(file, start)));
  const matches = [...file.text.matchAll(MARKED_LINES)].filter(({ index }) => lines.has(index));
  return matches.map((match) => ({ start: match.index, end: match.index + match[0].length }));
}

function onlyComments(text: string): boolean {
  return text.replace(/\/\/.*|\/\*[^]*?\*\//g, '').trim() === '';
}

function commentFor(text: string, indent: string): string {
  const lines = [`// ${MARKER}:`];
  for (const word of text.split(/\s+/)) {
    if (indent.length + lines.at(-1)!.length + word.length >= WIDTH) lines.push('//  ');
    lines[lines.length - 1] += ` ${word}`;
  }
  return lines.join(`\n${indent}`);
}
