import type { SourceFile } from '../../analysis/syntax/source-file.js';
import type { Node } from '../../analysis/syntax/nodes.js';

/** How a file is written, for new code to follow. */
export interface Style {
  quote: "'" | '"';
  /** `;` or nothing. */
  semicolon: string;
  /** One level. */
  indent: string;
  eol: '\n' | '\r\n';
  /** Whether it writes `{a}` for `{ a }`. */
  hasTightBraces: boolean;
}

const styles = new WeakMap<SourceFile, Style>();
const isMajority = (votes: boolean[]): boolean => votes.filter(Boolean).length * 2 > votes.length;

export function styleOf(file: SourceFile): Style {
  let style = styles.get(file);
  if (style) return style;
  const { text } = file;
  const strings = file
    .nodesOf('Literal')
    .filter((node) => typeof node.value === 'string' && node.parent.type !== 'JSXAttribute');
  const statements = (['ImportDeclaration', 'ExpressionStatement', 'ReturnStatement', 'VariableDeclaration'] as const)
    .flatMap((type): Node[] => file.nodesOf(type))
    .filter(({ parent }) => !parent.type.startsWith('For'));
  const braced = [...file.nodesOf('ImportDeclaration'), ...file.nodesOf('ObjectExpression')];
  const afterBraces = braced.flatMap(
    ({ start }) => /^(?:import [^{'"]*)?\{([ \w])/.exec(text.slice(start, start + 60))?.[1] ?? [],
  );
  style = {
    quote: isMajority(strings.map(({ start }) => text[start] === '"')) ? '"' : "'",
    semicolon: isMajority(statements.map(({ end }) => text[end - 1] !== ';')) ? '' : ';',
    indent: indentUnitOf(file),
    eol: /^[^\n]*\r\n/.test(text) ? '\r\n' : '\n',
    hasTightBraces: isMajority(afterBraces.map((character) => character !== ' ')),
  };
  styles.set(file, style);
  return style;
}

function indentUnitOf(file: SourceFile): string {
  const nested = [
    ...file.nodesOf('BlockStatement').map(({ body }) => body[0]),
    ...file.nodesOf('ObjectExpression').map(({ properties }) => properties[0]),
  ];
  for (const node of nested) {
    const step = node && startsLine(node) ? indentOf(node).slice(indentOf(node.parent).length) : '';
    if (step) return step;
  }
  return '  ';
}

export function lineStartOf(file: SourceFile, offset: number): number {
  const start = offset === 0 ? 0 : file.text.lastIndexOf('\n', offset - 1) + 1;
  return start === 0 && file.text.startsWith('\uFEFF') ? 1 : start;
}

/** The white space at the start of the node's first line. */
export function indentOf(node: Node): string {
  return /^[ \t]*/.exec(node.file.text.slice(lineStartOf(node.file, node.start), node.start))![0];
}

export function startsLine(node: Node): boolean {
  return lineStartOf(node.file, node.start) + indentOf(node).length === node.start;
}

export function isMultiline(node: Node): boolean {
  return node.file.text.slice(node.start, node.end).includes('\n');
}

/** A string literal in the file's quotes. */
export function quoted(file: SourceFile, value: string): string {
  const json = JSON.stringify(value);
  return styleOf(file).quote === '"' ? json : `'${json.slice(1, -1).replaceAll('\\"', '"').replaceAll("'", "\\'")}'`;
}
