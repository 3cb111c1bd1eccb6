import { join } from 'node:path';
import { UserError } from './user-error.js';
import { isRecord } from './formats.js';
import { readSettings, withoutBom } from './paths.js';

export const DEPENDENCY_SECTIONS = [
  'dependencies',
  'devDependencies',
  'peerDependencies',
  'optionalDependencies',
] as const;
export type DependencySection = (typeof DEPENDENCY_SECTIONS)[number];

export interface Manifest extends Partial<Record<DependencySection, Record<string, string>>> {
  name?: string;
  version?: string;
  type?: string;
  main?: string;
  module?: string;
  types?: string;
  bin?: string | Record<string, string>;
  files?: string[];
  scripts?: Record<string, string>;
  engines?: Record<string, string>;
  packageManager?: string;
  workspaces?: string[] | { packages?: string[] };
  [field: string]: unknown;
}

export interface ManifestFile {
  dir: string;
  manifestPath: string;
  /** As on disk, BOM included. */
  manifestText: string;
  manifest: Manifest;
}

const SDK_PACKAGE = /^@modelcontextprotocol\/(sdk|core|server|client|node|express|hono|fastify|server-legacy)$/;

export function readManifest(dir: string): ManifestFile | undefined {
  const manifestPath = join(dir, 'package.json');
  const manifestText = readSettings(manifestPath);
  if (manifestText === undefined) return undefined;
  let manifest: unknown;
  try {
    manifest = JSON.parse(withoutBom(manifestText));
  } catch (error) {
    throw new UserError(`${manifestPath} is not valid JSON: ${(error as Error).message}`);
  }
  if (!isRecord(manifest)) throw new UserError(`${manifestPath} must hold a JSON object.`);
  return { dir, manifestPath, manifestText, manifest };
}

export function dependencyNames(manifest: Manifest): string[] {
  return DEPENDENCY_SECTIONS.flatMap((section) => Object.keys(manifest[section] ?? {}));
}

/** The range as written, from the first section that names the package. */
export function writtenRange(manifest: Manifest, name: string): string | undefined {
  return DEPENDENCY_SECTIONS.map((section) => manifest[section]?.[name]).find((range) => typeof range === 'string');
}

const declaring = new WeakMap<Manifest, boolean>();

export function declaresSdk(manifest: Manifest): boolean {
  if (!declaring.has(manifest))
    declaring.set(
      manifest,
      dependencyNames(manifest).some((name) => SDK_PACKAGE.test(name)),
    );
  return declaring.get(manifest)!;
}
