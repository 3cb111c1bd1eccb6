// Other people's packages that are tied to SDK 1.
import { frameworkOf } from '../catalog/frameworks.js';
import { isGeneralPurpose, wrapperOf } from '../catalog/wrappers.js';
import { isAssumed } from '../effects/assumed.js';
import type { Facts } from '../flow/facts.js';
import { SDK, type Value } from '../flow/values.js';
import { dependencyNames } from '../project/manifest.js';
import type { Package } from '../project/project.js';
import type { Node } from '../syntax/nodes.js';
import { groupBy } from '../syntax/source-file.js';
import { type FrameworkTieKind, frameworkTiesOf } from './frameworks/migrated.js';
import { installedManifest, oldAppsLoadsIn, runsReleaseBelow, sdk1FrameworkLoadsIn } from './frameworks/releases.js';
import { sdk1LoadsIn } from './loads.js';
import { peerTiesOf } from './peers.js';
import type { Sdk1Tie } from './ties.js';
import { isOnSdk1 } from './sides.js';
import { CLIENT, SDK_1, SERVER } from '../catalog/sdk-exports.js';
import { zodMajorOf } from './zod.js';

export type LibraryTieKind =
  | FrameworkTieKind
  | 'framework'
  | 'old-wrapper'
  | 'library-on-sdk-1'
  | 'unknown-library'
  | 'old-typescript'
  | 'apps-with-zod-3'
  | 'peer-of-other-sdk-2'
  | 'peer-of-zod-3';

/** A library's value that is given one of the SDK's objects at `node`, or that stands in for one. */
interface Handover {
  node: Node;
  module: string;
  path: string;
}

const SDK_OBJECT = /^(McpServer|Server|Client|\w+Transport)\(\)$/;

export const packageNameOf = (specifier: string): string => /^(@[^/]+\/)?[^/]*/.exec(specifier)![0];

export function libraryTiesOf(facts: Facts): Sdk1Tie[] {
  const ofPackages = facts.project.packages.flatMap((pkg) => [
    ...frameworksIn(facts, pkg),
    ...appsWithZod3(facts, pkg),
    ...oldTypeScript(facts, pkg),
    ...peerTiesOf(facts, pkg),
  ]);
  const given = handovers(facts);
  const byLibrary = groupBy(
    given,
    ({ node, module }) => facts.project.packageOf(node.file).dir + packageNameOf(module),
  );
  // Packages on SDK 2 are looked at too, so that the assumption which let them move still counts as needed.
  const ofLibraries = byLibrary.flatMap(([, uses]) => tieOfLibrary(facts, uses) ?? []);
  return [...ofPackages, ...frameworkTiesOf(facts), ...ofLibraries.filter(({ node }) => isOnSdk1(facts, node.file))];
}

/** @param uses those of one library in one package */
function tieOfLibrary(facts: Facts, uses: Handover[]): Sdk1Tie | undefined {
  const { project } = facts;
  const { node, module } = uses[0]!;
  const pkg = project.packageOf(node.file);
  const name = packageNameOf(module);
  if (uses.some((use) => frameworkOf(use.module))) return undefined;
  for (const use of uses) {
    const release = wrapperOf(use)?.worksFrom;
    if (release && runsReleaseBelow(project, pkg, name, release)) {
      return { node: use.node, kind: 'old-wrapper', name: `${name}@${release.join('.')}` };
    }
  }
  const sdk = sdkOfInstalled(pkg, name);
  if (sdk === 1) return { node, kind: 'library-on-sdk-1', name };
  if (sdk === 2 || isGeneralPurpose(name)) return undefined;
  const assumed = uses.filter((use) => isAssumed(facts, use.node, 'works-with-sdk-2'));
  return assumed.length ? undefined : { node, kind: 'unknown-library', name };
}

function appsWithZod3(facts: Facts, pkg: Package): Sdk1Tie[] {
  const [load] = oldAppsLoadsIn(facts.project, pkg);
  if (!load || zodMajorOf(facts.project, pkg) === 4) return [];
  return [{ node: load.source, kind: 'apps-with-zod-3' }];
}

/** zod 4's declarations, which SDK 2's import, have syntax that TypeScript 4 cannot parse. `skipLibCheck` does not help. */
function oldTypeScript({ project }: Facts, pkg: Package): Sdk1Tie[] {
  if (!/^[\^~]?[34]\b[^|]*$/.test(project.declaredRange(pkg, 'typescript') ?? '')) return [];
  const [load] = pkg.files.filter(({ isTypeScript }) => isTypeScript).flatMap(sdk1LoadsIn);
  return load ? [{ node: load.source, kind: 'old-typescript' }] : [];
}

function frameworksIn({ project }: Facts, pkg: Package): Sdk1Tie[] {
  const loads = sdk1FrameworkLoadsIn(project, pkg).filter(({ source, framework }) => {
    // A release may have moved to SDK 2 since the catalog was written.
    const hasMoved = !framework.onSdk2 && sdkOfInstalled(pkg, framework.name) === 2;
    return !source.file.isTest && !framework.isMigrated && !hasMoved;
  });
  return loads.slice(0, 1).map(({ source, specifier }) => ({ node: source, kind: 'framework', name: specifier }));
}

/** Where a library is given a server, a client or a transport, or supplies the transport. */
function handovers(facts: Facts): Handover[] {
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
    const isGiven = isLibrary(callee.module) && args.some((each) => holdsSdkObject(flow.valuesOf(each)));
    return isGiven ? { node: site, module: callee.module, path: callee.path } : [];
  });
}

/** The SDK that the installed release of a package depends on. */
function sdkOfInstalled(pkg: Package, name: string): 1 | 2 | undefined {
  const names = dependencyNames({ ...installedManifest(pkg, name), devDependencies: {} });
  if (names.includes(SERVER) || names.includes(CLIENT)) return 2;
  return names.includes(SDK_1) ? 1 : undefined;
}
