// Answers questions about a library's function from the tables in `libraries/`. What is not listed may do anything.
import { READING_METHODS } from './language.js';
import { GLOBALS } from './libraries/globals.js';
import { HTTP_CLIENTS } from './libraries/http-clients.js';
import { LOGGERS } from './libraries/loggers.js';
import { MCP } from './libraries/mcp.js';
import { NODE } from './libraries/node.js';
import { QUERY_BUILDERS } from './libraries/query-builders.js';
import { UTILITIES } from './libraries/utilities.js';
import { VENDOR_CLIENTS } from './libraries/vendor-clients.js';
import { WEB_FRAMEWORKS } from './libraries/web-frameworks.js';
import { EFFECT_KINDS, type EffectKind, type Library, type Trait } from './library.js';

const LIBRARIES = [
  GLOBALS,
  MCP,
  NODE,
  HTTP_CLIENTS,
  LOGGERS,
  QUERY_BUILDERS,
  UTILITIES,
  VENDOR_CLIENTS,
  WEB_FRAMEWORKS,
].flat();

export interface LibraryPath {
  module: string;
  path: string;
}

const compiled = new Map<string[], RegExp>();

function matches(patterns: string[] | undefined, text: string): boolean {
  if (!patterns) return false;
  if (!compiled.has(patterns)) {
    const source = patterns
      .join('|')
      .replace(/[.()]/g, '\\$&')
      .replace(/\*\*?/g, (stars) => (stars === '*' ? '[^.()]*' : '.*'));
    compiled.set(patterns, new RegExp(`^(?:${source.replaceAll('{', '(?:').replaceAll('}', ')')})$`));
  }
  return compiled.get(patterns)!.test(text);
}

const byModule = new Map<string, Library[]>();

function entriesFor({ module, path }: LibraryPath): Library[] {
  if (!byModule.has(module)) {
    const packageName = /^(@[^/]+\/)?[^/]*/.exec(module)![0];
    const isIn = ({ modules }: Library): boolean => matches(modules, module) || matches(modules, packageName);
    byModule.set(module, LIBRARIES.filter(isIn));
  }
  return byModule.get(module)!.filter(({ except }) => !matches(except, path));
}

export function hasTrait(callee: LibraryPath, trait: Trait): boolean {
  return entriesFor(callee).some((entry) => matches(entry[trait], callee.path));
}

export function effectKindOf(callee: LibraryPath): EffectKind {
  const entries = entriesFor(callee);
  const isListedAs = (kind: EffectKind): boolean =>
    kind !== 'unknown' && entries.some((entry) => matches(entry[kind], callee.path));
  return EFFECT_KINDS.find(isListedAs) ?? (isMethodOfData(callee) ? 'pure' : 'unknown');
}

/** The call whose result a path starts from: `a.b` in `a.b().c.d`. */
export function makerOf({ module, path }: LibraryPath): LibraryPath | undefined {
  const end = path.lastIndexOf('()');
  return end < 0 ? undefined : { module, path: path.slice(0, end) };
}

/** What a pure call or a read gives is plain data, unless its entry says that it holds state. */
function isMethodOfData(callee: LibraryPath): boolean {
  const maker = READING_METHODS.has(callee.path.slice(callee.path.lastIndexOf('.') + 1)) && makerOf(callee);
  return !!maker && /^(pure|read|query)$/.test(effectKindOf(maker)) && !hasTrait(maker, 'holdsState');
}
