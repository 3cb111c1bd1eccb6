import { askingHandlersOf } from '../analysis/asks/asking-handlers.js';
import { rethrowsUnanswered } from '../analysis/asks/unanswered/open-catches.js';
import type { NodeOf } from '../analysis/syntax/nodes.js';
import { reasonFor, remedyFor } from './obstacles.js';
import { type Report, type Rule, uniqueByNode } from './rule.js';

type Catch = NodeOf<'CatchClause'>;

export const noSwallowedInputRequired: Rule<Catch> = {
  id: 'no-swallowed-input-required',
  summary: 'Let the signal that ends a round get out of a replayable handler',
  level: 'error',
  check(facts) {
    const reports = askingHandlersOf(facts)
      .filter(({ isMarked }) => isMarked)
      .flatMap(({ name, replay }): Report<Catch>[] => [
        ...replay.catches
          .filter((node) => !rethrowsUnanswered(facts, node))
          .map((node) => ({
            node,
            span: { start: node.start, end: node.body.start },
            message: `This \`catch\` would run each time that ${name} asks, before the user has answered. It has to call \`rethrowInputRequired\` first.`,
            subject: node,
          })),
        ...replay.obstacles
          .filter(({ kind }) => kind === 'absorbs')
          .map((obstacle) => ({
            node: obstacle.node,
            message: `In ${name}, which is replayable, ${reasonFor(obstacle)}.`,
            remedy: `Remove \`replayable\`, or ${remedyFor(obstacle)}.`,
          })),
      ]);
    return uniqueByNode(reports);
  },
};
