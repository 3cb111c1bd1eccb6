// 2026-07-28 has no UrlElicitationRequiredError. Its links are put to the client as questions instead.
import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server';
import type { ElicitRequestURLParams, Result, Server, ServerContext } from '@modelcontextprotocol/server';
import { clientCapabilities } from './client-info.js';
import { isModern, scopes } from './context.js';
import type { Question } from './context.js';
import { Exchange, GRACE_MS } from './exchange.js';

type Handler = (request: unknown, ctx: ServerContext) => Promise<Result>;
type Invoke = (method: string, handler: Handler, request: unknown, ctx: ServerContext) => Promise<Result>;

/** The SDK replaces the error before any middleware sees its links, so this wraps the private method that does. */
export function askForLinksInstead(server: Server): void {
  const invoke = server['_invokeInputRequiredCapableHandler'] as Invoke | undefined;
  if (!invoke) return;
  const wrapped: Invoke = (method, handler, request, ctx) => {
    const catching: Handler = async (...args) => {
      try {
        return await handler(...args);
      } catch (error) {
        return toQuestions(error);
      }
    };
    return invoke.call(server, method, isModern(server) ? catching : handler, request, ctx);
  };
  server['_invokeInputRequiredCapableHandler'] = wrapped;
}

export function linksAccepted({ mcpReq }: ServerContext): boolean {
  const answers = Object.values(mcpReq.inputResponses ?? {}) as { action?: unknown }[];
  return answers.length > 0 && answers.every(({ action }) => action === 'accept');
}

function toQuestions(error: unknown): Result {
  const exchange = scopes.getStore();
  const needsLinks = error instanceof ProtocolError && error.code === ProtocolErrorCode.UrlElicitationRequired;
  if (!needsLinks || !(exchange instanceof Exchange)) throw error;

  const { elicitations = [] } = (error.data ?? {}) as { elicitations?: ElicitRequestURLParams[] };
  const steps = elicitations.map(({ message, url }) => `${message} (${url})`).join(', ');
  const links = `${error.message}: ${steps}. Send the request again once that is done.`;
  const canAsk = elicitations.length > 0 && clientCapabilities(exchange.server)?.elicitation?.url;
  if (!canAsk || exchange.followsLinks) throw new ProtocolError(ProtocolErrorCode.InternalError, links);

  const questions: Record<string, Question> = {};
  for (const [index, link] of elicitations.entries()) {
    const params = { ...link, mode: 'url', elicitationId: undefined };
    questions[`link_${index + 1}`] = { method: 'elicitation/create', params };
  }
  // The client retries by itself, where the error left that to the user. Only a handler that did nothing may run again.
  const runAgain = exchange.journal?.entries.size === 0 && !exchange.journal.obstacle;
  return exchange.inputRequired(questions, { links, runAgain }, Date.now() + GRACE_MS);
}
