// Where a linter checks the order of imports, those that were added or renamed go to their place in it.
import { compareNames } from '../../analysis/project/compare-names.js';
import { dependencyNames } from '../../analysis/project/manifest.js';
import { foldersUp, isInside } from '../../analysis/project/paths.js';
import type { Project } from '../../analysis/project/project.js';
import { RUNTIME_FOLDER } from '../../analysis/project/runtime-home.js';
import { SourceFile } from '../../analysis/syntax/source-file.js';
import type { NodeOf } from '../../analysis/syntax/nodes.js';
import { stringOf, textOf } from '../../analysis/syntax/tree.js';

type Import = NodeOf<'ImportDeclaration'>;

const SORTER = /^@biomejs\/biome$|^ultracite$|import-sort|(sort|organize)-imports|perfectionist/;
/** Built-ins come first, then packages, aliases and paths. */
const KINDS = [/^(node|bun):/, /^@?\w/, /^[^.]/, /^/];

export function keepImportsSorted(project: Project, original: SourceFile, text: string): string {
  if (!hasSorter(project, original) || !runsIn(original).every(isSorted)) return text;
  let result = text;
  for (const run of runsIn(new SourceFile(original.path, original.name, text)).reverse()) {
    // Only ours may move: loading them has no effect that another module could depend on.
    if (!isSorted(run.filter((each) => !isOurs(each)))) continue;
    const sorted = run.toSorted((a, b) => compareSources(a, b) || (isOurs(a) ? typesFirst(a, b) : 0));
    const lines = sorted.map((each) => (isOurs(each) ? withSortedNames(each) : textOf(each)));
    const lineEnd = text.slice(run[0]!.end, run[1]?.start ?? 0);
    result = result.slice(0, run[0]!.start) + lines.join(lineEnd) + result.slice(run.at(-1)!.end);
  }
  return result;
}

function hasSorter(project: Project, file: SourceFile): boolean {
  const { layout } = project;
  const { dir } = project.packageOf(file);
  const homes = foldersUp(dir).filter((each) => isInside(each, layout.workspaceOf(dir)?.dir ?? dir));
  const manifests = homes.flatMap((each) => layout.manifestIn(each) ?? []);
  return manifests.flatMap(({ manifest }) => dependencyNames(manifest)).some((name) => SORTER.test(name));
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

function isSorted(run: Import[]): boolean {
  return run.every((each, index) => index === 0 || compareSources(run[index - 1]!, each) <= 0);
}

function compareSources(first: Import, second: Import): number {
  const [a, b] = [stringOf(first.source)!, stringOf(second.source)!];
  const kindOf = (specifier: string): number => KINDS.findIndex((kind) => kind.test(specifier));
  // A folder sorts before a longer name that starts with it.
  const keyOf = (specifier: string): string => specifier.toLowerCase().replace(/(?<=\w)\//g, ' ');
  return kindOf(a) - kindOf(b) || compare(keyOf(a), keyOf(b));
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
