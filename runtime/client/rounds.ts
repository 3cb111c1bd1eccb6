import { DEFAULT_REQUEST_TIMEOUT_MSEC, SdkError, SdkErrorCode } from '@modelcontextprotocol/client';
import type { Client, Progress, RequestOptions } from '@modelcontextprotocol/client';
import { liftRoundLimit, optionsOf } from './sdk-internals.js';
import { aroundRequests } from './hooks.js';

const QUESTIONS = ['elicitation/create', 'sampling/createMessage', 'roots/list'] as const;
/** The SDK reports each round as progress of its own. */
const ROUND_REPORT = /^Fulfilling input required by '.+' \(round \d+\)$/;

/** Questions inside a result get what requests from the server got: the fallback handler, and no limit in number. */
export function answerEveryRound(client: Client): void {
  if (optionsOf(client).inputRequired?.maxRounds === undefined) liftRoundLimit(client);
  aroundRequests(client, (send, request, options) => {
    if (client.fallbackRequestHandler && client.getProtocolEra() === 'modern') QUESTIONS.forEach(passToFallback);
    return send(request, options);
  });

  function passToFallback(method: (typeof QUESTIONS)[number]): void {
    try {
      client.assertCanSetRequestHandler(method);
      client.setRequestHandler(method, (request, context) => {
        return client.fallbackRequestHandler?.({ jsonrpc: '2.0', id: context.mcpReq.id, ...request }, context) as never;
      });
    } catch {
      // The client has a handler for it already, or does not declare the capability.
    }
  }
}

/** Makes the rounds of a 2026-07-28 request feel like one call: one timeout, and only the server's progress. */
export function acrossRounds(
  options: RequestOptions | undefined,
  send: (options: RequestOptions | undefined) => Promise<unknown>,
): Promise<unknown> {
  const { timeout = DEFAULT_REQUEST_TIMEOUT_MSEC, signal, onprogress, resetTimeoutOnProgress } = options ?? {};
  if (signal?.aborted) return send(options);
  const call = new AbortController();
  const timeOut = (): void => call.abort(new SdkError(SdkErrorCode.RequestTimeout, 'Request timed out', { timeout }));
  const cancel = (): void => call.abort(signal?.reason);
  let timer = setTimeout(timeOut, timeout);
  signal?.addEventListener('abort', cancel);

  const report = (progress: Progress): void => {
    if (ROUND_REPORT.test(progress.message ?? '')) return;
    if (resetTimeoutOnProgress) {
      clearTimeout(timer);
      timer = setTimeout(timeOut, timeout);
    }
    onprogress?.(progress);
  };

  return new Promise((resolve, reject) => {
    // The SDK would first wait for a handler that is still asking the user.
    call.signal.addEventListener('abort', () => {
      const { reason } = call.signal;
      reject(reason instanceof SdkError ? reason : new SdkError(SdkErrorCode.RequestTimeout, String(reason)));
    });
    send({ ...options, signal: call.signal, ...(onprogress && { onprogress: report }) }).then(resolve, reject);
  }).finally(() => {
    clearTimeout(timer);
    signal?.removeEventListener('abort', cancel);
  });
}
