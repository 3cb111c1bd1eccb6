// Gives SDK 2's errors the shape that SDK 1's had. Each is changed in place, since one error can reach several places.

type ProtocolErrorClass = new (code: number, message: string) => Error;
type CodedError = Error & { code?: unknown };

/** SDK 1 raised these two as `McpError`s. */
const NUMBERS: Record<string, number> = { CONNECTION_CLOSED: -32000, REQUEST_TIMEOUT: -32001 };

/** The name was `McpError`, and the message began with the number. */
export function restoreMessage(error: unknown): void {
  if (!(error instanceof Error) || !/^(Protocol|Sdk)Error$/.test(error.name)) return;
  const { code } = error as CodedError;
  const number = typeof code === 'number' ? code : NUMBERS[String(code)];
  if (number !== undefined)
    Object.assign(error, { name: 'McpError', message: `MCP error ${number}: ${error.message}` });
}

/** The message too, and a timeout or a closed connection gets its number and its class. */
export function restoreError(error: unknown, ProtocolError: ProtocolErrorClass): void {
  restoreMessage(error);
  const number = error instanceof Error && error.name === 'McpError' && NUMBERS[String((error as CodedError).code)];
  if (!number) return;
  const model = new ProtocolError(number, '');
  Object.setPrototypeOf(Object.assign(error, { code: number }), ProtocolError.prototype);
  // A symbol on the error is what makes `instanceof` hold for the other SDK package's class too.
  for (const key of Object.getOwnPropertySymbols(model)) {
    Object.defineProperty(error, key, Object.getOwnPropertyDescriptor(model, key)!);
  }
}

/** The same class to `instanceof` and `extends`, whose instances have SDK 1's name and message. */
export function withSdk1Message<Class extends ProtocolErrorClass>(ProtocolError: Class): Class {
  return new Proxy(ProtocolError, {
    construct(target, args, newTarget) {
      const error: Error = Reflect.construct(target, args, newTarget);
      restoreMessage(error);
      return error;
    },
  });
}
