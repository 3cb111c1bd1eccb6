// What each package has to declare once its imports have moved.
import { writtenRange } from '../../analysis/project/manifest.js';
import type { Package, Project } from '../../analysis/project/project.js';
import { findLockedVersion } from '../../analysis/project/versions.js';
import { packageNameOf } from '../../analysis/sdk/libraries.js';
import { unloadedRefusersOf } from '../../analysis/sdk/peers.js';
import { packagesOnSdk1 } from '../../analysis/sdk/sides.js';
import { CLIENT, CORE, EXPRESS, EXT_APPS, LEGACY, NODE, SDK_1, SERVER } from '../../analysis/catalog/sdk-exports.js';
import { SDK_2_RELEASE } from '../../analysis/catalog/sdk-releases.js';
import { isBelow, lowestVersion, staysOnZod3 } from '../../analysis/sdk/zod.js';
import type { SourceFile } from '../../analysis/syntax/source-file.js';
import type { FileChange } from '../disk/change.js';
import { Documents } from '../manifest/documents.js';
import { type DependencyRequest, engineWarning, updateDependencies } from '../manifest/index.js';
import { overridePeers } from '../manifest/peer-overrides.js';
import { holdAdapterForYarn } from '../manifest/yarn-engines.js';
import type { Migration } from '../migration.js';
import { moveBundlerSettings, moveManifestSettings } from './bundler-settings.js';
import { specifiersLoadedBy } from './loaded-packages.js';
import { withFrameworks } from '../frameworks/dependencies.js';

/** The runtime relies on middleware, which SDK 2 may change in any minor release. */
const SDK_RANGES: Record<string, string> = {
  [SERVER]: `~${SDK_2_RELEASE}`,
  [CLIENT]: `~${SDK_2_RELEASE}`,
  [CORE]: `~${SDK_2_RELEASE}`,
  [NODE]: '^2.1.2',
  [EXPRESS]: '^2.0.2',
  [LEGACY]: '^2.5.0',
};

/** What SDK 1 installed, and a project could therefore import without declaring it. */
const BROUGHT_ALONG: Record<string, string> = {
  '@hono/node-server': '^1.19.9',
  ajv: '^8.17.1',
  'ajv-formats': '^3.0.1',
  'content-type': '^1.0.5',
  cors: '^2.8.5',
  'cross-spawn': '^7.0.5',
  eventsource: '^3.0.2',
  'eventsource-parser': '^3.0.0',
  express: '^5.2.1',
  'express-rate-limit': '^8.2.1',
  hono: '^4.11.4',
  jose: '^6.1.3',
  'pkce-challenge': '^5.0.0',
  'raw-body': '^3.0.0',
  'zod-to-json-schema': '^3.25.1',
};

const PEERS: Record<string, string[]> = {
  [NODE]: [SERVER],
  [EXPRESS]: [SERVER, 'express'],
  [`${LEGACY}/auth`]: ['express'],
};

/** @param runtimePackages what the copy of the runtime that a file uses imports */
export function updateManifests(migration: Migration, runtimePackages: Map<SourceFile, string[]>): FileChange[] {
  const { facts, review, edit, notes } = migration;
  const { project } = facts;
  const edited = new Set(edit.files);
  const successors = new Map<Package, string[]>();
  const requests = project.packages.flatMap((pkg): DependencyRequest | [] => {
    const leavesSdk1 = packagesOnSdk1(facts).has(pkg);
    const usesSdk =
      leavesSdk1 || pkg.files.some((file) => edited.has(file) || file.text.includes('@modelcontextprotocol/'));
    if (!usesSdk || review.isPinned(pkg.files[0]!)) return [];
    // Whether only tests and tools need each package.
    const needs = new Map<string, boolean>();
    const mayBeAdded = (name: string): boolean =>
      Object.hasOwn(SDK_RANGES, name) ||
      ((Object.hasOwn(BROUGHT_ALONG, name) || name === 'zod') && !project.declaredRange(pkg, name));
    const ofSdk2 = new Set<string>();
    for (const file of pkg.files) {
      const text = edited.has(file) ? edit.textOf(file) : file.text;
      // Once a package is known to be needed, no further file has to be parsed for it.
      const isUndecided = (name: string): boolean => mayBeAdded(name) && needs.get(name) !== false;
      const specifiers = [...specifiersLoadedBy(file, text, isUndecided), ...(runtimePackages.get(file) ?? [])];
      for (const specifier of specifiers)
        if (Object.hasOwn(SDK_RANGES, packageNameOf(specifier))) ofSdk2.add(specifier);
      for (const specifier of specifiers.flatMap((each) => [each, ...(PEERS[each] ?? [])])) {
        const name = packageNameOf(specifier);
        needs.set(name, (needs.get(name) ?? true) && file.isTest);
      }
    }
    if (leavesSdk1 && ofSdk2.size > 0) successors.set(pkg, [...ofSdk2]);
    const warning = leavesSdk1 && engineWarning(pkg);
    if (warning) notes.push({ message: warning });
    const request = requestFor(project, pkg, needs, leavesSdk1);
    // A package that moved by hand, and gets no code of ours, keeps its own ranges.
    const hasOurCode = leavesSdk1 || pkg.files.some((file) => edited.has(file) || runtimePackages.has(file));
    return withFrameworks(facts, hasOurCode ? request : { ...request, raise: {} }, SDK_RANGES[SERVER]!);
  });
  const documents = new Documents();
  for (const [pkg, specifiers] of successors) {
    moveBundlerSettings(edit, pkg, specifiers);
    moveManifestSettings(documents.manifestOf(pkg), pkg, specifiers);
    const { add = {} } = requests.find((request) => request.pkg === pkg)!;
    const held = add[NODE] && holdAdapterForYarn(project, documents, pkg, BROUGHT_ALONG['@hono/node-server']!);
    if (held) notes.push({ message: held });
    const ranges = Object.fromEntries(
      [CLIENT, CORE, SERVER].flatMap((name) => (add[name] ? [[name, add[name].range]] : [])),
    );
    for (const holder of unloadedRefusersOf(facts, pkg)) {
      if (!overridePeers(project, documents, pkg, holder, ranges)) continue;
      notes.push({
        message: `\`${holder}\` wants another SDK 2 as a peer. Nothing loads it, so package.json overrides that.`,
      });
    }
  }
  return updateDependencies(project, requests, documents);
}

function requestFor(
  project: Project,
  pkg: Package,
  needs: Map<string, boolean>,
  leavesSdk1: boolean,
): DependencyRequest {
  const add: NonNullable<DependencyRequest['add']> = {};
  const raise: Record<string, string> = {};
  const declared = (name: string): string | undefined => project.declaredRange(pkg, name);
  for (const [name, dev] of [...needs].sort()) {
    const range = SDK_RANGES[name];
    if (range && (leavesSdk1 || !declared(name))) add[name] = { range, dev };
    const isBroughtAlong = Object.hasOwn(BROUGHT_ALONG, name) && (leavesSdk1 || name === 'zod-to-json-schema');
    if (isBroughtAlong && !declared(name)) add[name] = { range: rangeOfUndeclared(project, pkg, name), dev };
  }
  for (const [name, range] of Object.entries(SDK_RANGES)) {
    const [major, minor] = lowestVersion(range)!;
    const isLoose =
      range.startsWith('~') && /^[\^>]/.test(declared(name) ?? '') && isBelow(declared(name), major, minor + 1);
    if (isBelow(declared(name), major, minor) || isLoose) raise[name] = range;
  }
  if (leavesSdk1 && (needs.has('zod') || declared(EXT_APPS))) {
    const isZod3 = staysOnZod3(project, pkg);
    // zod-to-json-schema needs the `zod/v3` entry, and SDK 2 needs the JSON Schema converter of 4.2.
    const [range, major, minor] = isZod3 ? (['^3.25.76', 3, 25] as const) : (['^4.2.0', 4, 2] as const);
    if (!declared('zod')) add.zod = { range, dev: needs.get('zod') ?? false };
    else if (isBelow(declared('zod'), major, minor) && (!isZod3 || needs.has('zod-to-json-schema'))) raise.zod = range;
  }
  if (leavesSdk1 && isBelow(declared(EXT_APPS), 2, 0)) {
    raise[EXT_APPS] = '^2.0.0';
    for (const name of [CLIENT, CORE, SERVER])
      add[name] = { range: SDK_RANGES[name]!, dev: needs.get(EXT_APPS) !== false && needs.get(name) !== false };
  }
  const remove = leavesSdk1 && writtenRange(pkg.manifest, SDK_1) ? [SDK_1] : [];
  return { pkg, add, raise, remove };
}

/** Another dependency may have brought a different major to the top of `node_modules`, and the code ran on that one. */
function rangeOfUndeclared(project: Project, pkg: Package, name: string): string {
  const range = BROUGHT_ALONG[name]!;
  const version = findLockedVersion(pkg, name, undefined, project.root);
  if (!version || parseInt(version) === lowestVersion(range)![0]) return range;
  const imports = (file: SourceFile): boolean =>
    specifiersLoadedBy(file, file.text, (each) => each === name).some((each) => packageNameOf(each) === name);
  return pkg.files.some(imports) ? `^${version}` : range;
}
