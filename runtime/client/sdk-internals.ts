// All that the client's helpers use of what the SDK keeps private. Keep @modelcontextprotocol/client on ~2.6.
import type { Client, ClientOptions } from '@modelcontextprotocol/client';

const MEMBERS = [
  '_options',
  '_inputRequiredDriverConfig',
  '_enforceStrictCapabilities',
  '_outboundMetaEnvelope',
  '_getRequestHandler',
];
const FROM_SIGN_IN = Symbol.for('mcp.authSeamEscape');

export function optionsOf(client: Client): ClientOptions {
  return checked(client)['_options'] ?? {};
}

export function liftRoundLimit(client: Client): void {
  checked(client)['_inputRequiredDriverConfig'].maxRounds = Infinity;
}

/** SDK 2 answers with an empty list, unasked, for a server that does not advertise the capability. */
export function requestUnadvertisedLists(client: Client): void {
  checked(client)['_enforceStrictCapabilities'] = true;
}

/** What the client says of itself in each 2026-07-28 request. */
export function envelopeOf(client: Client): ReturnType<Client['_outboundMetaEnvelope']> {
  return checked(client)['_outboundMetaEnvelope']();
}

export function handlerFor(client: Client, method: string): ReturnType<Client['_getRequestHandler']> {
  return checked(client)['_getRequestHandler'](method);
}

/** Whether a transport's error comes from its auth provider's flow. */
export function isFromSignIn(error: unknown): boolean {
  return error instanceof Error && (FROM_SIGN_IN in error || error.name === 'UnauthorizedError');
}

/** The first use, as a client is made or connects, checks them all, so that none is missed in the middle of a call. */
function checked(client: Client): Client {
  const member = MEMBERS.find((name) => !(name in client));
  if (!member) return client;
  throw new Error(
    `mcp-runtime needs Client's ${member}, which this version of @modelcontextprotocol/client lacks. ` +
      'Install ~2.6, or run the latest mcp-migrate to update mcp-runtime.',
  );
}
