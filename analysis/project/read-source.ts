import { isUtf8 } from 'node:buffer';
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import type { SourceFile } from '../syntax/source-file.js';
import { UserError } from './user-error.js';

export const MAX_FILE_BYTES = 8 * 1024 * 1024;

const SDK_IMPORT = /\b(?:from|import|require|mock)\s*\(?\s*['"`](npm:)?@modelcontextprotocol\//;
/** An error message that every release of the SDK has, and that minifiers keep. */
const INLINED_SDK = 'Received a response for an unknown message ID';
const BUNDLER_MARK = /\n\/\/(?:#region)? (?:\.\.\/)*node_modules\/|__webpack_require__/;
const SPECIFIER = /\b(?:from|import|require)\s*\(?\s*['"]([^'"\n]{1,300})['"]/g;
/** Other libraries have a `createMessage` too, so it takes a server or sampling's required field as well. */
const ASK =
  /\b(?:elicitInput|listRoots|requestSampling)\b|(?:[sS]erver\??\.|sampling\/)createMessage\b|\bcreateMessage\b[^]*maxTokens|maxTokens[^]*\bcreateMessage\b|elicitation\/create|roots\/list/;
const MIN_BUNDLE_LENGTH = 20_000;
const MINIFIED_LINE_LENGTH = 500;

/** A refused file still has a text, so that a search can tell whether it matters. It is never written back. */
export function readSource(path: string, limit: number = MAX_FILE_BYTES + 1): { text: string; refusal?: string } {
  const bytes = readAtMost(path, limit);
  const text = bytes.toString();
  if (bytes.length > MAX_FILE_BYTES) return { text, refusal: `it is larger than ${MAX_FILE_BYTES / 2 ** 20} MiB` };
  if (!isUtf8(bytes)) return { text: text.replaceAll('\0', ''), refusal: 'it is not UTF-8; save it as UTF-8' };
  return { text };
}

/** An editor opens the project again at every keystroke, with the same objects for the files that did not change. */
const specifiers = new WeakMap<SourceFile, string[]>();

/** What the file seems to import, without parsing it: a comment or a string may add to the list. */
export function specifiersIn(file: SourceFile): string[] {
  if (!specifiers.has(file))
    specifiers.set(
      file,
      Array.from(file.text.matchAll(SPECIFIER), (match) => match[1]!),
    );
  return specifiers.get(file)!;
}

export function importsSdk(text: string): boolean {
  return text.includes('@modelcontextprotocol/') && SDK_IMPORT.test(text);
}

/** Generated code that a migration can neither break nor learn from. A bundle that imports the SDK or asks is kept. */
export function isVendoredBundle({ path, text }: SourceFile): boolean {
  if (text.length < MIN_BUNDLE_LENGTH || !/\.[cm]?js$/.test(path)) return false;
  if (text.includes(INLINED_SDK) && text.includes('_responseHandlers')) return true;
  const isGenerated = /\.min\.[cm]?js$/.test(path) || isMinified(text) || BUNDLER_MARK.test(text);
  return isGenerated && !importsSdk(text) && !ASK.test(text);
}

function isMinified(text: string): boolean {
  const sourceMap = text.lastIndexOf('//# sourceMappingURL=');
  const length = sourceMap === -1 ? text.length : sourceMap;
  const lines = Math.floor(length / MINIFIED_LINE_LENGTH);
  return length >= MIN_BUNDLE_LENGTH && text.split('\n', lines).length < lines;
}

function readAtMost(path: string, limit: number): Buffer {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, 'r');
    const bytes = Buffer.allocUnsafe(Math.min(fstatSync(descriptor).size, limit));
    let length = 0;
    for (let count = 1; count > 0 && length < bytes.length; length += count) {
      count = readSync(descriptor, bytes, length, bytes.length - length, length);
    }
    return bytes.subarray(0, length);
  } catch (error) {
    throw new UserError(`Cannot read ${path}: ${(error as Error).message}`);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
