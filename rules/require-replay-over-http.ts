import { type AskingHandler, askingHandlersOf, waitsForAnswers } from '../analysis/asks/asking-handlers.js';
import { holdingOf } from '../analysis/asks/holding.js';
import type { Facts } from '../analysis/flow/facts.js';
import { couldNeverAsk } from '../analysis/http/never-asks.js';
import { type Entry, entriesServing } from './entries.js';
import { causesAmong, HAZARD_KINDS, reasonFor, remedyFor, reportOnCause } from './replay-hazards.js';
import { mergedByNode, type Options, type Report, type Rule } from './rule.js';

export const requireReplayOverHttp: Rule = {
  id: 'require-replay-over-http',
  summary: 'Do not wait for an answer in memory where the retry may reach another process',
  level: 'error',
  messageIds: [...HAZARD_KINDS, 'holding-is-off'],
  check(facts, options) {
    const unmarked = askingHandlersOf(facts).filter((each) => waitsForAnswers(each) && !each.isMarked);
    const reports = unmarked.flatMap((each) => reportsOn(facts, options, each));
    // A handler that only shares code with a held one is freed with it.
    const own = reports.filter(({ messageId }) => messageId !== 'shared');
    return mergedByNode(own.some(({ blocks }) => blocks) ? own : reports);
  },
};

function reportsOn(facts: Facts, { singleProcess }: Options, asking: AskingHandler): Report[] {
  const { handler, name, heldBy } = asking;
  const routes = entriesServing(facts, handler.servers).filter(
    (entry) => entry.kind === 'http' && !couldNeverAsk(facts, entry),
  );
  const settings = handler.servers.map((server) => holdingOf(facts, server));
  const isSettled = settings.every((each) => each === 'holds');
  // A route that already holds had the user's word when it was migrated.
  const needsWord = ({ serves }: Entry): boolean => !singleProcess && (serves === 'legacy' || !isSettled);
  const blocks = heldBy ? routes.filter((entry) => entry.isServerless || needsWord(entry)) : [];
  if (blocks.length) return heldReports(asking, blocks);
  if (!settings.includes('fails') || routes.every(({ serves }) => serves === 'legacy')) return [];
  const message = `${name} asks and is not \`replayable\`, and this server does not hold requests, so it would fail over HTTP.`;
  return [{ node: handler.site, span: handler.site.callee, messageId: 'holding-is-off', message }];
}

function heldReports(asking: AskingHandler, blocks: Entry[]): Report[] {
  const hazards = asking.heldBy!.kind === 'shared' ? [asking.heldBy!] : asking.allHazards();
  const needsSingleProcess = !blocks.some(({ isServerless }) => isServerless);
  const advice = needsSingleProcess
    ? 'Pass --single-process if one process serves every request. Otherwise'
    : 'Its framework keeps no process, so';
  return causesAmong(hazards).map((cause) => ({
    ...reportOnCause(asking, cause),
    message: `${asking.name} has to wait for its answer in memory, because ${reasonFor(cause)}, and over HTTP the retry may reach another process.`,
    remedy: `${advice} ${remedyFor(cause)}.`,
    needsSingleProcess,
    blocks,
  }));
}
