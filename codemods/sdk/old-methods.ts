// Where code depends on the arguments of SDK 1's registration methods, the calls stay and the runtime supplies those.
import { derive, type Facts } from '../../analysis/flow/facts.js';
import type { Package } from '../../analysis/project/project.js';
import { oldMethodUsesOf } from '../../analysis/sdk/interception.js';
import { type OldRegistrations, oldRegistrationsOf } from '../../analysis/sdk/registrations.js';
import { isOnSdk1 } from '../../analysis/sdk/sides.js';
import { majorOfEntry, zodEntriesOf, zodMajorOf } from '../../analysis/sdk/zod.js';
import { serversOf } from '../../analysis/server/servers.js';
import type { Node } from '../../analysis/syntax/nodes.js';
import type { SourceFile } from '../../analysis/syntax/source-file.js';
import { keyOf } from '../../analysis/syntax/tree.js';
import type { Migration } from '../migration.js';
import { wrapConstruction } from '../wrap-construction.js';

const ADAPTERS = { 3: 'withZod3', 4: 'withObjectSchema' };

const packagesWithOldMethods = derive(
  (facts): Set<Package> => new Set(oldMethodUsesOf(facts).map(({ file }) => facts.project.packageOf(file))),
);

export function keepsOldMethods(facts: Facts, file: SourceFile): boolean {
  return packagesWithOldMethods(facts).has(facts.project.packageOf(file));
}

/** The uses of the old methods that become uses of the new ones. */
export const movedRegistrationsOf = derive((facts): Omit<OldRegistrations, 'unclear'> => {
  const { calls, names, fakeReads } = oldRegistrationsOf(facts);
  const moves = ({ file }: Node): boolean => isOnSdk1(facts, file) && !keepsOldMethods(facts, file);
  return {
    calls: calls.filter(({ call }) => moves(call)),
    names: names.filter(({ node }) => moves(node)),
    fakeReads: fakeReads.filter(moves),
  };
});

export function supplyOldMethods(migration: Migration): void {
  const { facts, edit, imports } = migration;
  const files = facts.files.filter((file) => keepsOldMethods(facts, file));
  const made = [
    ...facts.sdkCalls(/^McpServer$/).flatMap(({ site }) => (site.type === 'NewExpression' ? site : [])),
    ...facts.sdkSubclasses(/^McpServer$/).map(({ site }) => site.superClass!),
  ];
  for (const node of made.filter(({ file }) => files.includes(file))) {
    edit.wrap(node, `${imports.runtime(node, 'withOldMethods')}(`, `${adaptersAt(migration, node)})`);
  }
  const ofFrameworks = serversOf(facts).flatMap(({ site }) => (site.type === 'CallExpression' ? site : []));
  for (const site of ofFrameworks.filter(({ file }) => files.includes(file))) {
    wrapConstruction(edit, site, `${imports.runtime(site, 'withOldMethods')}(`, `${adaptersAt(migration, site)})`);
  }
  // A patch of the class may run before any server is made.
  for (const { object } of files.flatMap((file) => file.nodesOf('MemberExpression')).filter(isPrototype)) {
    if (facts.sdkValuesOf(object, /^McpServer$/).length)
      edit.wrap(object, `${imports.runtime(object, 'withOldMethods')}(`, ')');
  }
}

function isPrototype(member: Parameters<typeof keyOf>[0]): boolean {
  return keyOf(member) === 'prototype';
}

function adaptersAt({ facts: { project }, imports }: Migration, place: Node): string {
  const majors = project.packages.flatMap((pkg) =>
    [...zodEntriesOf(pkg)].map((entry) => majorOfEntry(project, pkg, entry)),
  );
  const used = majors.length ? [...new Set(majors)].sort() : [zodMajorOf(project, project.packageOf(place.file))];
  return `, { ${used.map((major) => `zod${major}: ${imports.runtime(place, ADAPTERS[major])}`).join(', ')} }`;
}
