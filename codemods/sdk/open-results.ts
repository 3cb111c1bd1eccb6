// Before SDK 1.23 the types of content took any field. Code that relies on that gets such types from the runtime.
import { dependencyNames } from '../../analysis/project/manifest.js';
import { isInside } from '../../analysis/project/paths.js';
import type { Project } from '../../analysis/project/project.js';
import { includedFolders } from '../../analysis/project/tsconfig.js';
import { packagesOnSdk1 } from '../../analysis/sdk/sides.js';
import { runsSdkBelow } from '../../analysis/sdk/zod.js';
import type { SourceFile } from '../../analysis/source-file.js';
import { keyOf, propertyOf, stringOf, textOf } from '../../analysis/syntax/tree.js';
import type { Migration } from '../migration.js';

const ITEM = String.raw`(!|\?\.)?\[\w+\]!?`;
/** How one item of each result's content is reached. */
const ITEMS: [string, RegExp][] = [
  ['CallToolResult', new RegExp(String.raw`\bcontent${ITEM}$`)],
  ['ReadResourceResult', new RegExp(String.raw`\bcontents${ITEM}$`)],
  ['GetPromptResult', new RegExp(String.raw`\bmessages${ITEM}\??\.content$`)],
];
const TEXT_FIELD = /^(type|text|annotations|_meta)$/;

export function keepResultsOpen({ facts, imports }: Migration): void {
  const { project } = facts;
  for (const pkg of packagesOnSdk1(facts)) {
    if (!runsSdkBelow(project, pkg, 23)) continue;
    const typed = pkg.files.filter(({ isTypeScript, path }) => isTypeScript && !/\.d\.[cm]?ts$/.test(path));
    const checked = typed.filter((file) => file.text.includes('content') && isChecked(project, file));
    for (const [name, item] of ITEMS) {
      const users = typed.filter(({ text }) => text.includes(name));
      const reliesOnIt = (file: SourceFile): boolean =>
        readsBlindly(file, item) || (name === 'CallToolResult' && users.includes(file) && addsFields(file));
      if (users.length && checked.some(reliesOnIt)) for (const file of users) imports.takeFromRuntime(file, name);
    }
  }
}

function isChecked(project: Project, file: SourceFile): boolean {
  if (!file.isTest || dependencyNames(project.packageOf(file).manifest).includes('ts-jest')) return true;
  return project
    .tsconfigsOf(file.path)
    .some((config) => includedFolders(config).some((dir) => isInside(file.path, dir)));
}

function readsBlindly(file: SourceFile, item: RegExp): boolean {
  return file.nodesOf('MemberExpression').some((read) => {
    if (!/^(text|data|blob|resource)$/.test(keyOf(read) ?? '')) return false;
    const object = textOf(read.object);
    return item.test(object) && !file.text.includes(`${object}.type === `);
  });
}

function addsFields(file: SourceFile): boolean {
  return file.nodesOf('ObjectExpression').some((object) => {
    const isText = stringOf(propertyOf(object, 'type')?.value) === 'text' && propertyOf(object, 'text');
    return isText && object.properties.some((each) => each.type === 'Property' && !TEXT_FIELD.test(keyOf(each) ?? ''));
  });
}
