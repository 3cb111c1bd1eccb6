import { groupBy } from '../analysis/syntax/source-file.js';
import type { Audit, AuditEntry, AuditFinding, Remark } from './audit-types.js';
import * as wording from './wording.js';

const { placeText } = wording;

export function formatMarkdown(audit: Audit): string {
  const { entries, findings, unreadable } = audit;
  const section = (title: string, blocks: string[]): string[] => (blocks.length ? [`## ${title}`, ...blocks] : []);
  const byRule = (fix: AuditFinding['fix']): string[] =>
    groupBy(
      findings.filter((finding) => finding.fix === fix),
      ({ rule }) => rule,
    ).flatMap(([rule, group]) => [`### ${code(rule)} (${group.length})`, group.map(findingItem).join('\n')]);
  const blocks = [
    '# MCP 2026-07-28 audit',
    `**${wording.verdictOf(audit)}** ${wording.tallyOf(audit)}`,
    sentence(wording.nextStepOf(audit) ?? ''),
    ...section(
      'Not checked',
      unreadable.map((file) => `- ${remark({ text: file.message, place: file })}`),
    ),
    ...section('Entry points', entries.flatMap(entryBlocks)),
    ...section('For a person', byRule('manual')),
    ...section('Automatic', byRule('automatic')),
    ...section(
      'Assumptions',
      audit.assumptions.map((place) => `- ${remark({ text: wording.assumptionText(place), place })}`),
    ),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function entryBlocks(entry: AuditEntry): string[] {
  const { kind, id, today, after, replicas, work } = entry;
  const cell = (isServed: boolean): string => (isServed ? 'yes' : '**no**');
  const rows = wording.ERA_ROWS.map(([era, label]) => `| ${label} | ${cell(today[era])} | ${cell(after[era])} |`);
  return [
    `### ${wording.ENTRY_KINDS[kind]} at ${code(id)}: ${wording.statusOf(entry)}`,
    ['| | Today | After migrating |', '|---|---|---|', ...rows].join('\n'),
    `**Replicas:** ${wording.REPLICA_VERDICTS[replicas.verdict]}`,
    replicas.reasons.map((reason) => `- ${remark(reason)}`).join('\n'),
    `**Remaining work:**${work.length ? '' : ' none'}`,
    work.map((task, index) => `${index + 1}. ${remark({ ...task, text: wording.taskText(task) })}`).join('\n'),
  ];
}

function findingItem(finding: AuditFinding): string {
  const { severity, message, trail } = finding;
  const remedy = wording.toDoOf(finding);
  const steps = trail.map((step) => `${sentence(step.label)} (${code(placeText(step))})`);
  return [
    `- ${code(placeText(finding))} (${severity}; ${wording.fixLabelOf(finding)}): ${sentence(message)}`,
    ...(steps.length ? [`  - Path: ${steps.join(' → ')}`] : []),
    ...(remedy ? [`  - To do: ${sentence(remedy)}`] : []),
  ].join('\n');
}

function remark({ text, place }: Remark): string {
  return (place ? `${code(placeText(place))}: ` : '') + sentence(text);
}

function sentence(text: string): string {
  // Two code spans with nothing between them would run their fences together.
  return wording.mapSpans(text.replace(/`{2,}/g, '`'), prose, code).join('');
}

/** Escapes markup, and what GitHub would turn into a link. A mention survives a backslash, but not a word joiner. */
function prose(text: string): string {
  return text.replace(/[\\`*_[\]<>&|~#$]|:(?=\/\/)|(?<=www)\./gi, '\\$&').replaceAll('@', '@&#8288;');
}

function code(text: string): string {
  const longest = Math.max(0, ...Array.from(text.matchAll(/`+/g), ([run]) => run.length));
  const [fence, padding] = ['`'.repeat(longest + 1), longest ? ' ' : ''];
  return fence + padding + wording.printable(text) + padding + fence;
}
