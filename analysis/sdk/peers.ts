// Dependencies whose peer ranges shut out a release that the migration would declare. An install then fails.
import { join } from 'node:path';
import type satisfies from 'semver/functions/satisfies.js';
import { AGENTS } from '../catalog/frameworks.js';
import { CLIENT, CORE, SDK_1, SERVER } from '../catalog/sdk-exports.js';
import { SDK_2_RELEASE } from '../catalog/sdk-releases.js';
import type { Facts } from '../flow/facts.js';
import { isRecord, loadLibrary, parseJsonc } from '../project/formats.js';
import { dependencyNames, type Manifest } from '../project/manifest.js';
import { readIfPresent } from '../project/paths.js';
import type { Package } from '../project/project.js';
import { agentsPinOf, isLoaded } from './frameworks/exact-sdk.js';
import { installedManifest } from './frameworks/releases.js';
import { loadsIn, sdk1LoadsIn } from './loads.js';
import { packagesOnSdk1, sdkPackageFor } from './sides.js';
import type { Sdk1Tie } from './ties.js';
import { staysOnZod3, zodMajorOf } from './zod.js';

const NAMES_SDK_2 = /"@modelcontextprotocol\/(server|client|core)"/;

export function peerTiesOf(facts: Facts, pkg: Package): Sdk1Tie[] {
  return packagesOnSdk1(facts).has(pkg) ? [...peersOfZod3(facts, pkg), ...peersOfOtherSdk2(facts, pkg)] : [];
}

/** Source that is on `zod/v4` needs zod raised. */
function peersOfZod3({ project }: Facts, pkg: Package): Sdk1Tie[] {
  if (zodMajorOf(project, pkg) === 4 || staysOnZod3(project, pkg)) return [];
  const [holder] = peerRangesOf(pkg, /"zod"/).find(([, peers]) => /^[\^~]?3[^|]*$/.test(peers['zod'] ?? '')) ?? [];
  const users = pkg.files.filter(({ text }) => holder && text.includes('zod/v4'));
  const [load] = users.flatMap((file) => loadsIn(file, (specifier) => specifier.startsWith('zod/v4')));
  return load && holder ? [{ node: load.source, kind: 'peer-of-zod-3', name: holder }] : [];
}

/** Where `agents` is loaded, the version that it wants is taken in place of ours. */
function peersOfOtherSdk2(facts: Facts, pkg: Package): Sdk1Tie[] {
  const holder = refusersOf(facts, pkg).find((name) => name !== AGENTS && isLoaded(pkg, name));
  const [load] = holder ? pkg.files.flatMap(sdk1LoadsIn) : [];
  return load && holder ? [{ node: load.source, kind: 'peer-of-other-sdk-2', name: holder }] : [];
}

/** The dependencies that may refuse our SDK 2, and whose code never runs. */
export function unloadedRefusersOf(facts: Facts, pkg: Package): string[] {
  const names = new Set([...refusersOf(facts, pkg), ...(agentsPinOf(facts.project, pkg) ? [AGENTS] : [])]);
  return [...names].filter((name) => !isLoaded(pkg, name));
}

function refusersOf(facts: Facts, pkg: Package): string[] {
  const holders = peerRangesOf(pkg, NAMES_SDK_2).filter(([, peers]) => peers[SERVER] || peers[CLIENT] || peers[CORE]);
  if (holders.length === 0) return [];
  const accepts: typeof satisfies = loadLibrary('semver/functions/satisfies.js');
  const loads = pkg.files.flatMap(sdk1LoadsIn);
  const needed = [...new Set(loads.map(({ source }) => sdkPackageFor(facts, source.file))), CORE];
  const isRefused = (range: string | undefined): boolean =>
    !!range && /^[\^~<>=\d]/.test(range) && !accepts(SDK_2_RELEASE, range);
  return holders.filter(([, peers]) => needed.some((name) => isRefused(peers[name]))).map(([name]) => name);
}

/**
 * For each dependency, as package-lock.json or the installed package gives them.
 * @param wanted what a lockfile has to mention to be worth parsing
 */
function peerRangesOf(pkg: Package, wanted: RegExp): [string, Record<string, string>][] {
  const text = readIfPresent(join(pkg.dir, 'package-lock.json'));
  if (text && !wanted.test(text)) return [];
  const lock = text && parseJsonc(text);
  const locked = isRecord(lock) && isRecord(lock['packages']) ? lock['packages'] : {};
  return dependencyNames(pkg.manifest)
    .filter((name) => name !== SDK_1)
    .map((name) => {
      const manifest = (locked[`node_modules/${name}`] as Manifest | undefined) ?? installedManifest(pkg, name);
      return [name, manifest?.peerDependencies ?? {}];
    });
}
