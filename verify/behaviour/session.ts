import {
  Client,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  UrlElicitationRequiredError,
  type RequestOptions,
} from '@modelcontextprotocol/client';
import { omit, type JsonObject } from '../json.js';
import { allowsSseFallback } from '../probe/evidence.js';
import { replyFromFailure } from '../probe/exchange.js';
import { MODERN_REVISION, type Era } from '../revisions.js';
import { CLIENT_INFO } from '../server/client-info.js';
import { openLink, TimeoutError, within, type Link } from '../server/link.js';
import type { Target } from '../server/target.js';
import { answerTo, ASK_METHODS, isForUser, type Question, type User } from './answers.js';
import type { Failure, Observation, Outcome } from './baseline.js';
import type { Call } from './scenario.js';

export interface Visitor {
  era: Era;
  user: User;
  roots: string[];
}

/** What a retry carries besides the original request. */
export interface RetryFields {
  inputResponses?: JsonObject;
  requestState?: string;
}

/** The request got no answer from the server at all, so it shows nothing about how the server behaves. */
export class NoAnswer extends Error {}

/** Stands for the outcome of a call that had not ended when the user who never answers moved on. */
export const STILL_WAITING = 'still waiting for an answer';

const ASKABLE = { elicitation: { form: {}, url: {} }, sampling: {}, roots: {} };
const MAX_LIST_PAGES = 1000;

/** A real SDK client with a scripted user, on one connection. */
export class Session {
  /** When the server last asked for roots or announced a changed list. */
  lastStirred = 0;
  /** How often the server has asked for anything, roots included. */
  asks = 0;
  #call: Call | undefined;
  #questions: Question[] = [];
  #progress: JsonObject[] = [];
  #onUnanswered: (() => void) | undefined;
  readonly client: Client;

  private constructor(
    readonly target: Target,
    readonly visitor: Visitor,
    readonly link: Link,
  ) {
    const canBeAsked = visitor.user !== 'cannot-be-asked';
    this.client = new Client(CLIENT_INFO, {
      capabilities: canBeAsked ? ASKABLE : {},
      versionNegotiation: { mode: visitor.era === 'modern' ? { pin: MODERN_REVISION } : 'legacy' },
      listMaxPages: MAX_LIST_PAGES,
      // The SDK's messages quote the server, unfiltered.
      logger: {},
    });
    for (const method of canBeAsked ? ASK_METHODS : []) {
      this.client.setRequestHandler(method, (request) => this.#answer(request) as never);
    }
  }

  static async open(target: Target, visitor: Visitor, sse = false): Promise<Session> {
    const link = await openLink(target, { sse });
    const session = new Session(target, visitor, link);
    try {
      await within(session.client.connect(link.transport, { timeout: target.timeoutMs }), target.timeoutMs);
    } catch (error) {
      await link.close();
      const mayBeSse = visitor.era === 'legacy' && !sse && allowsSseFallback(replyFromFailure(error, target));
      if (mayBeSse) return Session.open(target, visitor, true);
      throw error;
    }
    session.#watchNotifications();
    return session;
  }

  async close(): Promise<void> {
    await this.link.close();
  }

  /**
   * Makes the call as an application would: the SDK answers each question through the scripted user. One who never
   * answers moves on `patience` seconds after the first question, and does not cancel, which a modern client could not.
   */
  async observe(call: Call, patience = 0): Promise<Observation> {
    this.#call = call;
    const questions = (this.#questions = []);
    const progress = (this.#progress = []);
    let askedAt: number | undefined;
    let timer: NodeJS.Timeout | undefined;
    const movedOn = new Promise<Outcome>((resolve) => {
      this.#onUnanswered = () => {
        askedAt ??= Date.now();
        timer ??= setTimeout(resolve, patience * 1000, { error: { message: STILL_WAITING } });
      };
    });
    try {
      const outcome = await Promise.race([this.#send(call, {}, {}, patience * 1000), movedOn]);
      const waited = askedAt && { waited: Math.round((Date.now() - askedAt) / 1000) };
      return { questions, progress, ...outcome, ...(waited || {}) };
    } finally {
      clearTimeout(timer);
      this.#call = undefined;
      this.#questions = [];
      this.#progress = [];
    }
  }

  /** Bounds the whole of a request, however much progress or however many pages it brings, and cancels it after that. */
  async inTime<T>(send: (options: RequestOptions) => Promise<T>, extraMs = 0): Promise<T> {
    const { timeoutMs, callTimeoutMs } = this.target;
    const cancel = new AbortController();
    try {
      return await within(send({ timeout: timeoutMs + extraMs, signal: cancel.signal }), callTimeoutMs + extraMs);
    } catch (error) {
      if (!(error instanceof TimeoutError)) throw error;
      cancel.abort();
      throw new NoAnswer(`it had not ended after ${callTimeoutMs / 1000} s, the limit that --call-timeout sets`);
    }
  }

  /** Sends one round, and returns `input_required` as a result for the caller to answer. */
  async sendRound(call: Call, fields: RetryFields): Promise<Outcome & { progress: JsonObject[] }> {
    const progress = (this.#progress = []);
    return { progress, ...(await this.#send(call, fields, { allowInputRequired: true })) };
  }

  /** Turns an error into what the server answered, and throws `NoAnswer` if it did not answer. */
  failureOf(error: unknown): Failure {
    if (error instanceof NoAnswer) throw error;
    const { message } = error as Error;
    if (error instanceof UrlElicitationRequiredError) {
      return { code: error.code, message, links: error.elicitations.map(({ url }) => url) };
    }
    if (error instanceof ProtocolError) return { code: error.code, message };
    const code = error instanceof SdkError ? error.code : undefined;
    if (code === SdkErrorCode.RequestTimeout) throw new NoAnswer(`no reply in ${this.target.timeoutMs / 1000} s`);
    if (this.link.process?.exitCode !== undefined) throw new NoAnswer(this.link.process.describeExit());
    const reply = replyFromFailure(error, this.target);
    if (reply.kind === 'error') return { code: reply.error.code, message: reply.error.message };
    if (reply.kind === 'dropped' || reply.kind === 'unreachable') throw new NoAnswer(reply.detail);
    if (code === SdkErrorCode.ConnectionClosed) throw new NoAnswer('the connection closed');
    if (reply.kind === 'status') return { message: reply.detail };
    // A parser's message quotes a piece of the reply, which may be a piece of a credential.
    return { message: error instanceof SyntaxError ? 'a malformed reply' : message };
  }

  async #send(call: Call, fields: RetryFields, extra: RequestOptions, extraMs = 0): Promise<Outcome> {
    const { client } = this;
    const { tool, prompt, resource = '', arguments: values = {} } = call;
    const send = (limits: RequestOptions): Promise<JsonObject> => {
      // Asking for progress is what makes the SDK send a token.
      const options = { ...limits, resetTimeoutOnProgress: true, onprogress: () => {}, ...extra };
      if (tool) return client.callTool({ name: tool, arguments: values, ...fields }, options);
      if (prompt)
        return client.getPrompt({ name: prompt, arguments: values as Record<string, string>, ...fields }, options);
      return client.readResource({ uri: resource, ...fields }, { ...options, cacheMode: 'bypass' });
    };
    try {
      return { result: await this.inTime(send, extraMs) };
    } catch (error) {
      return { error: this.failureOf(error) };
    }
  }

  #answer({ method, params }: Question): JsonObject | Promise<never> {
    this.asks++;
    // A server may fetch roots at start-up or on first use, so only what it does with them is compared.
    if (method === 'roots/list') this.lastStirred = Date.now();
    // The modern era has no elicitationId, and a random one would shift the numbers of masked ids.
    else this.#questions.push({ method, params: omit(params ?? {}, 'elicitationId') });
    // The scenario consents to its own calls, and to nothing that a server asks between them.
    const user = this.#call ? this.visitor.user : 'declines';
    const { answers = [], leaveOpen = '' } = this.#call ?? {};
    if (user === 'never-answers' && isForUser({ method }) && String(params?.message).includes(leaveOpen)) {
      this.#onUnanswered?.();
      return new Promise(() => {});
    }
    return answerTo({ method, params }, user, answers, this.visitor.roots);
  }

  /** Progress is read off the wire: the SDK adds notices of its own, and drops one that arrives with the result. */
  #watchNotifications(): void {
    const { transport } = this.link;
    const deliver = transport.onmessage;
    transport.onmessage = (message, extra) => {
      if ('method' in message && message.method === 'notifications/progress') {
        this.#progress.push(omit(message.params ?? {}, 'progressToken', '_meta'));
      }
      if ('method' in message && message.method.endsWith('/list_changed')) this.lastStirred = Date.now();
      deliver?.(message, extra);
    };
  }
}
