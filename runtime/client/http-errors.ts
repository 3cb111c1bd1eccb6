// SDK 1 raised each failure of Streamable HTTP as one class, whose code was the status.
import type { Transport } from '@modelcontextprotocol/client';

const PREFIX = 'Streamable HTTP error: ';
/** Shared by the copies of this file in a workspace. */
const MARK = Symbol.for('mcp-runtime.StreamableHTTPError');
const STATUSES: Record<string, number> = { InsufficientScopeError: 403, CLIENT_HTTP_UNEXPECTED_CONTENT: -1 };

export class StreamableHTTPError extends Error {
  readonly code: number | undefined;

  constructor(code: number | undefined, message: string | undefined) {
    super(`${PREFIX}${message}`);
    this.code = code;
    Object.defineProperty(this, MARK, { value: true });
  }
}

Object.defineProperty(StreamableHTTPError, Symbol.hasInstance, {
  value(this: object, error: unknown): boolean {
    if (this !== StreamableHTTPError) return Function.prototype[Symbol.hasInstance].call(this, error);
    // It may come from a client that a library's caller made.
    restoreHttpError(error);
    return error instanceof Error && MARK in error;
  },
});

/** Makes an HTTP failure a `StreamableHTTPError`, in place. It stays of its SDK 2 class as well. */
export function restoreHttpError(error: unknown): void {
  if (!(error instanceof Error) || MARK in error) return;
  const { name, code, status } = error as Error & { code?: unknown; status?: number };
  const number = name === 'SdkHttpError' ? status : (STATUSES[name] ?? STATUSES[String(code)]);
  if (number === undefined) return;
  Object.assign(error, { name: 'Error', code: number, message: PREFIX + error.message });
  Object.defineProperty(error, MARK, { value: true });
}

/** Has a Streamable HTTP transport fail with `StreamableHTTPError`s. Any other is left as it is. */
export function withSdk1HttpErrors<Wrapped extends Transport>(transport: Wrapped): Wrapped {
  if (transport.hasPerRequestStream !== true) return transport;
  // The transport hands each error to `onerror` before it throws it.
  const restoring = (listener: Transport['onerror']) => (error: Error) => {
    restoreHttpError(error);
    listener?.(error);
  };
  let onerror = restoring(transport.onerror);
  return Object.defineProperty(transport, 'onerror', {
    configurable: true,
    get: () => onerror,
    set: (listener) => (onerror = restoring(listener)),
  });
}
