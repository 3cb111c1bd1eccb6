import { type AskingHandler, askingHandlersOf, waitsForAnswers } from '../analysis/asking-handlers.js';
import { type Ask, asksOf } from '../analysis/asks.js';
import { isWrappedIn } from '../analysis/bridges.js';
import { type Entry, entriesOf, entriesServing } from '../analysis/entries.js';
import type { Facts } from '../analysis/facts.js';
import { receiverOf } from '../analysis/receivers.js';
import { reasonFor, remedyFor } from './obstacles.js';
import type { Options, Report, Rule } from './rule.js';
import { code, trailOf } from './trail.js';

const SUBJECTS = {
  elicitation: 'asks the user',
  sampling: "asks the client's model",
  roots: "asks for the client's roots",
};

export const noServerInitiatedRequest: Rule<Ask> = {
  id: 'no-server-initiated-request',
  summary: 'Replace elicitation, sampling and roots requests with input rounds',
  level: 'error',
  check: (facts, options) => asksOf(facts).flatMap((ask) => reportOn(facts, options, ask) ?? []),
};

function reportOn(facts: Facts, options: Options, ask: Ask): Report<Ask> | undefined {
  const { site, form, servers } = ask;
  const handlers = askingHandlersOf(facts).filter(({ asks }) => asks.includes(ask));
  const isServed =
    /^(bridged|thrown)$/.test(form) && servers.every((each) => isWrappedIn(facts, each, 'withInputRounds'));
  const report: Report<Ask> = {
    node: site,
    subject: ask,
    message: `MCP9005: ${code(site)} ${SUBJECTS[ask.kind]} in a way that 2026-07-28 has removed.`,
    ...(handlers[0] && { trail: trailTo(handlers[0], ask) }),
  };
  if (form === 'untraced' || (/^(method|raw)$/.test(form) && !receiverOf(facts, site))) {
    const home = facts.project.packageOf(site.file);
    const nearby = entriesOf(facts).filter(
      ({ site, kind }) => kind !== 'sse' && facts.project.packageOf(site.file) === home,
    );
    return {
      ...report,
      message: `${report.message} ${form === 'untraced' ? 'The server that it goes through cannot be seen from here.' : 'It cannot be rewritten in this form.'}`,
      remedy:
        'Call it by its name on a variable that holds the server, imported, passed in or declared with its SDK type.',
      blocks: [...new Set([...entriesServing(facts, servers), ...(form === 'untraced' ? nearby : [])])],
    };
  }
  // An entry that already serves this ask had the user's word when it was migrated.
  const needsWord = ({ kind, serves }: Entry): boolean => kind === 'http' && !(isServed && serves !== 'legacy');
  const isHeld = (handler: AskingHandler): boolean => handler.obstacle !== undefined && waitsForAnswers(handler);
  const held = options.singleProcess || form === 'thrown' ? [] : handlers.filter(isHeld);
  const blocks = entriesServing(
    facts,
    held.flatMap(({ handler }) => handler.servers),
  ).filter(needsWord);
  if (!blocks.length) return isServed ? undefined : report;
  const first = held[0]!;
  const obstacle = first.obstacle!;
  return {
    ...report,
    message: `${report.message} ${first.name} has to wait for the answer in memory, because ${reasonFor(obstacle)}, and over HTTP the retry may reach another process.`,
    remedy: `Pass --single-process if one process serves every request. Otherwise ${remedyFor(obstacle)}.`,
    trail: [...trailTo(first, ask), { node: obstacle.node, label: `prevents replay: ${reasonFor(obstacle)}` }],
    blocks,
  };
}

function trailTo({ handler, name, routes }: AskingHandler, ask: Ask): NonNullable<Report['trail']> {
  return trailOf({ node: handler.site, label: name }, routes.find((route) => route.ask === ask)!.sites);
}
