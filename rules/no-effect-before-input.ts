import { type AskingHandler, askingHandlersOf } from '../analysis/asks/asking-handlers.js';
import { repeatedEffectsOf } from '../analysis/asks/hand-written-rounds.js';
import type { Facts } from '../analysis/flow/facts.js';
import type { Invocation } from '../analysis/syntax/nodes.js';
import { entriesServing } from './entries.js';
import { causesAmong, HAZARD_KINDS, reasonFor, remedyFor, reportOnCause } from './replay-hazards.js';
import { type Report, type Rule, mergedByNode } from './rule.js';
import { code } from './trail.js';

export const noEffectBeforeInput: Rule<Invocation> = {
  id: 'no-effect-before-input',
  summary: 'Do nothing before a question that its retry would do again',
  level: 'error',
  messageIds: [...HAZARD_KINDS, 'unrecorded-read', 'before-input-required'],
  check(facts) {
    const replayed = askingHandlersOf(facts).flatMap((asking) => reportsOn(facts, asking));
    const handWritten = repeatedEffectsOf(facts).map((node) => ({
      node,
      messageId: 'before-input-required',
      message: `${code(node)} runs before \`inputRequired\` is returned, and again when the client retries.`,
      remedy: 'Move it to where the answer is at hand, or into the branch that asks.',
    }));
    return mergedByNode([...replayed, ...handWritten]);
  },
};

function reportsOn(facts: Facts, asking: AskingHandler): Report<Invocation>[] {
  const { handler, name, replayed } = asking;
  if (!replayed) return [];
  const runsAgain = `${name} runs again from the top after each answer`;
  const reads = replayed.reads.map((node) => ({
    node,
    messageId: 'unrecorded-read',
    message: `${runsAgain}, and ${code(node)} may then give another value. It belongs in \`once\`.`,
    subject: node,
  }));
  const hazards = replayed.hazards.filter(({ kind }) => !/^(absorbs|wrapped|queued)$/.test(kind));
  const causes = causesAmong(hazards).map((cause) => ({
    ...reportOnCause(asking, cause),
    message: `${runsAgain}, and ${reasonFor(cause)}.`,
    remedy: `Remove \`replayable\`, or ${remedyFor(cause)}.`,
    blocks: entriesServing(facts, handler.servers),
  }));
  return [...reads, ...causes];
}
