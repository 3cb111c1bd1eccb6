// A framework's release on SDK 2 serves 2026-07-28 at once, so its entry point cannot stay behind its package.
import { HONO_MCP } from '../../analysis/catalog/frameworks.js';
import type { Facts } from '../../analysis/flow/facts.js';
import { honoTransportsOf } from '../../analysis/sdk/frameworks/hono.js';
import { frameworkEntriesOf } from '../../analysis/sdk/frameworks/migrated.js';
import { sharingWith } from '../../analysis/sdk/ties.js';
import { entriesOf, type Entry } from '../entries.js';
import type { Options, Report } from '../rule.js';
import { reportTie } from '../sdk/ties.js';

/** The half of `require-modern-entry` for the frameworks that the migration moves. */
export function frameworkEntryReports(facts: Facts, options: Options): Report<Entry>[] {
  return frameworkEntriesOf(facts).flatMap((entry): Report<Entry> | [] => {
    if (!entry.isServerless || entry.kind === 'sse') return [];
    const report = { node: entry.site, subject: entry };
    if (options.legacy === 'reject') {
      const message = `The migration cannot make a route of \`${entry.framework}\` turn older clients away.`;
      return { ...report, message, remedy: 'Run without --legacy reject.', blocks: [entry] };
    }
    return entry.serves === 'legacy'
      ? { ...report, message: 'This HTTP entry point serves the legacy era alone.' }
      : [];
  });
}

/** Keeps on SDK 1 each package with such an entry point that is to stay legacy. */
export function pinsOfFrameworks(facts: Facts, options: Options, reports: Report[]): Report[] {
  const packageOf = ({ node }: Pick<Report, 'node'>): unknown => facts.project.packageOf(node.file);
  const pinned = new Set(reports.filter(({ pinsPackage }) => pinsPackage).map(packageOf));
  const pins = entriesOf(facts).flatMap((entry): Report | [] => {
    const name = frameworkServing(facts, entry);
    const staysLegacy = options.sdkOnly || reports.some(({ blocks }) => blocks?.includes(entry));
    if (!name || !staysLegacy || pinned.has(packageOf({ node: entry.site }))) return [];
    return {
      node: entry.site,
      message: `\`${name}\` cannot serve the legacy era alone on SDK 2, so this package stays on SDK 1.`,
      remedy: options.sdkOnly ? 'Run without --sdk-only.' : 'Deal with what blocks this entry point.',
      pinsPackage: true,
    };
  });
  const sharing = sharingWith(facts, new Set(pins.map(({ node }) => facts.project.packageOf(node.file))));
  return [...pins, ...sharing.map(reportTie)];
}

function frameworkServing(facts: Facts, entry: Entry): string | undefined {
  if (entry.serves !== 'legacy') return undefined;
  if (honoTransportsOf(facts).some((site) => site === entry.site)) return HONO_MCP;
  return frameworkEntriesOf(facts).find((each) => each === entry)?.framework;
}
