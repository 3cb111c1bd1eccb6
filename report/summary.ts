// What a run ends with. It fits a screen: long lists are cut, and `check` has the rest.
import picocolors from 'picocolors';
import { ASSUMPTION_WORDING, commentToPaste } from '../rules/assumption-kinds.js';
import { counted } from '../rules/counted.js';
import { askingHandlersOf, waitsForAnswers } from '../analysis/asks/asking-handlers.js';
import { clientsOf } from '../analysis/client/clients.js';
import { entriesServing, neverAsk, type Entry } from '../rules/entries.js';
import { isTypeScriptSource, relativeName } from '../analysis/project/paths.js';
import { groupBy } from '../analysis/syntax/source-file.js';
import type { Node } from '../analysis/syntax/nodes.js';
import { noFailOpenConfirmation } from '../rules/no-fail-open-confirmation.js';
import { reasonFor } from '../rules/replay-hazards.js';
import { openQuestionsOf } from '../rules/open-questions.js';
import type { Review } from '../rules/review.js';
import type { Finding } from '../rules/rule.js';
import { type Installation, installationSections } from './installation.js';
import { type Change, placesAfter } from './moved-lines.js';
import { ENTRY_KINDS, printable } from './wording.js';

export interface Outcome {
  review: Review;
  changes: Change[];
  notes: { node?: Node; message: string }[];
  dryRun: boolean;
  /** Whether `--typecheck` follows the summary. */
  typecheck?: boolean;
  installation?: Installation;
  /** Commands and what each is for, in order. */
  next: [command: string, purpose: string][];
}

interface Page extends Outcome {
  cwd: string;
  colours: ReturnType<typeof picocolors.createColors>;
  /** `file:line`, as the file is on disk now. */
  at(node: Node, offset?: number): string;
}

type Section = [title: string, items: string[]];

const ERAS: Record<Entry['serves'], string> = {
  legacy: 'legacy clients only',
  both: 'legacy and 2026-07-28 clients',
  modern: '2026-07-28 clients only',
};
const LONGEST_LIST = 5;

export function formatSummary(outcome: Outcome, { cwd, colour }: { cwd: string; colour: boolean }): string {
  const placeOf = placesAfter(outcome.dryRun ? [] : outcome.changes, cwd);
  const at: Page['at'] = (node, offset = node.start) => printable(placeOf(node.file, offset));
  const page: Page = { ...outcome, cwd, at, colours: picocolors.createColors(colour) };
  const { bold, dim } = page.colours;
  const show = ([title, items]: Section): string[] =>
    items.length ? [[bold(title), ...items.map((item) => `  ${item}`)].join('\n')] : [];
  const width = Math.max(...outcome.next.map(([command]) => command.length));
  const next = outcome.next.map(([command, purpose]) => `${command.padEnd(width)}  ${dim(purpose)}`);

  const sections = [entriesIn(page), clientsIn(page), handlersIn(page), filesElsewhere(page), warningsIn(page)];
  const installed = outcome.installation ? installationSections(outcome.installation, cwd) : [];
  const parts = [
    ...[...sections, ...blockersIn(page), questionsIn(page), ...installed].flatMap(show),
    bold(totalsOf(outcome)),
    ...show(['Next', next]),
  ];
  return `${parts.join('\n\n')}\n`;
}

function cut(items: string[]): string[] {
  const rest = items.length - LONGEST_LIST;
  return rest > 1 ? [...items.slice(0, LONGEST_LIST), `and ${rest} more`] : items;
}

function entriesIn({ review, at, colours: { red, green, dim } }: Page): Section {
  const entries = review.entries.map((entry) => {
    const eras = review.erasAfter(entry);
    const isBlocked = review.blockersOf(entry).length > 0;
    const mark = isBlocked ? red('✗') : eras === 'legacy' ? dim('-') : green('✓');
    const served = isBlocked && eras !== 'legacy' ? 'migrated before, but not safe as it is now' : ERAS[eras];
    return `${mark} ${ENTRY_KINDS[entry.kind]} at ${at(entry.site)}: ${served}`;
  });
  return ['Entry points', entries];
}

function clientsIn({ review, at, colours: { red, green } }: Page): Section {
  const clients = (review.options.sdkOnly ? [] : clientsOf(review.facts)).map(({ site }) => {
    const isBlocked = review.isPinned(site.file) || review.blockers.some(({ node }) => node === site);
    const [mark, servers] = isBlocked
      ? [red('✗'), 'legacy servers only']
      : [green('✓'), 'legacy and 2026-07-28 servers'];
    return `${mark} client at ${at(site)}: ${servers}`;
  });
  return ['Clients', cut(clients)];
}

function handlersIn({ review, at }: Page): Section {
  const asking = (review.options.sdkOnly ? [] : askingHandlersOf(review.facts)).filter((each) => {
    const served = entriesServing(review.facts, each.handler.servers);
    const isReached = !served.length || served.some((entry) => review.erasAfter(entry) !== 'legacy');
    const asks = waitsForAnswers(each) && !neverAsk(review.facts, each.handler.servers);
    return isReached && !review.isPinned(each.handler.site.file) && asks;
  });
  const namesOf = (handlers: { name: string }[]): string =>
    cut(
      groupBy(handlers, ({ name }) => printable(name)).map(([name, { length }]) =>
        length > 1 ? `${name} (${length} times)` : name,
      ),
    ).join(', ');
  const replayed = asking.filter(({ heldBy }) => !heldBy);
  const held = asking.filter(({ heldBy }) => heldBy);
  const byCause = groupBy(held, ({ heldBy }) => `${printable(reasonFor(heldBy!))} (${at(heldBy!.node)})`);
  return [
    `Handlers that ask (${replayed.length} replayed on any process, ${held.length} held in memory)`,
    [
      ...(replayed.length ? [`replayed ${namesOf(replayed)}`] : []),
      ...cut(byCause.map(([cause, handlers]) => `held     ${namesOf(handlers)}: ${cause}`)),
    ],
  ];
}

function filesElsewhere({ review, changes, cwd }: Page): Section {
  const { project } = review.facts;
  const moved = changes.filter(({ path }) => project.fileAt(path) && !project.isTargeted(path));
  return [
    'Outside the given paths, and moved with them',
    cut(moved.map(({ path }) => printable(relativeName(cwd, path)))),
  ];
}

function warningsIn({ review, notes, at }: Page): Section {
  const warnings = [...review.findingsOf(noFailOpenConfirmation), ...notes];
  const lines = warnings.map(({ node, message }) => `${node ? `${at(node)} ` : ''}${printable(message)}`);
  return ['Warnings', cut([...new Set(lines)])];
}

/** Of a package that stays on SDK 1 only those causes are told, since nothing else in it can move before they go. */
function blockersIn(page: Page): Section[] {
  const { review, cwd } = page;
  const nameOf = ({ node }: Finding): string => {
    const { manifest, manifestPath } = review.facts.project.packageOf(node.file);
    return printable(manifest.name ?? relativeName(cwd, manifestPath));
  };
  const pins = groupBy(
    review.blockers.filter(({ pinsPackage }) => pinsPackage),
    nameOf,
  );
  const others = review.blockers.filter(({ node }) => !review.isPinned(node.file));
  return [
    ...pins.map(([name, causes]): Section => [`${name} stays on SDK 1, unchanged, because of`, describe(page, causes)]),
    ['Left to you', describe(page, others)],
  ];
}

function questionsIn({ review, at }: Page): Section {
  const questions = groupBy(openQuestionsOf(review), ({ kind }) => kind).map(([, alike]) => {
    const { kind } = alike[0]!;
    const places = alike.map(({ above }) => at(above)).join(', ');
    return `If ${ASSUMPTION_WORDING[kind].claim}, paste above ${places}:\n    ${commentToPaste(kind)}`;
  });
  return ['Or give your word, in a comment', questions];
}

/** Blockers with one remedy are told once, and then by their places. */
function describe({ at }: Page, blockers: Finding[]): string[] {
  const placeOf = ({ node, span }: Finding): string => at(node, span?.start);
  return groupBy(blockers, ({ remedy }) => printable(remedy ?? '')).map(([remedy, [first, ...others]]) => {
    const cause = first!.trail?.at(-1)?.node;
    return [
      `${placeOf(first!)} ${printable(first!.message)}`,
      `${remedy}${cause && cause !== first!.node ? ` (${at(cause)})` : ''}`,
      ...(others.length ? [`Likewise at ${[...new Set(others.map(placeOf))].join(', ')}`] : []),
    ].join('\n    ');
  });
}

function totalsOf({ review, changes, dryRun, installation, typecheck }: Outcome): string {
  const movable = review.entries.filter(({ kind }) => kind !== 'sse');
  const moved = movable.filter((entry) => review.erasAfter(entry) !== 'legacy');
  const added = changes.filter(({ before }) => before === undefined).length;
  const [edit, add] = dryRun ? ['to edit', 'to add'] : ['edited', 'added'];
  const files = changes.length
    ? `${counted(changes.length - added, 'file')} ${edit}${added ? `, ${added} ${add}` : ''}.`
    : 'Nothing to change.';
  const isSettled = moved.length > 0 && changes.length === 0;
  const state = isSettled ? 'migrated already' : `${dryRun ? 'would be ' : ''}migrated`;
  const entries = `${moved.length} of ${counted(movable.length, 'entry point')} ${state}. `;
  const isUnchecked = !dryRun && !installation && !typecheck && changes.some(({ path }) => isTypeScriptSource(path));
  return `${movable.length && !review.options.sdkOnly ? entries : ''}${files}${isUnchecked ? ' Types were not checked.' : ''}`;
}
