import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type ignoreFactory from 'ignore';
import { isRecord, loadLibrary, parseJsonc, yamlLibrary } from '../analysis/project/formats.js';
import { cached, foldersUp, isInside, readIfPresent, relativeName, withoutBom } from '../analysis/project/paths.js';
import { strings } from '../analysis/project/tsconfig.js';
import { SourceFile } from '../analysis/syntax/source-file.js';
import type { Node } from '../analysis/syntax/nodes.js';
import { biomeAsPrettier } from './biome-config.js';

export type PrettierOptions = Record<string, unknown>;

/** In Prettier's order of precedence. */
const CONFIG_NAMES = [
  ...['', '.json', '.yml', '.yaml', '.json5'].map((ending) => `.prettierrc${ending}`),
  ...['js', 'ts', 'mjs', 'mts', 'cjs', 'cts'].flatMap((ending) => [
    `.prettierrc.${ending}`,
    `prettier.config.${ending}`,
  ]),
  '.prettierrc.toml',
];

const STYLE_OPTION = / --[\w-]*(config|quote|semi|tab|indent|width|comma|bracket|paren)/;

/** Gives a function from a file's path to its options, where a config that can be read without running it applies. */
export function prettierOptionsReader(): (path: string) => PrettierOptions | undefined {
  const configAbove = cached(findConfig);
  return (path) => {
    const { dir, config } = configAbove(dirname(path)) ?? {};
    if (!dir || !isRecord(config)) return undefined;
    return { ...editorConfigOptions(path), ...optionsFor(relativeName(dir, path), config) };
  };
}

function findConfig(start: string): { dir: string; config: unknown } | undefined {
  let byDefault: { dir: string; config: unknown } | undefined;
  for (const dir of foldersUp(start)) {
    const names = existsSync(dir) ? readdirSync(dir) : [];
    const manifest = names.includes('package.json') ? (readIfPresent(join(dir, 'package.json')) ?? '') : '';
    const inManifest = manifest.includes('"prettier"')
      ? (parseJsonc(manifest) as PrettierOptions)?.prettier
      : undefined;
    const name = CONFIG_NAMES.find((candidate) => names.includes(candidate));
    if (inManifest || name) return { dir, config: inManifest ?? readConfig(join(dir, name!)) };
    const biome = names.find((each) => /^biome\.jsonc?$/.test(each));
    if (biome) return { dir, config: biomeAsPrettier(readConfig(join(dir, biome))) };
    const defaults = defaultsOfScripts(manifest);
    if (defaults) byDefault ??= { dir, config: defaults };
    if (names.includes('.git') || basename(dir).startsWith('.')) break;
  }
  return byDefault;
}

/** A formatter that a script runs with no config and no options of style has its default style. */
function defaultsOfScripts(manifestText: string): PrettierOptions | undefined {
  const manifest = /prettier|biome/.test(manifestText) ? parseJsonc(manifestText) : undefined;
  const scripts = isRecord(manifest) && isRecord(manifest['scripts']) ? Object.values(manifest['scripts']) : [];
  const commands = scripts.flatMap((script) => String(script).split(/&&|\|\||;/));
  const runs = (program: RegExp): boolean => {
    const calls = commands.filter((command) => program.test(command));
    return calls.length > 0 && !calls.some((command) => STYLE_OPTION.test(command));
  };
  if (runs(/\bprettier /)) return {};
  return runs(/\bbiome (check|ci|format)\b/) ? biomeAsPrettier({}) : undefined;
}

export function isPrettierIgnored(path: string, root: string): boolean {
  return foldersUp(dirname(path))
    .filter((dir) => isInside(dir, root))
    .some((dir) => matches(relativeName(dir, path), readIfPresent(join(dir, '.prettierignore')) ?? ''));
}

function readConfig(path: string): unknown {
  const text = withoutBom(readIfPresent(path) ?? '');
  try {
    if (/\.[cm]?[jt]s$/.test(path)) return exportedLiteral(new SourceFile(path, basename(path), text));
    if (path.endsWith('.toml')) return undefined;
    // An object in JSON or JSON5 is one in JavaScript too.
    if (/^\s*[{/]/.test(text)) return exportedLiteral(new SourceFile('config.ts', '', `export default ${text}`));
    return yamlLibrary().parse(text) ?? {};
  } catch {
    return undefined;
  }
}

/** Reads a config that exports a plain object. Throws on anything that would have to be run. */
function exportedLiteral(file: SourceFile): unknown {
  const valueOf = (node: Node | null | undefined): unknown => {
    switch (node?.type) {
      case 'Literal':
        return node.value;
      case 'TSSatisfiesExpression':
      case 'TSAsExpression':
        return valueOf(node.expression);
      case 'Identifier':
        if (file.identifiersNamed(node.name).length !== 2) break; // It may be changed after its declaration.
        return valueOf(
          file.nodesOf('VariableDeclarator').find(({ id }) => id.type === 'Identifier' && id.name === node.name)?.init,
        );
      case 'ArrayExpression':
        return node.elements.map(valueOf);
      case 'ObjectExpression':
        return Object.fromEntries(node.properties.map(entryOf));
    }
    throw new Error('not a literal');
  };
  const entryOf = (property: Node): [unknown, unknown] => {
    if (property.type !== 'Property' || property.computed) throw new Error('not a literal');
    const key = property.key.type === 'Identifier' ? property.key.name : valueOf(property.key);
    return [key, key === 'plugins' ? [] : valueOf(property.value)];
  };
  const assignment = file
    .nodesOf('AssignmentExpression')
    .find(({ left }) => file.text.slice(left.start, left.end) === 'module.exports');
  return valueOf(file.nodesOf('ExportDefaultDeclaration')[0]?.declaration ?? assignment?.right);
}

function optionsFor(name: string, { overrides, ...options }: PrettierOptions): PrettierOptions {
  for (const override of [overrides].flat().filter(isRecord)) {
    const applies = matchesGlobs(name, strings(override.files)) && !matchesGlobs(name, strings(override.excludeFiles));
    if (applies) Object.assign(options, override.options);
  }
  // A parser may be the path of a module, which Prettier 2 would run.
  return { ...options, parser: undefined };
}

/** Prettier takes indentation and width from .editorconfig where its own config is silent. */
function editorConfigOptions(path: string): PrettierOptions {
  const settings: Record<string, string> = {};
  for (const dir of foldersUp(dirname(path))) {
    const [preamble = '', ...sections] = (readIfPresent(join(dir, '.editorconfig')) ?? '').split(/^\s*\[(?=.*\]\s*$)/m);
    for (const section of sections.reverse()) {
      if (!matchesGlobs(relativeName(dir, path), [/^(.*)\]/.exec(section)![1]!])) continue;
      for (const [, key, value] of section.matchAll(/^\s*(\w+)\s*=\s*(\w+)/gm)) settings[key!] ??= value!;
    }
    if (/^\s*root\s*=\s*true/im.test(preamble) || existsSync(join(dir, '.git'))) break;
  }
  const useTabs = settings.indent_style === 'tab';
  const widths = [settings.indent_size, settings.tab_width].map(Number).filter(Boolean);
  const options = { useTabs, tabWidth: widths.at(useTabs ? -1 : 0), printWidth: Number(settings.max_line_length) };
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value));
}

/** These globs match as .gitignore's do, except that they may have braces. */
function matchesGlobs(name: string, globs: string[]): boolean {
  const expand = (glob: string): string[] => {
    const [braces, choices] = /\{([^{}]*)\}/.exec(glob) ?? [];
    return braces ? choices!.split(',').flatMap((choice) => expand(glob.replace(braces, () => choice))) : [glob];
  };
  return matches(name, globs.flatMap(expand).join('\n').replace(/^\.\//gm, '/'));
}

function matches(name: string, patterns: string): boolean {
  if (!patterns) return false;
  const ignore: typeof ignoreFactory = loadLibrary('ignore');
  return ignore({ allowRelativePaths: true }).add(patterns).ignores(name);
}
