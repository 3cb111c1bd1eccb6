import { type Dirent, existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import type { default as ignoreFactory, Ignore } from 'ignore';
import { UserError } from './user-error.js';
import { loadLibrary } from './formats.js';
import type { Layout } from './layout.js';
import type { ManifestFile } from './manifest.js';
import { isOtherSdkFile, mayHoldCode } from './other-files.js';
import {
  cached,
  errorCode,
  foldersUp,
  isInside,
  isTypeScriptSource,
  readIfPresent,
  SOURCE_EXTENSION,
} from './paths.js';
import { isTsconfigName, type Tsconfigs } from './tsconfig.js';

export interface Listing {
  /** Real paths of the package's source files. */
  files: string[];
  /** The roots of the packages nested in it. */
  nested: string[];
  /** Folders that were skipped as build output. */
  output: string[];
}

interface IgnoreFile {
  dir: string;
  rules: Ignore;
}

const TOOL_FOLDER =
  /^(node_modules|\.(git|hg|svn|jj|mcp-migrate|yarn|pnpm-store|cache|turbo|next|nuxt|output|svelte-kit|wrangler|vercel|venv))$/;
const TEMPLATE_MARK = /\{\{|<%/;
const OUTPUT_NAME = /^(dist|build)$/;

/** Lists the source of one package at a time. Links to folders are not followed, so loops cannot arise. */
export class Lister {
  /** The files and folders that links in the listed packages point to, each with its first link. */
  readonly links = new Map<string, string>();
  private readonly outDirs = new Set<string>();

  constructor(
    private readonly layout: Layout,
    private readonly tsconfigs: Tsconfigs,
    private readonly targets: string[],
  ) {}

  readonly list = cached((packageDir: string): Listing => {
    const listing: Listing = { files: [], nested: [], output: [] };
    this.walk(packageDir, packageDir, this.ignoreFilesAbove(packageDir), listing);
    return listing;
  });

  /** The packages nested in `dir`, at any depth, that lie inside `target`. */
  packagesBelow(dir: string, target: string): ManifestFile[] {
    const nested = this.list(dir).nested.filter((folder) => isInside(folder, target));
    return nested.flatMap((folder) => {
      const found = this.layout.unlessInvalid(() => this.layout.packageIn(folder));
      // Passing over a package that names the SDK would leave it behind in silence, so its error is shown.
      const text = found ? '' : (readIfPresent(join(folder, 'package.json')) ?? '').replaceAll('\0', '');
      if (text.includes('"@modelcontextprotocol/') && !TEMPLATE_MARK.test(text)) this.layout.manifestIn(folder);
      return found ? [found, ...this.packagesBelow(folder, target)] : [];
    });
  }

  private walk(dir: string, packageDir: string, outerIgnores: IgnoreFile[], listing: Listing): void {
    const entries = entriesOf(dir);
    const has = (test: (name: string) => boolean): boolean => entries.some(({ name }) => test(name));
    if (dir !== packageDir && has((name) => name === 'package.json') && this.isPackage(dir)) {
      listing.nested.push(dir);
      return;
    }
    if (has(isTsconfigName)) this.noteOutDirs(dir);
    const ignores = has((name) => name === '.gitignore') ? withIgnoreFile(outerIgnores, dir) : outerIgnores;

    for (const entry of entries) {
      const path = join(dir, entry.name);
      if (entry.isSymbolicLink() && existsSync(path) && !isIgnored(ignores, path)) this.noteLink(path);
      if (entry.isDirectory()) {
        if (this.leadsToTarget(path)) {
          this.walk(path, packageDir, ignoresFolder(ignores, path) ? [] : ignores, listing);
        } else if (TOOL_FOLDER.test(entry.name)) {
          continue;
        } else if (this.isOutput(path, entry.name) || isIgnored(ignores, path + sep)) {
          if (dir === packageDir || this.outDirs.has(path)) listing.output.push(path);
        } else {
          this.walk(path, packageDir, ignores, listing);
        }
      } else if (mayHoldCode(entry.name) && (!isIgnored(ignores, path) || this.targets.includes(path))) {
        const real = entry.isFile() ? path : linkedFile(path);
        if (real && (SOURCE_EXTENSION.test(entry.name) || isOtherSdkFile(real))) listing.files.push(real);
      }
    }
  }

  private noteLink(path: string): void {
    const real = realpathSync(path);
    if (!this.links.has(real) && !isInside(path, real)) this.links.set(real, path);
  }

  private isPackage(dir: string): boolean {
    const read = (): ReturnType<Layout['packageIn']> => this.layout.packageIn(dir);
    // A folder whose package.json cannot be read is still no part of the package around it.
    return !this.layout.unlessInvalid(() => this.layout.manifestIn(dir)) || Boolean(this.layout.unlessInvalid(read));
  }

  private leadsToTarget(dir: string): boolean {
    return this.targets.some((target) => isInside(target, dir));
  }

  private isOutput(dir: string, name: string): boolean {
    if (this.outDirs.has(dir)) return true;
    return (
      OUTPUT_NAME.test(name) && !entriesOf(dir).some((entry) => isTypeScriptSource(entry.name) || entry.name === 'src')
    );
  }

  private noteOutDirs(dir: string): void {
    for (const { outDir, declarationDir, rootDir } of this.tsconfigs.in(dir)) {
      for (const output of [outDir, declarationDir]) {
        const holdsSource = output && (isInside(rootDir ?? dir, output) || holdsTypeScript(output));
        if (output && !holdsSource) this.outDirs.add(output);
      }
    }
  }

  /** The .gitignore files between the repository's or workspace's root and the package. */
  private ignoreFilesAbove(packageDir: string): IgnoreFile[] {
    const folders = foldersUp(packageDir);
    const top =
      folders.find((folder) => existsSync(join(folder, '.git'))) ??
      this.layout.workspaceOf(packageDir)?.dir ??
      packageDir;
    let ignores: IgnoreFile[] = [];
    for (const folder of folders.slice(0, folders.indexOf(top)).reverse()) {
      ignores = withIgnoreFile(ignores, dirname(folder));
      if (ignoresFolder(ignores, folder)) ignores = [];
    }
    return ignores;
  }
}

function entriesOf(dir: string): Dirent[] {
  try {
    return readdirSync(dir, { withFileTypes: true });
  } catch (error) {
    // A database volume or the like, which the user's own code cannot load from either.
    if (['EACCES', 'EPERM', 'ENOENT', 'ENOTDIR'].includes(errorCode(error))) return [];
    throw new UserError(`Cannot list ${dir}: ${(error as Error).message}`);
  }
}

function holdsTypeScript(dir: string): boolean {
  return entriesOf(dir).some(({ name }) => isTypeScriptSource(name));
}

function linkedFile(path: string): string | undefined {
  try {
    return statSync(path).isFile() ? realpathSync(path) : undefined;
  } catch {
    return undefined; // It dangles or loops.
  }
}

function withIgnoreFile(outer: IgnoreFile[], dir: string): IgnoreFile[] {
  const text = readIfPresent(join(dir, '.gitignore'));
  if (!text) return outer;
  const ignore: typeof ignoreFactory = loadLibrary('ignore');
  return [{ dir, rules: ignore({ ignorecase: false, allowRelativePaths: true }).add(text) }, ...outer];
}

/** The nearest .gitignore that speaks of a path decides. A folder's path ends in a separator. */
function isIgnored(ignores: IgnoreFile[], path: string): boolean {
  for (const { dir, rules } of ignores) {
    const name = path.slice(dir.endsWith(sep) ? dir.length : dir.length + 1).replaceAll(sep, '/');
    const { ignored, unignored } = rules.test(name);
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** Asking about a file in the folder covers `dist/*` and `dist/**` as well as `dist`. */
function ignoresFolder(ignores: IgnoreFile[], dir: string): boolean {
  return isIgnored(ignores, join(dir, 'any-file'));
}
