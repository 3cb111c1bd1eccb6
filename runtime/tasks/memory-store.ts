// Tasks and their messages, kept in this process.
import { randomBytes } from 'node:crypto';
import type { Request, RequestId, Result, Task } from '@modelcontextprotocol/server';
import { isTerminal } from './store.js';
import type { CreateTaskOptions, QueuedMessage, TaskMessageQueue, TaskStore } from './store.js';

interface Kept {
  task: Task;
  owner: string | undefined;
  result?: Result;
  expiry?: ReturnType<typeof setTimeout>;
}

const PAGE_SIZE = 10;

export class InMemoryTaskStore implements TaskStore {
  private readonly kept = new Map<string, Kept>();

  async createTask(options: CreateTaskOptions, _id: RequestId, _request: Request, sessionId?: string): Promise<Task> {
    const now = new Date().toISOString();
    const task: Task = {
      taskId: randomBytes(16).toString('hex'),
      status: 'working',
      ttl: options.ttl ?? null,
      createdAt: now,
      lastUpdatedAt: now,
      pollInterval: options.pollInterval ?? 1000,
    };
    const entry = { task, owner: sessionId };
    this.kept.set(task.taskId, entry);
    this.restartExpiry(entry);
    return task;
  }

  async getTask(taskId: string, sessionId?: string): Promise<Task | null> {
    const entry = this.find(taskId, sessionId);
    return entry ? { ...entry.task } : null;
  }

  async storeTaskResult(id: string, status: 'completed' | 'failed', result: Result, sessionId?: string): Promise<void> {
    this.changeStatus(id, status, sessionId).result = result;
  }

  async getTaskResult(taskId: string, sessionId?: string): Promise<Result> {
    const { result } = this.existing(taskId, sessionId);
    if (!result) throw new Error(`Task ${taskId} has no result stored`);
    return result;
  }

  async updateTaskStatus(id: string, status: Task['status'], message?: string, sessionId?: string): Promise<void> {
    const { task } = this.changeStatus(id, status, sessionId);
    if (message) task.statusMessage = message;
  }

  async listTasks(cursor?: string, sessionId?: string): Promise<{ tasks: Task[]; nextCursor?: string }> {
    const visible = this.getAllTasks().filter(({ taskId }) => this.find(taskId, sessionId));
    const start = visible.findIndex(({ taskId }) => taskId === cursor) + 1;
    if (cursor && !start) throw new Error(`Invalid cursor: ${cursor}`);
    const tasks = visible.slice(start, start + PAGE_SIZE);
    const last = visible[start + PAGE_SIZE] && tasks[PAGE_SIZE - 1];
    return last ? { tasks, nextCursor: last.taskId } : { tasks };
  }

  getAllTasks(): Task[] {
    return Array.from(this.kept.values(), ({ task }) => ({ ...task }));
  }

  /** Forgets every task, and stops the timers that would keep the process alive. */
  cleanup(): void {
    this.kept.forEach(({ expiry }) => clearTimeout(expiry));
    this.kept.clear();
  }

  /** A task with no owner, or a caller with no session, is not kept apart. */
  private find(taskId: string, sessionId: string | undefined): Kept | undefined {
    const entry = this.kept.get(taskId);
    const isOfAnother = sessionId !== undefined && (entry?.owner ?? sessionId) !== sessionId;
    return isOfAnother ? undefined : entry;
  }

  private existing(taskId: string, sessionId: string | undefined): Kept {
    const entry = this.find(taskId, sessionId);
    if (!entry) throw new Error(`Task with ID ${taskId} not found`);
    return entry;
  }

  private changeStatus(taskId: string, status: Task['status'], sessionId: string | undefined): Kept {
    const entry = this.existing(taskId, sessionId);
    const { task } = entry;
    if (isTerminal(task.status)) throw new Error(`Task ${taskId} is in terminal status '${task.status}'`);
    task.status = status;
    task.lastUpdatedAt = new Date().toISOString();
    if (isTerminal(status)) this.restartExpiry(entry);
    return entry;
  }

  private restartExpiry(entry: Kept): void {
    const { ttl, taskId } = entry.task;
    clearTimeout(entry.expiry);
    if (ttl) entry.expiry = setTimeout(() => this.kept.delete(taskId), ttl);
  }
}

export class InMemoryTaskMessageQueue implements TaskMessageQueue {
  private readonly waiting = new Map<string, QueuedMessage[]>();

  async enqueue(taskId: string, message: QueuedMessage, _sessionId?: string, maxSize = Infinity): Promise<void> {
    const queue = this.waiting.get(taskId) ?? [];
    if (queue.length >= maxSize) throw new Error(`Task message queue overflow: it holds ${maxSize} messages`);
    this.waiting.set(taskId, [...queue, message]);
  }

  async dequeue(...[taskId]: Parameters<TaskMessageQueue['dequeue']>): Promise<QueuedMessage | undefined> {
    return this.waiting.get(taskId)?.shift();
  }

  async dequeueAll(...[taskId]: Parameters<TaskMessageQueue['dequeueAll']>): Promise<QueuedMessage[]> {
    const queue = this.waiting.get(taskId) ?? [];
    this.waiting.delete(taskId);
    return queue;
  }
}
