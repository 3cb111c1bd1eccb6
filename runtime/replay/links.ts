// 2026-07-28 has no UrlElicitationRequiredError. Its links are put to the client as questions instead.
import { CLIENT_CAPABILITIES_META_KEY, ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server';
import type * as sdk from '@modelcontextprotocol/server';
import { lowLevel, SCOPE } from '../context.js';
import { internals } from '../sdk-internals.js';
import { GRACE_MS, ReplayCall } from './replay-call.js';

type Handler = (request: unknown, ctx: sdk.ServerContext) => Promise<sdk.Result>;

/** Lets the handlers of a server that has input rounds throw `UrlElicitationRequiredError` at 2026-07-28 clients. */
export function withLinkQuestions<Wrapped extends sdk.McpServer | sdk.Server>(wrapped: Wrapped): Wrapped {
  // A test's fake server receives no requests.
  if (!lowLevel(wrapped).getCapabilities?.()) return wrapped;
  // The SDK replaces the error before any middleware sees its links, so this wraps the method that does.
  const server = internals(lowLevel(wrapped), '_invokeInputRequiredCapableHandler');
  const invoke = server._invokeInputRequiredCapableHandler.bind(server);
  server._invokeInputRequiredCapableHandler = (method, handler, request, ctx) => {
    const call: unknown = Reflect.get((ctx as sdk.ServerContext).mcpReq, SCOPE);
    if (!(call instanceof ReplayCall)) return invoke(method, handler, request, ctx);
    const catching: Handler = async (...args) => {
      try {
        return await (handler as Handler)(...args);
      } catch (error) {
        return toQuestions(call, error);
      }
    };
    return invoke(method, catching, request, ctx);
  };
  return wrapped;
}

function toQuestions(call: ReplayCall, error: unknown): sdk.Result {
  if (!(error instanceof ProtocolError && error.code === ProtocolErrorCode.UrlElicitationRequired)) throw error;
  const { elicitations = [] } = (error.data ?? {}) as { elicitations?: sdk.ElicitRequestURLParams[] };
  const steps = elicitations.map(({ message, url }) => `${message} (${url})`).join(', ');
  const links = `${error.message}: ${steps}. Send the request again once that is done.`;
  const declared = Reflect.get(call.ctx.mcpReq.envelope ?? {}, CLIENT_CAPABILITIES_META_KEY) as sdk.ClientCapabilities;
  const canAsk = elicitations.length > 0 && declared.elicitation?.url;
  const followsLinks = call.earlier?.asked.length === 0;
  if (!canAsk || followsLinks) throw new ProtocolError(ProtocolErrorCode.InternalError, links);

  const questions = elicitations.map((link, index) => {
    const params = { ...link, mode: 'url', elicitationId: undefined };
    return [`link_${index + 1}`, { method: 'elicitation/create', params }];
  });
  // The client retries by itself, where the error left that to the user. Only a handler that did nothing may run again.
  const runAgain = call.journal?.entries.size === 0 && !call.journal.mustHold;
  const requestState = call.sealed({ links, runAgain }, Date.now() + GRACE_MS);
  return { resultType: 'input_required', inputRequests: Object.fromEntries(questions), requestState };
}
