// Copies the parts of runtime/ that a project uses, in its language and style.
import { contentHash, headerFor, isUneditedCopy } from '../analysis/project/runtime-copy.js';
import { namesInIndex, reExports, runtimeFileOf, type RuntimeFormat } from './runtime-copy/index-file.js';
import { FILES, MARKS, type Template } from './runtime-copy/prepared.js';

export { runtimeFileOf, type RuntimeFormat };

/** The copy is tested where it was written, and must not pull a project under its coverage threshold. */
const NO_COVERAGE = '/* istanbul ignore file */ /* v8 ignore start */\n';

export interface RuntimeCopyOptions {
  /** The runtime's exports that the project imports. */
  names: Iterable<string>;
  format: RuntimeFormat;
  /** Of the files, such as `.ts` or `.cjs`. */
  extension: string;
  /** Of the imports between them, such as `.js`, or empty. */
  importExtension: string;
  style: { quote: string; semicolons: boolean; indent: string; eol: string };
  /** The text of a file that is already in the runtime's folder. */
  existing: (fileName: string) => string | undefined;
}

export interface RuntimeCopy {
  /** What to write. Files that are up to date are left out. */
  files: { name: string; text: string }[];
  /** Files that were not updated, because the user has edited them. */
  keptEdited: string[];
  /** The packages that the copy imports. */
  packages: string[];
}

export function copyRuntime(options: RuntimeCopyOptions): RuntimeCopy {
  const { format, extension, existing } = options;
  const indexName = `index${extension}`;
  const oldIndex = existing(indexName);
  const oldNames = namesInIndex(oldIndex ?? '');
  const names = [...new Set([...oldNames, ...options.names])];
  const templates = templatesFor(names.map(runtimeFileOf), format);
  const packages = new Set([...templates.values()].flatMap((template) => template.packages));
  const copy: RuntimeCopy = { files: [], keptEdited: [], packages: [...packages].sort() };
  if (names.length === 0) return copy;

  const offer = (name: string, template: string): void => {
    // Projects that type-check their JavaScript would stumble over code whose annotations are gone.
    const body = render(format === 'ts' ? template : `// @ts-nocheck\n${template}`, options);
    const old = existing(name);
    if (old !== undefined && !isUneditedCopy(old)) copy.keptEdited.push(name);
    else if (old === undefined || contentHash(old) !== contentHash(body)) {
      copy.files.push({ name, text: headerFor(body) + options.style.eol + body });
    }
  };
  for (const [file, { text }] of templates) offer(file + extension, NO_COVERAGE + text);
  offer(indexName, reExports(names, format));

  // The project cannot do without the new names, and adding them loses none of the user's edits.
  const added = names.filter((name) => !oldNames.includes(name));
  if (oldIndex !== undefined && copy.keptEdited.includes(indexName) && added.length > 0) {
    const lines = (oldIndex.endsWith('\n') ? '' : '\n') + reExports(added, format);
    copy.files.push({ name: indexName, text: oldIndex + render(lines, options) });
  }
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
