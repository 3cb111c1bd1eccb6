import { dirname, extname } from 'node:path';
import { SourceFile } from '../syntax/source-file.js';
import { isInstalled } from './layout.js';
import { declaresSdk, dependencyNames, type ManifestFile } from './manifest.js';
import { COMPONENT_EXTENSION } from './other-files.js';
import { cached, isInside, isTypeScriptSource, relativeName, SOURCE_EXTENSION } from './paths.js';
import { importsSdk, isVendoredBundle, readSource, specifiersIn } from './read-source.js';
import { linkedFolder, Resolver } from './resolver.js';
import { folderOf, type Reader, type Survey } from './survey.js';

/** Collects the packages and files that a run has to see, starting from those that its PATHs name. */
export class Gatherer {
  /** Each file by its real path, with the package that it lies in. */
  readonly files = new Map<string, { file: SourceFile; home: ManifestFile }>();
  readonly homes = new Set<ManifestFile>();
  readonly bundles = new Set<string>();
  readonly resolver: Resolver;

  constructor(
    private readonly around: Survey,
    private readonly read: Reader | undefined,
  ) {
    const { layout, tsconfigs, root, workspaceFolder } = around;
    this.resolver = new Resolver(layout, tsconfigs, root, workspaceFolder, (path) => this.files.has(path));
  }

  get output(): string[] {
    return [...this.homes].flatMap((home) => this.around.lister.list(home.dir).output);
  }

  addTarget(target: string): void {
    const home = this.around.layout.nearestPackage(folderOf(target));
    if (home) this.addPackage(home);
    if (home && target !== folderOf(target) && SOURCE_EXTENSION.test(target)) this.addFile(target, home);
    for (const nested of this.around.lister.packagesBelow(home?.dir ?? target, target)) this.addPackage(nested);
  }

  private addPackage(home: ManifestFile): void {
    if (this.homes.has(home)) return;
    this.homes.add(home);
    for (const path of this.around.lister.list(home.dir).files) this.addFile(path, home);
    this.addPackage(this.ownerOf(home));
    if (declaresSdk(home.manifest)) this.addBorrowers(home.dir, home);
  }

  private addFile(path: string, from: ManifestFile): void {
    if (this.files.has(path)) return;
    const file = this.sourceAt(path, from);
    if (isVendoredBundle(file)) this.bundles.add(path);
    else this.files.set(path, { file, home: from });
  }

  /** The package whose package.json gives `home` its SDK: itself, unless it imports one that is declared above it. */
  readonly ownerOf = cached((home: ManifestFile): ManifestFile => {
    const provider = declaresSdk(home.manifest) ? undefined : this.around.layout.sdkProviderAbove(home.dir);
    if (!provider || !isInside(provider.dir, this.around.root)) return home;
    return this.around.lister.list(home.dir).files.some((path) => importsSdk(this.sourceAt(path, home).text))
      ? provider
      : home;
  });

  /** Adds the workspace packages that depend on the gathered ones, and all that those depend on. */
  addRelatives(): void {
    const { members, layout, root } = this.around;
    const dependenciesOf = cached((from: ManifestFile): ManifestFile[] =>
      dependencyNames(from.manifest).flatMap((name) => {
        const linked = linkedFolder(from, name);
        if (!linked) return members.filter(({ manifest }) => manifest.name === name);
        return (isInside(linked, root) && layout.unlessInvalid(() => layout.packageIn(linked))) || [];
      }),
    );
    // A set's iteration reaches what is added meanwhile, so each loop runs to the closure.
    for (const home of this.homes) {
      for (const member of members) if (dependenciesOf(member).includes(home)) this.addPackage(member);
    }
    for (const home of this.homes) {
      // A workspace's root often lists every member without using any.
      if (this.around.lister.list(home.dir).files.length > 0)
        dependenciesOf(home).forEach((found) => this.addPackage(found));
    }
  }

  /** Adds what the source imports from places that were not listed: skipped folders, links and other packages. */
  addImported(): void {
    const { layout, root } = this.around;
    const seenIn = cached<string, Set<string>>(() => new Set());
    for (const { file, home } of this.files.values()) {
      const dir = dirname(file.path);
      for (const specifier of specifiersIn(file)) {
        if (seenIn(dir).has(specifier)) continue;
        seenIn(dir).add(specifier);
        const path = this.resolver.find(dir, specifier, (candidate) => this.isSource(candidate));
        if (!path || this.files.has(path) || this.bundles.has(path)) continue;
        const other = isInside(path, root) && layout.unlessInvalid(() => layout.nearestPackage(dirname(path)));
        if (other) this.addPackage(other);
        this.addFile(path, other || home);
      }
    }
  }

  private isSource(path: string): boolean {
    const { layout, root } = this.around;
    if (this.files.has(path)) return true;
    if (isInstalled(path, root)) return false;
    if (isTypeScriptSource(path)) return true;
    const home = layout.unlessInvalid(() => layout.nearestPackage(dirname(path)));
    return !home || !this.around.lister.list(home.dir).output.some((dir) => isInside(path, dir));
  }

  /** Packages that import the provider's SDK without declaring it would break if it moved without them. */
  private addBorrowers(dir: string, provider: ManifestFile): void {
    for (const nested of this.around.lister.list(dir).nested) {
      const found = this.around.layout.unlessInvalid(() => this.around.layout.packageIn(nested));
      if (!found || declaresSdk(found.manifest)) continue;
      if (this.ownerOf(found) === provider) this.addPackage(found);
      this.addBorrowers(nested, provider);
    }
  }

  private readonly sources = new Map<string, SourceFile>();

  private sourceAt(path: string, home: ManifestFile): SourceFile {
    let file = this.sources.get(path);
    if (!file) this.sources.set(path, (file = this.load(path, home)));
    return file;
  }

  private load(path: string, home: ManifestFile): SourceFile {
    const supplied = this.read?.(path);
    if (typeof supplied === 'object') return supplied;
    const { text, refusal } = supplied === undefined ? readSource(path) : { text: supplied, refusal: undefined };
    const isOutOfReach = !isInside(path, this.around.root) && importsSdk(text);
    const outside = isOutOfReach ? 'it lies outside the project; name its folder as another PATH' : undefined;
    const component = COMPONENT_EXTENSION.test(path) ? `scripts in ${extname(path)} files are not read` : undefined;
    return new SourceFile(path, relativeName(home.dir, path), text, refusal ?? outside ?? component);
  }
}
