// A call whose handler may stop at a question and run again with the answer, in any process that has the key.
import { Buffer } from 'node:buffer';
import { DEFAULT_REQUEST_TIMEOUT_MSEC, INTERNAL_ERROR, ProtocolError } from '@modelcontextprotocol/server';
import type { Notification, Request, RequestOptions, Result } from '@modelcontextprotocol/server';
import { type Carry, noAnswer } from '../asks/ask.js';
import { type Ask, asyncScope, runInScope } from '../context.js';
import { Call, held } from '../hold/call.js';
import { refusal } from '../hold/held-rounds.js';
import { type Entries, Journal } from './journal.js';
import { type Binding, digest, isSealed, redeem, seal } from './sealed-state.js';

/** How long after its questions time out a retry still gets the handler's response to that. */
export const GRACE_MS = 10 * 60_000;
const MAX_ASKS_WHILE_SUSPENDED = 100;

/** Stops a `replayable` handler at a question that has no answer yet. Every `catch` must let it pass. */
export class InputRequired extends Error {
  override name = 'InputRequired';
}

/** What a replay needs from the rounds before it. `own` is for a handler that also returns `inputRequired()`. */
export interface Replay {
  entries: Entries;
  asked: [name: string, id: string, deadline: number][];
  own: { state?: unknown; responses?: Record<string, unknown> | undefined };
}
export type State = { held: string } | { replay: Replay } | { links: string; runAgain: boolean };

export interface ReplayOptions {
  /** Lets a `replayable` handler find its call when it is not given the SDK's context. It slows every call a little. */
  trackEveryCall?: boolean;
}

export class ReplayCall extends Call {
  /** Present once a `replayable` handler has started. */
  journal: Journal | undefined;
  earlier: Replay | undefined;
  isExclusive = false;
  isSuspended = false;
  isTracked = false;
  protected maxStateBytes = 48_000;
  /** How long a question waits for a `once` beside it, which may itself be waiting for the answer. */
  protected patienceMs = 5000;
  /** Set while a replay goes over ground whose progress and log messages the client already has. */
  private isMuted = false;
  private asksWhileSuspended = 0;
  private readonly asked = new Map<Ask, [id: string, deadline: number]>();

  serve(next: () => Promise<Result>, { trackEveryCall = false }: ReplayOptions): Promise<Result> {
    this.isTracked = trackEveryCall;
    const handle = trackEveryCall ? () => asyncScope.run(this, next) : next;
    const state = this.round.requestState();
    return isSealed(state) ? this.retry(state, handle) : this.run(() => this.enter(handle));
  }

  startJournal(): void {
    this.journal = new Journal(this.earlier?.entries ?? []);
    this.isExclusive = true;
    this.isMuted = Boolean(this.earlier?.asked.length);
  }

  override ask(ask: Ask, carry?: Carry): Promise<unknown> {
    if (!this.isSuspended) return super.ask(ask, carry);
    // A handler that swallows the signal and asks again would otherwise spin for ever.
    const isSpinning = ++this.asksWhileSuspended > MAX_ASKS_WHILE_SUSPENDED;
    return isSpinning ? new Promise(() => {}) : Promise.reject(new InputRequired());
  }

  override async carry(ask: Ask, question: Request): Promise<Result> {
    const { journal } = this;
    if (journal?.isRecording()) journal.mustHold = true;
    // With the digest in its id, an answer fits no other question.
    const params = question.params && { ...question.params, elicitationId: undefined };
    const id = journal?.nextId(`${ask.key} ${digest({ method: question.method, params })}`) ?? ask.key;
    if (journal?.entries.has(id)) await journal.turnOf(id);
    if (!journal?.entries.has(id)) {
      const options = ask.args.slice(1).find((arg) => !('~standard' in Object(arg))) as RequestOptions | undefined;
      this.asked.set(ask, [id, Date.now() + (options?.timeout ?? DEFAULT_REQUEST_TIMEOUT_MSEC)]);
      this.isMuted = false;
      if (this.isSuspended) throw new InputRequired();
      return super.carry(ask, question);
    }
    if (this.earlier?.asked.some(([, latest]) => latest === id)) this.isMuted = false;
    return (structuredClone(journal.entries.get(id)) as Result | null) ?? Promise.reject(noAnswer('Request timed out'));
  }

  sealed(state: State, expiresAt: number): string {
    return seal(state, this.binding(), expiresAt);
  }

  protected binding(): Binding {
    return { request: digest(JSON.parse(this.request)), callers: [digest([null, {}, null, null])] };
  }

  protected enter(handle: () => Promise<Result>): Promise<Result> {
    return runInScope(this, handle);
  }

  protected async useUp(state: string): Promise<State> {
    return redeem<State>(state, this.binding()).content;
  }

  /** A replay needs the values of every `once` that has started. */
  protected override send(): void {
    const { journal } = this;
    if (!journal?.running.size || journal.mustHold) return super.send();
    const timer = setTimeout(() => ((journal.mustHold = true), this.sendSoon()), this.patienceMs).unref();
    void Promise.race(journal.running).then(() => (clearTimeout(timer), this.sendSoon()));
  }

  protected override suspend(): string {
    const asked = [...this.sentByName].map(([name, { ask }]): Replay['asked'][0] => [name, ...this.asked.get(ask)!]);
    const expiresAt = Math.max(...asked.map(([, , deadline]) => deadline)) + GRACE_MS;
    const own = { state: this.ctx.mcpReq.requestState(), responses: this.ctx.mcpReq.inputResponses };
    const replay = { entries: [...(this.journal?.entries ?? [])], asked, own };
    if (this.journal?.mustHold !== false || !this.fits(replay))
      return this.sealed({ held: super.suspend() }, expiresAt);
    this.isSuspended = true;
    for (const { settle } of this.pending.values()) settle(Promise.reject(new InputRequired()));
    return this.sealed({ replay }, expiresAt);
  }

  protected fits(replay: Replay): boolean {
    return Buffer.byteLength(JSON.stringify(replay)) <= this.maxStateBytes;
  }

  protected override async notify(notification: Notification): Promise<void> {
    if (!this.isMuted || !/\/(message|progress)$/.test(notification.method)) await super.notify(notification);
  }

  private async retry(sealed: string, handle: () => Promise<Result>): Promise<Result> {
    const state = await this.useUp(sealed);
    this.round.signal.throwIfAborted();
    if ('held' in state) {
      const waiting = held.get(state.held);
      if (waiting && held.delete(state.held)) return waiting.open(this.round);
      throw refusal('its request was dropped, or is waiting in another process');
    }
    const answers = new Map(Object.entries(this.round.inputResponses ?? {}));
    const areAccepted = answers.size > 0 && [...answers.values()].every((each) => Object(each).action === 'accept');
    if ('links' in state && !(state.runAgain && areAccepted)) throw new ProtocolError(INTERNAL_ERROR, state.links);

    this.earlier = 'links' in state ? { entries: [], asked: [], own: {} } : state.replay;
    const { entries, asked, own } = this.earlier;
    for (const [name, id, deadline] of asked) {
      if (answers.has(name)) entries.push([id, Date.now() <= deadline ? answers.get(name) : null]);
    }
    // The handler, and the server's own `requestState.verify`, see only the retry fields that are theirs.
    Object.assign(this.ctx.mcpReq, { requestState: () => own.state, inputResponses: own.responses });
    return this.run(() => this.enter(handle));
  }
}
