// A statement that is a list of names from one module: an import, a re-export or a destructured `require`.
import { type Load, localOf, type Use } from '../../analysis/sdk/loads.js';
import type { SourceFile } from '../../analysis/syntax/source-file.js';
import type { Identifier, Node } from '../../analysis/syntax/nodes.js';
import { textOf } from '../../analysis/syntax/tree.js';
import { indentOf, isMultiline, styleOf } from '../edit/style.js';

export interface Item {
  module: string;
  name: string;
  /** Its name in the file, or the name that it is exported as. */
  local: string;
  isType: boolean;
  /** Missing on one that a codemod asked for. */
  use?: Use;
  variable?: Identifier | undefined;
}

/** How a statement is written, around its names and its module. */
export interface Layout {
  file: SourceFile;
  /** Up to the opening brace, from the closing brace to the module's name, and from there on. */
  head: string;
  middle: string;
  tail: string;
  isPattern: boolean;
  /** Whether the statement as a whole is `import type`. */
  isType: boolean;
  indent: string;
  padding: string;
  /** Whether its author put each name on a line although they would fit on one. */
  staysOpen: boolean;
}

export function isTypeOnly(node: Node): boolean {
  return ('importKind' in node && node.importKind === 'type') || ('exportKind' in node && node.exportKind === 'type');
}

export function itemOf(load: Load, use: Use, module: string): Item {
  const variable = localOf(use);
  const local = use.node.type === 'ExportSpecifier' ? textOf(use.node.exported) : variable!.name;
  return { module, name: use.name, local, isType: isTypeOnly(load.node) || isTypeOnly(use.node), use, variable };
}

function bracesOf({ node, uses }: Load): { open: number; close: number } {
  const { text, comments } = node.file;
  const lastEnd = uses.at(-1)!.node.end;
  let close = text.indexOf('}', lastEnd);
  for (const { start, end } of comments) if (start >= lastEnd && start < close) close = text.indexOf('}', end);
  return { open: text.indexOf('{', node.start), close };
}

export function layoutOf(load: Load): Layout {
  const { node, source, uses } = load;
  const { file } = node;
  const { open, close } = bracesOf(load);
  const isOpen = file.text.slice(open, close).includes('\n');
  const oneLine = textOf(node).replace(/\s+/g, ' ').replace(', }', ' }');
  return {
    file,
    head: file.text.slice(node.start, open),
    middle: file.text.slice(close + 1, source.start + 1),
    tail: file.text.slice(source.end - 1, node.end),
    isPattern: node.type === 'VariableDeclaration',
    isType: isTypeOnly(node),
    indent: indentOf(node),
    padding: uses[0]!.node.start === open + 1 ? '' : ' ',
    staysOpen: isOpen && uses.length > 1 && oneLine.length <= widthOf(file),
  };
}

export function newLayout(file: SourceFile, usesRequire: boolean, isType: boolean, padding: string): Layout {
  const { semicolon } = styleOf(file);
  // Compiled code, and some that is not, quotes its modules otherwise than its strings.
  const quote =
    /^(?:import .*|\} from |const .* = require\()(['"])[^'"]+\1\)?;?$/m.exec(file.text)?.[1] ?? styleOf(file).quote;
  const ends = usesRequire
    ? { head: 'const ', middle: ` = require(${quote}`, tail: `${quote})${semicolon}` }
    : { head: isType ? 'import type ' : 'import ', middle: ` from ${quote}`, tail: quote + semicolon };
  return { file, ...ends, isPattern: usesRequire, isType, indent: '', padding, staysOpen: false };
}

export function renderList(layout: Layout, items: Item[], specifier: string): string {
  const { file, head, middle, tail, indent, padding } = layout;
  const names = items.map(({ name, local, isType }) => {
    const marker = isType && !layout.isType && !layout.isPattern ? 'type ' : '';
    return marker + (name === local ? name : `${name}${layout.isPattern ? ':' : ' as'} ${local}`);
  });
  const comments = items.map(({ use }) => commentsAround(use?.node));
  const end = `}${middle}${specifier}${tail}`;
  const line = `${head}{${padding}${names.join(', ')}${padding}${end}`;
  const fits = items.length === 1 || (!layout.staysOpen && indent.length + line.length <= widthOf(file));
  if (fits && comments.every(({ above, beside }) => !above.length && !beside)) return line;
  const inner = indent + styleOf(file).indent;
  const lines = names.flatMap((name, index) => {
    const comma = index < names.length - 1 || hasTrailingCommas(file) ? ',' : '';
    return [...comments[index]!.above, name + comma + comments[index]!.beside];
  });
  return `${head}{\n${lines.map((each) => `${inner}${each}\n`).join('')}${indent}${end}`;
}

/** The comments inside the braces that belong to a name. */
function commentsAround(node: Node | undefined): { above: string[]; beside: string } {
  const found = { above: [] as string[], beside: '' };
  if (!node) return found;
  const { parent, file } = node;
  const siblings: Node[] = 'specifiers' in parent ? parent.specifiers : 'properties' in parent ? parent.properties : [];
  for (const { start, end } of file.comments) {
    if (start < parent.start || end > parent.end) continue;
    const before = siblings.findLast((each) => each.end <= start);
    const after = siblings.find((each) => each.start >= end);
    const trails = before && (!after || !file.text.slice(before.end, start).includes('\n'));
    if (trails && before === node) found.beside += ` ${file.text.slice(start, end).trimEnd()}`;
    else if (!trails && after === node) found.above.push(file.text.slice(start, end).trimEnd());
  }
  return found;
}

function hasTrailingCommas(file: SourceFile): boolean {
  const lists = [...file.nodesOf('ImportDeclaration'), ...file.nodesOf('ObjectExpression')].filter(isMultiline);
  const closings = lists.flatMap((list) => /(,?)\s*\n\s*\}( from .*)?$/.exec(textOf(list).slice(-200))?.[1] ?? []);
  return closings.filter(Boolean).length * 2 >= closings.length;
}

const WIDTHS = [80, 100, 120];
const widths = new WeakMap<SourceFile, number>();

/** The width that the file's formatter seems to keep to, going by lines that it could have broken. */
function widthOf(file: SourceFile): number {
  let width = widths.get(file);
  if (width) return width;
  const breakable = file.text.split(/\r?\n/).filter((line) => {
    // The second pattern takes quadratic time, and a generated line may be very long.
    const start = line.slice(0, 300);
    return line.length > WIDTHS[0]! && !/^\s*(\/?\*|\/\/)/.test(start) && /^[^'"`/]*(\w, \w|[({].*, )/.test(start);
  });
  const longest = breakable.reduce((most, { length }) => Math.max(most, length), 0);
  width = WIDTHS.find((each) => each >= longest) ?? longest;
  widths.set(file, width);
  return width;
}
