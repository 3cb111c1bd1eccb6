// Before SDK 1.23 the types of content took any field. Code that relies on that gets such types from the runtime.
import { dependencyNames } from '../../analysis/project/manifest.js';
import { isInside } from '../../analysis/project/paths.js';
import type { Project } from '../../analysis/project/project.js';
import { includedFolders } from '../../analysis/project/tsconfig.js';
import { packagesOnSdk1 } from '../../analysis/sdk/sides.js';
import { runsSdkBelow } from '../../analysis/sdk/zod.js';
import type { SourceFile } from '../../analysis/syntax/source-file.js';
import type { Node } from '../../analysis/syntax/nodes.js';
import { bindingOf } from '../../analysis/syntax/scope.js';
import { keyOf, methodCall, propertyOf, stringOf, textOf } from '../../analysis/syntax/tree.js';
import type { Migration } from '../migration.js';

const ITEM = String.raw`(!|\?\.)?\[\w+\]!?`;
/** How one item of each result's content is reached. */
const ITEMS: [string, RegExp][] = [
  ['CallToolResult', new RegExp(String.raw`\bcontent${ITEM}$`)],
  ['ReadResourceResult', new RegExp(String.raw`\bcontents${ITEM}$`)],
  ['GetPromptResult', new RegExp(String.raw`\bmessages${ITEM}\??\.content$`)],
];
const ANY_ITEM = new RegExp(String.raw`\bcontents?(${ITEM})?$`);
const REQUEST = /^(request|readResource|getPrompt|createMessage)$/;
const TEXT_FIELD = /^(type|text|annotations|_meta)$/;

export function keepResultsOpen(migration: Migration): void {
  const { facts, imports } = migration;
  const { project } = facts;
  for (const pkg of packagesOnSdk1(facts)) {
    if (!runsSdkBelow(project, pkg, 23)) continue;
    const typed = pkg.files.filter(({ isTypeScript, path }) => isTypeScript && !/\.d\.[cm]?ts$/.test(path));
    const checked = typed.filter((file) => file.text.includes('content') && isChecked(project, file));
    for (const file of checked) openAnswers(migration, file);
    for (const [name, item] of ITEMS) {
      const users = typed.filter(({ text }) => text.includes(name));
      const reliesOnIt = (file: SourceFile): boolean =>
        blindReadsIn(file, item).length > 0 || (name === 'CallToolResult' && users.includes(file) && addsFields(file));
      if (users.length && checked.some(reliesOnIt)) for (const file of users) imports.takeFromRuntime(file, name);
    }
  }
}

/** Tests outside the compiled folders are only transpiled, except by ts-jest. */
export function isChecked(project: Project, file: SourceFile): boolean {
  if (!file.isTest || dependencyNames(project.packageOf(file).manifest).includes('ts-jest')) return true;
  return project
    .tsconfigsOf(file.path)
    .some((config) => includedFolders(config).some((dir) => isInside(file.path, dir)));
}

/** What a peer answered has the SDK's own type, so there the read is cast. */
function openAnswers({ edit, imports }: Migration, file: SourceFile): void {
  for (const item of blindReadsIn(file, ANY_ITEM)) {
    let root = item;
    while (root.type === 'MemberExpression' || root.type === 'TSNonNullExpression') {
      root = root.type === 'MemberExpression' ? root.object : root.expression;
    }
    const answer = root.type === 'Identifier' ? bindingOf(root)?.declaration : undefined;
    const awaited = answer?.type === 'VariableDeclarator' && answer.init?.type === 'AwaitExpression' && answer.init;
    const isAnswer = awaited && REQUEST.test(methodCall(awaited.argument)?.name ?? '');
    if (isAnswer && !textOf(item).includes('?.'))
      edit.wrap(item, '(', ` as ${imports.runtime(item, 'Loose', { type: true })})`);
  }
}

/** The items whose fields are read with no look at their type. */
function blindReadsIn(file: SourceFile, item: RegExp): Node[] {
  return file.nodesOf('MemberExpression').flatMap((read) => {
    if (!/^(text|data|blob|resource)$/.test(keyOf(read) ?? '')) return [];
    const object = textOf(read.object);
    return item.test(object) && !file.text.includes(`${object}.type === `) ? read.object : [];
  });
}

function addsFields(file: SourceFile): boolean {
  return file.nodesOf('ObjectExpression').some((object) => {
    const isText = stringOf(propertyOf(object, 'type')?.value) === 'text' && propertyOf(object, 'text');
    return isText && object.properties.some((each) => each.type === 'Property' && !TEXT_FIELD.test(keyOf(each) ?? ''));
  });
}
