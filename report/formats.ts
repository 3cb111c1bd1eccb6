import type { Audit } from './audit-types.js';

/** What a format may need beyond the audit itself. */
export interface Surroundings {
  colour: boolean;
  /** The text of a file that the audit names. */
  sourceOf(file: string): string;
  /** The migration's unified diff, one file at a time. It is costly, so it is only made when asked for. */
  diff(): Promise<string[]>;
}

type Format = (audit: Audit, surroundings: Surroundings) => string | Promise<string>;

/** Each is loaded on demand, so that listing the names costs nothing at start-up. */
const FORMATS = {
  text: async () => (await import('./text.js')).formatText,
  json: async () => (audit: Audit) => `${JSON.stringify(audit, null, 2)}\n`,
  sarif: async () => (await import('./sarif.js')).formatSarif,
  markdown: async () => (await import('./markdown.js')).formatMarkdown,
  html: async () => (await import('./html/page.js')).formatHtml,
  github: async () => (await import('./github.js')).formatGithub,
} satisfies Record<string, () => Promise<Format>>;

export type FormatName = keyof typeof FORMATS;
export const FORMAT_NAMES = Object.keys(FORMATS) as FormatName[];

export async function formatAudit(name: FormatName, audit: Audit, surroundings: Surroundings): Promise<string> {
  const format: Format = await FORMATS[name]();
  return format(audit, surroundings);
}
