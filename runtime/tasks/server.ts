// Serves SDK 1's tasks to both eras: the `tasks/*` methods of 2025-11-25, and the tasks extension of 2026-07-28.
import { setTimeout as sleep } from 'node:timers/promises';
import {
  CLIENT_CAPABILITIES_META_KEY,
  fromJsonSchema,
  MissingRequiredClientCapabilityError,
  ProtocolError,
  ProtocolErrorCode,
  RELATED_TASK_META_KEY,
} from '@modelcontextprotocol/server';
import type { ClientCapabilities, McpServer, Result, Server, ServerContext, Task } from '@modelcontextprotocol/server';
import { isModern } from '../context.js';
import { answerTask, failQuestionsOf, questionsOf } from './questions.js';
import { dropQueued, heedRelatedTasks, sendQueued } from './related.js';
import { existingTask, storeForRequest, taskOwnerOf } from './request-store.js';
import { isTerminal } from './store.js';
import type { RequestTaskStore, TaskOptions, TaskStore } from './store.js';

/** What `withTasks` adds to the context of a tool call. */
export interface TaskFields {
  taskStore?: RequestTaskStore;
  taskId?: string;
  taskRequestedTtl?: number;
}

export interface TaskCall extends TaskFields {
  [TASK_SETUP]?: { options: TaskOptions & { taskStore: TaskStore }; wantsTask: boolean };
}

export const TASK_SETUP = Symbol('tasks');
const EXTENSION = 'io.modelcontextprotocol/tasks';

const BY_ID = {
  params: fromJsonSchema<{ taskId: string }>({
    type: 'object',
    properties: { taskId: { type: 'string' } },
    required: ['taskId'],
  }),
};
const BY_CURSOR = {
  params: fromJsonSchema<{ cursor?: string }>({ type: 'object', properties: { cursor: { type: 'string' } } }),
};

/** Takes the task options that SDK 1's server took. */
export function withTasks<Wrapped extends McpServer>(wrapped: Wrapped, options: TaskOptions): Wrapped {
  const { server } = wrapped;
  const { taskStore } = options;
  if (!taskStore) return wrapped;
  server.registerCapabilities({ extensions: { [EXTENSION]: {} } });
  heedRelatedTasks(server, options);
  serveTaskMethods(server, taskStore, options);
  server.use('tools/call', async (request, ctx, next) => {
    const { task, _meta } = request.params as { task?: { ttl?: number }; _meta?: Record<string, { taskId?: string }> };
    Object.assign(ctx, {
      taskStore: storeForRequest(server, taskStore, request, ctx),
      taskId: _meta?.[RELATED_TASK_META_KEY]?.taskId,
      taskRequestedTtl: task?.ttl,
      [TASK_SETUP]: { options, wantsTask: isModern(server) ? takesTasks(ctx) : task !== undefined },
    });
    const result = await next(request, ctx);
    // An older client that asked for a task cannot read a tool's error, so SDK 1 sent it this instead.
    if (task && !isModern(server) && !('task' in result)) {
      throw new ProtocolError(
        ProtocolErrorCode.InvalidParams,
        `Invalid task creation result: ${JSON.stringify(result)}`,
      );
    }
    return result;
  });
  return wrapped;
}

/** The task fields of a tool's context, which SDK 2's type for it lacks. */
export function tasksOf(ctx: object): TaskFields {
  return ctx;
}

function takesTasks({ mcpReq }: ServerContext): boolean {
  const envelope = mcpReq.envelope as Record<string, ClientCapabilities | undefined> | undefined;
  return envelope?.[CLIENT_CAPABILITIES_META_KEY]?.extensions?.[EXTENSION] !== undefined;
}

export function needsTasksExtension(what: string): Error {
  const requiredCapabilities = { extensions: { [EXTENSION]: {} } };
  return new MissingRequiredClientCapabilityError(
    { requiredCapabilities },
    `${what} requires the ${EXTENSION} extension`,
  );
}

/** A task in the words of 2026-07-28. It needs input only once there is a question to show. */
export function modernTask({
  ttl,
  pollInterval,
  status,
  taskId,
  statusMessage,
  createdAt,
  lastUpdatedAt,
}: Task): Result {
  const shown = status === 'input_required' ? 'working' : status;
  return { taskId, status: shown, statusMessage, createdAt, lastUpdatedAt, ttlMs: ttl, pollIntervalMs: pollInterval };
}

function serveTaskMethods(server: Server, store: TaskStore, options: TaskOptions): void {
  const serve = (method: string, handle: (task: Task, ctx: ServerContext, owner?: string) => Promise<Result>): void =>
    server.setRequestHandler(method, BY_ID, async ({ taskId }, ctx) => {
      if (isModern(server) && !takesTasks(ctx)) throw needsTasksExtension(method);
      const owner = taskOwnerOf(server, ctx);
      return handle(await existingTask(store, taskId, owner), ctx, owner);
    });

  serve('tasks/get', async (task, _ctx, owner) => (isModern(server) ? detailsOf(store, task, owner) : task));

  serve('tasks/update', async ({ taskId }, { mcpReq }) => {
    if (!isModern(server)) throw new ProtocolError(ProtocolErrorCode.MethodNotFound, 'Method not found');
    answerTask(store, taskId, mcpReq.inputResponses ?? {});
    return {};
  });

  serve('tasks/cancel', async ({ taskId, status }, _ctx, owner) => {
    if (isTerminal(status)) {
      if (isModern(server)) return {};
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `Cannot cancel task in terminal status: ${status}`);
    }
    await store.updateTaskStatus(taskId, 'cancelled', 'Client cancelled task execution.', owner);
    failQuestionsOf(store, taskId);
    await dropQueued(server, options, taskId);
    return isModern(server) ? {} : existingTask(store, taskId, owner);
  });

  // The SDK refuses the last two on 2026-07-28.
  serve('tasks/result', async ({ taskId, pollInterval }, { mcpReq }, owner) => {
    for (;;) {
      await sendQueued(server, options, taskId, mcpReq.id);
      if (isTerminal((await existingTask(store, taskId, owner)).status)) break;
      await sleep(pollInterval || (options.defaultTaskPollInterval ?? 1000), undefined, { signal: mcpReq.signal });
    }
    const result = await store.getTaskResult(taskId, owner);
    await dropQueued(server, options, taskId);
    return { ...result, _meta: { ...result._meta, [RELATED_TASK_META_KEY]: { taskId } } };
  });

  server.setRequestHandler('tasks/list', BY_CURSOR, ({ cursor }, { sessionId }) =>
    store.listTasks(cursor, sessionId).catch((error: Error) => {
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `Failed to list tasks: ${error.message}`);
    }),
  );
}

async function detailsOf(store: TaskStore, task: Task, owner: string | undefined): Promise<Result> {
  const { taskId, status, statusMessage = 'Task failed' } = task;
  const details = modernTask(task);
  if (!isTerminal(status)) {
    const inputRequests = questionsOf(store, taskId);
    return inputRequests ? { ...details, status: 'input_required', inputRequests } : details;
  }
  if (status === 'cancelled') return details;
  const stored = store.getTaskResult(taskId, owner);
  if (status === 'completed') return { ...details, result: { resultType: 'complete', ...(await stored) } };
  // On 2026-07-28 only a protocol error fails a task. A tool's own failure completes it, with `isError`.
  return stored.then(
    (result) => ({ ...details, status: 'completed', result: { resultType: 'complete', ...result, isError: true } }),
    () => ({ ...details, error: { code: ProtocolErrorCode.InternalError, message: statusMessage } }),
  );
}
