import picocolors from 'picocolors';
import type { Audit, AuditEntry, AuditFinding, Remark } from './audit-types.js';
import type { Surroundings } from './formats.js';
import * as wording from './wording.js';

const { placeText, printable } = wording;

type Colours = ReturnType<typeof picocolors.createColors>;

export function formatText(audit: Audit, { colour }: Surroundings): string {
  const colours = picocolors.createColors(colour);
  const { findings, entries, unreadable } = audit;
  const next = wording.nextStepOf(audit);
  const blocks = [
    [colours.bold(wording.verdictOf(audit))],
    unreadable.map((file) => `${colours.red('Not checked')}  ${printable(`${placeText(file)}  ${file.message}`)}`),
    ...entries.map((entry) => entryLines(entry, colours)),
    ...findings.map((finding) => findingLines(finding, colours)),
    assumptionLines(audit, colours),
    [wording.tallyOf(audit), ...(next ? [printable(next)] : [])],
  ];
  const paragraphs = blocks.filter((lines) => lines.length > 0).map((lines) => lines.join('\n'));
  return `${paragraphs.join('\n\n')}\n`;
}

function entryLines(entry: AuditEntry, colours: Colours): string[] {
  const { kind, id, today, after, replicas, work } = entry;
  const cell = (isServed: boolean): string => (isServed ? colours.green('yes') : colours.red('no '));
  const remark = ({ text, place }: Remark): string =>
    (place ? `${colours.cyan(printable(placeText(place)))}  ` : '') + printable(text);
  const status = (entry.blocked ? colours.red : colours.green)(wording.statusOf(entry));
  return [
    `${colours.bold(`${wording.ENTRY_KINDS[kind]} entry point`)}  ${colours.cyan(printable(id))}  ${status}`,
    colours.dim('                   today   after migrating'),
    ...wording.ERA_ROWS.map(([era, label]) => `  ${label}   ${cell(today[era])}     ${cell(after[era])}`.trimEnd()),
    `  Replicas: ${wording.REPLICA_VERDICTS[replicas.verdict]}`,
    ...replicas.reasons.map((reason) => `    - ${remark(reason)}`),
    `  Remaining work:${work.length ? '' : ' none'}`,
    ...work.map((task, index) => `    ${index + 1}. ${remark({ ...task, text: wording.taskText(task) })}`),
  ];
}

function assumptionLines({ assumptions }: Audit, colours: Colours): string[] {
  const lines = assumptions.map((each) => {
    return `  ${colours.cyan(printable(placeText(each)))}  ${printable(wording.assumptionText(each))}`;
  });
  return lines.length ? [colours.bold('Assumptions'), ...lines] : [];
}

function findingLines(finding: AuditFinding, colours: Colours): string[] {
  const { severity, rule, message, trail } = finding;
  const remedy = wording.toDoOf(finding);
  const heading = [
    colours.cyan(printable(placeText(finding))),
    (severity === 'error' ? colours.red : colours.yellow)(severity),
    rule,
    colours.dim(`(${wording.fixLabelOf(finding)})`),
  ];
  return [
    heading.join('  '),
    `  ${printable(message)}`,
    ...trail.map((step, index) =>
      colours.dim(`    ${index ? '→' : ' '} ${printable(`${step.label}  ${placeText(step)}`)}`),
    ),
    ...(remedy ? [`  ${colours.bold('To do:')} ${printable(remedy)}`] : []),
  ];
}
