// A second pass over the migrated project, which edits types with the compiler's word.
import { resolve } from 'node:path';
import type { ts } from 'ts-morph';
import { EITHER } from '../../analysis/catalog/sdk-exports.js';
import type { Facts } from '../../analysis/flow/facts.js';
import { isRuntimeCopy } from '../../analysis/project/runtime-copy.js';
import { sdkPackageFor } from '../../analysis/sdk/sides.js';
import type { Review } from '../../rules/review.js';
import type { FileChange } from '../disk/change.js';
import { styleOf } from '../edit/style.js';
import type { Codemod } from '../migration.js';
import { planMigration } from '../plan.js';
import { formatNewCode } from '../prettier.js';
import { Compilation } from './compilation.js';
import type { Compiled } from './compiler.js';
import type { Diagnostic } from './diagnostics.js';
import { ProtocolTypes } from './protocol-types.js';
import { repairChoicesFor } from './repairs.js';
import { looseChoicesIn } from './tighten.js';
import { type Choice, type Imported, Trials, type TypeEdit } from './trials.js';

/** What `withLooseResult` is to the compiler, in a project whose runtime does not have it yet. */
const LOOSE_WRAPPER =
  '(null! as <Args extends unknown[]>(handler: (...args: Args) => object) => (...args: Args) => any)';

export function planRepairs(review: Review, results: Compiled[], errors: Diagnostic[]): Promise<FileChange[]> {
  const paths = errors.filter(({ line }) => line).map(({ path }) => path);
  return retype(review, results, paths, (types, file, path) => {
    const own = errors.filter((error) => error.path === path);
    return repairChoicesFor(types, file, own);
  });
}

export function planTightening(review: Review, results: Compiled[]): Promise<FileChange[]> {
  const users = review.facts.project.files.filter(({ text }) => /\b(Loose|withLooseResult)\b/.test(text));
  const paths = users.map(({ path }) => path);
  return retype(review, results, paths, looseChoicesIn);
}

/** Each file is worked on in the first compilation that covers it. */
async function retype(
  review: Review,
  results: Compiled[],
  paths: string[],
  choicesIn: (types: ProtocolTypes, file: ts.SourceFile, path: string) => Choice[],
): Promise<FileChange[]> {
  const { facts } = review;
  const isEditable = (path: string): boolean => {
    const file = facts.project.fileAt(resolve(path));
    return !!file?.isTypeScript && !file.problem && !isRuntimeCopy(file.text) && !review.isPinned(file);
  };
  const waiting = new Set(paths.filter(isEditable));
  const edits = results.flatMap(({ check, files }) => {
    const covered = [...waiting].filter((path) => files.has(path) && waiting.delete(path));
    if (covered.length === 0) return [];
    const compilation = new Compilation(check);
    const { program } = compilation;
    const types = new ProtocolTypes(program);
    const choices = covered.flatMap((path) => {
      const file = program.getSourceFile(path);
      return file ? choicesIn(types, file, path) : [];
    });
    for (const choice of choices)
      choice.options = choice.options.filter((option) => option.every(({ path }) => isEditable(path)));
    return new Trials(compilation, (imported, path) => spell(facts, imported, path)).choose(choices);
  });
  if (edits.length === 0) return [];
  const { changes } = planMigration(review, [writing(edits)]);
  return formatNewCode(facts.project, changes);
}

function spell(facts: Facts, { name, from }: Imported, path: string): string {
  if (from === 'runtime') return name === 'Loose' ? 'any' : LOOSE_WRAPPER;
  return `import('${sdkPackageFor(facts, facts.project.fileAt(resolve(path))!)}').${name}`;
}

function writing(edits: TypeEdit[]): Codemod {
  return ({ facts, edit, imports }) => {
    for (const { path, start, end, parts } of new Map(edits.map((each) => [JSON.stringify(each), each])).values()) {
      const file = facts.project.fileAt(resolve(path))!;
      const bom = file.text.startsWith('\uFEFF') ? 1 : 0;
      const place = file.nodes.findLast((node) => node.start <= start + bom && start + bom <= node.end) ?? file.ast;
      const texts = parts.map((part) => {
        if (typeof part === 'string') return part.replaceAll("'", styleOf(file).quote);
        const type = part.name !== 'withLooseResult';
        return part.from === 'sdk'
          ? imports.add(place, EITHER, part.name, { type })
          : imports.runtime(place, part.name, { type });
      });
      edit.replace({ file, start: start + bom, end: end + bom }, ...texts);
    }
  };
}
