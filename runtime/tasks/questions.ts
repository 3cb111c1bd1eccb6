// On 2026-07-28 a task lists its questions in `tasks/get`, and gets the answers in `tasks/update`.
import { randomUUID } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import type {
  CreateTaskResult,
  Notification,
  Request,
  Result,
  Server,
  ServerContext,
} from '@modelcontextprotocol/server';
import { noAnswer } from '../asks/ask.js';
import { type Ask, asyncScope, running, type Scope, scopeOf } from '../context.js';
import { Call } from '../hold/call.js';
import { relatedTaskIn } from './related.js';
import { existingTask, taskOwnerOf } from './request-store.js';
import { isTerminal, type TaskStore } from './store.js';

interface Question {
  store: TaskStore;
  taskId: string;
  request: Request;
  settle(answer: Result | Promise<Result>): void;
}

/** By their names on the wire. Over HTTP each request has its own server, so they are kept here. */
const waiting = new Map<string, Question>();

function waitingIn(store: TaskStore, taskId: string): [string, Question][] {
  return [...waiting].filter(([, question]) => question.store === store && question.taskId === taskId);
}

export function questionsOf(store: TaskStore, taskId: string): Record<string, Request> | undefined {
  const questions = waitingIn(store, taskId).map(([name, { request }]) => [name, request] as const);
  return questions.length > 0 ? Object.fromEntries(questions) : undefined;
}

export function answerTask(store: TaskStore, taskId: string, answers: Record<string, unknown>): void {
  for (const [name, { settle }] of waitingIn(store, taskId)) if (name in answers) settle(answers[name] as Result);
}

export function failQuestionsOf(store: TaskStore, taskId: string): void {
  for (const [, { settle }] of waitingIn(store, taskId)) settle(Promise.reject(noAnswer('The task was cancelled')));
}

/** The work that `createTask` starts. It outlives its request, and so has its own signal and its own way to ask. */
export class TaskWork extends Call {
  readonly isExclusive = true;
  private readonly store: TaskStore;
  private readonly ofRequest: Scope | undefined;
  private taskId: string | undefined;

  constructor(server: Server, store: TaskStore, ctx: ServerContext) {
    super(server, { method: ctx.mcpReq.method }, ctx);
    if (ctx.http) this.capabilities = server.getClientCapabilities() as Call['capabilities'];
    this.store = store;
    this.ofRequest = scopeOf(ctx.mcpReq);
  }

  async start(createTask: (ctx: ServerContext) => Promise<CreateTaskResult>): Promise<CreateTaskResult> {
    // Until there is a task, the work reports to its request and is cancelled with it.
    void this.open(this.round);
    const created = await asyncScope.run(this, createTask, this.ctx).finally(() => this.endRound({}));
    this.taskId = created.task.taskId;
    return created;
  }

  override async ask(ask: Ask): Promise<unknown> {
    // A handler that has only started this in the background returns its task meanwhile.
    await setImmediate();
    const taskId = relatedTaskIn(ask.args[ask.args.length - 1]) ?? this.taskId;
    if (!taskId) return this.ofRequest?.ask?.(ask) ?? Promise.reject(noAnswer('No request can carry the question'));
    // A task may use each name once.
    const name = `${ask.key}_${randomUUID().slice(0, 8)}`;
    const carry = ({ method, params }: Request): Promise<Result> => {
      const request = { method, params: { ...params, elicitationId: undefined } };
      return new Promise((settle) => waiting.set(name, { store: this.store, taskId, request, settle }));
    };
    // `stopIfUnanswered` ends the call of a scope that is running.
    running.add(this);
    return super.ask(ask, carry).finally(() => {
      waiting.delete(name);
      void setImmediate().then(() => waitingIn(this.store, taskId).length > 0 || running.delete(this));
    });
  }

  /** Once there is a task, only work that has been stopped for want of an answer gets here. */
  override endRound(response: Result | Promise<Result>): void {
    if (!this.taskId) return super.endRound(response);
    const { store, taskId } = this;
    const owner = taskOwnerOf(this.server, this.ctx);
    const fail = async (): Promise<void> => {
      const { status } = await existingTask(store, taskId, owner);
      if (!isTerminal(status)) await store.updateTaskStatus(taskId, 'failed', 'A question got no answer', owner);
    };
    fail().catch(() => {});
  }

  /** Over HTTP the request's server is closed by the time that a task reports, which is no fault of the task's. */
  protected override notify(notification: Notification): Promise<void> {
    return super.notify(notification).catch(() => {});
  }
}
