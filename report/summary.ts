// What a run ends with. It fits a screen: long lists are cut, and `check` has the rest.
import picocolors from 'picocolors';
import { askingHandlersOf } from '../analysis/asking-handlers.js';
import { entriesServing, type Entry } from '../analysis/entries.js';
import { clientsOf } from '../analysis/client/clients.js';
import { relativeName } from '../analysis/project/paths.js';
import type { Node } from '../analysis/syntax/nodes.js';
import { reasonFor } from '../rules/obstacles.js';
import type { Review } from '../rules/review.js';
import { type Change, placesAfter } from './moved-lines.js';
import { counted, ENTRY_KINDS, groupBy, printable } from './wording.js';

export interface Outcome {
  review: Review;
  changes: Change[];
  notes: { node?: Node; message: string }[];
  dryRun: boolean;
  /** Commands and what each is for, in order. */
  next: [command: string, purpose: string][];
}

const ERAS: Record<Entry['serves'], string> = {
  legacy: 'legacy clients only',
  both: 'legacy and 2026-07-28 clients',
  modern: '2026-07-28 clients only',
};
const LONGEST_LIST = 5;

export function formatSummary(outcome: Outcome, { cwd, colour }: { cwd: string; colour: boolean }): string {
  const { review, changes, notes, dryRun, next } = outcome;
  const { bold, dim, green, red } = picocolors.createColors(colour);
  const placeOf = placesAfter(dryRun ? [] : changes, cwd);
  const at = (node: Node, offset: number = node.start): string => printable(placeOf(node.file, offset));
  const section = (title: string, items: string[]): string[] => {
    const rest = items.length - LONGEST_LIST;
    const shown = rest > 1 ? [...items.slice(0, LONGEST_LIST), dim(`and ${rest} more`)] : items;
    return items.length ? [[bold(title), ...shown.map((item) => `  ${item}`)].join('\n')] : [];
  };

  const entries = review.entries.map((entry) => {
    const eras = review.erasAfter(entry);
    const mark = review.blockersOf(entry).length ? red('✗') : eras === 'legacy' ? dim('-') : green('✓');
    return `${mark} ${ENTRY_KINDS[entry.kind]} at ${at(entry.site)}: ${ERAS[eras]}`;
  });

  const clients = clientsOf(review.facts).map(({ site }) => {
    const isBlocked = review.isPinned(site.file) || review.blockers.some(({ node }) => node === site);
    return `${isBlocked ? red('✗') : green('✓')} client at ${at(site)}: ${isBlocked ? 'legacy servers only' : 'legacy and 2026-07-28 servers'}`;
  });

  const asking = askingHandlersOf(review.facts).filter(({ handler, asks }) => {
    const served = entriesServing(review.facts, handler.servers);
    const isReached = !served.length || served.some((entry) => review.erasAfter(entry) !== 'legacy');
    return isReached && !review.isPinned(handler.site.file) && asks.some(({ form }) => form !== 'thrown');
  });
  const replayed = asking.filter(({ obstacle }) => !obstacle);
  const held = groupBy(
    asking.filter(({ obstacle }) => obstacle),
    ({ obstacle }) => `${printable(reasonFor(obstacle!))} (${at(obstacle!.node)})`,
  );
  const handlers = [
    ...(replayed.length ? [`replayed ${namesOf(replayed)}`] : []),
    ...held.map(([reason, group]) => `held     ${namesOf(group)}: ${reason}`),
  ];

  const blockers = review.blockers.map(({ node, span, message, remedy, trail }) => {
    const cause = trail?.at(-1)?.node;
    const where = cause && cause !== node ? ` (${at(cause)})` : '';
    return `${at(node, span?.start)} ${printable(message)}\n    ${printable(remedy ?? '')}${where}`;
  });
  const openConfirmations = review.findings.filter(({ rule }) => rule.id === 'no-fail-open-confirmation');
  const warnings = [...notes, ...openConfirmations].map(
    ({ node, message }) => `${node ? `${at(node)} ` : ''}${printable(message)}`,
  );

  const { project } = review.facts;
  const isElsewhere = ({ path, before }: Change): boolean =>
    before !== undefined && !!project.fileAt(path) && !project.isTargeted(path);
  const elsewhere = changes.filter(isElsewhere).map(({ path }) => printable(relativeName(cwd, path)));
  const width = Math.max(...next.map(([command]) => command.length));

  const parts = [
    ...section('Entry points', entries),
    ...section('Clients', clients),
    ...section(
      `Handlers that ask (${replayed.length} replayed on any process, ${asking.length - replayed.length} held in memory)`,
      handlers,
    ),
    ...section('Outside the given paths, and moved with them', elsewhere),
    ...section('Warnings', [...new Set(warnings)]),
    ...section('Left to you', blockers),
    bold(totalsOf(outcome)),
    ...section(
      'Next',
      next.map(([command, purpose]) => `${command.padEnd(width)}  ${dim(purpose)}`),
    ),
  ];
  return `${parts.join('\n\n')}\n`;
}

function namesOf(handlers: { name: string }[]): string {
  const names = [...new Set(handlers.map(({ name }) => printable(name)))];
  const rest = names.length - LONGEST_LIST;
  return rest > 1 ? `${names.slice(0, LONGEST_LIST).join(', ')} and ${rest} more` : names.join(', ');
}

function totalsOf({ review, changes, dryRun }: Outcome): string {
  const movable = review.entries.filter(({ kind }) => kind !== 'sse');
  const moved = movable.filter((entry) => review.erasAfter(entry) !== 'legacy');
  const added = changes.filter(({ before }) => before === undefined).length;
  const [edit, add] = dryRun ? ['to edit', 'to add'] : ['edited', 'added'];
  const files = changes.length
    ? `${counted(changes.length - added, 'file')} ${edit}${added ? `, ${added} ${add}` : ''}.`
    : 'Nothing to change.';
  const entries = `${moved.length} of ${counted(movable.length, 'entry point')} ${dryRun ? 'would be ' : ''}migrated. `;
  return `${movable.length ? entries : ''}${files}`;
}
