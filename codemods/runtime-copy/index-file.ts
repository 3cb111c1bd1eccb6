// The `index` file, through which a project imports the runtime. The texts here are templates, with `MARKS`.
import { EXPORTS, MARKS } from './prepared.js';

export type RuntimeFormat = 'ts' | 'esm' | 'cjs';

const MAX_LINE = 120;

export function runtimeFileOf(exportName: string): string {
  const entry = Object.hasOwn(EXPORTS, exportName) ? EXPORTS[exportName] : undefined;
  if (!entry) throw new Error(`The runtime exports nothing named ${exportName}.`);
  return entry.file;
}

/** The runtime's names that an existing index mentions, outside its comments and strings. */
export function namesInIndex(text: string): string[] {
  const code = text.replace(/\/\/.*|\/\*[^]*?\*\/|'[^'\n]*'|"[^"\n]*"/g, '');
  return (code.match(/[\w$]+/g) ?? []).filter((word) => Object.hasOwn(EXPORTS, word));
}

/**
 * One statement or more for each file that exports some of `names`.
 * @param sourceOf the export that stands behind a name
 */
export function reExports(names: string[], format: RuntimeFormat, sourceOf = (name: string) => name): string {
  const fileOf = (name: string): string => runtimeFileOf(sourceOf(name));
  const renamed = (name: string): string => (sourceOf(name) === name ? name : `${sourceOf(name)} as ${name}`);
  const { quote, semicolon, extension } = MARKS;
  const lines: string[] = [];
  for (const file of new Set(names.map(fileOf).sort())) {
    const specifier = `${quote}./${file}${extension}${quote}`;
    const own = names.filter((name) => fileOf(name) === file).sort();
    const values = own.filter((name) => !EXPORTS[name]?.isType);
    const types = own.filter((name) => format === 'ts' && !values.includes(name));
    if (format === 'cjs') {
      lines.push(...values.map((name) => `module.exports.${name} = require(${specifier}).${sourceOf(name)}`));
      continue;
    }
    if (values.length > 0) lines.push(exportList('export', values.map(renamed), specifier));
    if (types.length > 0) lines.push(exportList('export type', types, specifier));
  }
  return lines.map((line) => `${line}${semicolon}\n`).join('');
}

function exportList(keyword: string, names: string[], specifier: string): string {
  const line = `${keyword} { ${names.join(', ')} } from ${specifier}`;
  if (line.length < MAX_LINE) return line;
  return `${keyword} {\n${names.map((name) => `  ${name},\n`).join('')}} from ${specifier}`;
}
