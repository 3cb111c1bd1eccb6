// Turns the questions of one handler into `input_required` rounds, by replaying the handler or by holding it.
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import {
  DEFAULT_REQUEST_TIMEOUT_MSEC,
  ProtocolError,
  ProtocolErrorCode,
  SdkError,
  SdkErrorCode,
} from '@modelcontextprotocol/server';
import type { RequestOptions, Result, Server, ServerContext } from '@modelcontextprotocol/server';
import { Call } from './call.js';
import type { Outcome } from './call.js';
import type { Question, Scope } from './context.js';
import { at, hold, MAX_TIMER_MS } from './held.js';
import { Journal } from './journal.js';
import type { Entries } from './journal.js';
import { bindingOf, digest, seal } from './request-state.js';

/** How long after its questions time out a retry still gets the handler's response to that. */
export const GRACE_MS = 10 * 60_000;
const WAIT_FOR_ONCE_MS = 5000;
const MAX_ASKS_AFTER_END = 100;

/** Stops a `replayable` handler at a question that has no answer yet. Every `catch` must let it pass. */
export class InputRequired extends Error {
  override name = 'InputRequired';
}

/** What a replay needs from the rounds before it. */
export interface Replay {
  entries: Entries;
  asked: [key: string, id: string, deadline: number][];
  /** The retry fields of a handler that also returns `inputRequired()` itself. */
  own: { state: unknown; responses: Record<string, unknown> | undefined };
}

export type State = { held: true } | { replay: Replay } | { links: string; runAgain: boolean };

interface Pending {
  key: string;
  id: string;
  question: Question;
  deadline: number;
  /** Its name in the round that the client is answering. */
  sentAs: string | undefined;
  /** Stops waiting, and leaves the ask unsettled. */
  forget(): void;
  settle(answer: unknown, error?: Error): void;
}

function timeoutOf(options: RequestOptions = {}): number {
  const timeout = options.timeout ?? DEFAULT_REQUEST_TIMEOUT_MSEC;
  // Between rounds a client has no way to report progress, so assume that it would have.
  const extended = options.resetTimeoutOnProgress ? (options.maxTotalTimeout ?? GRACE_MS) : 0;
  return Math.min(Math.ceil(Math.max(timeout, extended)), MAX_TIMER_MS);
}

function abortError({ reason }: AbortSignal): Error {
  return reason instanceof SdkError ? reason : new SdkError(SdkErrorCode.RequestTimeout, String(reason));
}

export class Exchange implements Scope {
  readonly server: Server;
  readonly call: Call;
  readonly ctx: ServerContext;
  /** Present once a `replayable` handler has started. */
  journal: Journal | undefined;
  status: 'running' | 'suspended' | 'ended' = 'running';
  private readonly params: string;
  private readonly mayHold: boolean;
  private readonly earlier: Replay | undefined;
  private pending: Pending[] = [];
  private asksAfterEnd = 0;

  constructor(server: Server, params: object, ctx: ServerContext, mayHold: boolean, earlier?: Replay) {
    this.server = server;
    this.call = new Call(ctx);
    this.ctx = this.call.ctx;
    // A copy, because the handler may change its arguments.
    this.params = JSON.stringify(params);
    this.mayHold = mayHold;
    this.earlier = earlier;
  }

  get isRetry(): boolean {
    return this.earlier !== undefined || this.ctx.mcpReq.requestState() !== undefined;
  }

  /** Whether this run follows a round of links, and not of questions. */
  get followsLinks(): boolean {
    return this.earlier?.asked.length === 0;
  }

  allowReplay(): void {
    if (this.journal) return;
    this.journal = new Journal(this.earlier?.entries ?? []);
    this.call.muted = Boolean(this.earlier?.asked.length);
  }

  async ask(key: string, question: Question, options?: RequestOptions): Promise<unknown> {
    if (this.status !== 'running' || this.call.isCancelled) return this.askTooLate();
    const signal = options?.signal;
    if (signal?.aborted) throw abortError(signal);

    if (this.journal?.isRecording()) this.journal.obstacle ??= 'it asks inside once()';
    // With the digest in its id, an answer fits no other question.
    const id = this.journal?.nextId(`${key} ${digest(question)}`) ?? key;
    if (this.journal?.entries.has(id)) {
      await this.journal.turnOf(id);
      if (this.earlier?.asked.some(([, latest]) => latest === id)) this.call.muted = false;
      return structuredClone(this.journal.entries.get(id)) ?? undefined;
    }

    this.call.muted = false;
    return new Promise((resolve, reject) => {
      const deadline = Date.now() + timeoutOf(options);
      const stopTimer = at(deadline, () => settle(undefined));
      const onAbort = (): void => settle(undefined, signal && abortError(signal));
      const forget = (): void => {
        stopTimer();
        signal?.removeEventListener('abort', onAbort);
        this.pending = this.pending.filter((other) => other.forget !== forget);
      };
      const settle = (answer: unknown, error?: Error): void => {
        forget();
        if (error) reject(error);
        else resolve(answer);
      };
      signal?.addEventListener('abort', onAbort);
      this.pending.push({ key, id, question, deadline, sentAs: undefined, forget, settle });
      this.sendSoon();
    });
  }

  private async askTooLate(): Promise<undefined> {
    // A handler that asks until it hears yes would otherwise spin for ever.
    if (++this.asksAfterEnd > MAX_ASKS_AFTER_END) await new Promise(() => {});
    if (this.status === 'suspended') throw new InputRequired();
    return undefined;
  }

  /** Continues a held handler with the answers that `round` brings. What it leaves out is asked again. */
  resume(round: ServerContext): Promise<Result> {
    const response = this.call.open(round);
    for (const pending of this.pending) {
      const answer = answerTo(pending.sentAs, round);
      pending.sentAs = undefined;
      if (answer || this.status !== 'running') pending.settle(answer);
    }
    this.sendSoon();
    return response;
  }

  finish(outcome: Outcome): void {
    // Whatever a handler returns after swallowing InputRequired rests on an answer that nobody gave.
    if (this.status === 'suspended') return;
    this.status = 'ended';
    this.call.finish(outcome);
    for (const pending of this.pending) if (!pending.sentAs) pending.settle(undefined);
  }

  abandon(why: string): void {
    this.status = 'ended';
    for (const pending of this.pending) pending.settle(undefined);
    this.call.abort(new SdkError(SdkErrorCode.ConnectionClosed, `The request was abandoned: ${why}`));
  }

  /** The response that puts `questions` to the client. */
  inputRequired(questions: Record<string, Question>, state: State, expiresAt: number): Result {
    const sealed = seal(state, bindingOf(JSON.parse(this.params) as object, this.ctx), expiresAt);
    if ('held' in state) hold(sealed.id, this, expiresAt, this.ctx.http ? undefined : this.server.transport);
    return { resultType: 'input_required', inputRequests: questions, requestState: sealed.state };
  }

  private sendSoon(): void {
    this.gather()
      .then(() => this.send())
      .catch((error: unknown) => this.fail(error));
  }

  /** Waits for questions that were started together, and for `once` values that a replay will need. */
  private async gather(): Promise<void> {
    await setImmediate();
    const { journal } = this;
    if (!journal?.running.size) return;
    // The work may itself be waiting for the answer.
    const tooSlow = sleep(WAIT_FOR_ONCE_MS, true, { ref: false });
    while (journal.running.size > 0 && !journal.obstacle) {
      const gaveUp = await Promise.race([...journal.running, ...(this.mayHold ? [tooSlow] : [])]);
      if (gaveUp) journal.obstacle = 'a once() was still running';
      await setImmediate();
    }
  }

  private send(): void {
    if (this.status !== 'running' || !this.call.isOpen || this.pending.length === 0) return;
    if (this.call.isCancelled) return this.abandon('the client cancelled it');
    const obstacle = this.journal ? this.journal.obstacle : 'its handler is not replayable()';
    if (obstacle && !this.mayHold) {
      const message = `This request needs input, but cannot be replayed (${obstacle}) and this server does not hold requests.`;
      throw new ProtocolError(ProtocolErrorCode.InternalError, message);
    }

    const questions = new Map<string, Question>();
    const asked: Replay['asked'] = [];
    for (const pending of this.pending) {
      let name = pending.key;
      for (let count = questions.size + 1; questions.has(name); count++) name = `${pending.key}_${count}`;
      pending.sentAs = name;
      questions.set(name, pending.question);
      asked.push([name, pending.id, pending.deadline]);
    }

    const { mcpReq } = this.ctx;
    const own = { state: mcpReq.requestState(), responses: mcpReq.inputResponses };
    const state: State = obstacle
      ? { held: true }
      : { replay: { entries: [...(this.journal?.entries ?? [])], asked, own } };
    const expiresAt = Math.max(...this.pending.map(({ deadline }) => deadline)) + GRACE_MS;
    this.call.endRound(this.inputRequired(Object.fromEntries(questions), state, expiresAt));
    if (obstacle) return;
    this.status = 'suspended';
    for (const pending of this.pending) pending.settle(undefined, new InputRequired());
  }

  /** Fails the request itself, and gives the handler no error that a `catch` could take for consent. */
  private fail(error: unknown): void {
    console.error(String(error));
    for (const pending of this.pending) {
      // An elicitation can end as a `cancel`. The others have no such answer, so they never end.
      if (pending.question.method === 'elicitation/create') pending.settle(undefined);
      else pending.forget();
    }
    this.asksAfterEnd = MAX_ASKS_AFTER_END;
    this.status = 'ended';
    this.call.finish(Promise.reject(error));
    this.call.abort(error);
  }
}

export function answerTo(key: string | undefined, { mcpReq }: ServerContext): unknown {
  return Object.entries(mcpReq.inputResponses ?? {}).find(([name]) => name === key)?.[1];
}
