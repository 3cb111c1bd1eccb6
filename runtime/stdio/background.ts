// Runs the handlers of notifications that 2026-07-28 removed. Such a handler has no request of its own, so its
// questions ride on the requests that wait for it.
import { createHook } from 'node:async_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { INTERNAL_ERROR, METHOD_NOT_FOUND, ProtocolError } from '@modelcontextprotocol/server';
import type { Result, Server, ServerContext, Transport } from '@modelcontextprotocol/server';
import { askAsBefore } from '../asks/ask.js';
import { clientCapabilities } from '../asks/client-info.js';
import { meansNoAnswer } from '../asks/unanswered.js';
import { type Ask, asyncScope, SCOPE, type Scope } from '../context.js';
import type { Call } from '../hold/call.js';
import { inOlderEra } from './older-era.js';

/** Work that goes on for longer, such as a polling loop, is not waited for. Time spent on questions does not count. */
const PATIENCE_MS = 10_000;
/** A timer that has not fired by then is taken for an interval or a time limit. */
const TIMER_PATIENCE_MS = 1000;
const POLL_MS = 5;
const SHORT_LIVED = /^(PROMISE|Immediate|TickObject|FSREQ\w+|\w+REQWRAP|PROCESSWRAP)$/;

interface Parked {
  ask: Ask;
  isCarried: boolean;
  resolve(answer: unknown): void;
  reject(error: unknown): void;
}

const backgrounds = new WeakMap<Server, Background>();
const rootsOfCall = new WeakMap<Call, Promise<Result>>();

export function backgroundOf(server: Server): Background {
  const background = backgrounds.get(server) ?? new Background(server);
  backgrounds.set(server, background);
  return background;
}

export function callOf(ctx: ServerContext): Call | undefined {
  return Reflect.get(ctx.mcpReq, SCOPE) as Call | undefined;
}

/** Asks for the client's roots, which are fetched at most once for a call. */
export function askForRoots(call: Call, ask: Ask): Promise<unknown> {
  return call.ask(ask, (question) => {
    if (!rootsOfCall.has(call)) rootsOfCall.set(call, call.carry(ask, question));
    return rootsOfCall.get(call)!;
  });
}

export function notAnswered(): Error {
  return new ProtocolError(INTERNAL_ERROR, 'The server needs input before it can serve this request.');
}

export class Background implements Scope {
  readonly server: Server;
  readonly isExclusive = true;
  /** Of the latest delivery, for `rethrowUnanswered`. */
  failures: { error: unknown; code: unknown }[] = [];
  private readonly dispatch: Transport['onmessage'];
  private readonly parked = new Set<Parked>();
  /** The promises and I/O that the handlers have started, awaited or not. */
  private readonly unfinished = new Set<unknown>();
  private readonly timers = new Map<number, { timer: NodeJS.Timeout; startedAt: number }>();
  private lastActive = 0;

  private readonly tracker = createHook({
    init: (id, type, _trigger, resource) => {
      if (asyncScope.getStore() !== this) return;
      if (type === 'Timeout') this.timers.set(id, { timer: resource as NodeJS.Timeout, startedAt: Date.now() });
      else if (SHORT_LIVED.test(type)) this.unfinished.add(id);
    },
    promiseResolve: (id) => this.unfinished.delete(id),
    destroy: (id) => this.unfinished.delete(id) || this.timers.delete(id),
  });

  constructor(server: Server) {
    this.server = server;
    this.dispatch = server.transport?.onmessage;
  }

  /** Runs the server's handler for a notification, as if an older client had sent it. */
  deliver(method: string): void {
    this.failures = [];
    this.wake();
    asyncScope.run(this, () => inOlderEra(this.server, () => this.dispatch?.({ jsonrpc: '2.0', method })));
  }

  ask(ask: Ask): Promise<unknown> {
    if (!Reflect.get(clientCapabilities(this.server) ?? {}, ask.needs[0])) {
      const refuse = (): Promise<never> => Promise.reject(new ProtocolError(METHOD_NOT_FOUND, 'Method not found'));
      return askAsBefore(this.server, {}, ask, refuse);
    }
    // A signal could expire long before any request comes to carry the question.
    const args = ask.args.map((arg) => (Object(arg).signal ? { ...Object(arg), signal: undefined } : arg));
    return new Promise((resolve, reject) =>
      this.parked.add({ ask: { ...ask, args }, isCarried: false, resolve, reject }),
    );
  }

  /** Waits while the handlers are making progress by themselves, for at most `limit` ms since they last could. */
  async whileWorking(limit: number): Promise<void> {
    while (this.parked.size === 0 && this.isBusy(limit)) await sleep(POLL_MS);
  }

  /** Keeps a request from its handler until the work is done, and has it carry the work's questions. */
  async waitFor(ctx: ServerContext): Promise<void> {
    while (this.isBusy()) {
      ctx.mcpReq.signal.throwIfAborted();
      // Roots cost the user nothing, so no request waits on another that its client may have given up.
      const mine = [...this.parked].filter(({ isCarried, ask }) => !isCarried || ask.needs[0] === 'roots');
      if (mine.length > 0) await Promise.all(mine.map((parked) => this.carry(parked, callOf(ctx))));
      else await sleep(POLL_MS);
    }
  }

  private async carry(parked: Parked, call: Call | undefined): Promise<void> {
    const isRoots = parked.ask.needs[0] === 'roots';
    if (!call) throw notAnswered();
    parked.isCarried = true;
    try {
      const answer = await (isRoots ? askForRoots(call, parked.ask) : call.ask(parked.ask));
      this.resume(parked, () => parked.resolve(answer));
    } catch (error) {
      const failure = { error, code: Object(error).code };
      const isUnanswered = meansNoAnswer(failure);
      // Roots often narrow what tools may touch, so that question stays until some request answers it.
      if (!isUnanswered || !isRoots) this.resume(parked, () => (this.failures.push(failure), parked.reject(error)));
      // The client has most likely left, and must not find that the request ran after all.
      if (isUnanswered) throw notAnswered();
    }
  }

  private resume(parked: Parked, settle: () => void): void {
    if (!this.parked.delete(parked)) return;
    this.wake();
    settle();
  }

  private wake(): void {
    this.lastActive = Date.now();
    this.tracker.enable();
    // Covers the step from an answer to the work that follows it.
    const step = sleep(0);
    this.unfinished.add(step);
    void step.then(() => this.unfinished.delete(step));
  }

  private isBusy(limit = PATIENCE_MS): boolean {
    if (this.parked.size > 0) return true;
    const now = Date.now();
    const isStale = now - this.lastActive > PATIENCE_MS;
    if (isStale) this.unfinished.clear();
    for (const [id, { timer, startedAt }] of this.timers) {
      if (isStale || !timer.hasRef() || now - startedAt > TIMER_PATIENCE_MS) this.timers.delete(id);
    }
    const isWorking = this.unfinished.size + this.timers.size > 0;
    if (!isWorking) this.tracker.disable();
    return isWorking && now - this.lastActive <= limit;
  }
}
