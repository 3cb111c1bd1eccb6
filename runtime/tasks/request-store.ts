import { createHash } from 'node:crypto';
import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server';
import type { Request, Server, ServerContext, Task } from '@modelcontextprotocol/server';
import { isModern } from '../context.js';
import { callerOf } from '../http/caller.js';
import { isTerminal } from './store.js';
import type { RequestTaskStore, TaskStore } from './store.js';

/** Whose tasks a request may see. `clientId` would not do, since all users of one application share it. */
export function taskOwnerOf(server: Server, ctx: ServerContext): string | undefined {
  if (!ctx.http || !isModern(server)) return ctx.sessionId;
  // A digest, so that no token gets into the store.
  return createHash('sha256')
    .update(JSON.stringify(callerOf(ctx.http.req, ctx.http.authInfo)))
    .digest('hex');
}

export async function existingTask(store: TaskStore, taskId: string, owner: string | undefined): Promise<Task> {
  const task = await store.getTask(taskId, owner);
  if (!task) throw new ProtocolError(ProtocolErrorCode.InvalidParams, 'Failed to retrieve task: Task not found');
  return task;
}

export function storeForRequest(
  server: Server,
  store: TaskStore,
  request: Request,
  ctx: ServerContext,
): RequestTaskStore {
  const owner = taskOwnerOf(server, ctx);
  // A 2026-07-28 client polls for the status. Its server is closed by the time that a task reports.
  const isListening = !isModern(server);
  const announce = async (taskId: string): Promise<void> => {
    const params = isListening && (await store.getTask(taskId, owner));
    if (params) await server.notification({ method: 'notifications/tasks/status', params });
  };
  const { method, params } = request;
  return {
    createTask: (options) => store.createTask(options, ctx.mcpReq.id, { method, ...(params && { params }) }, owner),
    getTask: (taskId) => existingTask(store, taskId, owner),
    getTaskResult: (taskId) => store.getTaskResult(taskId, owner),
    listTasks: (cursor) => store.listTasks(cursor, owner),
    async storeTaskResult(taskId, status, result) {
      await store.storeTaskResult(taskId, status, result, owner);
      await announce(taskId);
    },
    async updateTaskStatus(taskId, status, statusMessage) {
      // Work that checks for this error stops there once its task is cancelled.
      const current = (await existingTask(store, taskId, owner)).status;
      if (isTerminal(current)) {
        const message = `Cannot update task "${taskId}" from terminal status "${current}" to "${status}".`;
        throw new ProtocolError(ProtocolErrorCode.InvalidParams, message);
      }
      await store.updateTaskStatus(taskId, status, statusMessage, owner);
      await announce(taskId);
    },
  };
}
