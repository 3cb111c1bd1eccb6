// One call as its handler sees it. On the wire it is a series of rounds, each a request with its own
// progress token and abort signal, and over HTTP its own server.
import type { Notification, Result, ServerContext } from '@modelcontextprotocol/server';

/** A result, or the rejected promise of a handler that failed. */
export type Outcome = Result | Promise<Result>;
type McpReq = ServerContext['mcpReq'];
type Send = (round: McpReq) => Promise<void>;

const MAX_BACKLOG = 100;

export class Call {
  /** The handler's context, which follows the current round. */
  readonly ctx: ServerContext;
  /** Set while a replay goes over ground whose progress and log messages the client already has. */
  muted = false;
  private round: ServerContext;
  private respond: ((response: Outcome) => void) | undefined;
  private outcome: Outcome | undefined;
  private controller: AbortController | undefined;
  private readonly backlog: Send[] = [];

  constructor(first: ServerContext) {
    this.round = first;
    const mcpReq = { ...first.mcpReq };
    mcpReq.notify = (notification) => this.notify(notification);
    mcpReq.log = (...args) => this.report((round) => round.log(...args));
    // A signal is slow to make and most handlers never read theirs, so it is made on first use.
    const get = (target: McpReq, name: keyof McpReq): unknown =>
      target[name] === first.mcpReq.signal ? this.controlled().signal : target[name];
    this.ctx = { ...first };
    this.ctx.mcpReq = new Proxy(mcpReq, { get });
  }

  /** Whether a request is waiting for its response. */
  get isOpen(): boolean {
    return this.respond !== undefined;
  }

  get isCancelled(): boolean {
    return this.isOpen && this.round.mcpReq.signal.aborted;
  }

  /** Starts a round, and resolves with its response. */
  open(round: ServerContext): Promise<Result> {
    this.round = round;
    for (const send of this.backlog.splice(0)) send(round.mcpReq).catch(() => {});
    if (this.outcome) return Promise.resolve(this.outcome);
    return new Promise((resolve) => {
      this.respond = resolve;
      if (this.controller) this.followSignal(this.controller);
    });
  }

  endRound(response: Outcome): void {
    this.respond?.(response);
    this.respond = undefined;
  }

  /** Ends the call. Between rounds, the outcome waits for the next. */
  finish(outcome: Outcome): void {
    this.outcome ??= outcome;
    this.endRound(this.outcome);
  }

  abort(reason: unknown): void {
    this.controlled().abort(reason);
  }

  private controlled(): AbortController {
    if (!this.controller) {
      this.controller = new AbortController();
      this.followSignal(this.controller);
    }
    return this.controller;
  }

  private followSignal(controller: AbortController): void {
    const { round } = this;
    const { signal } = round.mcpReq;
    // Over HTTP a round's signal also fires after its response, which cancels nothing.
    const forward = (): void => {
      if (this.round === round && this.isOpen) controller.abort(signal.reason);
    };
    if (signal.aborted) forward();
    else signal.addEventListener('abort', forward, { once: true });
  }

  private notify(notification: Notification): Promise<void> {
    const { method, params } = notification;
    if (method === 'notifications/message') return this.report((round) => round.notify(notification));
    if (method !== 'notifications/progress') return this.send((round) => round.notify(notification));
    const isForCall = params?.['progressToken'] === this.ctx.mcpReq._meta?.progressToken;
    return this.report(async (round) => {
      const progressToken = isForCall ? round._meta?.progressToken : params?.['progressToken'];
      if (progressToken !== undefined) await round.notify({ method, params: { ...params, progressToken } });
    });
  }

  private async report(send: Send): Promise<void> {
    if (!this.muted) await this.send(send);
  }

  private async send(send: Send): Promise<void> {
    if (this.isOpen) return send(this.round.mcpReq);
    // After the last round its server may be closed, which is no fault of the handler's.
    if (this.outcome) return send(this.round.mcpReq).catch(() => {});
    if (this.backlog.push(send) > MAX_BACKLOG) this.backlog.shift();
  }
}
