import { taskUsesOf } from '../analysis/sdk/tasks.js';
import { excerptOf, stringOf } from '../analysis/syntax/tree.js';
import type { Rule } from './rule.js';

export const noExperimentalTasks: Rule = {
  id: 'no-experimental-tasks',
  summary: 'Do without the experimental Tasks API, which SDK 2 removed',
  level: 'error',
  check: (facts) =>
    taskUsesOf(facts).map((node) => ({
      node,
      message: `\`${stringOf(node) ?? excerptOf(node)}\` belongs to the experimental Tasks API, which SDK 2 removed.`,
      remedy:
        'Do the work in a plain tool that reports progress, or return a handle that a second tool polls. ' +
        'Once on SDK 2, the tasks extension in @modelcontextprotocol/server/ext/tasks can take over.',
      pinsPackage: true,
    })),
};
