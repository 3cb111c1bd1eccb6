import { DEFAULT_REQUEST_TIMEOUT_MSEC, SdkError, SdkErrorCode } from '@modelcontextprotocol/client';
import type { Progress, RequestOptions } from '@modelcontextprotocol/client';
import type { SendRequest } from './hooks.js';

/** The SDK reports each round as progress of its own. */
const ROUND_REPORT = /^Fulfilling input required by '.+' \(round \d+\)$/;

/** Makes the rounds of a 2026-07-28 request feel like one call: one timeout, and only the server's progress. */
export function acrossRounds(options: RequestOptions | undefined, send: SendRequest): Promise<unknown> {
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
