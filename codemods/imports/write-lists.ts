// Regroups a file's lists of imports: one for each module, where SDK 1 had several or had them under another name.
import { compareNames } from '../../analysis/project/compare-names.js';
import { RUNTIME } from '../../analysis/flow/values.js';
import { type Load, usesOfVariable } from '../../analysis/sdk/loads.js';
import { sdk1PathOf } from '../../analysis/catalog/sdk-exports.js';
import { append, type SourceFile } from '../../analysis/syntax/source-file.js';
import type { Identifier, Node } from '../../analysis/syntax/nodes.js';
import { statementOf, textOf } from '../../analysis/syntax/tree.js';
import type { Editor } from '../edit/editor.js';
import { lineStartOf } from '../edit/style.js';
import type { Migration } from '../migration.js';
import { runtimeFileOf } from '../runtime-copy.js';
import { type FileImports, type List, lostItsUses } from './file-imports.js';
import { type Item, type Layout, layoutOf, newLayout, renderList } from './list.js';
import { arrangeTypes, keepsTypesApart } from './type-imports.js';

/** One statement of the result. */
export interface Group {
  module: string;
  layout: Layout;
  items: Item[];
  /** The statement whose place it takes. A new one has none. */
  list?: List;
  /** The file of the runtime that it names in place of the index. */
  runtimeFile?: string;
}

const isSdk1 = ({ specifier }: Load): boolean => sdk1PathOf(specifier) !== undefined;

/** @param resolve gives the package behind `EITHER` */
export function groupImports(migration: Migration, imports: FileImports, resolve: (module: string) => string): Group[] {
  const { edit, facts } = migration;
  const { file } = imports;
  const isLive = ({ variable }: Item): boolean => !variable || !lostItsUses(variable, (node) => edit.survives(node));
  const groups: Group[] = [];
  const join = (group: Group, item: Item): void => {
    if (!group.items.some(({ local }) => local === item.local)) group.items.push(item);
  };
  for (const list of imports.lists.filter(({ load }) => edit.survives(load.source))) {
    const layout = layoutOf(list.load);
    for (const item of list.items.filter((each) => imports.wanted.has(each) || isLive(each))) {
      const module = resolve(item.module);
      const own = layout.isType && !item.isType ? { ...layout, isType: false, head: 'import ' } : layout;
      let group = groups.find((each) => {
        const mayMerge = each.list === list || (isSdk1(list.load) && areAlike(each.list!.load, list.load));
        return mayMerge && each.module === module && each.layout.head === own.head && each.layout.isType === own.isType;
      });
      if (!group) groups.push((group = { module, layout: own, items: [], list }));
      join(group, item);
    }
  }

  const hasImports = file.ast.body.some(({ type }) => /^(Import|Export)/.test(type));
  const usesRequire = !file.isTypeScript && !hasImports && facts.project.moduleFormatOf(file) === 'cjs';
  const isApart = (): boolean => keepsTypesApart(facts.project.packageOf(file));
  const padding = groups[0]?.layout.padding ?? ' ';
  const text = imports.added.length ? edit.textOf(file) : '';
  // The code that asked for a name may have been replaced in its turn.
  for (const item of imports.added.filter(({ local }) => new RegExp(`\\b${local}\\b`).test(text))) {
    const module = resolve(item.module);
    const hosts = groups.filter((each) => each.module === module && canHost(each, imports.wanted.get(item)!));
    let group = hosts.find(({ layout }) => layout.isType === item.isType);
    if (!group && !isApart()) group = hosts.find(({ layout }) => !layout.isType && !layout.isPattern);
    if (!group)
      groups.push((group = { module, layout: newLayout(file, usesRequire, item.isType, padding), items: [] }));
    join(group, item);
  }
  return arrangeTypes(groups, isApart);
}

/** Whether two statements load in the same way and at the same point, so that one can stand for both. */
function areAlike(first: Load, second: Load): boolean {
  if (first.node.type !== second.node.type || first.node.parent !== second.node.parent) return false;
  return layoutOf(first).middle === layoutOf(second).middle || first.node.type !== 'VariableDeclaration';
}

function canHost({ list }: Group, firstUse: number): boolean {
  if (!list) return true;
  const { node } = list.load;
  if (node.type !== 'VariableDeclaration') return node.type === 'ImportDeclaration';
  return node.parent.type === 'Program' && node.end <= firstUse && !node.file.isTypeScript;
}

export function splitByRuntimeFile(group: Group): Group[] {
  if (group.module !== RUNTIME || (group.list && !isSdk1(group.list.load))) return [group];
  const byFile = new Map<string, Item[]>();
  for (const item of group.items) append(byFile, runtimeFileOf(item.name), item);
  return Array.from(byFile, ([runtimeFile, items]) => {
    const isType = group.layout.isType || items.every((item) => item.isType);
    const layout =
      isType && !group.list ? newLayout(group.layout.file, false, true, group.layout.padding) : group.layout;
    return { ...group, runtimeFile, items, layout };
  });
}

export function writeImports(edit: Editor, imports: FileImports, groups: Group[], runtimeSpecifier: string): void {
  const { file } = imports;
  const render = ({ layout, items, module, list, runtimeFile = 'index' }: Group): string => {
    const placed = runtimeSpecifier.replace(/index(?=[^/]*$)/, runtimeFile);
    const runtime = list?.load.specifier.startsWith('.') ? list.load.specifier : placed;
    return renderList(
      layout,
      inOrder(items, module === RUNTIME ? undefined : list),
      module === RUNTIME ? runtime : module,
    );
  };
  const survives = (node: Node): boolean => edit.survives(node);
  const lists = imports.lists.filter(({ load }) => survives(load.source));
  const unused = imports.namespaces.filter((load) => isUnusedNamespace(load, survives));
  const renames = groups
    .flatMap(({ items }) => items)
    .filter(({ variable, local }) => variable && variable.name !== local);

  for (const { variable, local } of renames) for (const use of usesOfVariable(variable!)) rename(edit, use, local);
  for (const { source } of unused) edit.removeStatement(statementOf(source));
  for (const list of lists) {
    const { load } = list;
    const own = groups.filter((group) => group.list === list);
    const isSame = own.length === 1 && own[0]!.layout.head === layoutOf(load).head && hasSameNames(own[0]!, load);
    if (isSame && (load.specifier.startsWith('.') || own[0]!.module === load.specifier)) continue;
    if (isSame && own[0]!.module !== RUNTIME) setSpecifier(edit, load.source, own[0]!.module);
    else if (own.length) edit.replace(load.node, own.map(render).join(`\n${own[0]!.layout.indent}`));
    else if (!hasMoreThanNames(list)) edit.removeStatement(load.node);
    else if (load.node.type === 'ImportDeclaration') dropNames(edit, load);
  }

  const fresh = groups.filter(({ list }) => !list);
  const firstUse = Math.min(...imports.wanted.values());
  const [packages, runtime] = [false, true].map((wanted) =>
    fresh.filter(({ module }) => (module === RUNTIME) === wanted),
  );
  const leading = leadingLoads(file, firstUse);
  const lastOfSdk = leading.findLast((each) =>
    file.text.slice(each.start, each.end).includes('@modelcontextprotocol/'),
  );
  insertBelow(edit, file, lastOfSdk ?? leading.at(-1), packages!.map(render));
  insertBelow(edit, file, leading.at(-1), runtime!.map(render));
}

/** A new list is sorted, and one that was sorted stays so. */
function inOrder(items: Item[], list: List | undefined): Item[] {
  const compare = (a: { name: string }, b: { name: string }): number => compareNames(a.name, b.name);
  const before = list?.load.uses ?? [];
  const wasSorted = before.every((use, index) => index === 0 || compare(before[index - 1]!, use) <= 0);
  return wasSorted && before.length !== 1 ? items.toSorted(compare) : items;
}

function hasSameNames({ items }: Group, { uses }: Load): boolean {
  const isSame = ({ use, name, variable, local }: Item): boolean =>
    use?.name === name && (variable?.name ?? local) === local;
  const keepsKind = ({ use, isType }: Item): boolean =>
    isType || use!.node.type !== 'ImportSpecifier' || use!.node.importKind !== 'type';
  return (
    items.length === uses.length && items.every((item) => isSame(item) && keepsKind(item) && uses.includes(item.use!))
  );
}

/** A default import beside the names, or a module of the project, which may be loaded for its effects too. */
function hasMoreThanNames({ load: { node, uses, specifier }, items }: List): boolean {
  if (node.type === 'ImportDeclaration' && node.specifiers.length > uses.length) return true;
  return specifier.startsWith('.') && !node.file.isTypeScript && items[0]?.module !== RUNTIME;
}

function dropNames(edit: Editor, { node, source, uses }: Load): void {
  const [first] = node.type === 'ImportDeclaration' ? node.specifiers : [];
  edit.replace(node, 'import ', ...(first === uses[0]!.node ? [] : [first!, ' from ']), { ...source, end: node.end });
}

export function isUnusedNamespace(load: Load, survives: (node: Node) => boolean): boolean {
  const { source, namespace, specifier } = load;
  const statement = statementOf(source);
  const isAlone =
    statement.type === 'VariableDeclaration'
      ? statement.declarations.length === 1 && statement.declarations[0]!.id === namespace
      : /Import/.test(statement.type);
  return isAlone && !specifier.startsWith('.') && survives(source) && lostItsUses(namespace!, survives);
}

/** The range has no serial, so that it lies inside whatever was done to the node. */
export function respell(edit: Editor, { file, start, end }: Node, text: string): void {
  edit.replace({ file, start, end }, text);
}

export function setSpecifier(edit: Editor, { file, start, end }: Node, specifier: string): void {
  edit.replace({ file, start: start + 1, end: end - 1 }, specifier);
}

export function rename(edit: Editor, use: Identifier, name: string): void {
  const { parent } = use;
  if (parent.type === 'Property' && parent.shorthand) respell(edit, use, `${use.name}: ${name}`);
  else if (parent.type === 'ExportSpecifier' && parent.exported.start === use.start) {
    respell(edit, use, `${name} as ${use.name}`);
  } else respell(edit, use, name);
}

/**
 * The run of import statements that has the SDK's, else the first: telemetry is often started between two runs. A
 * `require` has to come before what uses it.
 */
function leadingLoads(file: SourceFile, firstUse: number): Node[] {
  const { body } = file.ast;
  const hasImports = body.some(({ type }) => type === 'ImportDeclaration');
  const isLoad = (node: Node): boolean => {
    if (hasImports) return node.type === 'ImportDeclaration';
    const requires = /^[^=(]+=\s*(\w+\()?require\(/.test(file.text.slice(node.start, node.end));
    return node.type === 'VariableDeclaration' && requires && node.end <= firstUse;
  };
  const ofSdk = body.findIndex((node) => isLoad(node) && textOf(node).includes('@modelcontextprotocol/'));
  const first = ofSdk < 0 ? body.findIndex(isLoad) : ofSdk;
  if (first < 0) return body.filter((node) => 'directive' in node && node.directive);
  const end = body.findIndex((node, index) => index > first && !isLoad(node));
  return body.slice(first, end < 0 ? undefined : end);
}

function insertBelow(edit: Editor, file: SourceFile, anchor: Node | undefined, statements: string[]): void {
  if (!statements.length) return;
  const lines = statements.map((statement) => `${statement}\n`).join('');
  if (!anchor) return edit.insert(file, topOf(file), lines, '\n');
  // At the start of the next line, which stays when the anchor's own line goes.
  const rest = /^[ \t]*(\/\/.*)?\r?\n/.exec(file.text.slice(anchor.end, anchor.end + 400));
  if (rest) edit.insert(file, anchor.end + rest[0].length, lines);
  else edit.insert(file, anchor.end, '\n', lines);
}

/** Below a shebang and comments about the file, above those about its first statement. */
function topOf(file: SourceFile): number {
  const first = file.ast.body[0]!;
  let top = lineStartOf(file, first.start);
  for (const { start, end, value } of file.comments.filter((each) => each.end <= first.start).reverse()) {
    const isAboutFile =
      /copyright|licen[sc]e|@ts-(no)?check|@(file|module|jest-|vitest-)|eslint-disable\s|<reference/i.test(value);
    const isDetached = /\n\s*\n/.test(file.text.slice(end, top));
    if (isAboutFile || isDetached || /^\uFEFF?#!/.test(file.text.slice(Math.max(start - 1, 0)).trimStart())) break;
    top = lineStartOf(file, start);
  }
  return top;
}
