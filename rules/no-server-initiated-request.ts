import { type AskingHandler, askingHandlersOf, waitsForAnswers } from '../analysis/asks/asking-handlers.js';
import { type Ask, asksOf } from '../analysis/asks/asks.js';
import { isWrappedIn } from '../analysis/asks/bridges.js';
import { constructionsOf } from '../analysis/server/constructions.js';
import { type Entry, entriesOf, entriesServing } from './entries.js';
import type { Facts } from '../analysis/flow/facts.js';
import { receiverOf } from '../analysis/server/receivers.js';
import { reasonFor, remedyFor } from './obstacles.js';
import { frameworkAskReports } from './frameworks/uses.js';
import { type Options, type Report, type Rule, uniqueByNode } from './rule.js';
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
  check: (facts, options) =>
    uniqueByNode([
      ...frameworkAskReports(facts),
      ...asksOf(facts).flatMap((ask) => reportOn(facts, options, ask) ?? []),
    ]),
};

function reportOn(facts: Facts, options: Options, ask: Ask): Report<Ask> | undefined {
  const { site, form, servers } = ask;
  const handlers = askingHandlersOf(facts).filter(({ asks }) => asks.includes(ask));
  const report: Report<Ask> = {
    node: site,
    subject: ask,
    message: `MCP9005: ${code(site)} ${SUBJECTS[ask.kind]} in a way that 2026-07-28 has removed.`,
    ...(handlers[0] && { trail: trailTo(handlers[0], ask) }),
  };
  const isServed =
    /^(bridged|thrown)$/.test(form) && servers.every((each) => isWrappedIn(facts, each, 'withInputRounds'));
  const held = form === 'thrown' ? [] : handlers.filter(isHeld);
  const blocker = outOfReach(facts, ask) ?? heldOverHttp(facts, options, ask, held, isServed);
  if (blocker) return { ...report, ...blocker, message: `${report.message} ${blocker.message}` };
  return isServed ? undefined : report;
}

type Blocker = Pick<Report, 'message' | 'remedy' | 'blocks' | 'trail' | 'needsSingleProcess'>;

function isHeld(handler: AskingHandler): boolean {
  return handler.obstacle !== undefined && waitsForAnswers(handler);
}

function outOfReach(facts: Facts, { site, form, servers }: Ask): Blocker | undefined {
  const blocks = entriesServing(facts, servers);
  const remedy =
    'Call it by its name on a variable that holds the server, imported, passed in or declared with its SDK type.';
  if (form === 'untraced') {
    const home = facts.project.packageOf(site.file);
    const nearby = entriesOf(facts).filter((entry) => {
      return entry.kind !== 'sse' && facts.project.packageOf(entry.site.file) === home;
    });
    const message = 'The server that it goes through cannot be seen from here.';
    return { message, remedy, blocks: [...new Set([...blocks, ...nearby])] };
  }
  if (/^(method|raw)$/.test(form) && !receiverOf(facts, site)) {
    return { message: 'It cannot be rewritten in this form.', remedy, blocks };
  }
  const unbuilt = servers.filter((server) => !constructionsOf(facts, server).length);
  const waiting = entriesServing(facts, unbuilt);
  if (!waiting.length) return undefined;
  const message = "Its server's class has no constructor, and no `new` of it can be seen.";
  return { message, remedy: 'Give that class a constructor that calls `super`.', blocks: waiting };
}

function heldOverHttp(
  facts: Facts,
  options: Options,
  ask: Ask,
  held: AskingHandler[],
  isServed: boolean,
): Blocker | undefined {
  // An entry that already serves this ask had the user's word when it was migrated.
  const needsWord = ({ kind, serves, isServerless }: Entry): boolean =>
    isServerless || (kind === 'http' && !options.singleProcess && !(isServed && serves !== 'legacy'));
  const entriesOfHandler = ({ handler }: AskingHandler): Entry[] =>
    entriesServing(facts, handler.servers).filter(needsWord);
  const first = held.find((each) => entriesOfHandler(each).length);
  if (!first?.obstacle) return undefined;
  const { node, through } = first.obstacle;
  const reason = reasonFor(first.obstacle);
  const cause = [
    { node, label: `prevents replay: ${reason}` },
    ...(through ? [{ node: through, label: 'leads to that' }] : []),
  ];
  const mayBeOneProcess = !entriesOfHandler(first).some(({ isServerless }) => isServerless);
  const advice = mayBeOneProcess
    ? 'Pass --single-process if one process serves every request. Otherwise'
    : 'Its framework keeps no process, so';
  return {
    message: `${first.name} has to wait for the answer in memory, because ${reason}, and over HTTP the retry may reach another process.`,
    remedy: `${advice} ${remedyFor(first.obstacle)}.`,
    needsSingleProcess: mayBeOneProcess,
    trail: [...trailTo(first, ask), ...cause],
    blocks: [...new Set(held.flatMap(entriesOfHandler))],
  };
}

function trailTo({ handler, name, paths }: AskingHandler, ask: Ask): NonNullable<Report['trail']> {
  return trailOf({ node: handler.site, label: name }, paths.find((path) => path.ask === ask)!.sites);
}
