// One call as its handler sees it. On the wire it is a series of rounds, between which the handler waits in memory.
import { randomUUID } from 'node:crypto';
import * as sdk from '@modelcontextprotocol/server';
import { askAsBefore, type Carry, noAnswer } from '../asks/ask.js';
import { type Ask, SCOPE, type Scope } from '../context.js';

type Outcome = sdk.Result | Promise<sdk.Result>;
export type Pending = { ask: Ask; question: sdk.Request; settle(answer: unknown): void };
type McpReq = sdk.ServerContext['mcpReq'];

const LOG = 'notifications/message';
const MAX_HELD = 1000;
/** The calls that wait for a retry, the oldest first. */
export const held = new Map<string, Call>();

export class Call implements Scope {
  readonly server: sdk.Server;
  readonly ctx: sdk.ServerContext;
  /** As JSON, because the handler may change its arguments. */
  readonly request: string;
  readonly failures: { error: Error; code: unknown; requiredCapabilities: object | undefined }[] = [];
  capabilities: Record<string, Record<string, object> | undefined> | undefined;
  outcome: Outcome | undefined;
  protected readonly pending = new Map<Ask, Pending>();
  protected sentByName = new Map<string, Pending>();
  protected respond: ((response: Outcome) => void) | undefined;
  protected round: McpReq;
  private readonly controller = new AbortController();

  constructor(server: sdk.Server, { method, params }: sdk.Request, first: sdk.ServerContext) {
    this.server = server;
    this.request = JSON.stringify([method, Object.assign({}, params, { _meta: undefined })]);
    this.round = first.mcpReq;
    this.capabilities = Object(first.mcpReq.envelope)[sdk.CLIENT_CAPABILITIES_META_KEY];
    const log: McpReq['log'] = (level, data, logger) => this.notify({ method: LOG, params: { level, data, logger } });
    const mcpReq = Object.assign({}, first.mcpReq, { log, notify: this.notify.bind(this) });
    for (const own of [mcpReq, mcpReq.elicitInput, mcpReq.requestSampling, mcpReq.send]) Object(own)[SCOPE] = this;
    // Every call pays for this. Spreads and `Reflect.set` are slow, and so is making a signal, which few handlers read.
    const get = (own: McpReq, name: keyof McpReq): unknown => (name === 'signal' ? this.controller.signal : own[name]);
    this.ctx = Object.assign({}, first, { mcpReq: new Proxy<McpReq>(mcpReq, { get }) });
  }

  /** Starts a round with the answers that it brings, and resolves with its response. The rest is asked again. */
  open(round: McpReq): Promise<sdk.Result> {
    this.round = round;
    for (const [name, answer] of Object.entries(round.inputResponses ?? {})) this.sentByName.get(name)?.settle(answer);
    if (this.pending.size > 0) this.sendSoon();
    return new Promise((respond) => {
      if (this.outcome) return respond(this.outcome);
      this.respond = respond;
      round.signal.onabort = () => this.abandon(round.signal.reason);
    });
  }

  ask(ask: Ask, carry: Carry = (question) => this.carry(ask, question)): Promise<unknown> {
    const [name, feature] = ask.needs;
    const declared = this.capabilities?.[name];
    // A client that names no elicitation mode supports forms.
    const isMissing = !declared || (feature && !declared[feature] && (feature !== 'form' || declared['url']));
    const requiredCapabilities = isMissing ? { [name]: feature ? { [feature]: {} } : {} } : undefined;
    const refuse: Carry = () => Promise.reject(new sdk.ProtocolError(sdk.METHOD_NOT_FOUND, 'Method not found'));
    const answer = askAsBefore(this.server, this.capabilities ?? {}, ask, isMissing ? refuse : carry);
    answer.catch((error: sdk.SdkError) => this.failures.push({ error, code: error.code, requiredCapabilities }));
    return answer.finally(() => this.pending.delete(ask));
  }

  carry(ask: Ask, { method, params }: sdk.Request): Promise<sdk.Result> {
    const question = { method, params: { ...params, elicitationId: undefined } };
    this.sendSoon();
    return new Promise((settle) => this.pending.set(ask, { ask, question, settle }));
  }

  /** Runs the handler. If it ends between two rounds, its outcome waits for the next. */
  run(handle: () => Promise<sdk.Result>): Promise<sdk.Result> {
    const response = this.open(this.round);
    const outcome = this.withMissingCapability(handle());
    const finish = (): void => this.endRound((this.outcome ??= outcome));
    outcome.then(finish, finish);
    return response;
  }

  abandon(reason: unknown): void {
    this.controller.abort(reason);
    this.sendSoon();
  }

  /** Waits a moment, so that questions which start together share a round. */
  protected sendSoon(): void {
    setImmediate(() => {
      const { aborted, reason } = this.controller.signal;
      const failure = () => Promise.reject(reason instanceof sdk.SdkError ? reason : noAnswer('The call has ended'));
      if (aborted || this.outcome) this.pending.forEach(({ settle }) => settle(failure()));
      else if (this.respond && this.pending.size > 0) this.send();
    });
  }

  protected send(): void {
    this.sentByName = new Map();
    for (const pending of this.pending.values()) {
      const { key } = pending.ask;
      this.sentByName.set(this.sentByName.has(key) ? `${key}_${this.sentByName.size + 1}` : key, pending);
    }
    const inputRequests = Object.fromEntries([...this.sentByName].map(([name, { question }]) => [name, question]));
    this.endRound({ resultType: 'input_required', inputRequests, requestState: this.suspend() });
  }

  protected suspend(): string {
    const token = `held.${randomUUID()}`;
    const [oldest] = held.set(token, this);
    if (oldest && held.size > MAX_HELD && held.delete(oldest[0])) oldest[1].abandon(noAnswer('Too many calls wait'));
    return token;
  }

  endRound(response: Outcome): void {
    this.respond?.(response);
    this.respond = undefined;
    // Over HTTP the signal also fires after the response. A listener left on it would delay collecting the call.
    this.round.signal.onabort = null;
  }

  /** Progress and log messages belong to a request, so between rounds there is nowhere to send them. */
  protected async notify({ method, params = {} }: sdk.Notification): Promise<void> {
    const round = this.respond && this.round;
    const { level, data, logger, progressToken: given } = Object(params);
    if (method === LOG) return round?.log(level, data, logger);
    if (method !== 'notifications/progress') return this.round.notify({ method, params });
    const progressToken = given === this.ctx.mcpReq._meta?.progressToken ? round?._meta?.progressToken : given;
    if (progressToken !== undefined) await round?.notify({ method, params: { ...params, progressToken } });
  }

  /** Gives -32021 when the handler let a missing capability's error out. McpServer has made a result of that. */
  private async withMissingCapability(outcome: Promise<sdk.Result>): Promise<sdk.Result> {
    const textOf = ({ isError, content }: Partial<sdk.CallToolResult>) => isError && Object(content?.[0]).text;
    const said = await outcome.then(textOf, (error?: Error) => error?.message);
    const requiredCapabilities = this.failures.find(({ error }) => error.message === said)?.requiredCapabilities;
    if (requiredCapabilities) throw new sdk.MissingRequiredClientCapabilityError({ requiredCapabilities }, said);
    return outcome;
  }
}
