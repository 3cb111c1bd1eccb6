import { basename, dirname } from 'node:path';
import type satisfies from 'semver/functions/satisfies.js';
import { loadLibrary } from '../../analysis/project/formats.js';
import { DEPENDENCY_SECTIONS, type Manifest } from '../../analysis/project/manifest.js';
import { isInside, readIfPresent, SOURCE_EXTENSION, withoutBom } from '../../analysis/project/paths.js';
import type { Project } from '../../analysis/project/project.js';
import { installedVersion } from '../../analysis/project/versions.js';
import { UserError } from '../../analysis/project/user-error.js';
import type { FileChange } from '../disk/change.js';
import { originalTexts } from '../disk/undo.js';
import { installCommand } from '../manifest/install.js';
import type { Compiled } from './compiler.js';
import { typeChecksOf } from './configs.js';
import { errorsOf, subtract, withoutImplicitAny } from './diagnostics.js';

export interface NewTypeError {
  path: string;
  line: number;
  message: string;
}

/** The check cannot be made yet. That is no fault of the migration, so a command prints the message and carries on. */
export class TypecheckUnavailable extends UserError {}

/**
 * The type errors that the migration introduced, judged with the packages that are installed now. The migration is
 * `changes`, written or not, together with the earlier runs that can still be undone.
 * @param note is told what the result cannot vouch for
 */
export async function newTypeErrors(
  project: Project,
  changes: FileChange[],
  note: (message: string) => void = () => {},
): Promise<NewTypeError[]> {
  const migration = withEarlierRuns(project, changes);
  const sources = migration.filter(({ path }) => SOURCE_EXTENSION.test(path));
  if (sources.length === 0) {
    throw new TypecheckUnavailable('There are no changes to type-check, and no undo data of an earlier run.');
  }
  const needed = missingPackages(migration, 'after');
  if (needed.length > 0) {
    const remedy = `Apply the migration, run \`${installCommand(project)}\`, then \`mcp-migrate --typecheck\``;
    throw new TypecheckUnavailable(`Types were not checked: ${needed.join(', ')} must be installed first. ${remedy}.`);
  }

  const { compileInMemory } = await import('./in-memory.js');
  const packages = project.packages.filter(({ dir }) => sources.some(({ path }) => isInside(path, dir)));
  const compile = (side: 'before' | 'after'): Compiled[] => {
    const texts = new Map(sources.map((source) => [source.path, source[side]]));
    return typeChecksOf(project, packages).map((check) => compileInMemory(project.root, check, texts));
  };
  const [before, after] = [compile('before'), compile('after')];
  const changed = new Set(sources.map(({ path }) => path));
  const checked = new Set([...changed].filter((path) => after.some(({ files }) => files.has(path))));
  if (checked.size === 0)
    throw new TypecheckUnavailable('Types were not checked: no tsconfig.json covers the changed files.');
  const unchecked = sources.filter((source) => source.after !== undefined && !checked.has(source.path)).length;
  if (unchecked > 0) note(`No tsconfig.json covers ${unchecked} of the changed files, so they were not checked.`);

  const gone = missingPackages(migration, 'before');
  const older = gone.length > 0 ? withoutImplicitAny(errorsOf(before), changed) : errorsOf(before);
  const errors = subtract(errorsOf(after), older);
  if (gone.length > 0 && errors.length > 0) {
    note(
      `${gone.join(', ')} is no longer installed, so an error that involves its types may be older than the migration.`,
    );
  }
  return errors.map(({ path, line, message }) => ({ path, line, message }));
}

function withEarlierRuns(project: Project, changes: FileChange[]): FileChange[] {
  const byPath = new Map(changes.map((change) => [change.path, change]));
  for (const [path, before] of originalTexts(project.root)) {
    byPath.set(path, { path, before, after: byPath.has(path) ? byPath.get(path)!.after : readIfPresent(path) });
  }
  return [...byPath.values()].filter(({ before, after }) => before !== after);
}

/** The dependencies that only one side of the migration has, and that are not installed as it declares them. */
function missingPackages(migration: FileChange[], side: 'before' | 'after'): string[] {
  const fits: typeof satisfies = loadLibrary('semver/functions/satisfies.js');
  const manifests = migration.filter(({ path }) => basename(path) === 'package.json');
  const names = manifests.flatMap((change) => {
    const other = rangesIn(change[side === 'after' ? 'before' : 'after']);
    const own = Object.entries(rangesIn(change[side])).filter(([name, range]) => other[name] !== range);
    const missing = own.filter(([name, range]) => {
      const version = installedVersion(dirname(change.path), name);
      return !version || (side === 'after' && !/[:/]/.test(range) && !fits(version, range));
    });
    return missing.map(([name]) => name);
  });
  return [...new Set(names)];
}

function rangesIn(text: string | undefined): Record<string, string> {
  const manifest: Manifest = JSON.parse(withoutBom(text ?? '{}'));
  return Object.assign({}, ...DEPENDENCY_SECTIONS.map((section) => manifest[section]));
}
