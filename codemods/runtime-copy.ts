// Copies the parts of runtime/ that a project uses, in its language and style.
import {
  contentHash,
  headerFor,
  isFromFirstRelease,
  isRuntimeCopy,
  isUneditedCopy,
} from '../analysis/project/runtime-copy.js';
import { forwardersFor } from './runtime-copy/forwarders.js';
import { namesInIndex, reExports, runtimeFileOf, type RuntimeFormat } from './runtime-copy/index-file.js';
import { FILES, MARKS, type Template } from './runtime-copy/prepared.js';
import { isTierName, sourcesFor } from './runtime-copy/tiers.js';

export { runtimeFileOf, type RuntimeFormat };

export interface RuntimeCopyOptions {
  /** The runtime's exports that the project imports. */
  names: Iterable<string>;
  /** Those that it imported until this run. They leave a copy that has no edits. */
  unused?: string[];
  format: RuntimeFormat;
  /** Of the files, such as `.ts` or `.cjs`. */
  extension: string;
  /** Of the imports between them, such as `.js`, or empty. */
  importExtension: string;
  style: { quote: string; semicolons: boolean; indent: string; eol: string };
  /** The text of a file that is already in the runtime's folder. */
  existing: (fileName: string) => string | undefined;
  /** The names of the files that are there, as paths inside it. */
  present?: string[];
  /** The texts of the project's files that import from it. */
  importers?: string[];
}

export interface RuntimeCopy {
  /** What to write. Files that are up to date are left out. */
  files: { name: string; text: string }[];
  /** Unedited copies that nothing needs any more. */
  removed: string[];
  /** Edited files that cannot work with this release's. While there are any, nothing may be written. */
  conflicts: string[];
  /** Files that were not updated, because the user has edited them. */
  keptEdited: string[];
  /** The packages that the copy imports. */
  packages: string[];
}

export function copyRuntime(options: RuntimeCopyOptions): RuntimeCopy {
  const { format, extension, existing, present = [], importers = [] } = options;
  const indexName = `index${extension}`;
  const oldIndex = existing(indexName);
  const oldNames = namesInIndex(oldIndex ?? '');
  const isUnedited = (name: string): boolean => !name.endsWith(extension) || isUneditedCopy(existing(name) ?? '');
  const unused = options.unused?.length && present.every(isUnedited) ? options.unused : [];
  const names = [...new Set([...oldNames, ...options.names])].filter(
    (name) => !isTierName(name) && !unused.includes(name),
  );
  const forwarders = forwardersFor(names, importers, (path) => existing(path + extension));
  const allNames = [...names, ...[...forwarders.values()].flat()];
  const sourceOf = sourcesFor(allNames);
  const templates = templatesFor(allNames.map(sourceOf).map(runtimeFileOf), format);
  const packages = [...new Set([...templates.values()].flatMap((template) => template.packages))].sort();
  const copy: RuntimeCopy = { files: [], removed: [], conflicts: [], keptEdited: [], packages };
  if (names.length === 0 && unused.length === 0) return copy;

  const wanted = new Map([...templates].map(([file, { text }]) => [file + extension, text]));
  for (const [path, forwarded] of forwarders) wanted.set(path + extension, reExports(forwarded, format, sourceOf));
  if (names.length > 0) wanted.set(indexName, reExports(names, format, sourceOf));

  for (const [name, template] of wanted) {
    // Projects that type-check their JavaScript would stumble over code whose annotations are gone.
    const body = render(format === 'ts' ? template : `// @ts-nocheck\n${template}`, options);
    const old = existing(name);
    if (old !== undefined && !isUneditedCopy(old)) copy.keptEdited.push(name);
    else if (old === undefined || contentHash(old) !== contentHash(body) || isFromFirstRelease(old)) {
      copy.files.push({ name, text: headerFor(body) + options.style.eol + body });
    }
  }
  const copies = present.filter((name) => name.endsWith(extension) && isRuntimeCopy(existing(name) ?? ''));
  copy.removed = copies.filter((name) => !wanted.has(name) && isUneditedCopy(existing(name)!));
  copy.conflicts = copies.filter((name) => isFromFirstRelease(existing(name)!) && !isUneditedCopy(existing(name)!));
  if (oldIndex === undefined || !copy.keptEdited.includes(indexName)) return copy;

  // The project cannot do without the new names, and adding them loses none of the user's edits.
  const added = names.filter((name) => !oldNames.includes(name));
  if (added.length > 0) {
    const lines = (oldIndex.endsWith('\n') ? '' : '\n') + reExports(added, format, sourceOf);
    copy.files.push({ name: indexName, text: oldIndex + render(lines, options) });
  }
  const isTierOutgrown = oldNames.some((name) => isTierName(name) && name !== sourceOf('withInputRounds'));
  if (isTierOutgrown) copy.conflicts.push(indexName);
  return copy;
}

function templatesFor(files: string[], format: RuntimeFormat): Map<string, Template> {
  const templates = new Map<string, Template>();
  const needed = new Set(files);
  for (const file of needed) {
    const template = FILES[file]?.[format];
    if (!template) throw new Error(`The runtime has no file named ${file}.`);
    templates.set(file, template);
    for (const imported of template.imports) needed.add(imported);
  }
  return templates;
}

function render(template: string, { style, importExtension }: RuntimeCopyOptions): string {
  return template
    .replaceAll(MARKS.quote, style.quote)
    .replaceAll(MARKS.semicolon, style.semicolons ? ';' : '')
    .replaceAll(MARKS.extension, importExtension)
    .replace(/^( {2})+/gm, (spaces) => style.indent.repeat(spaces.length / 2))
    .replaceAll('\n', style.eol);
}
