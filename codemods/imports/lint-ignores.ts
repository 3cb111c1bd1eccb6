// The copied runtime cannot follow every project's lint rules, so linters are told to skip it, as other vendored code.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { ESLINT_JSON, ESLINT_SCRIPTS } from '../../analysis/catalog/linters.js';
import { isRecord } from '../../analysis/project/formats.js';
import { writtenRange } from '../../analysis/project/manifest.js';
import { foldersUp, isInside, readIfPresent } from '../../analysis/project/paths.js';
import type { Project } from '../../analysis/project/project.js';
import { RUNTIME_FOLDER } from '../../analysis/project/runtime-home.js';
import { findLockedVersion } from '../../analysis/project/versions.js';
import type { SourceFile } from '../../analysis/syntax/source-file.js';
import type { Node } from '../../analysis/syntax/nodes.js';
import { definitionOf } from '../../analysis/syntax/scope.js';
import { propertyOf, textOf, unwrap } from '../../analysis/syntax/tree.js';
import type { FileChange } from '../disk/change.js';
import { indentOf, quoted, startsLine, styleOf } from '../edit/style.js';
import { JsonText } from '../manifest/json-text.js';
import type { Migration } from '../migration.js';

const GLOB = `**/${RUNTIME_FOLDER}`;
const BIOME = '@biomejs/biome';
const BIOME_JSON = ['biome.json', 'biome.jsonc'];

/** Only for a new copy, so that an entry that the user has taken out stays out. */
export function letLintersSkip({ facts, edit }: Migration, runtimeChanges: FileChange[]): FileChange[] {
  const { project } = facts;
  const created = runtimeChanges.filter(({ before }) => before === undefined);
  return foldersAbove(project, created).flatMap((dir) => {
    const script = scriptIn(project, dir);
    if (script && !script.text.includes(RUNTIME_FOLDER)) editScript(edit, script);
    const isNew = (json: JsonText): boolean => !json.text.includes(RUNTIME_FOLDER);
    return [
      ...editJson(dir, ESLINT_JSON, (json) => isNew(json) && skipInEslint(json)),
      ...editJson(dir, BIOME_JSON, (json) => isNew(json) && skipInBiome(json, biomeMajorAt(project, dir))),
      ...createBiomeConfig(project, dir),
    ];
  });
}

/** Takes those entries out again when the last copy below them goes. */
export function dropLintIgnores({ facts, edit }: Migration, runtimeChanges: FileChange[]): FileChange[] {
  const { project } = facts;
  const removed = runtimeChanges.filter(({ after }) => after === undefined);
  const stays = (path: string): boolean => path.includes(RUNTIME_FOLDER) && !removed.some((each) => each.path === path);
  const hasCopy = (dir: string): boolean =>
    [...project.files, ...runtimeChanges].some(({ path }) => isInside(path, dir) && stays(path));
  return foldersAbove(project, removed)
    .filter((dir) => !hasCopy(dir))
    .flatMap((dir) => {
      const literal = scriptIn(project, dir)
        ?.nodesOf('Literal')
        .find(({ value }) => value === `${GLOB}/`);
      if (literal) removeWithHolders(edit, literal);
      return [
        ...editJson(dir, ESLINT_JSON, (json) => takeFrom(json, ['ignorePatterns'], `${GLOB}/`, [])),
        ...editJson(dir, BIOME_JSON, (json) => {
          takeFrom(json, ['files', 'ignore'], GLOB, []);
          takeFrom(json, ['files', 'includes'], `!${GLOB}`, ['**']);
        }).map((change) => (isOurBiomeConfig(change.before) ? { ...change, after: undefined } : change)),
      ];
    });
}

/** Where a config may lie that covers a copy whose index is among the changes. */
function foldersAbove(project: Project, changes: FileChange[]): string[] {
  const indexes = changes.filter(({ path }) => /^index\./.test(basename(path)));
  const folders = new Set(indexes.flatMap(({ path }) => foldersUp(dirname(path))));
  return [...folders].filter((dir) => isInside(dir, project.root));
}

function scriptIn(project: Project, dir: string): SourceFile | undefined {
  const script = ESLINT_SCRIPTS.map((name) => project.fileAt(join(dir, name))).find(Boolean);
  return script?.problem ? undefined : script;
}

/** A list or an object that holds nothing else goes too, up to the config itself. */
function removeWithHolders(edit: Migration['edit'], item: Node): void {
  const { parent } = item;
  if (parent.type === 'Property') return removeWithHolders(edit, parent);
  const items = itemsOf(parent);
  const isHeld =
    parent.parent.type === 'Property' || (parent.type === 'ObjectExpression' && itemsOf(parent.parent).length > 0);
  if (items.length === 1 && isHeld) removeWithHolders(edit, parent);
  else if (items.length > 1) edit.removeItem(items, item);
}

function itemsOf(node: Node): (Node | null)[] {
  if (node.type === 'ArrayExpression') return node.elements;
  if (node.type === 'ObjectExpression') return node.properties;
  return node.type === 'CallExpression' ? node.arguments : [];
}

function editScript(edit: Migration['edit'], file: SourceFile): void {
  const assigned = file.nodesOf('AssignmentExpression').find(({ left }) => textOf(left) === 'module.exports');
  const exported = file.nodesOf('ExportDefaultDeclaration')[0]?.declaration ?? assigned?.right;
  if (!exported) return;
  const config = unwrap(definitionOf(exported));
  const patterns = `[${quoted(file, `${GLOB}/`)}]`;
  if (basename(file.path).startsWith('.eslintrc')) {
    if (config.type !== 'ObjectExpression') return;
    const list = propertyOf(config, 'ignorePatterns')?.value;
    if (!list) edit.addItem(config, `ignorePatterns: ${patterns}`);
    else if (list.type === 'ArrayExpression') edit.addItem(list, quoted(file, `${GLOB}/`));
    return;
  }
  // A config may have no braces of its own to follow, and is linted like the rest.
  const isTight = !/\{ \S/.test(file.text) && edit.files.some((each) => styleOf(each).hasTightBraces);
  const entry = isTight ? `{ignores: ${patterns}}` : `{ ignores: ${patterns} }`;
  const last = lastArgumentOfHelper(config);
  const list = last ?? config;
  if (list.type === 'ArrayExpression') edit.addItem(list, entry);
  else if (last) edit.wrap(last, '', `,${startsLine(last) ? `\n${indentOf(last)}` : ' '}${entry}`);
}

/** `defineConfig` and `tseslint.config` take any number of configs. */
function lastArgumentOfHelper(config: Node): Node | undefined {
  const isHelper = config.type === 'CallExpression' && /(^defineConfig|\.config)$/.test(textOf(config.callee));
  return isHelper ? config.arguments.at(-1) : undefined;
}

function editJson(dir: string, names: string[], change: (json: JsonText) => void): FileChange[] {
  return names.flatMap((name) => {
    const path = join(dir, name);
    const before = readIfPresent(path);
    if (!before || !/^\s*[{/]/.test(before)) return [];
    const json = new JsonText(before);
    if (isRecord(json.get([]))) change(json);
    return json.text === before ? [] : [{ path, before, after: json.text }];
  });
}

function skipInEslint(json: JsonText): void {
  addTo(json, ['ignorePatterns'], `${GLOB}/`, []);
}

/** Of the Biome that the package in this folder depends on. */
function biomeMajorAt(project: Project, dir: string): number | undefined {
  const pkg = project.layout.manifestIn(dir);
  const range = pkg && writtenRange(pkg.manifest, BIOME);
  if (!pkg || range === undefined) return undefined;
  // What is left is a tag such as `latest`.
  return Number(/\d+/.exec(findLockedVersion(pkg, BIOME, range, project.root) ?? range)?.[0] ?? 2);
}

/** With no config Biome checks every file, and Biome 1 has no comment that exempts one. */
function createBiomeConfig(project: Project, dir: string): FileChange[] {
  const major = biomeMajorAt(project, dir);
  if (major === undefined) return [];
  const hasConfig = (folder: string): boolean => BIOME_JSON.some((name) => existsSync(join(folder, name)));
  // Biome 2 allows one root config, so the outermost package that uses it gets the file.
  const hasOuterUser = foldersUp(dirname(dir)).some(
    (folder) => isInside(folder, project.root) && biomeMajorAt(project, folder) !== undefined,
  );
  const members = project.packages.map((pkg) => pkg.dir).filter((each) => isInside(each, dir));
  if (hasOuterUser || [...foldersUp(dir), ...members].some(hasConfig)) return [];
  return [{ path: join(dir, 'biome.json'), before: undefined, after: newBiomeConfig(major) }];
}

/** Biome checks its own config too, and indents with tabs unless told otherwise. */
function newBiomeConfig(major: number): string {
  const entry = major === 1 ? `"ignore": ["${GLOB}"]` : `"includes": ["**", "!${GLOB}"]`;
  return `{\n\t"files": {\n\t\t${entry}\n\t}\n}\n`;
}

function isOurBiomeConfig(text: string | undefined): boolean {
  return text === newBiomeConfig(1) || text === newBiomeConfig(2);
}

/** Biome 2 replaced the list of ignored files with exceptions in the list of included ones. */
function skipInBiome(json: JsonText, major: number | undefined): void {
  const isFirstMajor =
    major === 1 ||
    /\/1\.\d+\.\d+\//.test(String(json.get(['$schema']))) ||
    json.get(['files', 'ignore']) ||
    json.get(['organizeImports']);
  const isSecondMajor =
    major !== undefined ||
    /\/[2-9]\.\d+\.\d+\//.test(String(json.get(['$schema']))) ||
    /"(includes|assist)"/.test(json.text);
  if (isFirstMajor) addTo(json, ['files', 'ignore'], GLOB, []);
  // A list of its own would replace the one that it inherits.
  else if (isSecondMajor && (!json.get(['extends']) || json.get(['files', 'includes'])))
    addTo(json, ['files', 'includes'], `!${GLOB}`, ['**']);
}

/** @param implied what the list means when it is absent */
function addTo(json: JsonText, path: string[], pattern: string, implied: string[]): void {
  const list = json.get(path) ?? implied;
  if (Array.isArray(list) && list !== implied) json.append(path, pattern);
  else json.set(path, [list, pattern].flat());
}

function takeFrom(json: JsonText, path: string[], pattern: string, implied: string[]): void {
  if (!json.namesIn(path).includes(pattern)) return;
  json.remove(path, pattern);
  if (String(json.namesIn(path)) !== String(implied)) return;
  json.remove(path.slice(0, -1), path.at(-1)!);
  if (path.length > 1 && json.namesIn([path[0]!]).length === 0) json.remove([], path[0]!);
}
