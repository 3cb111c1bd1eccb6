import { join } from 'node:path';
import { isRecord, parseJsonc } from './formats.js';
import type { ManifestFile } from './manifest.js';
import { foldersUp, isInside, readIfPresent, relativeName } from './paths.js';

interface Query {
  name: string;
  /** As written in package.json, if the package is declared there. */
  range: string | undefined;
  /** The dependent's folder, relative to the lockfile; empty for the root. */
  member: string;
  memberName: string | undefined;
}

const LOCKFILE_READERS: Record<string, (text: string, query: Query) => unknown> = {
  'pnpm-lock.yaml': fromPnpm,
  'yarn.lock': fromYarn,
  'bun.lock': fromBun,
  'npm-shrinkwrap.json': fromNpm,
  'package-lock.json': fromNpm,
};

/** The version of `name` that the package gets: by its lockfile, else by the installed tree. */
export function findLockedVersion(
  pkg: ManifestFile,
  name: string,
  range: string | undefined,
  root: string,
): string | undefined {
  const folders = foldersUp(pkg.dir);
  for (const dir of folders.filter((folder) => isInside(folder, root))) {
    const query = { name, range, member: relativeName(dir, pkg.dir), memberName: pkg.manifest.name };
    for (const [lockfile, read] of Object.entries(LOCKFILE_READERS)) {
      const text = readIfPresent(join(dir, lockfile));
      const version = text && read(text.replaceAll('\r\n', '\n'), query);
      if (typeof version === 'string' && /^\d/.test(version)) return version;
    }
  }
  return installedVersion(pkg.dir, name);
}

export function installedVersion(dir: string, name: string): string | undefined {
  for (const folder of foldersUp(dir)) {
    const version = field(
      parseJsonc(readIfPresent(join(folder, 'node_modules', name, 'package.json')) ?? ''),
      'version',
    );
    if (typeof version === 'string') return version;
  }
  return undefined;
}

function fromNpm(text: string, { name, member }: Query): unknown {
  let lock: unknown;
  try {
    lock = JSON.parse(text.trimStart());
  } catch {
    return undefined; // Such as one with merge conflicts, which the next install repairs.
  }
  const segments = member ? member.split('/') : [];
  for (let depth = segments.length; depth >= 0; depth--) {
    const version = field(lock, 'packages', [...segments.slice(0, depth), 'node_modules', name].join('/'), 'version');
    if (version) return version;
  }
  return field(lock, 'dependencies', name, 'version');
}

function fromBun(text: string, { name, memberName }: Query): unknown {
  const packages = field(parseJsonc(text), 'packages');
  const entry = field(packages, `${memberName}/${name}`) ?? field(packages, name);
  return Array.isArray(entry) ? String(entry[0]).split('@').at(-1) : undefined;
}

// The two YAML-like lockfiles are searched as text: they are machine-written, and parsing a large one takes a second.

function fromYarn(text: string, { name, range }: Query): unknown {
  const entries = [...text.matchAll(new RegExp(`^("?${escape(name)}@.*):\\n +version:? "?([^"\\s]+)`, 'gm'))];
  const isForRange = (header: string): boolean =>
    header.split(', ').some((key) => key.replaceAll('"', '').replace('@npm:', '@') === `${name}@${range}`);
  return (entries.find(([, header]) => isForRange(header!)) ?? entries.at(-1))?.[2];
}

function fromPnpm(text: string, { name, member }: Query): unknown {
  const importer = new RegExp(`^  '?${escape(member || '.')}'?:\\n((?: {4}.*\\n|\\n)*)`, 'm');
  const dependencies = /^importers:/m.test(text) ? importer.exec(text)?.[1] : text.split(/^packages:/m)[0];
  const direct = new RegExp(`^ +'?${escape(name)}'?:\\n +specifier:.*\\n +version: '?([^'(\\s]+)`, 'm');
  const anywhere = new RegExp(`^  '?/?${escape(name)}[@/](\\d[^'(:_\\s]*)`, 'gm');
  return direct.exec(dependencies ?? '')?.[1] ?? [...text.matchAll(anywhere)].at(-1)?.[1];
}

function field(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((outer, key) => (isRecord(outer) ? outer[key] : undefined), value);
}

function escape(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
