import { readFileSync } from 'node:fs';
import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { isRecord } from '../analysis/project/formats.js';
import { UserError } from '../analysis/project/user-error.js';

export type JsonObject = Record<string, unknown>;

export { isRecord };

export function isStringList(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === 'string');
}

/** Reads JSON that may have comments and trailing commas. Errors never quote the file, which may hold credentials. */
export function readJsonFile(file: string, role: string): unknown {
  let text: string;
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const reasons: Record<string, string> = {
      ENOENT: 'it does not exist',
      EISDIR: 'it is a folder',
      ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not UTF-8; save it as UTF-8',
    };
    throw new UserError(`Cannot read the ${role} ${file}: ${reasons[code ?? ''] ?? code}.`);
  }
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (!first) return value;
  const line = text.slice(0, first.offset).split(/\r\n?|\n/).length;
  throw new UserError(`The ${role} ${file} is not valid JSON: ${printParseErrorCode(first.error)} on line ${line}.`);
}

export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Copies a JSON value, passing every leaf through `change` with the name of the property that holds it. */
export function mapLeaves<T>(value: T, change: (leaf: unknown, key: string) => unknown, key = ''): T {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, change, key)) as T;
  if (!isRecord(value)) return change(value, key) as T;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, mapLeaves(item, change, name)])) as T;
}

export function mapStrings<T>(value: T, change: (text: string) => string): T {
  return mapLeaves(value, (leaf) => (typeof leaf === 'string' ? change(leaf) : leaf));
}

export function unknownKeyOf(object: JsonObject, known: string[]): string | undefined {
  return Object.keys(object).find((key) => !known.includes(key));
}

export function omit(object: JsonObject, ...keys: string[]): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));
}

/** JSON with sorted keys, so that equal values give equal text. */
export function canonicalJson(value: unknown, indent = 0): string {
  const sortKeys = (_key: string, item: unknown): unknown =>
    isRecord(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item;
  return JSON.stringify(value, sortKeys, indent) ?? '';
}

export function sameJson(a: unknown, b: unknown): boolean {
  return canonicalJson(a) === canonicalJson(b);
}

export function sortedByJson<T>(items: T[]): T[] {
  const keyed = items.map((item) => ({ item, key: canonicalJson(item) }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ item }) => item);
}
