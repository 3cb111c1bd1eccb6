import { existsSync } from 'node:fs';
import { basename, dirname, extname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import type * as Oxc from 'oxc-resolver';
import { isRecord, loadLibrary } from './formats.js';
import type { Layout } from './layout.js';
import { type ManifestFile, writtenRange } from './manifest.js';
import { cached, DECLARATION_EXTENSION, isInside, SOURCE_EXTENSION } from './paths.js';
import { sourceFolders, splitSpecifier, strings, type Tsconfigs } from './tsconfig.js';

const EXTENSIONS = ['.ts', '.tsx', '.js', '.jsx', '.mts', '.mjs', '.cts', '.cjs', '.d.ts'];
const EXTENSION_ALIASES: Record<string, string[]> = {
  '.js': ['.ts', '.tsx', '.js', '.jsx', '.d.ts'],
  '.jsx': ['.tsx', '.jsx'],
  '.mjs': ['.mts', '.mjs', '.d.mts'],
  '.cjs': ['.cts', '.cjs', '.d.cts'],
};
export const OUTPUT_PREFIX = /^(?:dist|build|lib|out)(?:[\\/](?:esm|cjs|mjs|es|types|commonjs))?(?:[\\/]|$)/;

/**
 * Turns an import into the real paths that it may mean, best first. Nothing is installed or built, so the maps of
 * tsconfig.json and package.json are applied here, and oxc-resolver finds the file that each result stands for.
 */
export class Resolver {
  private library: Oxc.ResolverFactory | undefined;

  constructor(
    private readonly layout: Layout,
    private readonly tsconfigs: Tsconfigs,
    private readonly root: string,
    private readonly workspaceFolder: (name: string) => string | undefined,
    private readonly isListed: (path: string) => boolean,
  ) {}

  /** The first file that the import may mean and that `accept` takes. */
  find(dir: string, specifier: string, accept: (path: string) => boolean): string | undefined {
    for (const target of this.targetsOf(dir, specifier)) {
      const file = this.fileFor(target);
      if (file && accept(file)) return file;
      const source = this.sourcesOf(target)
        .map(this.fileFor)
        .find((path) => path && accept(path));
      if (source) return source;
    }
    return undefined;
  }

  /** The files that a path in build output may have been compiled from. */
  private sourcesOf(output: string): string[] {
    const home = this.packageAround(dirname(output))?.dir;
    if (!home) return [];
    const stem = output.replace(DECLARATION_EXTENSION, '').replace(SOURCE_EXTENSION, '');
    const usualFolders = [join(home, 'src'), home];
    const sources = this.tsconfigs.in(home).flatMap((config) => {
      const outDir = [config.outDir, config.declarationDir].find((dir) => dir && isInside(stem, dir));
      return outDir ? [...sourceFolders(config), ...usualFolders].map((dir) => join(dir, relative(outDir, stem))) : [];
    });
    const name = relative(home, stem);
    if (OUTPUT_PREFIX.test(name))
      sources.push(...usualFolders.map((dir) => join(dir, name.replace(OUTPUT_PREFIX, ''))));
    return sources;
  }

  private readonly fileFor = cached((target: string): string | undefined => {
    // Nearly every import means a listed file, and then neither the disk nor the native library is needed.
    const extension = extname(target);
    const stem = Object.hasOwn(EXTENSION_ALIASES, extension) ? target.slice(0, -extension.length) : target;
    const endings =
      stem === target ? ['', ...EXTENSIONS, `${sep}index.ts`, `${sep}index.js`] : EXTENSION_ALIASES[extension]!;
    const ending = endings.find((candidate) => this.isListed(stem + candidate));
    if (ending !== undefined) return stem + ending;
    if (extension === '.json' || !existsSync(dirname(target))) return undefined;

    const { ResolverFactory }: typeof Oxc = loadLibrary('oxc-resolver');
    this.library ??= new ResolverFactory({ extensions: EXTENSIONS, extensionAlias: EXTENSION_ALIASES });
    const { path } = this.library.sync(dirname(target), `./${basename(target)}`);
    return path && SOURCE_EXTENSION.test(path) ? path : undefined;
  });

  private readonly configsFor = cached((dir: string) => this.tsconfigs.nearest(dir, this.root));

  private readonly packageAround = cached((dir: string) =>
    this.layout.unlessInvalid(() => this.layout.nearestPackage(dir)),
  );

  private targetsOf(dir: string, specifier: string): string[] {
    if (/^\.\.?([\\/]|$)/.test(specifier) || isAbsolute(specifier)) {
      const target = resolve(dir, specifier.replaceAll('\\', '/').replace(/\?.*/, ''));
      // `.` and `./x/` mean a folder, even beside a file of the same name.
      return /(^|\/)\.{0,2}$/.test(specifier) ? [join(target, 'index'), target] : [target];
    }
    if (specifier.startsWith('node:')) return [];
    const own = this.packageAround(dir);
    const aliases = this.aliasTargets(dir, specifier);
    if (!own || !specifier.startsWith('#')) return [...aliases, ...this.packageTargets(own, specifier)];
    const imports = lookUp(own.manifest.imports, specifier).flatMap((target) =>
      target.startsWith('.') ? [resolve(own.dir, target)] : this.packageTargets(own, target),
    );
    return [...aliases, ...imports];
  }

  private aliasTargets(dir: string, specifier: string): string[] {
    return this.configsFor(dir).flatMap(({ path, paths, pathsDir, baseUrl }) => [
      ...lookUp(paths, specifier).map((target) =>
        resolve(baseUrl ?? pathsDir!, target.replace('${configDir}', () => dirname(path)).replaceAll('\\', '/')),
      ),
      ...(baseUrl ? [join(baseUrl, specifier)] : []),
    ]);
  }

  private packageTargets(own: ManifestFile | undefined, specifier: string): string[] {
    const { name, subpath } = splitSpecifier(specifier);
    const dir = own?.manifest.name === name ? own.dir : (linkedFolder(own, name) ?? this.workspaceFolder(name));
    const manifest = dir && this.layout.unlessInvalid(() => this.layout.manifestIn(dir))?.manifest;
    if (!dir || !manifest) return [];
    const { exports, source, module, main, types } = manifest;
    const hasSubpaths = isRecord(exports) && Object.keys(exports).some((key) => key.startsWith('.'));
    const exported = lookUp(hasSubpaths ? exports : { '.': exports }, subpath);
    const plain = subpath === '.' ? [...strings([source, module, main, types]), 'index'] : [subpath];
    return [...exported, ...plain, join('src', subpath, subpath === '.' ? 'index' : '')].map((path) =>
      resolve(dir, path),
    );
  }
}

/** The folder that a `file:`, `link:` or `portal:` dependency names. */
export function linkedFolder(from: ManifestFile | undefined, name: string): string | undefined {
  const path =
    from && /^(?:file:|link:|portal:|workspace:(?=\.))(.+)/.exec(writtenRange(from.manifest, name) ?? '')?.[1];
  return path && resolve(from.dir, path);
}

/** Applies a map with `*` patterns: an exact key wins, then the longest prefix. Targets under any condition count. */
function lookUp(map: unknown, key: string): string[] {
  if (!isRecord(map)) return [];
  if (Object.hasOwn(map, key)) return leaves(map[key]);
  const patterns = Object.keys(map).filter((pattern) => pattern.includes('*'));
  for (const pattern of patterns.sort((a, b) => b.indexOf('*') - a.indexOf('*') || b.length - a.length)) {
    const [prefix = '', suffix = ''] = pattern.split('*');
    if (key.length < pattern.length - 1 || !key.startsWith(prefix) || !key.endsWith(suffix)) continue;
    const matched = key.slice(prefix.length, key.length - suffix.length);
    return leaves(map[pattern]).map((target) => target.replaceAll('*', () => matched));
  }
  return [];
}

/** Declarations come last, since they hold no code to follow. */
function leaves(target: unknown): string[] {
  if (typeof target === 'string') return [target];
  const all = typeof target === 'object' && target ? Object.values(target).flatMap(leaves) : [];
  return all.sort((a, b) => Number(DECLARATION_EXTENSION.test(a)) - Number(DECLARATION_EXTENSION.test(b)));
}
