import { colours } from '../../report/colours.js';
import { counted } from '../../rules/counted.js';
import type { Difference } from '../compare/differences.js';
import { sameJson } from '../json.js';
import { MODERN_REVISION } from '../revisions.js';
import type { Target } from '../server/target.js';
import { clip, printable, table } from '../text.js';
import { USER_LABELS, USERS } from './answers.js';
import { CALLERS, LISTS, type Baseline, type ListName, type Observation } from './baseline.js';
import { CALLER_LABELS } from './callers.js';
import { callLabels, type Call } from './scenario.js';
import type { Check, VerifyReport } from './verify.js';
import { weaknessesOf } from './weaknesses.js';

const MAX_DIFF_LINES = 40;
const MAX_LINE_LENGTH = 200;

export interface RecordSummary extends Record<ListName, number> {
  baseline: string;
  revision: string;
  calls: number;
  warnings: string[];
}

export function summariseRecord(baseline: Baseline, file: string): RecordSummary {
  const sizes = LISTS.map((name) => {
    const list = baseline.surface[name];
    return [name, Array.isArray(list) ? list.length : 0];
  });
  return {
    baseline: file,
    revision: baseline.revision,
    ...(Object.fromEntries(sizes) as Record<ListName, number>),
    calls: baseline.calls.length,
    warnings: weaknessesOf(baseline),
  };
}

export function printCallNotice(calls: Call[], { secrets, endpoint }: Target, patience = 0): string {
  const names = secrets.excerpt(callLabels(calls).join(', '));
  return [
    `${colours.yellow('These calls really run')}, several times each, and one scripted user accepts every question: ${names}`,
    ...(endpoint ? ['A second client repeats them, and one without credentials tries to.'] : []),
    ...(patience ? [`One user never answers, so each call that asks can take ${patience} s more.`] : []),
    '',
  ].join('\n');
}

export function printRecord(baseline: Baseline, file: string): string {
  const { tools, prompts, resources, resourceTemplates, calls, warnings } = summariseRecord(baseline, file);
  const describe = (seen?: Observation | null): string =>
    seen
      ? `${counted(seen.questions.length, 'question')}, ${seen.error || seen.result.isError ? 'error' : 'result'}`
      : '-';
  const users = USERS.filter((user) => baseline.calls[0]?.[user]);
  const labels = callLabels(baseline.scenario.calls);
  const rows = baseline.calls.map((call, index) => [
    printable(labels[index] ?? ''),
    ...users.map((user) => describe(call[user])),
  ]);
  const heading = ['', ...users.map((user) => colours.bold(USER_LABELS[user]))];
  const visits = CALLERS.flatMap((caller) => {
    const visit = baseline.visits?.[caller];
    if (!visit || 'skipped' in visit) return [];
    const outcome = 'refusal' in visit ? `refused (${clip(visit.refusal.message, MAX_LINE_LENGTH)})` : 'connects';
    return [`${CALLER_LABELS[caller]}: ${printable(outcome)}`];
  });
  const contents = [
    counted(tools, 'tool'),
    counted(prompts, 'prompt'),
    counted(resources + resourceTemplates, 'resource'),
  ];
  return [
    ...(calls > 0 ? [...table([heading, ...rows]), ''] : []),
    ...visits,
    ...warnings.map((warning) => `${colours.yellow('warning')} ${printable(clip(warning, 2 * MAX_LINE_LENGTH))}`),
    `Recorded ${contents.join(', ')} and ${counted(calls, 'call')} in ${file}.`,
    ...(calls > 0
      ? []
      : ['No tool was called. To record questions and results too, start a scenario with --init-scenario FILE.']),
    'Next: migrate, build, then run "mcp-migrate verify" on the same server.',
    '',
  ].join('\n');
}

export function printVerify({ checks, passed, calls, notes: gaps }: VerifyReport): string {
  const names = [...new Set(checks.map(({ name }) => name))];
  const cell = (name: string, era: string): string => {
    const check = checks.find((each) => each.name === name && each.era === era);
    if (!check) return colours.dim('-');
    return check.passed ? colours.green(check.verdict) : colours.red('FAILED');
  };
  const matrix = table([
    ['', colours.bold('legacy'), colours.bold(MODERN_REVISION)],
    ...names.map((name) => [printable(name), cell(name, 'legacy'), cell(name, 'modern')]),
  ]);
  const failed = checks.filter((check) => !check.passed);
  const details = names.flatMap((name) => printFailures(failed.filter((check) => check.name === name)));
  const closing = passed
    ? `${colours.green('Passed')}: all ${checks.length} checks, in both eras.`
    : `${colours.red('Failed')}: ${failed.length} of ${checks.length} checks.`;
  const hasDiff = failed.some(({ differences }) => differences.some(({ diff }) => diff.length > 0));
  const notes = [
    ...gaps,
    ...(hasDiff
      ? ['In a diff, - is the baseline and + is now. If a value differs on every run, mask it in --scenario.']
      : []),
    ...(passed && calls === 0
      ? ['No tool was called, because the baseline has no scenario: only the lists were compared.']
      : []),
  ];
  return [...matrix, '', ...details, closing, ...notes, ''].join('\n');
}

/** The failures of one row. What both eras show alike is printed once. */
function printFailures(row: Check[]): string[] {
  const [first, second] = row;
  const isShared = first && second && sameJson(first.differences, second.differences);
  return (isShared ? [first] : row).flatMap(({ name, era, differences }) => [
    colours.bold(`${printable(name)} (${isShared ? 'both eras' : era})`),
    ...differences.flatMap(printDifference),
    '',
  ]);
}

function printDifference({ summary, diff }: Difference): string[] {
  const paint = (line: string): string =>
    line.startsWith('-') ? colours.red(line) : line.startsWith('+') ? colours.green(line) : colours.dim(line);
  const lines = diff.slice(0, MAX_DIFF_LINES).map((line) => paint(printable(focus(line, diff))));
  if (diff.length > MAX_DIFF_LINES)
    lines.push(colours.dim(`… ${counted(diff.length - MAX_DIFF_LINES, 'more line')} in --format json`));
  return [`  ${printable(summary)}`, ...lines.map((line) => `    ${line}`)];
}

/** Cuts a long line down to the place where it parts from the closest line on the other side. */
function focus(line: string, diff: string[]): string {
  if (line.length <= MAX_LINE_LENGTH) return line;
  const sharedLength = (other: string): number => {
    let index = 1;
    while (index < line.length && line[index] === other[index]) index++;
    return index;
  };
  const opposite = line.startsWith(' ') ? [] : diff.filter((other) => other[0] !== line[0] && !other.startsWith(' '));
  const start = Math.max(0, ...opposite.map(sharedLength)) - MAX_LINE_LENGTH / 4;
  return clip(start > 1 ? `${line[0]} …${line.slice(start)}` : line, MAX_LINE_LENGTH);
}
