// Has a bundler treat the packages of SDK 2 as it treated SDK 1.
import { SDK_1 } from '../../analysis/catalog/sdk-exports.js';
import type { Package } from '../../analysis/project/project.js';
import {
  bundlerSettingsOf,
  EXTERNAL_FLAG,
  manifestListsIn,
  namesSdk1,
  SDK_1_PATTERN,
} from '../../analysis/sdk/bundler-settings.js';
import { packageNameOf } from '../../analysis/sdk/libraries.js';
import { stringOf, textOf } from '../../analysis/syntax/tree.js';
import type { Editor } from '../edit/editor.js';
import { indentOf, quoted, startsLine } from '../edit/style.js';
import type { JsonText } from '../manifest/json-text.js';

/** @param specifiers what the package imports of SDK 2 */
export function moveBundlerSettings(edit: Editor, pkg: Package, specifiers: string[]): void {
  const { lists, patterns } = bundlerSettingsOf(pkg);
  for (const [{ elements }, entries] of lists) {
    const [first, last] = [entries[0]!, entries.at(-1)!];
    const listed = elements.map(stringOf);
    const names = successorsOf(listed.filter(namesSdk1), specifiers).filter((name) => !listed.includes(name));
    if (names.length === 0) continue;
    const separator = startsLine(last) ? `,\n${indentOf(last)}` : ', ';
    edit.replace(first, names.map((name) => quoted(first.file, name)).join(separator));
    for (const entry of entries.slice(1)) edit.removeItem(elements, entry);
  }
  const choices = successorsOf([SDK_1], specifiers).map((name) => name.split('/')[1]);
  for (const node of patterns)
    edit.replace(
      node,
      textOf(node).replace(SDK_1_PATTERN, () => `(${choices.join('|')})(\\/|$)`),
    );
}

export function moveManifestSettings(json: JsonText, { manifest }: Package, specifiers: string[]): void {
  for (const path of manifestListsIn(manifest)) {
    const old = json.namesIn(path).filter(namesSdk1);
    for (const name of successorsOf(old, specifiers)) json.addItem(path, name, old);
    for (const name of old) json.remove(path, name);
  }
  for (const [name, command] of Object.entries(manifest.scripts ?? {})) {
    const moved = moveFlags(command, specifiers);
    if (moved !== command) json.set(['scripts', name], moved);
  }
}

/** esbuild takes one package for each flag, so a list with commas is written only where there was one. */
function moveFlags(command: string, specifiers: string[]): string {
  return command.replace(EXTERNAL_FLAG, (_all, flag: string, _outer, quote: string, list: string, end: string) => {
    const entries = list.split(',');
    const names = entries.flatMap((entry) => (namesSdk1(entry) ? successorsOf([entry], specifiers) : entry));
    const lists = entries.length > 1 ? [[...new Set(names)].join(',')] : names;
    return lists.map((each) => flag + quote + each + end).join(' ');
  });
}

/** A package's name, a wildcard or a module's full path each get their like. */
function successorsOf(entries: string[], specifiers: string[]): string[] {
  const packages = specifiers.map(packageNameOf);
  const successors = entries.flatMap((entry) => {
    if (entry === SDK_1) return packages;
    return entry.includes('*') ? packages.flatMap((name) => [name, `${name}/*`]) : specifiers;
  });
  return [...new Set(successors)].sort();
}
