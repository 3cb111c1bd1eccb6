// scripts/runtime/prepare.mjs generates prepared.js from runtime/, before a build or a test run.

export interface Template {
  /** The file with two-space indents, LF line ends and `MARKS`. */
  text: string;
  /** The runtime files that it imports, as paths inside runtime/ without an extension. */
  imports: string[];
  packages: string[];
}

/** Placeholders for a string's quotes, a semicolon that may be left out, and a relative import's extension. */
export const MARKS: { quote: string; semicolon: string; extension: string };
export const EXPORTS: Record<string, { file: string; isType: boolean }>;
export const FILES: Record<string, Record<'ts' | 'esm' | 'cjs', Template>>;
