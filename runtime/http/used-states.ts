// Replicas that share a key must also share a record of the states they accepted, or one answer can count twice.
import { env } from 'node:process';
import { INTERNAL_ERROR, ProtocolError } from '@modelcontextprotocol/server';
import { configuredKeys } from '../replay/sealed-state.js';

/** Records `id` until `expiresAt` (milliseconds since 1970), atomically. True if it was not recorded before. */
export type ClaimState = (id: string, expiresAt: number) => boolean | Promise<boolean>;

let claimShared: ClaimState | undefined;

/** Makes replicas accept a state once between them, not once each. Call it before the route is mounted. */
export function shareUsedStates(claim: ClaimState): void {
  claimShared = claim;
}

/** Checks the key as an HTTP server starts: warns if there is none, and throws if it is weak or could allow reuse. */
export function warnIfKeyIsRandom(): void {
  if (configuredKeys().length > 0) return assertSingleUse();
  console.error(
    'MCP_REQUEST_STATE_KEY is not set, so a request that asks for input cannot continue on another replica or after a restart.',
  );
}

function assertSingleUse(): void {
  if (claimShared || env['MCP_REQUEST_STATE_ALLOW_REUSE'] === '1' || configuredKeys().length === 0) return;
  throw new Error(
    'MCP_REQUEST_STATE_KEY is set, but no record of used states is shared, so one confirmation could run twice: ' +
      'on another replica, or after a restart. Call shareUsedStates() before the route is mounted, ' +
      'or accept that with MCP_REQUEST_STATE_ALLOW_REUSE=1.',
  );
}

export async function claimEverywhere(id: string, expiresAt: number): Promise<boolean> {
  assertSingleUse();
  try {
    return !claimShared || (await claimShared(id, expiresAt));
  } catch (error) {
    console.error('The shared record of used states failed:', error);
    throw new ProtocolError(INTERNAL_ERROR, 'The server could not check whether requestState was used.');
  }
}
