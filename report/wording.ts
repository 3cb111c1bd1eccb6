// The sentences that every format shares. Backticks mark code, as they do in the rules' messages.
import { offerOf } from '../rules/assumption-kinds.js';
import { counted } from '../rules/counted.js';
import type { Audit, AuditAssumption, AuditEntry, AuditFinding, Place, Replicas, Task } from './audit-types.js';

export const ENTRY_KINDS: Record<AuditEntry['kind'], string> = {
  stdio: 'stdio',
  http: 'Streamable HTTP',
  sse: 'HTTP+SSE',
};

export const REPLICA_VERDICTS: Record<Replicas['verdict'], string> = {
  yes: 'yes',
  'sticky-legacy': 'yes, with sticky sessions for legacy clients',
  no: 'no',
  unknown: 'not known until it is unblocked',
  'not-applicable': 'does not apply, as each client starts its own process',
};

export const ERA_ROWS = [
  ['legacy', 'Legacy clients'],
  ['modern', 'Modern clients'],
] as const;

export function placeText({ file, line, column }: Place): string {
  return `${file}:${line}:${column}`;
}

export function verdictOf({ summary, unreadable }: Audit): string {
  const { findings, automatic, manual } = summary;
  const found = findings
    ? `${counted(findings, 'finding')}: ${automatic} automatic, ${manual} for a person.`
    : 'No findings.';
  return unreadable.length ? `${found} ${counted(unreadable.length, 'file')} could not be checked.` : found;
}

export function tallyOf({ summary }: Audit): string {
  const { errors, warnings, files, suppressed } = summary;
  const silenced = suppressed ? `, and ${suppressed} silenced by comments` : '';
  return `${counted(errors, 'error')} and ${counted(warnings, 'warning')} in ${counted(files, 'file')}${silenced}.`;
}

export function nextStepOf({ summary, findings, entries, skipped, command }: Audit): string | undefined {
  if (findings.some(({ fix, waits }) => fix === 'automatic' && !waits)) {
    return `Next: \`${command} --dry-run\` shows the automatic fixes.`;
  }
  if (findings.some(({ waits }) => waits)) return `Next: do the work for a person, then run \`${command}\`.`;
  if (summary.findings || summary.suppressed || entries.length || skipped.length === 0) return undefined;
  return `Left out as build output: ${skipped.map((dir) => `\`${dir}\``).join(', ')}. To check it, name it as the PATH.`;
}

export function statusOf({ kind, today, blocked }: AuditEntry): string {
  if (kind === 'sse') return 'stays legacy';
  if (today.modern) return blocked ? 'needs work' : 'migrated';
  return blocked ? 'blocked' : 'ready to migrate';
}

export function fixLabelOf({ fix, waits, blocks }: AuditFinding): string {
  if (fix === 'automatic') return waits ? 'automatic, once unblocked' : 'automatic';
  return blocks.length ? `for a person, blocks ${counted(blocks.length, 'entry point')}` : 'for a person';
}

export function taskText({ text, suppressed }: Task): string {
  return suppressed ? `${text} A comment silences this finding, but it still blocks.` : text;
}

export function assumptionText({ kind, reason, needed }: AuditAssumption): string {
  return `\`${kind}\`: ${reason}${needed ? '' : ' (lifts nothing)'}`;
}

/** The remedy, and the comment that would do as well. */
export function toDoOf({ remedy, assumption }: Pick<AuditFinding, 'remedy' | 'assumption'>): string | undefined {
  return remedy && assumption ? `${remedy} ${offerOf(assumption)}` : remedy;
}

/** A finding in one paragraph, for formats that have no more room. */
export function fullMessageOf(
  finding: Pick<AuditFinding, 'message' | 'remedy' | 'assumption' | 'waits'>,
  command: string,
): string {
  const automatic = `\`${command}\` fixes this${finding.waits ? ', once nothing blocks it' : ''}.`;
  return `${finding.message} ${toDoOf(finding) ?? automatic}`;
}

/** Source text on one line, with nothing that could steer a terminal or reorder what is shown. */
export function printable(text: string): string {
  return withoutControls(text.replace(/[\t\r\n\u2028\u2029]+ */g, ' '));
}

export function withoutControls(text: string): string {
  return text.replace(/(?!\t)[\p{Cc}\p{Bidi_Control}]/gu, '\uFFFD');
}

/** Renders a sentence's prose and its code spans each in their own way. */
export function mapSpans<Part>(sentence: string, prose: (text: string) => Part, code: (text: string) => Part): Part[] {
  return printable(sentence)
    .split(/`([^`]+)`/)
    .map((text, index) => (index % 2 ? code(text) : prose(text)));
}
