// Changes that a project makes to the installed files of SDK 1, which a move to SDK 2 would drop.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { SDK_1 } from '../catalog/sdk-exports.js';
import { isRecord } from '../project/formats.js';
import { DEPENDENCY_SECTIONS, type Manifest } from '../project/manifest.js';
import { foldersUp, isInside, readIfPresent, relativeName } from '../project/paths.js';
import type { Package, Project } from '../project/project.js';
import { PNPM_WORKSPACE } from '../project/workspace.js';

const INSTALLED_SDK = `node_modules/${SDK_1}`;
/** patch-package writes `+` for `/`. A name with `++` is that of another package's own copy. */
const PATCH_PACKAGE_FILE = /^@modelcontextprotocol\+sdk\+(?!\+).*\.patch$/;
const PNPM_ENTRY =
  /^patchedDependencies:(?:\r?\n(?:[ \t#].*)?)*?\s+['"]?@modelcontextprotocol\/sdk(?:@\S*?)?['"]?: *['"]?([^'"\s]+)/m;
const EDITS_FILES = /\b(sed +-i|perl +-p?i|patch|cp|mv|git apply)\b/;

/** The patch files and scripts that apply to the package, by the package's or its workspace's settings. */
export function sdk1PatchesOf(project: Project, pkg: Package): string[] {
  const folders = foldersUp(pkg.dir).filter((dir) => isInside(dir, project.root));
  const files = folders.flatMap((dir) => {
    const manifest = project.layout.manifestIn(dir)?.manifest ?? {};
    const names = [...ofPatchPackage(dir, manifest), ...ofPackageManager(dir, manifest), ...ofScripts(manifest)];
    return names.map((name) => relativeName(project.root, join(dir, name)));
  });
  return [...new Set([...files, ...patchingScriptsOf(pkg)])];
}

function ofPatchPackage(dir: string, { scripts = {} }: Manifest): string[] {
  const folder =
    /patch-package.*?--patch-dir[= ]['"]?([^\s'"]+)/.exec(Object.values(scripts).join('\n'))?.[1] ?? 'patches';
  const names = existsSync(join(dir, folder, '.')) ? readdirSync(join(dir, folder)) : [];
  return names.filter((name) => PATCH_PACKAGE_FILE.test(name)).map((name) => join(folder, name));
}

/** pnpm and bun list patches by package, and yarn gives the package a `patch:` range. */
function ofPackageManager(dir: string, manifest: Manifest): string[] {
  const pnpm = isRecord(manifest['pnpm']) ? manifest['pnpm'] : {};
  const listed = [manifest['patchedDependencies'], pnpm['patchedDependencies']].flatMap(settingsForSdk1);
  const ranges = [...DEPENDENCY_SECTIONS, 'resolutions'].flatMap((section) => settingsForSdk1(manifest[section]));
  const ofYarn = ranges.flatMap((range) => /^patch:.*#(?:~\/)?([^:&]+)/.exec(range)?.[1] ?? []);
  const ofWorkspace = PNPM_ENTRY.exec(readIfPresent(join(dir, PNPM_WORKSPACE)) ?? '')?.[1] ?? [];
  return [...listed, ...ofYarn].concat(ofWorkspace);
}

function settingsForSdk1(table: unknown): string[] {
  const entries = Object.entries(isRecord(table) ? table : {});
  return entries.flatMap(([key, value]) => (key === SDK_1 || key.startsWith(`${SDK_1}@`) ? String(value) : []));
}

function ofScripts({ scripts = {} }: Manifest): string[] {
  const edits = Object.values(scripts).some((command) => command.includes(INSTALLED_SDK) && EDITS_FILES.test(command));
  return edits ? ['package.json'] : [];
}

/** A file that an install or a build runs, and that writes where it names the installed SDK. */
function patchingScriptsOf({ dir, files, manifest }: Package): string[] {
  const commands = Object.values(manifest.scripts ?? {}).join('\n');
  const namesInstalledSdk = /node_modules\W+@modelcontextprotocol\W+sdk\b/;
  return files
    .filter(({ text }) => /\b(writeFile|copyFile)/.test(text) && namesInstalledSdk.test(text))
    .filter(({ path }) => commands.includes(relativeName(dir, path)))
    .map(({ name }) => name);
}
