// A framework's release on SDK 2 serves 2026-07-28 at once, so its entry point cannot stay behind its package.
import { HONO_MCP } from '../../analysis/catalog/frameworks.js';
import type { Facts } from '../../analysis/flow/facts.js';
import type { Package } from '../../analysis/project/project.js';
import { honoTransportsOf } from '../../analysis/sdk/frameworks/hono.js';
import { frameworkEntriesOf } from '../../analysis/sdk/frameworks/migrated.js';
import { sharingWith } from '../../analysis/sdk/ties.js';
import type { Node } from '../../analysis/syntax/nodes.js';
import { entriesOf, type Entry } from '../entries.js';
import { noSdkV1Import } from '../no-sdk-v1-import.js';
import type { Finding, Options, Report } from '../rule.js';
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
export function withFrameworkPins(facts: Facts, { sdkOnly }: Options, findings: Finding[]): Finding[] {
  const packageOf = ({ file }: Node): Package => facts.project.packageOf(file);
  const pinned = new Set(findings.filter(({ pinsPackage }) => pinsPackage).map(({ node }) => packageOf(node)));
  const staying = entriesOf(facts).filter((entry) => {
    const staysLegacy = sdkOnly || findings.some(({ blocks }) => blocks?.includes(entry));
    return staysLegacy && frameworkServing(facts, entry) && !pinned.has(packageOf(entry.site));
  });
  const pins = staying.map((entry): Report => ({
    node: entry.site,
    message: `\`${frameworkServing(facts, entry)}\` cannot serve the legacy era alone on SDK 2, so this package stays on SDK 1.`,
    remedy: sdkOnly ? 'Run without --sdk-only.' : 'Deal with what blocks this entry point.',
    pinsPackage: true,
  }));
  const sharing = sharingWith(facts, new Set(staying.map(({ site }) => packageOf(site)))).map(reportTie);
  const isCause = ({ node, blocks }: Finding): boolean =>
    staying.some((entry) => blocks?.includes(entry) && packageOf(entry.site) === packageOf(node));
  return [
    ...findings.map((finding) => (isCause(finding) ? { ...finding, pinsPackage: true } : finding)),
    ...[...pins, ...sharing].map((report) => ({ ...report, rule: noSdkV1Import })),
  ];
}

function frameworkServing(facts: Facts, entry: Entry): string | undefined {
  if (entry.serves !== 'legacy') return undefined;
  if (honoTransportsOf(facts).some((site) => site === entry.site)) return HONO_MCP;
  return frameworkEntriesOf(facts).find((each) => each === entry)?.framework;
}
