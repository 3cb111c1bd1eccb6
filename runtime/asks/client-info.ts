// On 2026-07-28 a client describes itself in each request, and the SDK's getters stay empty on stdio.
import { CLIENT_CAPABILITIES_META_KEY, CLIENT_INFO_META_KEY } from '@modelcontextprotocol/server';
import type { ClientCapabilities, Implementation, McpServer, Server } from '@modelcontextprotocol/server';
import { envelopes, isModern, lowLevel, scopeOf } from '../context.js';

type Getter<Name extends string> = Partial<Record<Name, (() => unknown) | undefined>>;
type Got<Method extends (() => unknown) | undefined> = ReturnType<NonNullable<Method>>;
type With<Name extends keyof Server> = Pick<Server, Name> | { server: Pick<Server, Name> };

const unknownTo = new WeakSet<Server>();

/** For a route with no sessions, whose servers never knew their client. So they cannot ask it either. */
export function withUnknownClient<Wrapped extends McpServer | Server>(wrapped: Wrapped): Wrapped {
  const server = lowLevel(wrapped);
  unknownTo.add(Object.assign(server, { getClientCapabilities: () => undefined, getClientVersion: () => undefined }));
  return wrapped;
}

function declared<Value>(server: Server, key: string): Value | undefined {
  if (unknownTo.has(server)) return undefined;
  return Reflect.get(scopeOf(server)?.ctx?.mcpReq.envelope ?? envelopes.get(server) ?? {}, key);
}

/** `getClientCapabilities()` for clients of either era. */
export function clientCapabilities<Via extends Getter<'getClientCapabilities'>>(
  via: Via,
): Got<Via['getClientCapabilities']>;
export function clientCapabilities(via: With<'getClientCapabilities'>): ClientCapabilities | undefined;
export function clientCapabilities(via: object): ClientCapabilities | undefined {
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
export function clientVersion<Via extends Getter<'getClientVersion'>>(via: Via): Got<Via['getClientVersion']>;
export function clientVersion(via: With<'getClientVersion'>): Implementation | undefined;
export function clientVersion(via: object): Implementation | undefined {
  const server = lowLevel(via);
  const info = isModern(server) ? declared<Implementation>(server, CLIENT_INFO_META_KEY) : undefined;
  return info ?? server.getClientVersion();
}
