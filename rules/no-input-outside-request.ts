import { hasBridge, listDependingOn, takesBridges } from '../analysis/asks/bridges.js';
import type { Node } from '../analysis/syntax/nodes.js';
import { entriesServing, mayGoModern } from './entries.js';
import type { Facts } from '../analysis/flow/facts.js';
import { type StrayAsk, strayAsksOf } from '../analysis/asks/stray-asks.js';
import { type LongExchange, longExchangesOf, MAX_ROUNDS } from '../analysis/asks/rounds/rounds.js';
import { callPathsAlong } from '../analysis/asks/call-paths/call-paths.js';
import { placeOfAssumption } from '../analysis/project/assumptions.js';
import { contains, nameOf } from '../analysis/syntax/tree.js';
import { type Report, type Rule, mergedByNode } from './rule.js';
import { code, trailOf } from './trail.js';

const IN_A_TOOL = 'Ask in the tool, prompt or resource that needs the answer';

const CAUSES: Record<StrayAsk['cause'], { where: (stray: StrayAsk) => string; remedy: string }> = {
  hook: { where: () => 'when the client has initialised', remedy: `${IN_A_TOOL}.` },
  'roots-changed': { where: () => "when the client's roots change", remedy: `${IN_A_TOOL}.` },
  listener: {
    where: ({ droppedAt }) => `whenever ${code(droppedAt!)} calls back`,
    remedy: `Keep what needs an answer in a list there. ${IN_A_TOOL}.`,
  },
  request: { where: ({ method }) => `while it handles ${method ?? 'a custom method'}`, remedy: `${IN_A_TOOL}.` },
  background: {
    where: ({ droppedAt }) =>
      `after its request may be over, since the handler does not always wait for ${code(droppedAt!)}`,
    remedy: 'Await the question on every path before the handler returns, or ask it in a later tool call.',
  },
  'outside-task': {
    where: ({ droppedAt }) => `through ${code(droppedAt!)}, which may run it apart from the task that it belongs to`,
    remedy: 'Ask in the function that `createTask` starts, before the work goes to a queue or a listener.',
  },
  'start-up': { where: () => 'from code that no request started', remedy: `${IN_A_TOOL}.` },
  unseen: {
    where: () => 'from a function whose caller cannot be seen',
    remedy: 'Call that function from its tool, prompt or resource handler, and await it.',
  },
};

export const noInputOutsideRequest: Rule = {
  id: 'no-input-outside-request',
  summary: 'Ask only while a tools/call, prompts/get or resources/read is waiting',
  level: 'error',
  messageIds: [...Object.keys(CAUSES), 'list-depends-on-answer', 'too-many-rounds'],
  check(facts) {
    const reports = strayAsksOf(facts).flatMap((stray) => reportOn(facts, stray) ?? []);
    // One for each ask: that which blocks the most.
    reports.sort((a, b) => (a.blocks?.length ?? -1) - (b.blocks?.length ?? -1));
    const long = longExchangesOf(facts).flatMap((each) => reportOnRounds(facts, each));
    return [...mergedByNode(reports.reverse()), ...mergedByNode(long)];
  },
};

function reportOn(facts: Facts, stray: StrayAsk): Report | undefined {
  const { ask, cause, start, sites } = stray;
  const entries = entriesServing(facts, ask.servers);
  // A library's exports are called by handlers that are not here.
  if (!entries.length && cause === 'unseen') return undefined;
  const report: Report = {
    node: ask.site,
    messageId: cause,
    message: `${code(ask.site)} asks ${CAUSES[cause].where(stray)}. On 2026-07-28 only tools/call, prompts/get and resources/read can ask.`,
    trail: trailOf({ node: start, label: stray.method ?? nameOf(start) ?? start.file.name }, sites),
  };
  const { remedy } = CAUSES[cause];
  if (cause !== 'hook' && cause !== 'roots-changed') return { ...report, remedy, blocks: entries };

  const list = cause === 'hook' ? listDependingOn(facts, start, ask.servers) : undefined;
  if (list) {
    return {
      ...report,
      messageId: 'list-depends-on-answer',
      message: `${report.message} Clients list tools before they send one of those, and ${code(list)} makes the list depend on the answer.`,
      remedy: `Offer the same list to every client. ${remedy}`,
      blocks: entries,
    };
  }
  const blocks = entries.filter((entry) => !takesBridges(facts, entry));
  if (blocks.length || !entries.length) return { ...report, remedy, blocks };
  const bridge = cause === 'hook' ? 'initializedHook' : 'rootsChanges';
  return entries.every((entry) => hasBridge(facts, entry, bridge)) ? undefined : report;
}

function reportOnRounds(facts: Facts, { variant: { handler, name, hops }, loop }: LongExchange): Report[] {
  const blocks = entriesServing(facts, handler.servers);
  const paths = callPathsAlong(hops);
  const { sites } = paths.find((path) => loop && path.sites.some((site) => contains(loop, site))) ?? paths.at(-1)!;
  const node = loop ?? handler.site;
  const report: Report = {
    node,
    span: 'body' in node && loop ? { start: node.start, end: (node.body as Node).start } : node,
    messageId: 'too-many-rounds',
    message: `${name} may ask more than ${MAX_ROUNDS} times in a row here, and a 2026-07-28 client then gives up with the work half done.`,
    remedy: 'Ask once about all the items, or start the questions together with `Promise.all`.',
    trail: trailOf({ node: handler.site, label: name }, sites),
    blocks,
    assumption: loop && { kind: 'few-rounds', above: placeOfAssumption(loop) },
  };
  return mayGoModern(facts, handler.servers) ? [report] : [];
}
