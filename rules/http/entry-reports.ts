import type { Entry } from '../../analysis/entries.js';
import type { Facts } from '../../analysis/facts.js';
import { httpEntriesOf } from '../../analysis/http/entries.js';
import type { Report } from '../rule.js';

/** The HTTP half of `require-modern-entry`. */
export function httpEntryReports(facts: Facts): Report<Entry>[] {
  return httpEntriesOf(facts)
    .filter(({ kind }) => kind === 'http')
    .map((entry) => ({
      node: entry.site,
      message: 'This HTTP entry point serves the legacy era alone.',
      remedy: 'Serve it with createMcpHandler.',
      blocks: [entry],
      subject: entry,
    }));
}
