// Where a linter checks the order of imports, those that were added or renamed go to their place in it.
import { isBuiltin } from 'node:module';
import { compareNames } from '../../analysis/project/compare-names.js';
import type { Project } from '../../analysis/project/project.js';
import { RUNTIME_FOLDER } from '../../analysis/project/runtime-home.js';
import { SourceFile } from '../../analysis/syntax/source-file.js';
import type { NodeOf } from '../../analysis/syntax/nodes.js';
import { stringOf, textOf } from '../../analysis/syntax/tree.js';
import { type OrderRules, orderRulesOf } from './order-rules.js';

type Import = NodeOf<'ImportDeclaration'>;
type Order = (first: Import, second: Import) => number;

/** Built-ins come first, then packages, aliases, paths that lead up, and other paths. */
const KINDS = [/^(node|bun):/, /^@?\w/, /^[^.]/, /^\.\./, /^/];
const PARENT = 3;
/** Linters differ on whether a bare `path` counts as a package or as a built-in. */
const ORDERS: Order[] = [compareSources, (a, b) => builtInsFirst(a, b) || compareSources(a, b)];

export function keepImportsSorted(project: Project, original: SourceFile, edited: string): string {
  const rules = orderRulesOf(project, project.packageOf(original));
  if (!rules) return edited;
  const text = withRuntimeInItsGroup(original, edited, rules);
  const order = ORDERS.find((each) => runsIn(original).every((run) => isSorted(run, each)));
  if (!order) return text;
  let result = text;
  for (const run of runsIn(new SourceFile(original.path, original.name, text)).reverse()) {
    // Only ours may move: loading them has no effect that another module could depend on.
    if (
      !isSorted(
        run.filter((each) => !isOurs(each)),
        order,
      )
    )
      continue;
    const sorted = run.toSorted((a, b) => order(a, b) || (isOurs(a) ? typesFirst(a, b) : 0));
    const lines = sorted.map((each) => (isOurs(each) ? withSortedNames(each) : textOf(each)));
    const lineEnd = text.slice(run[0]!.end, run[1]?.start ?? 0);
    result = result.slice(0, run[0]!.start) + lines.join(lineEnd) + result.slice(run.at(-1)!.end);
  }
  return result;
}

/** Moves a new import of the runtime among those of its kind, or into a group of its own. */
function withRuntimeInItsGroup(original: SourceFile, text: string, rules: OrderRules): string {
  if (!text.includes(RUNTIME_FOLDER)) return text;
  const file = new SourceFile(original.path, original.name, text);
  const isRuntime = (node: Import): boolean => stringOf(node.source)!.includes(`/${RUNTIME_FOLDER}/`);
  if (file.problem || original.nodesOf('ImportDeclaration').some(isRuntime)) return text;
  const ours = file.nodesOf('ImportDeclaration').filter(isRuntime);
  const [first, last] = [ours[0], ours.at(-1)];
  if (!first || !last) return text;
  // It was added below the others, and must not come to load before a statement or an import for its effect.
  const above = file.ast.body.filter(({ end }) => end <= first.start);
  const barrier = above.findLastIndex((node) => node.type !== 'ImportDeclaration' || !node.specifiers.length);
  const others = above.slice(barrier + 1).filter((node) => node.type === 'ImportDeclaration');
  const rank = rankOf(first);
  const nextIndex = others.findIndex((node) => rankOf(node) > rank);
  const earlier = nextIndex < 0 ? others : others.slice(0, nextIndex);
  const anchor = earlier.findLast((node) => rankOf(node) === rank) ?? earlier.at(-1);
  if (!anchor) return text;

  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
  const endOfLine = (node: Import): number => text.indexOf('\n', node.end) + 1;
  const groupOf = (node: Import): number => Math.min(rankOf(node), rules.separatesParents ? Infinity : PARENT);
  const next = others[nextIndex];
  const isAlone = rules.separatesGroups && groupOf(anchor) !== groupOf(first);
  const joinsNext = isAlone && next && groupOf(next) === groupOf(first);
  const place = joinsNext ? next.start : endOfLine(anchor);
  const lines = text.slice(first.start, endOfLine(last));
  const moved = isAlone && !joinsNext ? lineEnd + lines : lines;
  if (!lines || place > first.start) return text;
  return text.slice(0, place) + moved + text.slice(place, first.start) + text.slice(endOfLine(last));
}

function rankOf({ source }: Import): number {
  const specifier = stringOf(source)!;
  return KINDS.findIndex((kind) => kind.test(specifier));
}

/** Imports on neighbouring lines. A comment, a blank line or an import for its effect ends a run. */
function runsIn(file: SourceFile): Import[][] {
  const runs: Import[][] = [];
  for (const node of file.problem ? [] : file.nodesOf('ImportDeclaration')) {
    if (!node.specifiers.length || /^[ \t]*\/[/*]/.test(file.text.slice(node.end, node.end + 20))) continue;
    const last = runs.at(-1)?.at(-1);
    if (last && /^\r?\n$/.test(file.text.slice(last.end, node.start))) runs.at(-1)!.push(node);
    else runs.push([node]);
  }
  return runs;
}

function isOurs({ source }: Import): boolean {
  const value = stringOf(source)!;
  return (
    value.startsWith('@modelcontextprotocol/') || value.includes(`/${RUNTIME_FOLDER}/`) || /^zod(\/|$)/.test(value)
  );
}

function isSorted(run: Import[], order: Order): boolean {
  return run.every((each, index) => index === 0 || order(run[index - 1]!, each) <= 0);
}

function compareSources(first: Import, second: Import): number {
  const [a, b] = [stringOf(first.source)!, stringOf(second.source)!];
  // A folder sorts before a longer name that starts with it.
  const keyOf = (specifier: string): string => specifier.toLowerCase().replace(/(?<=\w)\//g, ' ');
  return rankOf(first) - rankOf(second) || compare(keyOf(a), keyOf(b));
}

function builtInsFirst(a: Import, b: Import): number {
  return Number(isBuiltin(stringOf(b.source)!)) - Number(isBuiltin(stringOf(a.source)!));
}

function typesFirst(a: Import, b: Import): number {
  return Number(b.importKind === 'type') - Number(a.importKind === 'type');
}

function compare(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

function withSortedNames(node: Import): string {
  const { file, specifiers } = node;
  const hasComments = file.comments.some(({ start }) => start > node.start && start < node.end);
  if (hasComments || specifiers.some(({ type }) => type !== 'ImportSpecifier')) return textOf(node);
  const nameOf = (specifier: Import['specifiers'][number]): string => textOf(specifier).replace(/^type\s+/, '');
  const sorted = specifiers.toSorted((a, b) => compareNames(nameOf(a), nameOf(b), { caseFirst: 'upper' }));
  const pieces = specifiers.map(({ start }, index) => {
    return file.text.slice(specifiers[index - 1]?.end ?? node.start, start) + textOf(sorted[index]!);
  });
  return pieces.join('') + file.text.slice(specifiers.at(-1)!.end, node.end);
}
