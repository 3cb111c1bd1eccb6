// Where a linter keeps the keys of objects sorted, so are those of the objects that the migration wrote or changed.
import { compareNames } from '../analysis/project/compare-names.js';
import type { Project } from '../analysis/project/project.js';
import type { NodeOf } from '../analysis/syntax/nodes.js';
import { SourceFile } from '../analysis/syntax/source-file.js';
import { keyOf, ownNodes, textOf } from '../analysis/syntax/tree.js';
import { lintSettingsOf } from './lint-settings.js';

type Property = NodeOf<'Property'>;
type Order = (a: string, b: string) => number;

const IGNORES_CASE = /perfectionist\/(sort-objects|recommended)|perfectionist\.configs/;
const BY_CODE = /['"](sort-keys-fix\/)?sort-keys(-fix)?['"]:\s*\[?\s*(['"](error|warn)|[12])/;
/** With one of these in a value, the order of the values may matter. */
const DEPENDS_ON_ORDER = /^(Assignment|Update|Await|Yield)Expression$/;

export function keepKeysSorted(project: Project, original: SourceFile, edited: string): string {
  const order = orderIn(lintSettingsOf(project, project.packageOf(original)).config);
  if (!order) return edited;
  const isUnsorted = (run: Property[]): boolean =>
    keysOf(run).some((key, index, keys) => index > 0 && order(keys[index - 1]!, key) > 0);
  // The project has its reasons for these, also where one has gained a key.
  const exempt = runsIn(original).filter(isUnsorted).map(keysOf);
  const isOurs = (run: Property[]): boolean => !exempt.some((keys) => keys.every((key) => keysOf(run).includes(key)));

  let text = edited;
  for (;;) {
    const runs = runsIn(new SourceFile(original.path, original.name, text));
    const pending = runs.filter((run) => isUnsorted(run) && isOurs(run) && mayReorder(run));
    if (!pending.length) return text;
    // A run that holds one that has just been sorted waits for the next parse.
    let untouchedEnd = text.length;
    for (const run of pending.sort((a, b) => b[0]!.start - a[0]!.start)) {
      if (run.at(-1)!.end > untouchedEnd) continue;
      const sorted = run.toSorted((a, b) => order(keyOf(a)!, keyOf(b)!));
      const pieces = run.map(({ start }, at) => text.slice(run[at - 1]?.end ?? start, start) + textOf(sorted[at]!));
      untouchedEnd = run[0]!.start;
      text = text.slice(0, untouchedEnd) + pieces.join('') + text.slice(run.at(-1)!.end);
    }
  }
}

function orderIn(config: string): Order | undefined {
  if (IGNORES_CASE.test(config)) return (a, b) => compareNames(a.toLowerCase(), b.toLowerCase());
  return BY_CODE.test(config) ? (a, b) => Number(a > b) - Number(a < b) : undefined;
}

function keysOf(run: Property[]): string[] {
  return run.map((property) => keyOf(property)!);
}

/** Neighbouring properties. A spread or a computed key ends a run. */
function runsIn(file: SourceFile): Property[][] {
  return (file.problem ? [] : file.nodesOf('ObjectExpression')).flatMap(({ properties }) => {
    const runs: Property[][] = [[]];
    for (const each of properties) {
      if (each.type === 'Property' && keyOf(each) !== undefined) runs.at(-1)!.push(each);
      else runs.push([]);
    }
    return runs;
  });
}

function mayReorder(run: Property[]): boolean {
  const hasCommentBetween = run.some(({ file, start }, index) => {
    return index > 0 && file.text.slice(run[index - 1]!.end, start).includes('/');
  });
  return !hasCommentBetween && !run.some((each) => ownNodes(each).some(({ type }) => DEPENDS_ON_ORDER.test(type)));
}
