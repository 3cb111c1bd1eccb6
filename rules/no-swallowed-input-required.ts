import { type AskingHandler, askingHandlersOf } from '../analysis/asks/asking-handlers.js';
import type { ErrorHandler } from '../analysis/asks/unanswered/open-catches.js';
import type { Facts } from '../analysis/flow/facts.js';
import { entriesServing } from './entries.js';
import { reasonFor, remedyFor } from './replay-hazards.js';
import { type Report, type Rule, mergedByNode } from './rule.js';

export const noSwallowedInputRequired: Rule<ErrorHandler> = {
  id: 'no-swallowed-input-required',
  summary: 'Let the signal that ends a round get out of a replayable handler',
  level: 'error',
  messageIds: ['catch-takes-signal', 'signal-absorbed'],
  check: (facts) => mergedByNode(askingHandlersOf(facts).flatMap((asking) => reportsOn(facts, asking))),
};

function reportsOn(facts: Facts, { handler, name, replayed }: AskingHandler): Report<ErrorHandler>[] {
  if (!replayed) return [];
  const catches = replayed.catches.map((node) => ({
    node,
    span: { start: node.start, end: node.body.start },
    messageId: 'catch-takes-signal',
    message: `This \`catch\` would run each time that ${name} asks, before the user has answered. It has to call \`rethrowInputRequired\` first.`,
    subject: node,
  }));
  const absorbers = replayed.hazards
    .filter(({ kind }) => kind === 'absorbs')
    .map((hazard) => ({
      node: hazard.node,
      messageId: 'signal-absorbed',
      message: `In ${name}, which is replayed, ${reasonFor(hazard)}.`,
      remedy: `Remove \`replayable\`, or ${remedyFor(hazard)}.`,
      blocks: entriesServing(facts, handler.servers),
    }));
  return [...catches, ...absorbers];
}
