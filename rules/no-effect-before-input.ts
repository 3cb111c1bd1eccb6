import { askingHandlersOf } from '../analysis/asks/asking-handlers.js';
import { repeatedEffectsOf } from '../analysis/asks/hand-written-rounds.js';
import type { Invocation } from '../analysis/syntax/nodes.js';
import { reasonFor, remedyFor } from './obstacles.js';
import { type Report, type Rule, uniqueByNode } from './rule.js';
import { code } from './trail.js';

export const noEffectBeforeInput: Rule<Invocation> = {
  id: 'no-effect-before-input',
  summary: 'Do nothing before a question that its retry would do again',
  level: 'error',
  check(facts) {
    const replayed = askingHandlersOf(facts)
      .filter(({ isMarked }) => isMarked)
      .flatMap(({ name, replay }): Report<Invocation>[] => [
        ...replay.reads.map((node) => ({
          node,
          message: `${name} runs again after each answer, and ${code(node)} may then give another value. It belongs in \`once\`.`,
          subject: node,
        })),
        ...replay.obstacles
          .filter(({ kind }) => !/^(absorbs|wrapped|queued)$/.test(kind))
          .map((obstacle) => ({
            node: obstacle.node,
            message: `${name} runs again after each answer, and ${reasonFor(obstacle)}.`,
            remedy: `Remove \`replayable\`, or ${remedyFor(obstacle)}.`,
          })),
      ]);
    const handWritten = repeatedEffectsOf(facts).map((node) => ({
      node,
      message: `${code(node)} runs before \`inputRequired\` is returned, and again when the client retries.`,
      remedy: 'Move it to where the answer is at hand, or into the branch that asks.',
    }));
    return uniqueByNode([...replayed, ...handWritten]);
  },
};
