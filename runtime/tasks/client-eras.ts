// How a client starts, polls and ends a task in each era, both in the terms of 2025-11-25.
import {
  CLIENT_CAPABILITIES_META_KEY,
  ProtocolError,
  ProtocolErrorCode,
  specTypeSchemas,
} from '@modelcontextprotocol/client';
import type {
  CallToolRequest,
  CallToolResult,
  Client,
  ClientCapabilities,
  RequestOptions,
  Result,
  Task,
} from '@modelcontextprotocol/client';
import { TASKS_EXTENSION_ID, TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
import { envelopeOf, handlerFor } from '../client/sdk-internals.js';

export type TaskRequestOptions = RequestOptions & { task?: { ttl?: number | null; pollInterval?: number } | undefined };

export interface TaskEra {
  start(
    params: CallToolRequest['params'],
    options?: TaskRequestOptions,
  ): Promise<{ task: Task } | { result: CallToolResult }>;
  get(taskId: string, options?: RequestOptions): Promise<Task>;
  /** Waits for the task to end, and answers its questions meanwhile. */
  result(taskId: string, options?: RequestOptions): Promise<Result>;
  cancel(taskId: string, options?: RequestOptions): Promise<Task>;
}

type ModernTask = Omit<Task, 'ttl' | 'pollInterval'> & {
  ttlMs: number | null;
  pollIntervalMs?: number;
  inputRequests?: Record<string, { method: string; params?: Record<string, unknown> }>;
  result?: Result;
  error?: { code: number; message: string };
};

export function pause({ pollInterval = 1000 }: Pick<Task, 'pollInterval'>): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, pollInterval));
}

export function legacyTasks(client: Client): TaskEra {
  const send = async <Answer>(method: string, params: object, options?: RequestOptions): Promise<Answer> =>
    (await client.request({ method, params: { ...params } }, specTypeSchemas.Result, options)) as Answer;
  const takesTasks = async (name: string): Promise<boolean> => {
    if (!client.getServerCapabilities()?.tasks?.requests?.tools?.call) return false;
    const tool = (await client.listTools()).tools.find((each) => each.name === name);
    return (tool?.execution?.taskSupport ?? 'forbidden') !== 'forbidden';
  };
  return {
    async start(params, options) {
      const task = options?.task ?? ((await takesTasks(params.name)) ? {} : undefined);
      if (!task) return { result: await client.callTool(params, options) };
      const answer = await send<{ task?: Task }>('tools/call', { ...params, task }, options);
      if (answer.task) return { task: answer.task };
      throw new ProtocolError(ProtocolErrorCode.InternalError, 'Task creation did not return a task', answer);
    },
    get: (taskId, options) => send('tasks/get', { taskId }, options),
    result: (taskId, options) => send('tasks/result', { taskId }, options),
    cancel: (taskId, options) => send('tasks/cancel', { taskId }, options),
  };
}

export function modernTasks(client: Client): TaskEra {
  // Only these requests declare the extension, so that a plain `callTool` never gets a task for an answer.
  const own = envelopeOf(client)?.[CLIENT_CAPABILITIES_META_KEY] as ClientCapabilities;
  const _meta = {
    [CLIENT_CAPABILITIES_META_KEY]: { ...own, extensions: { ...own.extensions, [TASKS_EXTENSION_ID]: {} } },
  };
  const send = (method: string, params: object, options?: RequestOptions): Promise<unknown> =>
    client.request({ method, params: { ...params, _meta } }, specTypeSchemas.Result, options);
  const details = (taskId: string, options?: RequestOptions) =>
    send('tasks/get', { taskId }, options) as Promise<ModernTask>;
  return {
    async start(params, options) {
      const extension = new TasksClientExtension();
      extension.setup({ client, acceptResultType: client.acceptResultType.bind(client) } as never);
      const outcome = await extension.callTool({ ...params, _meta: { ...params._meta, ..._meta } }, options);
      return outcome.kind === 'task' ? { task: inLegacyTerms(outcome.task as ModernTask) } : outcome;
    },
    get: async (taskId, options) => inLegacyTerms(await details(taskId, options)),
    async result(taskId, options) {
      const answered = new Set<string>();
      for (;;) {
        const task = await details(taskId, options);
        if (task.result) return withoutType(task.result);
        if (task.status === 'failed' || task.status === 'cancelled') {
          const { code = ProtocolErrorCode.InternalError, message = `Task ${taskId} was cancelled` } = task.error ?? {};
          throw new ProtocolError(code, message);
        }
        for (const [key, request] of Object.entries(task.inputRequests ?? {})) {
          if (answered.has(key)) continue;
          answered.add(key);
          const inputResponses = { [key]: await answerOf(client, key, request, options?.signal) };
          await send('tasks/update', { taskId, inputResponses }, options);
        }
        await pause(inLegacyTerms(task));
      }
    },
    async cancel(taskId, options) {
      await send('tasks/cancel', { taskId }, options);
      return this.get(taskId, options);
    },
  };
}

function inLegacyTerms({ taskId, status, statusMessage, createdAt, lastUpdatedAt, ...task }: ModernTask): Task {
  return {
    taskId,
    // 2026-07-28 completes a task whose tool failed, where 2025-11-25 has it fail.
    status: task.result?.['isError'] ? 'failed' : status,
    ...(statusMessage !== undefined && { statusMessage }),
    createdAt,
    lastUpdatedAt,
    ttl: task.ttlMs,
    ...(task.pollIntervalMs !== undefined && { pollInterval: task.pollIntervalMs }),
  };
}

function withoutType(result: Result): Result {
  return Object.fromEntries(Object.entries(result).filter(([key]) => key !== 'resultType'));
}

/** Puts a task's question to the handler that the client has for that method. */
function answerOf(
  client: Client,
  id: string,
  request: { method: string },
  signal = new AbortController().signal,
): Promise<Result> {
  const handler = handlerFor(client, request.method);
  if (!handler) throw new ProtocolError(ProtocolErrorCode.MethodNotFound, `The client cannot answer ${request.method}`);
  const mcpReq = { id, method: request.method, signal, requestState: () => undefined };
  return handler({ jsonrpc: '2.0', id, ...request }, { mcpReq } as never);
}
