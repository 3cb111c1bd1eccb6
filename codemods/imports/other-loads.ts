// Moves the loads of SDK 1 that are not lists of names: namespaces, `export *`, `import()` types and JSDoc.
import { RUNTIME } from '../../analysis/flow/values.js';
import { type Sdk1Load, sdk1LoadsIn, type Use } from '../../analysis/sdk/loads.js';
import {
  CORE,
  destinationOf,
  hasSchemas,
  mainModuleOf,
  renamedValuesOf,
  SDK_1,
  sdk1PathOf,
} from '../../analysis/catalog/sdk-exports.js';
import type { SourceFile } from '../../analysis/syntax/source-file.js';
import { textOf } from '../../analysis/syntax/tree.js';
import { quoted, styleOf } from '../edit/style.js';
import type { Migration } from '../migration.js';
import { isTypeOnly } from './list.js';
import { moveMocks } from './mocks.js';
import { isUnusedNamespace, respell, setSpecifier } from './write-lists.js';

/** Gives the package behind `EITHER`. */
export type Resolve = (module: string) => string;

export function moveOtherLoads(migration: Migration, file: SourceFile, resolve: Resolve): void {
  const { edit } = migration;
  const loads = sdk1LoadsIn(file).filter(({ source }) => edit.survives(source));
  const live = loads.map((load) => ({ ...load, uses: load.uses.filter(({ key }) => edit.survives(key)) }));
  for (const load of live) {
    if (load.form === 'star') moveStar(migration, load, resolve);
    else if (load.form === 'object' || load.form === 'path') moveObject(migration, load, resolve);
  }
  moveMocks(
    migration,
    loads.filter(({ form }) => form === 'mock'),
    resolve,
  );
  moveJsDoc(migration, file, resolve);
}

function moveStar({ edit, imports }: Migration, { node, source, path }: Sdk1Load, resolve: Resolve): void {
  const { file } = node;
  const module = resolve(mainModuleOf(path)!);
  const keyword = isTypeOnly(node) ? 'export type' : 'export';
  const supplied = renamedValuesOf(path).filter((name) => destinationOf(path, name)!.module === RUNTIME);
  const oldNames = renamedValuesOf(path)
    .filter((name) => !supplied.includes(name))
    .map((name) => `${destinationOf(path, name)!.name} as ${name}`);
  const more = [
    ...(hasSchemas(path) ? [`${keyword} * from ${quoted(file, CORE)}`] : []),
    ...(oldNames.length ? [`${keyword} { ${oldNames.join(', ')} } from ${quoted(file, module)}`] : []),
    ...supplied.map((name) => `${keyword} { ${imports.runtime(node, name)} }`),
  ];
  setSpecifier(edit, source, module);
  for (const line of more) edit.insertAfter(node, line + styleOf(file).semicolon);
}

function moveObject(migration: Migration, load: Sdk1Load, resolve: Resolve): void {
  const { edit, imports } = migration;
  const moves = load.uses.flatMap((use) => {
    const destination = destinationOf(load.path, use.name);
    return destination ? { use, name: destination.name, module: resolve(destination.module) } : [];
  });
  const fallback = mainModuleOf(load.path);
  const modules = [...moves.filter(({ use }) => use.node.type === 'Property'), ...moves].map(({ module }) => module);
  const main = modules.find((module) => module !== RUNTIME) ?? (fallback && resolve(fallback));
  const inPatterns = new Set([main]);
  for (const { use, name, module } of moves) {
    if (module === main || (use.node.type === 'Property' && module !== RUNTIME)) {
      inPatterns.add(module);
      if (name !== use.name) renameKey(migration, use, name);
    } else edit.replace(use.node, imports.add(use.node, module, name, { type: /^TS/.test(use.node.type) }));
  }
  if (!main || (load.namespace && isUnusedNamespace(load, (node) => edit.survives(node)))) return;
  if (inPatterns.size > 1) loadTogether(migration, load, [...inPatterns] as string[]);
  else setSpecifier(edit, load.source, main);
}

function renameKey({ edit }: Migration, { node, key, name: old }: Use, name: string): void {
  if (node.type === 'Property' && node.shorthand) respell(edit, key, `${name}: ${old}`);
  else respell(edit, key, key.type === 'Identifier' ? name : quoted(key.file, name));
}

/** For a pattern that takes names from what are now several packages. */
function loadTogether({ edit }: Migration, { node, source }: Sdk1Load, modules: string[]): void {
  const loads = modules.map((module) => textOf(node).replace(textOf(source), quoted(node.file, module)));
  const spread = (items: string[]): string => `({ ${items.map((item) => `...${item}`).join(', ')} })`;
  if (node.type === 'CallExpression' && !/\.import(Actual|Mock)$/.test(textOf(node.callee)))
    return edit.replace(node, spread(loads));
  const names = modules.map((module) => module.split('/')[1]!);
  edit.replace(node, `Promise.all([${loads.join(', ')}]).then(([${names.join(', ')}]) => ${spread(names)})`);
}

const IMPORT_TYPE = new RegExp(`import\\((['"])(${SDK_1}[^'"]*)\\1\\)\\.(\\w+)(<[^<>]*>)?`, 'g');
const IMPORT_TAG = new RegExp(`@import\\s*\\{([^}]*)\\}\\s*from\\s*(['"])(${SDK_1}[^'"]*)\\2`, 'g');

function moveJsDoc({ edit }: Migration, file: SourceFile, resolve: Resolve): void {
  const find = (specifier: string, name: string): { module: string; name: string } | undefined => {
    const destination = destinationOf(sdk1PathOf(specifier) ?? '', name);
    return destination && destination.module !== RUNTIME
      ? { ...destination, module: resolve(destination.module) }
      : undefined;
  };
  const moveType = (all: string, quote: string, specifier: string, name: string, args: string = ''): string => {
    const to = find(specifier, name);
    return to ? `import(${quote}${to.module}${quote}).${to.name}${to.name === name ? args : ''}` : all;
  };
  const moveTag = (all: string, names: string, quote: string, specifier: string): string => {
    const lists = new Map<string, string[]>();
    for (const [, name, local = name] of names.matchAll(/(\w+)(?:\s+as\s+(\w+))?/g)) {
      const to = find(specifier, name!);
      if (!to) return all;
      lists.set(to.module, [...(lists.get(to.module) ?? []), to.name === local ? local : `${to.name} as ${local}`]);
    }
    return [...lists]
      .map(([module, list]) => `@import { ${list.join(', ')} } from ${quote}${module}${quote}`)
      .join('\n * ');
  };
  for (const { type, value, start, end } of file.comments) {
    if (type !== 'Block' || !value.startsWith('*') || !value.includes(SDK_1)) continue;
    edit.replace(
      { file, start, end },
      file.text.slice(start, end).replace(IMPORT_TYPE, moveType).replace(IMPORT_TAG, moveTag),
    );
  }
}
