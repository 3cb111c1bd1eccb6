// Other people's packages that are tied to SDK 1.
import { join } from 'node:path';
import type { Facts } from '../flow/facts.js';
import { SDK, type Value } from '../flow/values.js';
import { isRecord, parseJsonc } from '../project/formats.js';
import { dependencyNames, type Manifest } from '../project/manifest.js';
import { foldersUp, readIfPresent } from '../project/paths.js';
import type { Package } from '../project/project.js';
import type { Node } from '../syntax/nodes.js';
import { type Load, loadsIn } from './loads.js';
import type { Obstacle } from './obstacles.js';
import { isOnSdk1, packagesOnSdk1 } from './sides.js';
import { CLIENT, EXT_APPS, SDK_1, SERVER } from './symbols.js';
import { isBelow, staysOnZod3, zodMajorOf } from './zod.js';

/** These make and serve the MCP server themselves. */
const FRAMEWORK =
  /^(fastmcp|litemcp|mcp-handler|@vercel\/mcp-adapter|mcp-framework|xmcp|@rekog\/mcp-nest|agents\/mcp|mcp-use\/server)(\/|$)/;
const FRAMEWORK_WORD = /fastmcp|litemcp|mcp-handler|mcp-adapter|mcp-framework|xmcp|mcp-nest|agents\/mcp|mcp-use/;
const SDK_OBJECT = /^(McpServer|Server|Client|\w+Transport)\(\)$/;

export const packageNameOf = (specifier: string): string => /^(@[^/]+\/)?[^/]*/.exec(specifier)![0];

export function libraryObstaclesOf(facts: Facts): Obstacle[] {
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
    found.push({
      node,
      message: `\`${name}\` works with an object of SDK 1 here, and is not known to work with SDK 2.`,
      remedy: `Install a release of \`${name}\` that depends on SDK 2, or do without it.`,
    });
  }
  return found;
}

/** The imports of ext-apps 1, which needs SDK 1. */
export function oldAppsLoadsIn(facts: Facts, pkg: Package): Load[] {
  if (!isBelow(facts.project.declaredRange(pkg, EXT_APPS), 2, 0)) return [];
  const files = pkg.files.filter(({ text }) => text.includes(EXT_APPS));
  return files.flatMap((file) => loadsIn(file, (specifier) => packageNameOf(specifier) === EXT_APPS));
}

function appsWithZod3(facts: Facts, pkg: Package): Obstacle[] {
  const [load] = oldAppsLoadsIn(facts, pkg);
  if (!load || zodMajorOf(facts.project, pkg) === 4) return [];
  const message = `\`${EXT_APPS}\` 1 needs SDK 1, and its release 2 needs zod 4.`;
  return [
    { node: load.source, message, remedy: 'Raise zod to ^4.2.0. Importing `zod/v3` keeps your schemas as they are.' },
  ];
}

/** Source that is on `zod/v4` needs zod raised, which an install refuses beside a package that wants zod 3. */
function peersOfZod3(facts: Facts, pkg: Package): Obstacle[] {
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
  const message = `SDK 2 needs zod 4.2 for schemas from \`zod/v4\`, and \`${holder}\` needs zod 3.`;
  return load ? [{ node: load.source, message, remedy: `Install a release of \`${holder}\` that takes zod 4.` }] : [];
}

function frameworksIn(pkg: Package): Obstacle[] {
  const files = pkg.files.filter(({ text, isTest }) => !isTest && FRAMEWORK_WORD.test(text));
  const [load] = files.flatMap((file) => loadsIn(file, (specifier) => FRAMEWORK.test(specifier)));
  const name = load && packageNameOf(load.specifier);
  if (!name || name === pkg.manifest.name || sdkOfInstalled(pkg, name) === 2) return [];
  const message = `\`${name}\` owns this server, so the upgrade is the framework's.`;
  return [
    {
      node: load.source,
      message,
      remedy: `Install a release of \`${name}\` that is built on SDK 2, and follow its guide.`,
    },
  ];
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
