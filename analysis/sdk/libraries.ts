// Other people's packages that are tied to SDK 1.
import { join } from 'node:path';
import { FRAMEWORK, FRAMEWORK_WORD } from '../catalog/frameworks.js';
import type { Facts } from '../flow/facts.js';
import { SDK, type Value } from '../flow/values.js';
import { isRecord, parseJsonc } from '../project/formats.js';
import { dependencyNames, type Manifest } from '../project/manifest.js';
import { foldersUp, readIfPresent } from '../project/paths.js';
import type { Package } from '../project/project.js';
import type { Node } from '../syntax/nodes.js';
import { type Load, loadsIn } from './loads.js';
import type { Sdk1Tie } from './ties.js';
import { isOnSdk1, packagesOnSdk1 } from './sides.js';
import { CLIENT, EXT_APPS, SDK_1, SERVER } from '../catalog/sdk-exports.js';
import { isBelow, staysOnZod3, zodMajorOf } from './zod.js';

export type LibraryTieKind = 'framework' | 'handed-to-library' | 'apps-with-zod-3' | 'peer-of-zod-3';

const SDK_OBJECT = /^(McpServer|Server|Client|\w+Transport)\(\)$/;

export const packageNameOf = (specifier: string): string => /^(@[^/]+\/)?[^/]*/.exec(specifier)![0];

export function libraryTiesOf(facts: Facts): Sdk1Tie[] {
  const found = facts.project.packages.flatMap((pkg) => [
    ...frameworksIn(pkg),
    ...appsWithZod3(facts, pkg),
    ...peersOfZod3(facts, pkg),
  ]);
  const named = new Set<string>();
  for (const { node, module, path } of handovers(facts)) {
    const pkg = facts.project.packageOf(node.file);
    const name = packageNameOf(module);
    if (FRAMEWORK.test(module) || named.has(pkg.dir + name) || !isOnSdk1(facts, node.file)) continue;
    const sdk = sdkOfInstalled(pkg, name);
    // A logger or a container takes any object. With nothing installed, the names have to tell.
    if (sdk === 2 || (sdk !== 1 && !/mcp|modelcontextprotocol/i.test(`${module} ${path}`))) continue;
    named.add(pkg.dir + name);
    found.push({ node, kind: 'handed-to-library', name });
  }
  return found;
}

/** The imports of ext-apps 1, which needs SDK 1. */
export function oldAppsLoadsIn(facts: Facts, pkg: Package): Load[] {
  if (!isBelow(facts.project.declaredRange(pkg, EXT_APPS), 2, 0)) return [];
  const files = pkg.files.filter(({ text }) => text.includes(EXT_APPS));
  return files.flatMap((file) => loadsIn(file, (specifier) => packageNameOf(specifier) === EXT_APPS));
}

function appsWithZod3(facts: Facts, pkg: Package): Sdk1Tie[] {
  const [load] = oldAppsLoadsIn(facts, pkg);
  if (!load || zodMajorOf(facts.project, pkg) === 4) return [];
  return [{ node: load.source, kind: 'apps-with-zod-3' }];
}

/** Source that is on `zod/v4` needs zod raised, which an install refuses beside a package that wants zod 3. */
function peersOfZod3(facts: Facts, pkg: Package): Sdk1Tie[] {
  const { project } = facts;
  if (!packagesOnSdk1(facts).has(pkg) || zodMajorOf(project, pkg) === 4 || staysOnZod3(project, pkg)) return [];
  const lock = parseJsonc(readIfPresent(join(pkg.dir, 'package-lock.json')) ?? '');
  const locked = isRecord(lock) && isRecord(lock['packages']) ? lock['packages'] : {};
  const holder = dependencyNames(pkg.manifest).find((name) => {
    const manifest = (locked[`node_modules/${name}`] as Manifest | undefined) ?? installedManifest(pkg, name);
    return name !== SDK_1 && /^[\^~]?3[^|]*$/.test(manifest?.peerDependencies?.['zod'] ?? '');
  });
  const users = pkg.files.filter(({ text }) => holder && text.includes('zod/v4'));
  const [load] = users.flatMap((file) => loadsIn(file, (specifier) => specifier.startsWith('zod/v4')));
  return load && holder ? [{ node: load.source, kind: 'peer-of-zod-3', name: holder }] : [];
}

function frameworksIn(pkg: Package): Sdk1Tie[] {
  const files = pkg.files.filter(({ text, isTest }) => !isTest && FRAMEWORK_WORD.test(text));
  const [load] = files.flatMap((file) => loadsIn(file, (specifier) => FRAMEWORK.test(specifier)));
  const name = load && packageNameOf(load.specifier);
  if (!name || name === pkg.manifest.name || sdkOfInstalled(pkg, name) === 2) return [];
  return [{ node: load.source, kind: 'framework', name }];
}

/** Where a library is given a server, a client or a transport, or supplies the transport. */
function handovers(facts: Facts): { node: Node; module: string; path: string }[] {
  const { flow } = facts;
  const isLibrary = (module: string): boolean => !/^(<|node:|\.)/.test(module);
  const holdsSdkObject = (values: readonly Value[]): boolean => {
    const inner = flow.read(
      values.filter(
        (value) => value.kind === 'list' || (value.kind === 'object' && value.node.type === 'ObjectExpression'),
      ),
      undefined,
    );
    return flow.sdkValuesAmong([...values, ...inner]).some(({ path }) => SDK_OBJECT.test(path));
  };
  return flow.libraryCalls.flatMap(({ site, callee }) => {
    const args: Node[] = 'arguments' in site ? site.arguments : [];
    if (callee.module === SDK && callee.path.endsWith('().connect') && args[0]) {
      const supplied = flow
        .valuesOf(args[0])
        .flatMap((value) => (value.kind === 'external' && isLibrary(value.module) ? value : []));
      return supplied.map(({ module, path }) => ({ node: site, module, path }));
    }
    const isGiven =
      isLibrary(callee.module) &&
      !callee.module.startsWith('zod') &&
      args.some((each) => holdsSdkObject(flow.valuesOf(each)));
    return isGiven ? { node: site, module: callee.module, path: callee.path } : [];
  });
}

/** The SDK that the installed release of a package depends on. */
function sdkOfInstalled(pkg: Package, name: string): 1 | 2 | undefined {
  const names = dependencyNames({ ...installedManifest(pkg, name), devDependencies: {} });
  if (names.includes(SERVER) || names.includes(CLIENT)) return 2;
  return names.includes(SDK_1) ? 1 : undefined;
}

function installedManifest(pkg: Package, name: string): Manifest | undefined {
  for (const folder of foldersUp(pkg.dir)) {
    const manifest = parseJsonc(readIfPresent(join(folder, 'node_modules', name, 'package.json')) ?? '');
    if (isRecord(manifest)) return manifest as Manifest;
  }
  return undefined;
}
