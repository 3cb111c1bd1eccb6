import { createRequire } from 'node:module';
import type * as Jsonc from 'jsonc-parser';
import type * as Yaml from 'yaml';
import { withoutBom } from './paths.js';

/** Loads a library at first use from synchronous code: most runs need none of these, and start-up is most of a run. */
export const loadLibrary: NodeJS.Require = createRequire(import.meta.url);

export function jsoncLibrary(): typeof Jsonc {
  return loadLibrary('jsonc-parser');
}

export function yamlLibrary(): typeof Yaml {
  return loadLibrary('yaml');
}

/** JSON with comments and trailing commas. What cannot be read is left out. */
export function parseJsonc(text: string): unknown {
  return jsoncLibrary().parse(withoutBom(text), [], { allowTrailingComma: true });
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
