import { noForwardedProtocolHeaders } from '../../rules/no-forwarded-protocol-headers.js';
import type { Migration } from '../migration.js';

export function filterForwardedHeaders({ review, edit, imports }: Migration): void {
  if (!review.entries.some((entry) => entry.kind === 'http' && review.erasAfter(entry) !== 'legacy')) return;
  const findings = review.findingsOf(noForwardedProtocolHeaders).filter(({ remedy }) => !remedy);
  for (const { value, shorthand } of new Set(findings.flatMap(({ subject }) => subject!.properties))) {
    edit.wrap(value, `${shorthand ? 'headers: ' : ''}${imports.runtime(value, 'withoutProtocolHeaders')}(`, ')');
  }
}
