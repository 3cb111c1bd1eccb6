// `requestState` passes through the client, so it is encrypted, expires, fits one request and caller, and counts once.
import { Buffer } from 'node:buffer';
import { createCipheriv, createDecipheriv, createHash, createHmac, randomBytes } from 'node:crypto';
import { env } from 'node:process';
import { refusal } from '../hold/held-rounds.js';

const PREFIX = 'rounds1.';
const SALT_BYTES = 16;
const TAG_BYTES = 16;
const MAX_USED_STATES = 100_000;

/** Digests of what a state is for. It is issued to the first of `callers`, and accepted from any. */
export type Binding = { request: string; callers: string[] };
type Sealed<Content> = { request: string; caller: string; issuedAt: number; expiresAt: number; content: Content };

const used = new Map<string, { issuedAt: number; expiresAt: number }>();
let forgottenUpTo = 0;
let randomKey: string | undefined;

/** The keys in MCP_REQUEST_STATE_KEY. The first encrypts, and all of them decrypt. */
export function configuredKeys(): string[] {
  const keys = (env['MCP_REQUEST_STATE_KEY'] ?? '').split(',').map((key) => key.trim());
  if (keys.some((key) => key && (key.length < 32 || new Set(key).size < 8))) {
    throw new Error('MCP_REQUEST_STATE_KEY is too weak: each key needs 32 or more random characters.');
  }
  return keys.filter(Boolean);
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

/** False for a state that one of the server's own handlers made. */
export function isSealed(state: unknown): state is string {
  return typeof state === 'string' && state.startsWith(PREFIX);
}

/** Each state has a key of its own, so one secret can seal any number of them. */
function cipherKey(secret: string, salt: Buffer): [key: Buffer, iv: Buffer] {
  const bytes = createHmac('sha512', secret).update(PREFIX).update(salt).digest();
  return [bytes.subarray(0, 32), bytes.subarray(32, 44)];
}

export function seal(content: unknown, { request, callers: [caller] }: Binding, expiresAt: number): string {
  const json = JSON.stringify({ request, caller, issuedAt: Date.now(), expiresAt, content });
  const salt = randomBytes(SALT_BYTES);
  const cipher = createCipheriv('aes-256-gcm', ...cipherKey(keys()[0], salt));
  return PREFIX + Buffer.concat([salt, cipher.update(json), cipher.final(), cipher.getAuthTag()]).toString('base64url');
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

/** Checks a state and uses it up in this process. */
export function redeem<Content>(state: string, binding: Binding): Sealed<Content> & { id: string } {
  const bytes = Buffer.from(state.slice(PREFIX.length), 'base64url');
  const json = state === PREFIX + bytes.toString('base64url') && decrypt(bytes);
  if (!json) throw refusal('it was altered, or comes from a process with another MCP_REQUEST_STATE_KEY');

  const sealed = JSON.parse(json) as Sealed<Content>;
  if (!binding.callers.includes(sealed.caller)) throw refusal('it was issued to another caller');
  if (sealed.request !== binding.request) throw refusal('it was issued for another request or other arguments');
  if (sealed.expiresAt <= Date.now() || sealed.issuedAt <= forgottenUpTo) throw refusal('it has expired');
  const id = bytes.toString('hex', 0, SALT_BYTES);
  if (!claimHere(id, sealed)) throw refusal('it has already been used');
  return { ...sealed, id };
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
