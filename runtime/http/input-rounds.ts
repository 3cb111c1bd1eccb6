// Input rounds over HTTP, where a retry has a caller, a body limit, and perhaps another process to go to.
import { Buffer } from 'node:buffer';
import { INTERNAL_ERROR, ProtocolError, Server } from '@modelcontextprotocol/server';
import type * as sdk from '@modelcontextprotocol/server';
import type { Carry } from '../asks/ask.js';
import { type Ask, asyncScope, isModern, lowLevel, running, SCOPE } from '../context.js';
import { held } from '../hold/call.js';
import { ASKING_METHODS, refusal } from '../hold/held-rounds.js';
import { withLinkQuestions } from '../replay/links.js';
import { type Replay, ReplayCall, type ReplayOptions, type State } from '../replay/replay-call.js';
import { type Binding, configuredKeys, digest, redeem } from '../replay/sealed-state.js';
import { withRequestContext } from '../request-context.js';
import { internals } from '../sdk-internals.js';
import { callerOf } from './caller.js';
import { dropLargestRead, rereadsFor } from './rereads.js';
import { checkSample } from '../start-up.js';
import { claimEverywhere } from './used-states.js';

export interface InputRoundsOptions extends ReplayOptions {
  /** False where an HTTP retry may reach another process: an ask in a handler that is not `replayable` then fails. */
  hold?: boolean;
  /** The route's limit on a request's body, if that is under the 100 kB that body parsers allow by default. */
  maxBodyBytes?: number;
}

const OPTIONS = Symbol('input rounds');
const DEFAULT_BODY_BYTES = 100_000;
/** Below this, holding the request would not save the retry much. */
const SMALL_STATE_BYTES = 1000;
let isKeyChecked = false;

checkSample(
  () => new Server({ name: 'sample', version: '1' }),
  (sample) => internals(sample, '_jsonSchemaValidator', '_invokeInputRequiredCapableHandler'),
);

/** Lets the server's handlers use `elicit`, `sample` and `requestRoots` with 2026-07-28 clients, on any transport. */
export function withInputRounds<Wrapped extends sdk.McpServer | sdk.Server>(
  wrapped: Wrapped,
  given: InputRoundsOptions = {},
): Wrapped {
  const server = lowLevel(wrapped);
  const earlier = Reflect.get(server, OPTIONS) as InputRoundsOptions | undefined;
  const options = Object.assign(earlier ?? {}, given);
  // A test's fake server receives no requests.
  if (earlier || typeof server.use !== 'function') return wrapped;
  Reflect.set(server, OPTIONS, options);
  // A weak key should stop the server now, not at its first question.
  if (!isKeyChecked) configuredKeys();
  isKeyChecked = true;

  for (const method of ASKING_METHODS) {
    server.use(method, (request, ctx, next) => {
      // An older client's request must not be taken for part of a call that is in progress.
      const mayBeMistaken = running.size > 0 || asyncScope.getStore();
      if (!isModern(server) && mayBeMistaken) return asyncScope.run({ server, isExclusive: true }, next, request, ctx);
      if (!isModern(server)) return next(request, ctx);
      const call = ctx.http ? new HttpCall(server, request, ctx, options) : new ReplayCall(server, request, ctx);
      return call.serve(() => next(request, call.ctx), options);
    });
  }
  return withLinkQuestions(withRequestContext(wrapped));
}

class HttpCall extends ReplayCall {
  private readonly mayHold: boolean;
  private isRefused = false;

  constructor(server: sdk.Server, request: sdk.Request, ctx: sdk.ServerContext, options: InputRoundsOptions) {
    super(server, request, ctx);
    this.capabilities = server.getClientCapabilities() as ReplayCall['capabilities'];
    this.mayHold = options.hold !== false;
    if (!this.mayHold) this.patienceMs = 30_000;
    // A third of the body is left for the answers, and the state grows by a third when it is encoded.
    const room = (options.maxBodyBytes ?? DEFAULT_BODY_BYTES) * (2 / 3) - Buffer.byteLength(this.request);
    this.maxStateBytes = Math.max(room * (3 / 4), SMALL_STATE_BYTES);
  }

  override startJournal(): void {
    super.startJournal();
    if (this.journal && !this.mayHold) this.journal.rereads = rereadsFor(this.journal);
  }

  override ask(ask: Ask, carry?: Carry): Promise<unknown> {
    return super.ask(ask, carry).catch((error: unknown) => {
      // Behind `withUnknownClient` the client may well have the capability, so it is not told that it lacks one.
      if (!this.capabilities) this.failures.length = 0;
      // Nobody was asked, and no `catch` here has been checked for what it makes of that.
      return this.isRefused ? new Promise(() => {}) : Promise.reject(error);
    });
  }

  override carry(ask: Ask, question: sdk.Request): Promise<sdk.Result> {
    if (this.journal || this.mayHold) return super.carry(ask, question);
    const message =
      'This request needs input, but its handler is not replayable() and this server does not hold requests.';
    console.error(message);
    const failure = Promise.reject(new ProtocolError(INTERNAL_ERROR, message));
    failure.catch(() => {});
    this.isRefused = true;
    this.endRound((this.outcome ??= failure));
    return new Promise(() => {});
  }

  override sealed(state: State, expiresAt: number): string {
    if ('held' in state)
      setTimeout(() => held.delete(state.held), Math.min(expiresAt - Date.now(), 2 ** 31 - 1)).unref();
    return super.sealed(state, expiresAt);
  }

  protected override binding(): Binding {
    const { req, authInfo } = this.ctx.http ?? {};
    const callers = [false, true].map((allCookies) => digest(callerOf(req, authInfo, allCookies)));
    return { ...super.binding(), callers };
  }

  protected override enter(handle: () => Promise<sdk.Result>): Promise<sdk.Result> {
    Reflect.set(this.server, SCOPE, this);
    return this.mayHold ? super.enter(handle) : handle();
  }

  protected override async useUp(state: string): Promise<State> {
    const { id, expiresAt, content } = redeem<State>(state, this.binding());
    if (!(await claimEverywhere(id, expiresAt))) throw refusal('it has already been used');
    return content;
  }

  protected override fits(replay: Replay): boolean {
    while (!super.fits(replay)) if (!dropLargestRead(replay.entries)) return false;
    return true;
  }

  /** Between rounds, and after the last, the server is closed, which is no fault of the handler's. */
  protected override notify(notification: sdk.Notification): Promise<void> {
    return this.respond ? super.notify(notification) : Promise.resolve();
  }
}
