import { existsSync, readdirSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { compareNames } from './compare-names.js';
import { isRecord, parseJsonc } from './formats.js';
import { cached, foldersUp, isInside, readSettings } from './paths.js';

/** The settings that say where code is, with `extends` applied and every path absolute. */
export interface Tsconfig {
  path: string;
  /** The configs that it extends directly. */
  bases?: string[];
  module?: string;
  allowJs?: boolean;
  baseUrl?: string;
  rootDir?: string;
  outDir?: string;
  declarationDir?: string;
  include?: string[];
  files?: string[];
  /** The targets are as written, relative to `baseUrl` or else to `pathsDir`. */
  paths?: Record<string, unknown>;
  pathsDir?: string;
}

const CONFIG_NAME = /^[jt]sconfig(\..+)?\.json$/;
const FOLDER_OPTIONS = ['baseUrl', 'rootDir', 'outDir', 'declarationDir'] as const;

export function isTsconfigName(name: string): boolean {
  return CONFIG_NAME.test(name);
}

/** Reads tsconfig files without TypeScript, and with whatever part of their `extends` chain is present. */
export class Tsconfigs {
  /** @param workspaceFolder where a workspace package lies, since a shared config is often one */
  constructor(private readonly workspaceFolder: (name: string) => string | undefined) {}

  /** The configs in one folder, `tsconfig.json` first. */
  readonly in = cached((dir: string): Tsconfig[] => {
    const names = existsSync(dir) ? readdirSync(dir).filter(isTsconfigName) : [];
    names.sort((a, b) => a.length - b.length || compareNames(b, a));
    return names.map((name) => ({ ...this.read(join(dir, name), dir, []), path: join(dir, name) }));
  });

  /** The configs of the nearest folder that has any, going no higher than `root`. */
  nearest(dir: string, root: string): Tsconfig[] {
    const home = foldersUp(dir).find((folder) => isInside(folder, root) && this.in(folder).length > 0);
    return home ? this.in(home) : [];
  }

  private read(path: string, configDir: string, chain: string[]): Partial<Tsconfig> {
    const json = chain.includes(path) ? undefined : parseJsonc(readSettings(path) ?? '');
    if (!isRecord(json)) return {};
    const dir = dirname(path);
    const absolute = (value: string): string =>
      resolve(dir, value.replace('${configDir}', () => configDir).replaceAll('\\', '/'));

    const config: Partial<Tsconfig> = {};
    const bases = strings(json.extends).flatMap((base) => this.locate(base.replaceAll('\\', '/'), dir) ?? []);
    for (const base of bases) Object.assign(config, this.read(base, configDir, [...chain, path]));
    config.bases = bases;
    const options = isRecord(json.compilerOptions) ? json.compilerOptions : {};
    for (const option of FOLDER_OPTIONS) {
      if (typeof options[option] === 'string') config[option] = absolute(options[option]);
    }
    if (typeof options.module === 'string') config.module = options.module.toLowerCase();
    if (typeof options.allowJs === 'boolean') config.allowJs = options.allowJs;
    if (isRecord(options.paths)) Object.assign(config, { paths: options.paths, pathsDir: dir });
    if (json.include) config.include = strings(json.include).map(absolute);
    if (json.files) config.files = strings(json.files).map(absolute);
    return config;
  }

  private locate(base: string, dir: string): string | undefined {
    const places: string[] = [];
    if (base.startsWith('.') || isAbsolute(base)) {
      places.push(resolve(dir, base));
    } else {
      const { name, subpath } = splitSpecifier(base);
      const member = this.workspaceFolder(name);
      if (member) places.push(join(member, subpath));
      places.push(...foldersUp(dir).map((folder) => join(folder, 'node_modules', base)));
    }
    return places
      .flatMap((place) => (place.endsWith('.json') ? [place] : [`${place}.json`, join(place, 'tsconfig.json')]))
      .find((path) => existsSync(path));
  }
}

/** `@scope/name/a/b` is the package `@scope/name` and the subpath `./a/b`. */
export function splitSpecifier(specifier: string): { name: string; subpath: string } {
  const name = specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');
  return { name, subpath: `.${specifier.slice(name.length)}` };
}

export function strings(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === 'string');
}

/** The folder that a config compiles from: `rootDir`, else the fixed part of each `include`. */
export function sourceFolders(config: Tsconfig): string[] {
  if (config.rootDir) return [config.rootDir];
  return includedFolders(config);
}

export function includedFolders(config: Tsconfig): string[] {
  const patterns = config.include ?? (config.files ? [] : [dirname(config.path)]);
  return patterns
    .map((pattern) => pattern.replace(/[\\/][^\\/]*[*?].*$/, ''))
    .filter((dir) => !/\.\w*[jt]sx?$/.test(dir));
}
