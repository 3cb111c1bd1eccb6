// SDK 1's `ErrorCode`. SDK 2's `ProtocolErrorCode` lacks the first two.
const NUMBERS = {
  ConnectionClosed: -32000,
  RequestTimeout: -32001,
  ParseError: -32700,
  InvalidRequest: -32600,
  MethodNotFound: -32601,
  InvalidParams: -32602,
  InternalError: -32603,
  UrlElicitationRequired: -32042,
};

const NAMES: Record<number, string> = Object.fromEntries(Object.entries(NUMBERS).map(([name, code]) => [code, name]));

export type ErrorCode = number;

/** Like the enum, it also gives the name of a number. */
export const ErrorCode = { ...NUMBERS, ...NAMES } as Readonly<typeof NUMBERS & typeof NAMES>;
