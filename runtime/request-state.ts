// `requestState` passes through the client, so it is encrypted, expires, fits one request and caller, and counts once.
import { Buffer } from 'node:buffer';
import { createCipheriv, createDecipheriv, createHash, createHmac, randomBytes } from 'node:crypto';
import { env } from 'node:process';
import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server';
import type { ServerContext } from '@modelcontextprotocol/server';

const PREFIX = 'rounds1.';
const SALT_BYTES = 16;
const TAG_BYTES = 16;
const MAX_USED_STATES = 100_000;

/** Digests of what a state was issued for. */
export interface Binding {
  request: string;
  caller: string;
}

interface Sealed<Content> extends Binding {
  issuedAt: number;
  expiresAt: number;
  content: Content;
}

/** Records `id` until `expiresAt` (milliseconds since 1970), atomically. True if it was not recorded before. */
export type ClaimState = (id: string, expiresAt: number) => boolean | Promise<boolean>;

const callerHeaders = new Set<string>();
const used = new Map<string, { issuedAt: number; expiresAt: number }>();
let forgottenUpTo = 0;
let claimShared: ClaimState | undefined;
let randomKey: string | undefined;

/** Makes replicas accept a state once between them, not once each. */
export function shareUsedStates(claim: ClaimState): void {
  claimShared = claim;
}

/** Names request headers that tell callers apart, such as an API key or a tenant. */
export function bindCallerHeaders(names: readonly string[]): void {
  for (const name of names) callerHeaders.add(name.toLowerCase());
}

/** The keys in MCP_REQUEST_STATE_KEY. The first encrypts, and all of them decrypt. */
export function configuredKeys(): string[] {
  const keys = (env['MCP_REQUEST_STATE_KEY'] ?? '').split(',').map((key) => key.trim());
  if (keys.some((key) => key && (key.length < 32 || new Set(key).size < 8))) {
    throw new Error(
      'MCP_REQUEST_STATE_KEY is too weak: each key needs 32 or more random characters. Try `openssl rand -base64 32`.',
    );
  }
  return keys.filter(Boolean);
}

export function warnIfKeyIsRandom(): void {
  if (configuredKeys().length > 0) return;
  console.error(
    'MCP_REQUEST_STATE_KEY is not set, so a request that asks for input cannot continue on another replica or after a restart.',
  );
}

function keys(): [string, ...string[]] {
  const [first, ...older] = configuredKeys();
  return [first ?? (randomKey ??= randomBytes(32).toString('hex')), ...older];
}

/** A hash of JSON data that ignores the order of its keys. */
export function digest(value: unknown): string {
  const json = JSON.stringify(value, (_key, part: unknown) => {
    if (typeof part !== 'object' || part === null || Array.isArray(part)) return part;
    return Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)));
  });
  return createHash('sha256').update(json).digest('base64url');
}

function callerOf({ http }: ServerContext): unknown {
  const { token, extra } = http?.authInfo ?? {};
  // Never `clientId`, which all users of one application share.
  const identity = extra?.['iss'] && extra['sub'] ? [extra['iss'], extra['sub']] : token;
  const names = new Set(identity ? callerHeaders : [...callerHeaders, 'authorization', 'cookie']);
  // A verified user stays the same when their token is refreshed.
  if (Array.isArray(identity)) names.delete('authorization');
  const headers = [...names].map((name) => [name, http?.req?.headers.get(name) ?? undefined]);
  const url = http?.req && new URL(http.req.url);
  return [identity, Object.fromEntries(headers), url?.pathname, url?.search];
}

export function bindingOf(params: object, ctx: ServerContext): Binding {
  return { request: digest([ctx.mcpReq.method, { ...params, _meta: undefined }]), caller: digest(callerOf(ctx)) };
}

/** False for a state that one of the server's own handlers made. */
export function isSealed(state: unknown): state is string {
  return typeof state === 'string' && state.startsWith(PREFIX);
}

/** Each state has a key of its own, so one secret can seal any number of them. */
function cipherKey(secret: string, salt: Buffer): [key: Buffer, iv: Buffer] {
  const bytes = createHmac('sha512', secret).update(PREFIX).update(salt).digest();
  return [bytes.subarray(0, 32), bytes.subarray(32, 44)];
}

export function seal(content: unknown, binding: Binding, expiresAt: number): { id: string; state: string } {
  const sealed: Sealed<unknown> = { ...binding, issuedAt: Date.now(), expiresAt, content };
  const salt = randomBytes(SALT_BYTES);
  const cipher = createCipheriv('aes-256-gcm', ...cipherKey(keys()[0], salt));
  const bytes = Buffer.concat([salt, cipher.update(JSON.stringify(sealed)), cipher.final(), cipher.getAuthTag()]);
  return { id: salt.toString('hex'), state: PREFIX + bytes.toString('base64url') };
}

function decrypt(bytes: Buffer): string | undefined {
  for (const secret of keys()) {
    try {
      const [key, iv] = cipherKey(secret, bytes.subarray(0, SALT_BYTES));
      const decipher = createDecipheriv('aes-256-gcm', key, iv, { authTagLength: TAG_BYTES });
      decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
      return Buffer.concat([decipher.update(bytes.subarray(SALT_BYTES, -TAG_BYTES)), decipher.final()]).toString();
    } catch {
      // An older key may fit.
    }
  }
  return undefined;
}

export function refusal(cause: string): ProtocolError {
  const message = `Invalid requestState: ${cause}. Send the request again without it.`;
  return new ProtocolError(ProtocolErrorCode.InvalidParams, message, { reason: 'invalid_request_state' });
}

/** Checks a state and uses it up. */
export async function redeem<Content>(state: string, binding: Binding): Promise<{ id: string; content: Content }> {
  const bytes = Buffer.from(state.slice(PREFIX.length), 'base64url');
  const json = state === PREFIX + bytes.toString('base64url') && decrypt(bytes);
  if (!json) throw refusal('it was altered, or comes from a process with another MCP_REQUEST_STATE_KEY');

  const sealed = JSON.parse(json) as Sealed<Content>;
  if (sealed.caller !== binding.caller) throw refusal('it was issued to another caller');
  if (sealed.request !== binding.request) throw refusal('it was issued for another request or other arguments');
  if (sealed.expiresAt <= Date.now() || sealed.issuedAt <= forgottenUpTo) throw refusal('it has expired');

  const id = bytes.toString('hex', 0, SALT_BYTES);
  const isFirstUse = claimHere(id, sealed) && (await claimEverywhere(id, sealed.expiresAt));
  if (!isFirstUse) throw refusal('it has already been used');
  return { id, content: sealed.content };
}

async function claimEverywhere(id: string, expiresAt: number): Promise<boolean> {
  try {
    return !claimShared || (await claimShared(id, expiresAt));
  } catch (error) {
    console.error('The shared record of used states failed:', error);
    throw new ProtocolError(
      ProtocolErrorCode.InternalError,
      'The server could not check whether requestState was used.',
    );
  }
}

function claimHere(id: string, { issuedAt, expiresAt }: Sealed<unknown>): boolean {
  if (used.has(id)) return false;
  for (const [oldId, old] of used) {
    const isLive = old.expiresAt > Date.now();
    if (isLive && used.size < MAX_USED_STATES) break;
    // What the record has no room for is refused by its age.
    if (isLive) forgottenUpTo = Math.max(forgottenUpTo, old.issuedAt);
    used.delete(oldId);
  }
  used.set(id, { issuedAt, expiresAt });
  return true;
}
