// What keeps a package on SDK 1.
import { derive, type Facts } from '../flow/facts.js';
import { type External, SDK } from '../flow/values.js';
import { dependencyNames } from '../project/manifest.js';
import type { Package } from '../project/project.js';
import type { SourceFile } from '../syntax/source-file.js';
import type { Node } from '../syntax/nodes.js';
import { excerptOf, keyOf, methodCall } from '../syntax/tree.js';
import { contextsOf } from './contexts.js';
import { interceptionsOf } from './interception.js';
import { libraryObstaclesOf } from './libraries.js';
import { computedLoadsIn, localOf, type Sdk1Load, sdk1LoadsIn, usesOfVariable } from './loads.js';

import { isOnSdk1, packagesOnSdk1 } from './sides.js';
import { destinationOf, mainModuleOf, renamedValuesOf, SDK_1 } from './symbols.js';
import { isTasksImport, taskUsesOf } from './tasks.js';
import { majorOfEntry, zodEntriesOf, zodEntryAt, zodMajorOf } from './zod.js';

export interface Obstacle {
  node: Node;
  message: string;
  remedy: string;
}

const REPLACEMENTS: [RegExp, string][] = [
  [/^WebSocketClientTransport$/, 'Connect with StreamableHTTPClientTransport, or with a Transport of your own.'],
  [/^toJsonSchemaCompat$/, "Call zod's own `z.toJSONSchema`, or `zodToJsonSchema` for zod 3."],
  [/^safeParse(Async)?$/, "Call the schema's own `safeParse`."],
];

const COMBINES = /^\w+Schema\b.*\.(extend|merge|and|or)$/;

/** Those of the Tasks API are left out: they have a rule of their own. */
export const obstaclesOf = derive((facts): Obstacle[] => {
  const files = [...packagesOnSdk1(facts)].flatMap((pkg) => pkg.files);
  const own = [
    ...files.flatMap(unreadable),
    ...files.flatMap(sdk1LoadsIn).flatMap(unmovable),
    ...files.flatMap(computedLoadsIn).map((node) => ({
      node,
      message: 'This loads SDK 1 by a name that is put together at run time.',
      remedy: 'Write the name of the module out in the call.',
    })),
    ...interceptionsOf(facts),
    ...files.flatMap((file) => requestInfoFromTransport(facts, file)),
    ...[...packagesOnSdk1(facts)].flatMap((pkg) => [...oauthErrorsInClient(pkg), ...mixedZod(facts, pkg)]),
    ...schemasInZod3(facts),
    ...libraryObstaclesOf(facts),
  ];
  const pinned = [...own.map(({ node }) => node), ...taskUsesOf(facts)].filter(
    ({ file }) => isOnSdk1(facts, file) || own.some(({ node }) => node.file === file),
  );
  return [...own, ...sharingWith(facts, new Set(pinned.map(({ file }) => facts.project.packageOf(file))))];
});

function unreadable(file: SourceFile): Obstacle[] {
  if (!file.text.includes(SDK_1) || !file.problem) return [];
  const { line } = file.positionOf(file.problem.offset);
  const message = `This file names SDK 1 and cannot be read (line ${line}: ${file.problem.message}).`;
  return [{ node: file.ast, message, remedy: 'Repair the file, or delete it if nothing uses it.' }];
}

function unmovable(load: Sdk1Load): Obstacle[] {
  const { path, specifier, form, escape, source } = load;
  if (isTasksImport(path, '')) return [];
  const isLost = (form === 'star' || escape) && !mainModuleOf(path);
  if (isLost || (escape && renamedValuesOf(path).length)) {
    const message = `\`${specifier}\` is used as a whole here, and SDK 2 has renamed, moved or dropped its exports.`;
    return [{ node: escape ?? source, message, remedy: 'Import the names that you use, one by one.' }];
  }
  return load.uses.flatMap((use) => {
    const variable = localOf(use);
    // Uses of this type are rewritten where they stand.
    const isRewritten = use.name === 'ShapeOutput' && variable;
    if (destinationOf(path, use.name) || isRewritten || isTasksImport(path, use.name)) return [];
    if (variable && form === 'list' && !usesOfVariable(variable).length) return [];
    const remedy = REPLACEMENTS.find(([name]) => name.test(use.name))?.[1];
    const message = `SDK 2 has no ${use.name}.`;
    return { node: use.node, message, remedy: remedy ?? 'Do without it, or write a helper of your own in its place.' };
  });
}

/** SDK 2 would ignore the field, and handlers would see no headers. */
function requestInfoFromTransport(facts: Facts, file: SourceFile): Obstacle[] {
  if (!file.text.includes('requestInfo') || !file.text.includes('onmessage') || facts.isTest(file)) return [];
  const given = file.nodesOf('Property').filter((each) => {
    return keyOf(each) === 'requestInfo' && methodCall(each.parent.parent)?.name === 'onmessage';
  });
  const isAlone = ({ parent }: Node): boolean =>
    !(
      'properties' in parent && parent.properties.some((each) => each.type === 'Property' && keyOf(each) === 'request')
    );
  return given.filter(isAlone).map((node) => ({
    node,
    message: 'This transport hands on `requestInfo`, which SDK 2 ignores.',
    remedy: 'Pass a web `Request` as `request` beside it.',
  }));
}

/** The frozen classes serve a server. A client of SDK 2 throws others, which they would never match. */
function oauthErrorsInClient({ files }: Package): Obstacle[] {
  const loads = files.filter(({ isTest }) => !isTest).flatMap(sdk1LoadsIn);
  if (!loads.some(({ path }) => path === 'client/auth')) return [];
  const variables = loads.flatMap(({ path, uses }) =>
    path === 'server/auth/errors' ? uses.flatMap((use) => localOf(use) ?? []) : [],
  );
  const servesAuth = loads.some(({ path }) => /^server\/auth\/(router|middleware|handlers|provider)/.test(path));
  const tests = variables.flatMap(usesOfVariable).filter(({ parent, file }) => {
    const isClient = !servesAuth || sdk1LoadsIn(file).some(({ path }) => path.startsWith('client'));
    return isClient && parent.type === 'BinaryExpression' && parent.operator === 'instanceof';
  });
  return tests.map((node) => ({
    node,
    message: `SDK 2's client throws one OAuthError class with a code, so a test for ${node.name} would never match.`,
    remedy: "Compare the error's code: it is `errorCode` in SDK 1 and `code` in SDK 2.",
  }));
}

/** The zod 4 inside zod 3.25 lacks the converter that SDK 2 needs, and raising zod would change the rest. */
function mixedZod(facts: Facts, pkg: Package): Obstacle[] {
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
  const message = 'This schema is made with the `zod/v4` of zod 3, which SDK 2 cannot describe.';
  const remedy = 'Import `zod/v3` wherever the project imports `zod`. The next run then raises zod to 4.2.';
  return found ? [{ node: found.site, message, remedy }] : [];
}

/** Until 1.23 the SDK's schemas were zod 3's, and could be combined with a project's own. */
function schemasInZod3(facts: Facts): Obstacle[] {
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
  return combined.map(({ site }) => ({
    node: site,
    message: "This combines zod 3 with one of the SDK's schemas, which are zod 4's in SDK 2.",
    remedy: 'Write out the fields that you need in your own schema.',
  }));
}

/** An object of one SDK does not work with the other, so packages that hand them to each other move together. */
function sharingWith(facts: Facts, pinned: Set<Package>): Obstacle[] {
  if (!pinned.size || facts.project.packages.length < 2) return [];
  const packageOf = ({ file }: Node): Package => facts.project.packageOf(file);
  const { reads, patterns } = contextsOf(facts);
  const operands = facts.libraryCalls(SDK, /^/).flatMap(({ site }) => [site.callee, ...site.arguments]);
  const thrown = facts.sdkCalls(/^McpError$/).map(({ site }) => site);
  const shared = [...operands, ...reads, ...patterns].flatMap((node) => {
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
  const found: Obstacle[] = [];
  for (const pkg of pinned) {
    for (const [first, second] of shared) {
      const node = packageOf(first) === pkg ? second : packageOf(second) === pkg ? first : undefined;
      if (!node || pinned.has(packageOf(node))) continue;
      pinned.add(packageOf(node));
      const name = pkg.manifest.name ?? pkg.dir;
      const message = `\`${excerptOf(node)}\` shares SDK objects with ${name}, which stays on SDK 1.`;
      found.push({ node, message, remedy: `Deal with what keeps ${name} on SDK 1. Both then move together.` });
    }
  }
  return found;
}
