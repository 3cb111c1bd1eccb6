import type { Facts } from '../analysis/flow/facts.js';
import { mentionsMcp } from '../analysis/flow/relevance.js';
import { specifiersIn } from '../analysis/project/read-source.js';
import { connectCallsOf, stdioEntriesOf, type StdioEntry } from '../analysis/server/stdio.js';
import type { SourceFile } from '../analysis/syntax/source-file.js';
import { entriesOf, type Entry } from './entries.js';
import { frameworkEntryReports } from './frameworks/entries.js';
import { httpEntryReports } from './http/entry-reports.js';
import { SHAPE_WORDING } from './http/faults.js';
import { LOST_VALUE_MESSAGE_IDS, lostValueReports } from './lost-values.js';
import type { Report, Rule } from './rule.js';

export const requireModernEntry: Rule<Entry> = {
  id: 'require-modern-entry',
  summary: 'Serve 2026-07-28 on every stdio and HTTP entry point',
  level: 'error',
  messageIds: [
    'legacy-stdio',
    'unseen-server',
    'unreadable-file',
    ...Object.keys(SHAPE_WORDING),
    ...LOST_VALUE_MESSAGE_IDS,
  ],
  check: (facts, options) => [
    ...stdioEntriesOf(facts).flatMap((entry) => (entry.serves === 'legacy' ? stdioReport(facts, entry) : [])),
    ...httpEntryReports(facts, options),
    ...frameworkEntryReports(facts, options),
    ...unreadableReports(facts),
    ...lostValueReports(facts),
  ],
};

function stdioReport(facts: Facts, entry: StdioEntry): Report<Entry> {
  const report = {
    node: entry.site,
    messageId: 'legacy-stdio',
    message: 'This stdio entry point serves the legacy era alone.',
    subject: entry,
  };
  if (entry.servers.length && connectCallsOf(facts, entry).length) return report;
  return {
    ...report,
    messageId: 'unseen-server',
    message: `${report.message} The server that gets this transport cannot be seen.`,
    remedy:
      "Connect it with `server.connect(transport)`, with no other argument, on a server that this project builds. If a library builds it, the upgrade is that library's.",
    blocks: [entry],
  };
}

/** What cannot be read may hold anything. A file that is refused for its size or encoding is searched all the same. */
function unreadableReports(facts: Facts): Report<Entry>[] {
  const legacy = entriesOf(facts).filter(({ kind, serves }) => kind !== 'sse' && serves === 'legacy');
  return [...facts.flow.files].flatMap((file) => {
    const { problem } = file;
    if (!problem || (problem.isRefusal && !mentionsMcp(file))) return [];
    const isNearby = ({ site }: Entry): boolean => facts.project.packageOf(site.file) === facts.project.packageOf(file);
    const blocks = legacy.filter(
      (entry) => loads(facts, entry, file) || (mentionsMcp(file) && isWired(facts, file) && isNearby(entry)),
    );
    if (!blocks.length) return [];
    return {
      node: file.ast,
      span: { start: problem.offset, end: problem.offset },
      messageId: 'unreadable-file',
      message: `This file cannot be read as code, so what it does with the server is unknown: ${problem.message}`,
      remedy: 'Repair the file.',
      blocks,
    };
  });
}

/** A file that imports nothing of the project, and that nothing can import, is a program of its own. */
function isWired({ flow, project }: Facts, file: SourceFile): boolean {
  const isImported = flow.hasComputedImport || [...flow.files].some((each) => flow.importsOf(each).has(file));
  return isImported || specifiersIn(file).some((specifier) => project.resolve(file, specifier));
}

function loads(facts: Facts, { site, servers }: Entry, file: SourceFile): boolean {
  return facts.flow.loadedBy([site.file, ...servers.map((server) => server.site.file)]).has(file);
}
