import { type AskingHandler, askingHandlersOf } from '../analysis/asks/asking-handlers.js';
import { type Ask, asksOf } from '../analysis/asks/asks.js';
import { isWrappedIn } from '../analysis/asks/bridges.js';
import { constructionsOf } from '../analysis/server/constructions.js';
import { entriesOf, entriesServing } from './entries.js';
import type { Facts } from '../analysis/flow/facts.js';
import { receiverOf } from '../analysis/server/receivers.js';
import { frameworkAskReports } from './frameworks/uses.js';
import { type Report, type Rule, mergedByNode } from './rule.js';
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
  messageIds: ['removed-request', 'untraced-server', 'unrewritable-call', 'unbuilt-server'],
  check: (facts) =>
    mergedByNode([...frameworkAskReports(facts), ...asksOf(facts).flatMap((ask) => reportOn(facts, ask) ?? [])]),
};

function reportOn(facts: Facts, ask: Ask): Report<Ask> | undefined {
  const { site, form, servers } = ask;
  const handlers = askingHandlersOf(facts).filter(({ asks }) => asks.includes(ask));
  const report: Report<Ask> = {
    node: site,
    subject: ask,
    messageId: 'removed-request',
    message: `MCP9005: ${code(site)} ${SUBJECTS[ask.kind]} in a way that 2026-07-28 has removed.`,
    ...(handlers[0] && { trail: trailTo(handlers[0], ask) }),
  };
  const isServed =
    /^(bridged|thrown)$/.test(form) && servers.every((each) => isWrappedIn(facts, each, 'withInputRounds'));
  const blocker = outOfReach(facts, ask);
  if (blocker) return { ...report, ...blocker, message: `${report.message} ${blocker.message}` };
  return isServed ? undefined : report;
}

type Blocker = Pick<Report, 'messageId' | 'message' | 'remedy' | 'blocks'>;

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
    return { messageId: 'untraced-server', message, remedy, blocks: [...new Set([...blocks, ...nearby])] };
  }
  if (/^(method|raw)$/.test(form) && !receiverOf(facts, site)) {
    return { messageId: 'unrewritable-call', message: 'It cannot be rewritten in this form.', remedy, blocks };
  }
  const unbuilt = servers.filter((server) => !constructionsOf(facts, server).length);
  const waiting = entriesServing(facts, unbuilt);
  if (!waiting.length) return undefined;
  const message = "Its server's class has no constructor, and no `new` of it can be seen.";
  return {
    messageId: 'unbuilt-server',
    message,
    remedy: 'Give that class a constructor that calls `super`.',
    blocks: waiting,
  };
}

function trailTo({ handler, name, paths }: AskingHandler, ask: Ask): NonNullable<Report['trail']> {
  return trailOf({ node: handler.site, label: name }, paths.find((path) => path.ask === ask)!.sites);
}
