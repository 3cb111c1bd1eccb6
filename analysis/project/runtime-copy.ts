// The header that marks a file as a copy of the runtime, and tells whether it was edited since.
import { createHash } from 'node:crypto';

const HEADER = /^\uFEFF?(?:\/\*.*\*\/ )?\/\/ Copied by mcp-migrate \(([0-9a-f]{12})\).*$/m;

/** The copy is tested where it was written, and must not pull a project under its coverage threshold. */
const NO_COVERAGE = '/* istanbul ignore file */ /* v8 ignore start */';

/** A licence tool may put its own comment above the header. */
const HEADER_WITHIN = 2000;

export function isRuntimeCopy(text: string): boolean {
  return HEADER.test(text.slice(0, HEADER_WITHIN));
}

/** A hash that a checkout's line ends and a formatter's choices do not change. */
export function contentHash(text: string): string {
  // A formatter that wraps lines elsewhere also adds parentheses, and a bar before a union.
  return hashOf(
    essenceOf(text)
      .replace(/[()]/g, '')
      .replace(/(?<=[=:<,])\|/g, ''),
  );
}

function essenceOf(text: string): string {
  return text
    .replace(HEADER, '')
    .replace(/[\s;]+/g, '')
    .replaceAll('"', "'")
    .replace(/,(?=[)\]}>])/g, '')
    .replace(/\((\w+)\)=>/g, '$1=>');
}

function hashOf(essence: string): string {
  return createHash('sha256').update(essence).digest('hex').slice(0, 12);
}

export function headerFor(body: string): string {
  return `${NO_COVERAGE} // Copied by mcp-migrate (${contentHash(body)}). Later runs update it unless edited.`;
}

/** Release 0.1 laid the runtime out differently, so none of its files works beside today's. */
export function isFromFirstRelease(text: string): boolean {
  return HEADER.exec(text)?.[0].includes('A later run updates this file') ?? false;
}

export function isUneditedCopy(text: string): boolean {
  return HEADER.exec(text)?.[1] === (isFromFirstRelease(text) ? hashOf(essenceOf(text)) : contentHash(text));
}
