// On 2026-07-28 a client describes itself in each request, and the SDK's getters stay empty on stdio.
import { CLIENT_CAPABILITIES_META_KEY, CLIENT_INFO_META_KEY } from '@modelcontextprotocol/server';
import type { ClientCapabilities, Implementation, Server } from '@modelcontextprotocol/server';
import { envelopes, isModern, lowLevel, scopeOf } from './context.js';
import type { Having, ResultOf, ServerWith } from './context.js';

function declared<Value>(server: Server, key: string): Value | undefined {
  const scope = scopeOf(server);
  const ofRequest = scope?.server === server ? scope.ctx?.mcpReq.envelope : undefined;
  const envelope = (ofRequest ?? envelopes.get(server)) as Record<string, Value> | undefined;
  return envelope?.[key];
}

/** `getClientCapabilities()` for clients of either era. */
export function clientCapabilities<Via extends Having<'getClientCapabilities'>>(
  via: Via,
): ResultOf<Via['getClientCapabilities']>;
export function clientCapabilities(via: ServerWith<'getClientCapabilities'>): ClientCapabilities | undefined;
export function clientCapabilities(via: ServerWith<'getClientCapabilities'>): ClientCapabilities | undefined {
  const server = lowLevel(via);
  if (!isModern(server)) return server.getClientCapabilities();
  const capabilities =
    declared<ClientCapabilities>(server, CLIENT_CAPABILITIES_META_KEY) ?? server.getClientCapabilities();
  const elicitation = capabilities?.elicitation;
  // A client that names no mode supports forms.
  const namesNoMode = elicitation && !elicitation.form && !elicitation.url;
  return namesNoMode ? { ...capabilities, elicitation: Object.assign({ form: {} }, elicitation) } : capabilities;
}

/** `getClientVersion()` for clients of either era. */
export function clientVersion<Via extends Having<'getClientVersion'>>(via: Via): ResultOf<Via['getClientVersion']>;
export function clientVersion(via: ServerWith<'getClientVersion'>): Implementation | undefined;
export function clientVersion(via: ServerWith<'getClientVersion'>): Implementation | undefined {
  const server = lowLevel(via);
  const info = isModern(server) ? declared<Implementation>(server, CLIENT_INFO_META_KEY) : undefined;
  return info ?? server.getClientVersion();
}
