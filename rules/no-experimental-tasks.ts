import type { Facts } from '../analysis/flow/facts.js';
import { type TaskStoreFault, taskStoreFaultsOf } from '../analysis/sdk/task-stores.js';
import { isUnmovable, type TaskUse, taskUsesOf, type UnmovableTaskUse } from '../analysis/sdk/tasks.js';
import { serversWithTasksOf } from '../analysis/server/tasks.js';
import { entriesServing } from './entries.js';
import type { Options, Report, Rule } from './rule.js';
import { code } from './trail.js';

type Wording = [problem: string, remedy: string];

const UNMOVABLE: Record<UnmovableTaskUse, Wording> = {
  'low-level-tasks': [
    'gives a task store to a low-level server, whose handlers decide for themselves what is a task',
    'Register these tools with `registerToolTask` on an McpServer, which SDK 1 has too.',
  ],
  'unread-task-options': [
    'holds options of the Tasks API that the migration cannot take apart',
    'Write the options out in `new McpServer(…)`, with `taskStore` among them.',
  ],
  'no-task-store': [
    'registers a task on a server that is not seen to have a task store',
    'Pass `taskStore` in `new McpServer(…)`, or register a plain tool.',
  ],
  'tasks-of-client': [
    'has the client run a request as a task, which 2026-07-28 does not have',
    'Send and answer it as a plain request.',
  ],
  'raw-task-request': [
    "speaks the task messages of 2025-11-25 itself, and 2026-07-28's differ",
    'Use `registerToolTask` and a task store in a server, and `callToolStream` in a client.',
  ],
  'other-task-method': [
    'uses a part of the Tasks API that has no form on 2026-07-28, or uses it through a variable',
    'Call only `registerToolTask`, `callToolStream`, `getTask`, `getTaskResult` and `cancelTask`, each written out after `.experimental.tasks`.',
  ],
  'task-field-elsewhere': [
    'takes a task field from a context that will not be known to have it',
    'Read it as `extra.taskStore`, in the handler of a tool.',
  ],
};

const OVER_HTTP: Record<TaskStoreFault, Wording> = {
  'store-per-session': [
    'This task store may be made for each session or request, so the request that polls a task would not find it.',
    "Make one store at a module's top level. It keeps each caller's tasks apart.",
  ],
  'store-in-memory': [
    'This task store is in memory, and with no session the request that polls a task may reach another process.',
    'Pass --single-process if one process serves every request. Otherwise keep tasks in a database.',
  ],
  'guessable-task-ids': [
    "The ids of this store's tasks are not seen to be random, and callers with no credentials will have nothing else to keep their tasks apart.",
    'Make each id with `randomUUID()` in `createTask`.',
  ],
};

export const noExperimentalTasks: Rule<TaskUse> = {
  id: 'no-experimental-tasks',
  summary: 'Replace the experimental Tasks API, which SDK 2 removed',
  level: 'error',
  messageIds: ['movable', ...Object.keys(UNMOVABLE), ...Object.keys(OVER_HTTP)],
  check: (facts, options) => [...taskUsesOf(facts).map(reportUse), ...storeReports(facts, options)],
};

function reportUse(use: TaskUse): Report<TaskUse> {
  const { node } = use;
  if (!isUnmovable(use)) {
    const message = `${code(node)} uses the experimental Tasks API, which SDK 2 removed.`;
    return { node, messageId: 'movable', message, subject: use };
  }
  const [problem, remedy] = UNMOVABLE[use.kind];
  return { node, messageId: use.kind, message: `${code(node)} ${problem}.`, remedy, pinsPackage: true };
}

function storeReports(facts: Facts, { singleProcess, sdkOnly }: Options): Report<TaskUse>[] {
  return serversWithTasksOf(facts).flatMap((tasks) => {
    // An entry that serves 2026-07-28 already had the user's word when it was migrated.
    const entries = entriesServing(facts, [tasks.server]).filter(
      ({ kind, serves }) => kind === 'http' && serves === 'legacy',
    );
    return (Object.keys(OVER_HTTP) as TaskStoreFault[]).flatMap((fault) => {
      const blocks = entries.filter((entry) => taskStoreFaultsOf(facts, tasks, entry).includes(fault));
      if (!blocks.length || sdkOnly || (singleProcess && fault === 'store-in-memory')) return [];
      const [message, remedy] = OVER_HTTP[fault];
      return { node: tasks.site, messageId: fault, message, remedy, blocks };
    });
  });
}
