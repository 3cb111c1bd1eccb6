import { existsSync, readdirSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import {
  FOR_LINKED_FILES,
  RUNTIME_FOLDER,
  type RuntimeHome,
  runtimeHomes,
} from '../../analysis/project/runtime-home.js';
import { isInside, readIfPresent, realPath } from '../../analysis/project/paths.js';
import { isRuntimeCopy } from '../../analysis/project/runtime-copy.js';
import { UserError } from '../../analysis/project/user-error.js';
import type { Project } from '../../analysis/project/project.js';
import { append, type SourceFile } from '../../analysis/syntax/source-file.js';
import type { FileChange } from '../disk/change.js';
import { styleOf } from '../edit/style.js';
import type { Migration } from '../migration.js';
import { copyRuntime, type RuntimeCopyOptions, runtimeFileOf } from '../runtime-copy.js';

const FOR_ANY_PLATFORM =
  /^(client\/.*|compat\/(loose-result|message-schema|open-results|flat-context|error-codes|sdk1-errors|zod[34]))$/;

export interface RuntimeFiles {
  changes: FileChange[];
  /** How each user imports its copy. */
  specifiers: Map<SourceFile, string>;
  /** The packages that each user's copy imports. */
  packages: Map<SourceFile, string[]>;
  /** The users that import each helper from its own file. */
  avoidIndex: Set<SourceFile>;
}

/**
 * @param users the names that each file takes from the runtime
 * @param dropped those that it took until this run
 */
export function placeRuntime(
  { facts, notes }: Migration,
  users: Map<SourceFile, string[]>,
  dropped: Map<SourceFile, string[]>,
): RuntimeFiles {
  const { project } = facts;
  const placed: RuntimeFiles = { changes: [], specifiers: new Map(), packages: new Map(), avoidIndex: new Set() };
  const sharers = new Map<RuntimeHome, SourceFile[]>();
  for (const [file, home] of runtimeHomes(project, [...new Set([...users.keys(), ...dropped.keys()])]))
    append(sharers, home, file);
  for (const [home, files] of sharers) {
    const { quote, semicolon, indent, eol } = styleOf(files.find(({ isTest }) => !isTest) ?? files[0]!);
    const existing = (name: string): string | undefined => {
      return project.fileAt(join(home.dir, name))?.savedText ?? readIfPresent(join(home.dir, name));
    };
    const names = files.flatMap((file) => users.get(file) ?? []);
    const unused = unusedAmong(project, files, dropped).filter((name) => !names.includes(name));
    const style = { quote, semicolons: semicolon !== '', indent, eol };
    const copy = copyRuntime({ ...home, names, unused, existing, style, ...surroundingsOf(project, home, files[0]!) });
    const folder = relative(project.root, home.dir);
    if (copy.conflicts.length) {
      throw new UserError(
        `${folder}: ${copy.conflicts.join(', ')} had your edits, and cannot work with the runtime that this run needs. ` +
          'Move your edits out of that folder, restore or delete those files, and run again. Nothing was changed.',
      );
    }
    for (const name of copy.removed) {
      placed.changes.push({ path: join(home.dir, name), before: existing(name), after: undefined });
    }
    for (const { name, text } of copy.files) {
      placed.changes.push({ path: join(home.dir, name), before: existing(name), after: text });
    }
    if (copy.keptEdited.length && copy.files.length) {
      notes.push({ message: `${folder}: ${copy.keptEdited.join(', ')} had your edits, and so stayed as before.` });
    }
    for (const file of files.filter((each) => users.has(each))) {
      const specifier = specifierOf(home, dirname(project.compiledPathOf(file)));
      placed.specifiers.set(file, specifier);
      // Vitest, tsx and bundlers resolve a linked file's imports from where it really lies.
      const seen = join(dirname(file.path), dirname(specifier));
      const path = join(seen, `index${home.extension}`);
      const isMissing = realPath(seen) !== realPath(home.dir) && isInside(seen, project.root) && !existsSync(path);
      if (isMissing && !placed.changes.some((each) => each.path === path)) {
        const line = `export * from ${quote}${specifierOf(home, seen)}${quote}${semicolon}`;
        placed.changes.push({ path, before: undefined, after: FOR_LINKED_FILES + eol + line + eol });
      }
      // A client may run in a browser, which cannot load what the index has for servers.
      if (isForClients(users.get(file)!) && !isForClients(names)) placed.avoidIndex.add(file);
      placed.packages.set(file, copy.packages);
    }
  }
  return placed;
}

/** A mention in any other file keeps a name, since a namespace or a re-export may lead to it. */
function unusedAmong(project: Project, files: SourceFile[], dropped: Map<SourceFile, string[]>): string[] {
  const mayUse = (file: SourceFile, name: string): boolean =>
    !dropped.get(file)?.includes(name) &&
    file.text.includes(name) &&
    !isRuntimeCopy(file.text) &&
    file.identifiersNamed(name).length > 0;
  const names = new Set(files.flatMap((file) => dropped.get(file) ?? []));
  return [...names].filter((name) => !project.packageOf(files[0]!).files.some((file) => mayUse(file, name)));
}

function specifierOf({ dir, importExtension }: RuntimeHome, from: string): string {
  const path = relative(from, join(dir, `index${importExtension}`)).replaceAll(sep, '/');
  return path.startsWith('../') ? path : `./${path}`;
}

/** What is in the runtime's folder, and the files of the package that import from it. */
function surroundingsOf(
  project: Project,
  { dir }: RuntimeHome,
  user: SourceFile,
): Pick<RuntimeCopyOptions, 'present' | 'importers'> {
  const entries = existsSync(dir) ? readdirSync(dir, { recursive: true, encoding: 'utf8' }) : [];
  const { files } = project.packageOf(user);
  const loaded = files.filter(({ path }) => isInside(path, dir)).map(({ path }) => relative(dir, path));
  const importers = files.filter(({ path, text }) => !isInside(path, dir) && text.includes(RUNTIME_FOLDER));
  return {
    present: [...new Set([...entries, ...loaded])].map((name) => name.replaceAll(sep, '/')),
    importers: importers.map(({ text }) => text),
  };
}

function isForClients(names: string[]): boolean {
  const files = names.map(runtimeFileOf);
  return files.some((file) => file.startsWith('client/')) && files.every((file) => FOR_ANY_PLATFORM.test(file));
}
