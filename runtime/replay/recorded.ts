// The values of `once` as JSON, and back.
import { Buffer } from 'node:buffer';
import { Stats } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';

type Head = { url: string; redirected: boolean; status: number; statusText: string; headers: [string, string][] };

const BODY_LIMITS = { bytes: 8_000_000, ms: 5000 };

/** A copy as JSON data. Undefined for a value that would not come back the same, such as a class instance. */
export function toJson(value: unknown): unknown {
  try {
    const json: unknown = JSON.parse(JSON.stringify(encode(value)));
    return isDeepStrictEqual(decode(json), value) ? json : undefined;
  } catch {
    return undefined;
  }
}

/** undici has a class of its own. */
export function isResponse(value: unknown): value is Response {
  return Object(value)[Symbol.toStringTag] === 'Response' && !Object(value).body?.pipe;
}

/** Reads a copy of the body. Undefined if that fails, or the body may be endless. */
export async function encodeResponse(response: Response): Promise<unknown> {
  const { url, redirected, status, statusText } = response;
  if (response.bodyUsed || response.headers.get('content-type')?.includes('event-stream')) return undefined;
  const headers: Head['headers'] = [];
  response.headers.forEach((value, name) => headers.push([name, value]));
  const reader = response.clone().body?.getReader();
  const tooSlow = sleep(BODY_LIMITS.ms, undefined, { ref: false });
  const chunks: Uint8Array[] = [];
  for (let bytes = 0; reader;) {
    const chunk = await Promise.race([reader.read().catch(() => undefined), tooSlow]);
    if (chunk?.done) break;
    if (!chunk || (bytes += chunk.value.length) > BODY_LIMITS.bytes) return void reader.cancel().catch(() => {});
    chunks.push(chunk.value as Uint8Array);
  }
  return ['response', Buffer.concat(chunks).toString('base64'), { url, redirected, status, statusText, headers }];
}

function toResponse(body: Buffer, { url, redirected, ...init }: Head): Response {
  const response = new Response(body.length > 0 ? new Uint8Array(body) : null, init);
  return Object.defineProperties(response, { url: { value: url }, redirected: { value: redirected } });
}

function mapFields(object: object, map: (field: unknown) => unknown): object {
  return Object.fromEntries(Object.entries(object).map(([name, field]) => [name, map(field)]));
}

/** JSON in which every array starts with the name of a type. */
function encode(value: unknown): unknown {
  if (value === undefined) return ['undefined'];
  if (typeof value === 'bigint') return ['bigint', String(value)];
  if (value instanceof Date) return ['date', value.toISOString()];
  if (Buffer.isBuffer(value)) return ['buffer', value.toString('base64')];
  if (value instanceof Error) return ['error', value.message, mapFields(value, encode)];
  if (value instanceof Stats) return ['stats', '', mapFields(value, encode)];
  if (Array.isArray(value)) return ['array', ...value.map(encode)];
  return typeof value === 'object' && value !== null ? mapFields(value, encode) : value;
}

export function decode(value: unknown): unknown {
  if (!Array.isArray(value)) return typeof value === 'object' && value !== null ? mapFields(value, decode) : value;
  const [type, text, fields] = value as [string, string, object];
  if (type === 'bigint') return BigInt(text);
  if (type === 'date') return new Date(text);
  if (type === 'buffer') return Buffer.from(text, 'base64');
  if (type === 'error') return Object.assign(new Error(text), decode(fields));
  if (type === 'stats') return Object.assign(Object.create(Stats.prototype) as Stats, decode(fields));
  if (type === 'response') return toResponse(Buffer.from(text, 'base64'), fields as Head);
  return type === 'array' ? value.slice(1).map(decode) : undefined;
}
