// The second parameter of a handler: `extra` in SDK 1, `ctx` in SDK 2.

/** Each field of SDK 1's `extra` that moved, with its group and its name there. */
export const MOVED_FIELDS = new Map<string | undefined, readonly ['mcpReq' | 'http', string]>([
  ['signal', ['mcpReq', 'signal']],
  ['requestId', ['mcpReq', 'id']],
  ['_meta', ['mcpReq', '_meta']],
  ['sendRequest', ['mcpReq', 'send']],
  ['sendNotification', ['mcpReq', 'notify']],
  ['authInfo', ['http', 'authInfo']],
  ['requestInfo', ['http', 'req']],
  ['closeSSEStream', ['http', 'closeSSE']],
  ['closeStandaloneSSEStream', ['http', 'closeStandaloneSSE']],
]);
