import { basename, dirname, join, resolve } from 'node:path';
import { groupBy, type SourceFile } from '../syntax/source-file.js';
import type { ManifestFile } from './manifest.js';
import { cached, commonFolder, DECLARATION_EXTENSION, isInside } from './paths.js';
import type { Project } from './project.js';
import { specifiersIn } from './read-source.js';
import { OUTPUT_PREFIX } from './resolver.js';
import { includedFolders, strings } from './tsconfig.js';

export interface RuntimeHome {
  /** The runtime's own folder. */
  dir: string;
  format: 'ts' | 'esm' | 'cjs';
  /** Of the files in it. */
  extension: string;
  /** What a relative import of one of them ends in. */
  importExtension: string;
}

export const RUNTIME_FOLDER = 'mcp-runtime';
/** The first line of an index that only forwards to the copy. */
export const FOR_LINKED_FILES =
  '// For files that are compiled through a symbolic link, when a tool loads them from here.';

export const ASIDE = /^(examples?|demos?|samples?|docs?|bench(marks?)?|playground)\//;

/** `runtimeHome` for users that may lie in several packages, or in forms that cannot load one copy. */
export function runtimeHomes(project: Project, users: SourceFile[]): Map<SourceFile, RuntimeHome> {
  const groups = groupBy(users, (file) => homeOf(project, file).dir).flatMap(([, peers]) =>
    groupBy(peers, sidesOf(project, peers)).map(([, files]) => files),
  );
  return new Map(
    groups.flatMap((group) => {
      const home = runtimeHome(project, group);
      return group.map((file) => [file, home] as const);
    }),
  );
}

/**
 * Where the copied runtime goes so that it is compiled and published with `users`, and in what form. All users lie in
 * one package. Tests follow the other users.
 */
export function runtimeHome(project: Project, users: SourceFile[]): RuntimeHome {
  const leaders = leadersOf(project, users);
  const parent = parentFolder(project, leaders);
  const existing = existingFolder(project, leaders, parent);
  const dir = existing ?? join(parent, RUNTIME_FOLDER);
  const { format, extension } = formFor(project, leaders, dir);
  return { dir, format, extension, importExtension: importExtensionFor(project, leaders, extension) };
}

function homeOf(project: Project, file: SourceFile): ManifestFile {
  return project.layout.nearestPackage(dirname(project.compiledPathOf(file))) ?? project.packageOf(file);
}

/** Files that run in one process must share a copy, since it holds the current request. A build and its source do not. */
function sidesOf(project: Project, peers: SourceFile[]): (file: SourceFile) => string {
  const built = peers.filter(({ name }) => OUTPUT_PREFIX.test(name));
  const sources = new Set(built.map(({ name }) => name.replace(OUTPUT_PREFIX, 'src/')));
  const isDual = built.some(({ name }) => /^\w+\/(esm|cjs)\//.test(name));
  const hasBuild = peers.some(({ name }) => sources.has(name));
  const mainRoot = parentFolder(project, leadersOf(project, peers));
  return (file) => {
    if (file.isTypeScript) return rootDirWithout(project, file, mainRoot) ?? 'typescript';
    if (isCompiledWithTypeScript(project, file, peers, mainRoot)) return 'typescript';
    if (hasBuild && file.name.startsWith('src/')) return 'source';
    return isDual ? project.moduleFormatOf(file) : 'javascript';
  };
}

/** With `allowJs`, JavaScript beside the TypeScript source is built with it, and so can share its copy. */
function isCompiledWithTypeScript(project: Project, file: SourceFile, peers: SourceFile[], root: string): boolean {
  const isSibling = (peer: SourceFile): boolean =>
    peer.isTypeScript && !peer.isTest && project.moduleFormatOf(peer) === project.moduleFormatOf(file);
  const allowsJs = project.tsconfigsOf(file.path).some((config) => {
    return (
      config.allowJs && includedFolders(config).some((dir) => dir !== dirname(config.path) && isInside(file.path, dir))
    );
  });
  return allowsJs && isInside(file.path, root) && peers.some(isSibling);
}

/** The `rootDir` that keeps a file from importing what lies in `folder`, as that of a folder of examples may. */
function rootDirWithout(project: Project, file: SourceFile, folder: string): string | undefined {
  const path = project.compiledPathOf(file);
  const roots = project.tsconfigsOf(path).flatMap(({ rootDir }) => (rootDir && isInside(path, rootDir) ? rootDir : []));
  return roots.find((root) => !isInside(folder, root));
}

/** The users that decide the runtime's place. Tests, scripts and examples must not draw it out of the compiled root. */
function leadersOf(project: Project, users: SourceFile[]): SourceFile[] {
  const rootOf = cached((file: SourceFile) => sourceRootOf(project, file));
  const importsFromOtherRoot = (file: SourceFile, peers: SourceFile[]): boolean =>
    specifiersIn(file).some((specifier) => {
      const imported = project.resolve(file, specifier);
      return imported && rootOf(imported) !== rootOf(file) && peers.some((peer) => rootOf(peer) === rootOf(imported));
    });
  const preferences: ((file: SourceFile, peers: SourceFile[]) => boolean)[] = [
    (file) => !file.isTest && !DECLARATION_EXTENSION.test(file.path),
    (file) => file.isTypeScript,
    (file) => !ASIDE.test(file.name),
    (file) => rootOf(file) !== undefined,
    (file, peers) => !importsFromOtherRoot(file, peers),
  ];
  return preferences.reduce((peers, prefers) => {
    const preferred = peers.filter((file) => prefers(file, peers));
    return preferred.length > 0 ? preferred : peers;
  }, users);
}

/** The top folder that is compiled or published and holds the file. */
function sourceRootOf(project: Project, file: SourceFile): string | undefined {
  const home = homeOf(project, file);
  const path = project.compiledPathOf(file);
  const configs = file.isTypeScript ? project.tsconfigsOf(path) : [];
  const compiled = configs.flatMap((config) =>
    includedFolders(config).map((dir) => (config.rootDir && isInside(config.rootDir, dir) ? config.rootDir : dir)),
  );
  const published = strings(home.manifest.files).map((pattern) =>
    resolve(home.dir, `./${pattern.replace(/\/?[^/]*\*.*/, '')}`),
  );
  return [...compiled, ...published].find(
    (dir) => dir !== home.dir && isInside(dir, home.dir) && isInside(dirname(path), dir),
  );
}

function parentFolder(project: Project, users: SourceFile[]): string {
  const first = users[0]!;
  const home = homeOf(project, first).dir;
  const shared = commonFolder(users.map((file) => dirname(project.compiledPathOf(file))));
  const root = sourceRootOf(project, first);
  if (!root) {
    // A deeper place would move when another file starts to ask, and a higher one would change what tsc takes as its root.
    const top = ['src', 'lib', 'source'].map((name) => join(home, name)).find((dir) => isInside(shared, dir));
    return top ?? (isInside(shared, project.root) ? shared : home);
  }
  // In output such as dist/esm beside dist/cjs, each form needs its own copy.
  return first.isTypeScript || !isInside(shared, root) ? root : shared;
}

/** A copy from an earlier run, if it is in the users' language and on their side of the build. */
function existingFolder(project: Project, users: SourceFile[], parent: string): string | undefined {
  const first = users[0]!;
  const home = project.layout.nearestPackage(dirname(first.path));
  const copies = project.packageOf(first).files.filter((file) => {
    const dir = dirname(file.path);
    if (basename(dir) !== RUNTIME_FOLDER || DECLARATION_EXTENSION.test(file.path)) return false;
    if (file.text.includes(FOR_LINKED_FILES)) return false;
    if (file.isTypeScript !== first.isTypeScript || project.layout.nearestPackage(dir) !== home) return false;
    const isLoadable =
      project.moduleFormatOf(file) === 'cjs' || users.every((user) => project.moduleFormatOf(user) === 'esm');
    return isLoadable && (isInside(dir, parent) || isInside(parent, dirname(dir)));
  });
  return copies[0] && dirname(copies[0].path);
}

function formFor(project: Project, users: SourceFile[], dir: string): Pick<RuntimeHome, 'format' | 'extension'> {
  // An ES module can import CommonJS, but not always the reverse.
  const moduleFormat = users.every((file) => project.moduleFormatOf(file) === 'esm') ? 'esm' : 'cjs';
  const letter = moduleFormat === 'esm' ? 'm' : 'c';
  if (users[0]!.isTypeScript) {
    const isMarked = users.every((file) => file.path.endsWith(`.${letter}ts`));
    return { format: 'ts', extension: isMarked ? `.${letter}ts` : '.ts' };
  }
  const plainFormat = project.packageTypeIn(dir) === 'module' ? 'esm' : 'cjs';
  const isPlain = users.some((file) => /\.jsx?$/.test(file.path) && project.moduleFormatOf(file) === moduleFormat);
  const fits = plainFormat === moduleFormat || (isPlain && project.packageTypeIn(dir) === undefined);
  return { format: moduleFormat, extension: fits ? '.js' : `.${letter}js` };
}

function importExtensionFor(project: Project, users: SourceFile[], extension: string): string {
  const first = users[0]!;
  const compiled = extension.replace('ts', 'js');
  const peers = project
    .packageOf(first)
    .files.filter((file) => file.isTypeScript === first.isTypeScript && !file.isTest);
  // A Next.js app may have no relative import to follow, and cannot resolve `.js` to a `.ts` file.
  const isNext = project.declaredRange(project.packageOf(first), 'next');
  const written = usualEnding(users) ?? usualEnding(peers) ?? (isNext ? '' : undefined);
  if (written === 'ts' && first.isTypeScript) return extension;
  // Only `.ts` and `.js` are found without their extension, and Node itself finds neither for an ES module.
  const needsEnding = compiled !== '.js' || (!first.isTypeScript && project.moduleFormatOf(first) === 'esm');
  return written === '' && !needsEnding ? '' : compiled;
}

function usualEnding(files: SourceFile[]): 'ts' | 'js' | '' | undefined {
  const counts = new Map<'ts' | 'js' | '', number>();
  for (const file of files) {
    for (const specifier of specifiersIn(file).filter((written) => /^\.\.?\//.test(written))) {
      if (/\.(json|css|svg|png|html|md|txt|wasm|node)(\?.*)?$/.test(specifier)) continue;
      const ending = (/\.[cm]?([jt]s)x?$/.exec(specifier)?.[1] ?? '') as 'ts' | 'js' | '';
      counts.set(ending, (counts.get(ending) ?? 0) + 1);
    }
  }
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
}
