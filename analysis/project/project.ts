import { dirname, join, relative, resolve } from 'node:path';
import type { SourceFile } from '../syntax/source-file.js';
import { Gatherer } from './gather.js';
import type { Layout } from './layout.js';
import { type ManifestFile, writtenRange } from './manifest.js';
import { cached, foldersUp, isInside, realPath } from './paths.js';
import type { Resolver } from './resolver.js';
import { type OpenOptions, type Reader, type Survey, surveyProject } from './survey.js';
import { includedFolders, type Tsconfig, type Tsconfigs } from './tsconfig.js';
import { findLockedVersion } from './versions.js';
import { catalogNameOf } from './workspace.js';

export type { Manifest } from './manifest.js';
export { type RuntimeHome, runtimeHome, runtimeHomes } from './runtime-home.js';

export interface Package extends ManifestFile {
  files: SourceFile[];
}

/** Reads the packages that `paths` lie in or hold. Nothing is parsed, installed or written. */
export function openProject(paths: string[], options: OpenOptions = {}): Project {
  return new Project(surveyProject(paths, options), options.read);
}

/** The `root` that `openProject` will give, so that a run can lock the project before it reads the source. */
export function projectRoot(paths: string[], options: OpenOptions = {}): string {
  return surveyProject(paths, options).root;
}

export class Project {
  /** Holds `.mcp-migrate/` and bounds every write: the workspace's root, else the package. */
  readonly root: string;
  /** Those to migrate, plus the workspace packages that they depend on or that depend on them. */
  readonly packages: Package[];
  /** All source of those packages, sorted by path. */
  readonly files: SourceFile[];
  /** What was left out, for messages: folders of build output, and vendored bundles. */
  readonly skipped: { output: string[]; bundles: string[] };
  /** The PATHs, absolute and with links resolved. */
  readonly targets: string[];
  readonly layout: Layout;
  private readonly tsconfigs: Tsconfigs;
  private readonly resolver: Resolver;
  private readonly links: Map<string, string>;
  private readonly entries = new Map<string, { file: SourceFile; pkg: Package }>();

  constructor(survey: Survey, read?: Reader) {
    const { root, targets, layout, tsconfigs } = survey;
    this.root = root;
    this.targets = targets;
    this.layout = layout;
    this.tsconfigs = tsconfigs;
    this.links = survey.lister.links;

    const gatherer = new Gatherer(survey, read);
    this.resolver = gatherer.resolver;
    for (const target of targets) gatherer.addTarget(target);
    gatherer.addRelatives();
    gatherer.addImported();

    const owners = [...new Set([...gatherer.homes].map(gatherer.ownerOf))].sort((a, b) => (a.dir < b.dir ? -1 : 1));
    const packages = new Map(owners.map((owner): [ManifestFile, Package] => [owner, { ...owner, files: [] }]));
    for (const path of [...gatherer.files.keys()].sort()) {
      const { file, home } = gatherer.files.get(path)!;
      const pkg = packages.get(gatherer.ownerOf(home))!;
      pkg.files.push(file);
      this.entries.set(path, { file, pkg });
    }
    this.packages = [...packages.values()];
    this.files = Array.from(this.entries.values(), ({ file }) => file);
    this.skipped = { output: gatherer.output, bundles: [...gatherer.bundles] };
  }

  /** The path may go through symbolic links. */
  fileAt(path: string): SourceFile | undefined {
    return (this.entries.get(path) ?? this.entries.get(realPath(resolve(path))))?.file;
  }

  /** The package whose package.json gives the file its SDK, else the nearest. */
  packageOf(file: SourceFile): Package {
    return this.entries.get(file.path)!.pkg;
  }

  isTargeted(path: string): boolean {
    return this.targets.some((target) => isInside(path, target));
  }

  /** The project file that an import means. An import of build output gives the source that it is built from. */
  resolve(from: SourceFile, specifier: string): SourceFile | undefined {
    return this.importsFrom(dirname(from.path))(specifier);
  }

  /** Node follows a link before it resolves the file's imports, but `tsc` compiles a file under the link's name. */
  compiledPathOf({ path, isTypeScript }: SourceFile): string {
    const target = isTypeScript && this.links.size > 0 && foldersUp(path).find((each) => this.links.has(each));
    if (!target) return path;
    const linked = join(this.links.get(target)!, relative(target, path));
    const isIncluded = (name: string): boolean =>
      this.tsconfigsOf(name).some((config) => includedFolders(config).some((dir) => isInside(name, dir)));
    return isIncluded(linked) ? linked : path;
  }

  /** What the file runs as, once compiled. */
  moduleFormatOf(file: SourceFile): 'esm' | 'cjs' {
    if (/\.m[jt]s$/.test(file.path)) return 'esm';
    if (/\.c[jt]s$/.test(file.path)) return 'cjs';
    const module = file.isTypeScript ? this.tsconfigsOf(file.path).find((config) => config.module)?.module : undefined;
    if (module === 'commonjs') return 'cjs';
    if (this.packageTypeIn(dirname(file.path)) === 'module') return 'esm';
    if (file.isTypeScript) return module && !module.startsWith('node') ? 'esm' : 'cjs';
    // Node and bundlers run a file with `import` or `export` statements as a module, whatever the package says.
    const isModule =
      /^\uFEFF?(import|export)\b/m.test(file.text) && file.ast.body.some(({ type }) => /^(Import|Export)/.test(type));
    return isModule ? 'esm' : 'cjs';
  }

  /** The `type` of the package.json that Node consults for files in `dir`. */
  packageTypeIn(dir: string): string | undefined {
    for (const folder of foldersUp(dir)) {
      const found = this.layout.unlessInvalid(() => this.layout.manifestIn(folder));
      if (found) return found.manifest.type;
    }
    return undefined;
  }

  /** The configs of the nearest folder that has any, `tsconfig.json` first. */
  tsconfigsOf(path: string): Tsconfig[] {
    return this.tsconfigs.nearest(dirname(path), this.root);
  }

  /** The range that the package, or else its workspace's root, declares. A catalog reference gives the catalog's. */
  declaredRange(pkg: Package, name: string): string | undefined {
    const workspace = this.layout.workspaceOf(pkg.dir);
    const hoisted = workspace && this.layout.manifestIn(workspace.dir)?.manifest;
    const range = writtenRange(pkg.manifest, name) ?? (hoisted && writtenRange(hoisted, name));
    const catalog = range && catalogNameOf(range);
    const listed = catalog && workspace?.catalogs[catalog]?.[name];
    return typeof listed === 'string' && listed ? listed : range;
  }

  /** By the lockfile, else by the installed tree. */
  lockedVersion(pkg: Package, name: string): string | undefined {
    return this.versionsOf(pkg)(name);
  }

  private readonly versionsOf = cached((pkg: Package) =>
    cached((name: string) => findLockedVersion(pkg, name, this.declaredRange(pkg, name), this.root)),
  );

  private readonly importsFrom = cached((dir: string) =>
    cached((specifier: string): SourceFile | undefined => {
      const path = this.resolver.find(dir, specifier, (candidate) => this.entries.has(candidate));
      return path === undefined ? undefined : this.entries.get(path)?.file;
    }),
  );
}
