// What keeps a package on SDK 1.
import { derive, type Facts } from '../flow/facts.js';
import { type External, SDK } from '../flow/values.js';
import type { Fault } from '../http/fault.js';
import { dependencyNames } from '../project/manifest.js';
import { COMPONENT_EXTENSION } from '../project/other-files.js';
import type { Package } from '../project/project.js';
import type { SourceFile } from '../syntax/source-file.js';
import type { Node } from '../syntax/nodes.js';
import { keyOf, methodCall } from '../syntax/tree.js';
import { bundlerSettingsOf } from './bundler-settings.js';
import { contextHoldersOf } from './contexts.js';
import { type LibraryTieKind, libraryTiesOf } from './libraries.js';
import { computedLoadsIn, localOf, type Sdk1Load, sdk1LoadsIn, usesOfVariable } from './loads.js';
import { untracedRedemptionsOf } from './oauth-callbacks.js';
import { type NameTieKind, otherNameTiesOf } from './other-names.js';
import { oauthErrorUsesOf } from './oauth-errors.js';
import { type ReconnectTieKind, reconnectTiesOf } from './reconnects.js';
import { type ServerTieKind, serverTiesOf } from './server-ties.js';
import { isOnSdk1, packagesOnSdk1 } from './sides.js';
import { destinationOf, mainModuleOf, renamedValuesOf, SDK_1 } from '../catalog/sdk-exports.js';
import { isUnmovable, taskUsesOf } from './tasks.js';
import { majorOfEntry, zodEntriesOf, zodEntryAt, zodMajorOf } from './zod.js';

type TieKind =
  | LibraryTieKind
  | NameTieKind
  | ReconnectTieKind
  | ServerTieKind
  | 'unreadable'
  | 'component'
  | 'computed-load'
  | 'bundler-setting'
  | 'main-module'
  | 'whole-module'
  | 'removed-export'
  | 'request-info'
  | 'oauth-error-class'
  | 'zod-4-inside-zod-3'
  | 'sdk-schema-in-zod-3'
  | 'shared-with-package';

/** Code that works only with SDK 1, and that no rewrite can move. */
export interface Sdk1Tie {
  node: Node;
  kind: TieKind;
  /** The module, export or package that it concerns. */
  name?: string;
  /** The proof that fails, where a framework would build the server for each request. */
  fault?: Fault;
}

const COMBINES = /^\w+Schema\b.*\.(extend|merge|and|or)$/;

/** Those of the Tasks API are left out: they have a rule of their own. */
export const sdk1TiesOf = derive((facts): Sdk1Tie[] => {
  const files = [...packagesOnSdk1(facts)].flatMap((pkg) => pkg.files);
  const own = [
    ...files.flatMap(unreadable),
    ...files.flatMap(sdk1LoadsIn).flatMap(unmovable),
    ...files.flatMap(computedLoadsIn).map((node): Sdk1Tie => ({ node, kind: 'computed-load' })),
    ...[...packagesOnSdk1(facts)]
      .flatMap((pkg) => bundlerSettingsOf(pkg).others)
      .map((node): Sdk1Tie => ({ node, kind: 'bundler-setting' })),
    ...serverTiesOf(facts),
    ...reconnectTiesOf(facts),
    ...files.flatMap((file) => requestInfoFromTransport(facts, file)),
    ...[...packagesOnSdk1(facts)].flatMap((pkg) => mixedZod(facts, pkg)),
    ...oauthErrorsInClients(facts),
    ...schemasInZod3(facts),
    ...libraryTiesOf(facts),
    ...otherNameTiesOf(facts),
  ];
  const pinned = [
    ...own.map(({ node }) => node),
    ...taskUsesOf(facts)
      .filter(isUnmovable)
      .map(({ node }) => node),
    ...untracedRedemptionsOf(facts),
  ].filter(({ file }) => isOnSdk1(facts, file) || own.some(({ node }) => node.file === file));
  return [...own, ...sharingWith(facts, new Set(pinned.map(({ file }) => facts.project.packageOf(file))))];
});

function unreadable(file: SourceFile): Sdk1Tie[] {
  const kind = COMPONENT_EXTENSION.test(file.path) ? 'component' : 'unreadable';
  return file.text.includes(SDK_1) && file.problem ? [{ node: file.ast, kind }] : [];
}

function unmovable(load: Sdk1Load): Sdk1Tie[] {
  const ties = withoutSuccessor(load);
  return load.path === '' && ties.length > 0 ? [{ node: load.source, kind: 'main-module' }] : ties;
}

function withoutSuccessor(load: Sdk1Load): Sdk1Tie[] {
  const { path, specifier, form, escape, source } = load;
  const isLost = (form === 'star' || escape) && !mainModuleOf(path);
  if (isLost || (escape && renamedValuesOf(path).length)) {
    return [{ node: escape ?? source, kind: 'whole-module', name: specifier }];
  }
  return load.uses.flatMap((use) => {
    const variable = localOf(use);
    // Uses of this type are rewritten where they stand.
    const isRewritten = use.name === 'ShapeOutput' && variable;
    if (destinationOf(path, use.name) || isRewritten) return [];
    if (variable && form === 'list' && !usesOfVariable(variable).length) return [];
    return { node: use.node, kind: 'removed-export', name: use.name };
  });
}

/** SDK 2 would ignore the field, and handlers would see no headers. */
function requestInfoFromTransport(facts: Facts, file: SourceFile): Sdk1Tie[] {
  if (!file.text.includes('requestInfo') || !file.text.includes('onmessage') || facts.isTest(file)) return [];
  const given = file.nodesOf('Property').filter((each) => {
    return keyOf(each) === 'requestInfo' && methodCall(each.parent.parent)?.name === 'onmessage';
  });
  const isAlone = ({ parent }: Node): boolean =>
    !(
      'properties' in parent && parent.properties.some((each) => each.type === 'Property' && keyOf(each) === 'request')
    );
  return given.filter(isAlone).map((node) => ({ node, kind: 'request-info' }));
}

function oauthErrorsInClients(facts: Facts): Sdk1Tie[] {
  const uses = oauthErrorUsesOf(facts).filter(({ kind }) => kind === 'other');
  return uses.map(({ node, name }) => ({ node, kind: 'oauth-error-class', name }));
}

/** The zod 4 inside zod 3.25 lacks the converter that SDK 2 needs, and raising zod would change the rest. */
function mixedZod(facts: Facts, pkg: Package): Sdk1Tie[] {
  const { project } = facts;
  const entries = zodEntriesOf(pkg);
  if (!entries.has('zod') || ![...entries].some((each) => each.includes('v4')) || zodMajorOf(project, pkg) === 4)
    return [];
  const calls = facts.sdkCalls(/^McpServer\(\)\.(tool|prompt|register(Tool|Prompt))$/);
  const found = calls.find(({ site }) => {
    return (
      project.packageOf(site.file) === pkg &&
      site.arguments.slice(1, -1).some((each) => {
        const entry = zodEntryAt(facts, each)?.module;
        return entry && majorOfEntry(project, pkg, entry) === 4;
      })
    );
  });
  return found ? [{ node: found.site, kind: 'zod-4-inside-zod-3' }] : [];
}

/** Until 1.23 the SDK's schemas were zod 3's, and could be combined with a project's own. */
function schemasInZod3(facts: Facts): Sdk1Tie[] {
  const { project } = facts;
  const holdsSdkSchema = (node: Node): boolean => {
    const parts =
      node.type === 'ObjectExpression'
        ? node.properties.map((each) => ('value' in each ? each.value : each.argument))
        : node.type === 'ArrayExpression'
          ? node.elements
          : [node];
    return parts.some((part) => part && facts.sdkValuesOf(part, /^\w+Schema\b(?!.*[pP]arse)/).length > 0);
  };
  const combined = facts.flow.libraryCalls.filter(({ site, callee }) => {
    if (!('arguments' in site) || !isOnSdk1(facts, site.file) || /[pP]arse/.test(callee.path)) return false;
    const pkg = project.packageOf(site.file);
    if (/^zod(\/|$)/.test(callee.module))
      return site.arguments.some(holdsSdkSchema) && majorOfEntry(project, pkg, callee.module) === 3;
    const entry =
      callee.module === SDK && COMBINES.test(callee.path) && site.arguments[0] && zodEntryAt(facts, site.arguments[0]);
    return entry && majorOfEntry(project, pkg, entry.module) === 3;
  });
  return combined.map(({ site }) => ({ node: site, kind: 'sdk-schema-in-zod-3' }));
}

/** An object of one SDK does not work with the other, so packages that hand them to each other move together. */
export function sharingWith(facts: Facts, pinned: Set<Package>): Sdk1Tie[] {
  if (!pinned.size || facts.project.packages.length < 2) return [];
  const packageOf = ({ file }: Node): Package => facts.project.packageOf(file);
  const operands = facts.libraryCalls(SDK, /^/).flatMap(({ site }) => [site.callee, ...site.arguments]);
  const thrown = facts.sdkCalls(/^McpError$/).map(({ site }) => site);
  const shared = [...operands, ...contextHoldersOf(facts)].flatMap((node) => {
    const makers = facts.sdkValuesOf(node).flatMap(({ site }: External) => site ?? []);
    return makers.filter((maker) => packageOf(maker) !== packageOf(node)).map((maker) => [node, maker] as const);
  });
  for (const error of thrown) {
    const users = facts.project.packages.filter(({ manifest }) =>
      dependencyNames(manifest).includes(packageOf(error).manifest.name ?? ''),
    );
    const loads = users.flatMap(({ files }) => files.flatMap(sdk1LoadsIn)[0] ?? []);
    shared.push(...loads.map(({ source }) => [error, source] as const));
  }
  const found: Sdk1Tie[] = [];
  for (const pkg of pinned) {
    for (const [first, second] of shared) {
      const node = packageOf(first) === pkg ? second : packageOf(second) === pkg ? first : undefined;
      if (!node || pinned.has(packageOf(node))) continue;
      pinned.add(packageOf(node));
      found.push({ node, kind: 'shared-with-package', name: pkg.manifest.name ?? pkg.dir });
    }
  }
  return found;
}
