// The task store as SDK 1 defined it, so that a project's own store keeps working. 2026-07-28 has no sessions, so
// there `sessionId` names the caller.
import type { JSONRPCMessage, Request, RequestId, Result, Task } from '@modelcontextprotocol/server';

export interface CreateTaskOptions {
  ttl?: number | null | undefined;
  pollInterval?: number | undefined;
  context?: Record<string, unknown> | undefined;
}

export interface TaskStore {
  createTask(options: CreateTaskOptions, requestId: RequestId, request: Request, sessionId?: string): Promise<Task>;
  getTask(taskId: string, sessionId?: string): Promise<Task | null>;
  storeTaskResult(taskId: string, status: 'completed' | 'failed', result: Result, sessionId?: string): Promise<void>;
  getTaskResult(taskId: string, sessionId?: string): Promise<Result>;
  updateTaskStatus(taskId: string, status: Task['status'], statusMessage?: string, sessionId?: string): Promise<void>;
  listTasks(cursor?: string, sessionId?: string): Promise<{ tasks: Task[]; nextCursor?: string | undefined }>;
}

/** The store as a handler sees it: the tasks of its own caller. */
export interface RequestTaskStore {
  createTask(options: CreateTaskOptions): Promise<Task>;
  getTask(taskId: string): Promise<Task>;
  storeTaskResult(taskId: string, status: 'completed' | 'failed', result: Result): Promise<void>;
  getTaskResult(taskId: string): Promise<Result>;
  updateTaskStatus(taskId: string, status: Task['status'], statusMessage?: string): Promise<void>;
  listTasks(cursor?: string): ReturnType<TaskStore['listTasks']>;
}

export interface QueuedMessage {
  type: 'request' | 'notification' | 'response' | 'error';
  message: JSONRPCMessage;
  timestamp: number;
}

/** Holds what a task sends to an older client, until that client asks for the task's result. */
export interface TaskMessageQueue {
  enqueue(taskId: string, message: QueuedMessage, sessionId?: string, maxSize?: number): Promise<void>;
  dequeue(taskId: string, sessionId?: string): Promise<QueuedMessage | undefined>;
  dequeueAll(taskId: string, sessionId?: string): Promise<QueuedMessage[]>;
}

export interface TaskOptions {
  taskStore?: TaskStore | undefined;
  taskMessageQueue?: TaskMessageQueue | undefined;
  defaultTaskPollInterval?: number | undefined;
  maxTaskQueueSize?: number | undefined;
}

export function isTerminal(status: Task['status']): boolean {
  return status === 'completed' || status === 'failed' || status === 'cancelled';
}
