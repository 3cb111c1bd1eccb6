// For a transport's listener that learns about the client from `initialize`, which 2026-07-28 never sends.
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  PROTOCOL_VERSION_META_KEY,
} from '@modelcontextprotocol/server';
import type { JSONRPCMessage, MessageExtraInfo } from '@modelcontextprotocol/server';

type Listener = (message: JSONRPCMessage, extra?: MessageExtraInfo) => void;

const STAND_IN_ID = 'mcp-runtime/initialize';

/** Before the first 2026-07-28 request, gives the listener an `initialize` with what that request says of its client. */
export function withInitializeStandIn(listener: Listener): Listener {
  let hasSeenClient = false;
  return function (this: unknown, message, extra) {
    // An older client may still follow `server/discover` with an `initialize` of its own.
    const meta = 'method' in message && message.method !== 'server/discover' ? message.params?._meta : undefined;
    if (!hasSeenClient && meta?.[PROTOCOL_VERSION_META_KEY]) {
      const params = {
        protocolVersion: meta[PROTOCOL_VERSION_META_KEY],
        capabilities: meta[CLIENT_CAPABILITIES_META_KEY] ?? {},
        clientInfo: meta[CLIENT_INFO_META_KEY] ?? { name: '', version: '' },
      };
      listener.call(this, { jsonrpc: '2.0', id: STAND_IN_ID, method: 'initialize', params }, extra);
      // Only now, so that a listener which throws at this client goes on turning it away.
      hasSeenClient = true;
    }
    return listener.call(this, message, extra);
  };
}

/** For the listener that messages are passed on to, which may be the server's. */
export function withRealMessagesOnly<Next extends Listener | undefined>(next: Next): Next {
  const filtered: Listener = function (this: unknown, message, extra) {
    if (!('id' in message) || message.id !== STAND_IN_ID) return next?.call(this, message, extra);
  };
  return (next && filtered) as Next;
}
