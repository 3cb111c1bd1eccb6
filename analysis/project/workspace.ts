import { realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type * as Glob from 'tinyglobby';
import { UserError } from './user-error.js';
import { isRecord, loadLibrary, yamlLibrary } from './formats.js';
import type { Manifest } from './manifest.js';
import { readSettings } from './paths.js';
import { strings } from './tsconfig.js';

export interface Workspace {
  dir: string;
  /** The folders of its packages, without the root. */
  members: string[];
  /** By catalog name, then by package. The unnamed catalog is `default`. */
  catalogs: Record<string, Record<string, unknown>>;
}

export const PNPM_WORKSPACE = 'pnpm-workspace.yaml';

/** The npm, yarn, bun or pnpm workspace whose root is `dir`, if it is one. */
export function readWorkspace(dir: string, manifest: Manifest | undefined): Workspace | undefined {
  const pnpm = readYaml(join(dir, PNPM_WORKSPACE));
  const field = manifest?.workspaces;
  if (!pnpm && !field) return undefined;
  const settings: Record<string, unknown> = {
    ...readYaml(join(dir, '.yarnrc.yml')),
    ...manifest,
    ...(Array.isArray(field) ? { packages: field } : field),
    ...pnpm,
  };
  const catalogs: Record<string, unknown> = {
    default: settings.catalog ?? {},
    ...(isRecord(settings.catalogs) ? settings.catalogs : {}),
  };
  return { dir, members: findMembers(dir, strings(settings.packages)), catalogs: catalogs as Workspace['catalogs'] };
}

/** The catalog that a range such as `catalog:` or `catalog:mcp` points to. */
export function catalogNameOf(range: string): string | undefined {
  return range.startsWith('catalog:') ? range.slice('catalog:'.length).trim() || 'default' : undefined;
}

function findMembers(dir: string, patterns: string[]): string[] {
  if (patterns.length === 0) return [];
  const { globSync }: typeof Glob = loadLibrary('tinyglobby');
  const manifests = globSync(
    patterns.map((pattern) => `${pattern.replaceAll('\\', '/').replace(/\/+$/, '')}/package.json`),
    { cwd: dir, ignore: ['**/node_modules/**'], expandDirectories: false },
  );
  const members = manifests.map((path) => realpathSync(dirname(resolve(dir, path))));
  return [...new Set(members)].filter((member) => member !== dir).sort();
}

function readYaml(path: string): Record<string, unknown> | undefined {
  const text = readSettings(path);
  if (text === undefined) return undefined;
  try {
    // Every scalar stays a string, so that the range `4.10` is not read as the number 4.1.
    const settings: unknown = yamlLibrary().parse(text, { schema: 'failsafe', logLevel: 'error' });
    return isRecord(settings) ? settings : {};
  } catch (error) {
    throw new UserError(`${path} is not valid YAML: ${(error as Error).message}`);
  }
}
