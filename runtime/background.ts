// Runs the handlers of notifications that 2026-07-28 removed. Such a handler has no request of its own, so its
// questions ride on the requests that wait for it.
import { createHook } from 'node:async_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server';
import type { Notification, RequestOptions, Server } from '@modelcontextprotocol/server';
import { ASKING_METHODS, scopes } from './context.js';
import type { Question, Scope } from './context.js';

/** Work that goes on for longer, such as a polling loop, is not waited for. Time spent on questions does not count. */
const PATIENCE_MS = 10_000;
const POLL_MS = 5;
const SHORT_LIVED = /^(PROMISE|Immediate|TickObject|FSREQ\w+|\w+REQWRAP|PROCESSWRAP)$/;

interface Parked {
  key: string;
  question: Question;
  options: RequestOptions;
  isCarried: boolean;
  resolve(answer: unknown): void;
}

type Handler = (notification: Notification, codec: unknown) => unknown;

/** The SDK's stored handlers check their message against the era, in which it no longer exists. */
const ANY_ERA = { validateNotification: (_method: string, value: unknown) => ({ ok: true, value }) };

const backgrounds = new WeakMap<Server, Background>();
const rootsOfRequest = new WeakMap<Scope, Promise<unknown>>();

export function backgroundOf(server: Server): Background {
  const background = backgrounds.get(server) ?? new Background(server);
  backgrounds.set(server, background);
  return background;
}

/** The client's roots, fetched at most once for a request. Undefined if no answer came. */
export function rootsFor(request: Scope): Promise<unknown> {
  const roots = rootsOfRequest.get(request) ?? Promise.resolve(request.ask?.('roots', { method: 'roots/list' }));
  rootsOfRequest.set(request, roots);
  return roots;
}

export function notAnswered(): Error {
  return new ProtocolError(ProtocolErrorCode.InternalError, 'The server needs input before it can serve this request.');
}

export class Background implements Scope {
  readonly server: Server;
  private readonly parked = new Set<Parked>();
  /** The promises, timers and I/O that the handlers have started, awaited or not. */
  private readonly unfinished = new Set<unknown>();
  private lastActive = 0;

  private readonly tracker = createHook({
    init: (id, type, _trigger, resource) => {
      if (scopes.getStore() === this && willEndSoon(type, resource)) this.unfinished.add(id);
    },
    promiseResolve: (id) => this.unfinished.delete(id),
    destroy: (id) => this.unfinished.delete(id),
  });

  constructor(server: Server) {
    this.server = server;
    for (const method of ASKING_METHODS) {
      server.use(method, (request, ctx, next) => {
        if (!this.isBusy()) return next(request, ctx);
        return this.waitFor(ctx.mcpReq.signal).then(() => next(request, ctx));
      });
    }
  }

  /** Runs the server's handler for a notification, as if the client had sent it. */
  deliver(method: string): void {
    const { server } = this;
    const handlers = server['_notificationHandlers'] as Map<string, Handler>;
    const handler = handlers.get(method) ?? server.fallbackNotificationHandler;
    this.wake();
    const done = scopes.run(this, async () => handler?.({ method }, ANY_ERA));
    this.unfinished.add(done);
    void done
      .catch((error: unknown) =>
        server.onerror?.(new Error(`Uncaught error in notification handler: ${String(error)}`)),
      )
      .finally(() => this.unfinished.delete(done));
  }

  ask(key: string, question: Question, options?: RequestOptions): Promise<unknown> {
    // A signal could expire long before any request comes to carry the question.
    const limits = { ...options };
    delete limits.signal;
    return new Promise((resolve) => this.parked.add({ key, question, options: limits, isCarried: false, resolve }));
  }

  /** Waits while the handlers are making progress by themselves, for at most `limit` ms since they last could. */
  async whileWorking(limit: number): Promise<void> {
    while (this.parked.size === 0 && this.isBusy(limit)) await sleep(POLL_MS);
  }

  /** Keeps the current request from its handler until the work is done, and carries the work's questions. */
  async waitFor(signal: AbortSignal): Promise<void> {
    const request = scopes.getStore();
    while (this.isBusy() && !signal.aborted) {
      // Roots cost the user nothing, so no request waits on another that its client may have given up.
      const mine = [...this.parked].filter(({ isCarried, question }) => !isCarried || question.method === 'roots/list');
      if (mine.length > 0) await Promise.all(mine.map((parked) => this.carry(parked, request)));
      else await sleep(POLL_MS);
    }
    signal.throwIfAborted();
  }

  private async carry(parked: Parked, request: Scope | undefined): Promise<void> {
    const { key, question, options } = parked;
    const isRoots = question.method === 'roots/list';
    parked.isCarried = true;
    const asking = isRoots && request ? rootsFor(request) : request?.ask?.(key, question, options);
    const answer = await asking;
    // Roots often narrow what tools may touch, so that question stays until some request answers it.
    if ((answer || !isRoots) && this.parked.delete(parked)) {
      this.wake();
      parked.resolve(answer);
    }
    // The client has most likely left, and must not find that the request ran after all.
    if (!answer) throw notAnswered();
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
    const elapsed = Date.now() - this.lastActive;
    if (elapsed > PATIENCE_MS) this.unfinished.clear();
    if (this.unfinished.size === 0) this.tracker.disable();
    return this.unfinished.size > 0 && elapsed <= limit;
  }
}

function willEndSoon(type: string, resource: object): boolean {
  if (type !== 'Timeout') return SHORT_LIVED.test(type);
  const timer = resource as { _repeat?: number | null; _idleTimeout?: number };
  return !timer._repeat && (timer._idleTimeout ?? 0) <= 1000;
}
