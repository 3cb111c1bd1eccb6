import { isSpecType, ProtocolErrorCode, SERVER_INFO_META_KEY } from '@modelcontextprotocol/client';
import { isRecord, isStringList, type JsonObject } from '../json.js';
import type { Secrets } from '../secrets.js';
import type { Reply } from './exchange.js';

/** What one reply shows about the revision that was asked for. */
export interface Evidence {
  /** A version list or an explicit refusal is proof. `failed` and `denied` replies show nothing about an era. */
  weight: 'proof' | 'unproven' | 'failed' | 'denied';
  /** The revisions that the reply names as supported. */
  named: string[];
  detail: string;
  /** Present when the handshake succeeded. */
  greeting?: { server?: { name: string; version: string }; capabilities: JsonObject };
}

const HEADER_MISMATCH = -32020;
const MODERN_ERRORS: number[] = [
  HEADER_MISMATCH,
  ProtocolErrorCode.MissingRequiredClientCapability,
  ProtocolErrorCode.UnsupportedProtocolVersion,
];

export function weigh(method: string, reply: Reply, secrets: Secrets): Evidence {
  if (reply.kind === 'result') return weighResult(method, reply.result, secrets);
  if (reply.kind !== 'error' && reply.kind !== 'status') {
    return { weight: reply.kind === 'unreachable' ? 'failed' : 'unproven', named: [], detail: reply.detail };
  }

  const { status = 200 } = reply;
  const detail = reply.kind === 'status' ? reply.detail : describeError(reply, secrets);
  if (status === 401 || status === 403) return { weight: 'denied', named: [], detail };
  const isAboutTheRequest = status === 200 || (status >= 400 && status < 500 && ![402, 407, 408, 429].includes(status));
  if (!isAboutTheRequest) return { weight: 'failed', named: [], detail };
  if (reply.kind === 'status') return { weight: 'proof', named: [], detail: `refused with ${detail}` };

  const { code, data } = reply.error;
  if (isRecord(data) && isStringList(data.supported)) {
    const named = data.supported.map((revision) => secrets.excerpt(revision));
    return { weight: 'proof', named, detail: `refused, listing ${named.join(', ') || 'no revision'}` };
  }
  // These say that this one request went wrong, and nothing about the revision.
  const isMishap = [
    ProtocolErrorCode.InternalError,
    HEADER_MISMATCH,
    ProtocolErrorCode.MissingRequiredClientCapability,
  ].includes(code);
  return {
    weight: isMishap ? 'unproven' : 'proof',
    named: [],
    detail: `${isMishap ? 'failed' : 'refused'} with ${detail}`,
  };
}

function describeError({ error, status }: Reply & { kind: 'error' }, secrets: Secrets): string {
  return `${status ? `HTTP ${status}, ` : ''}error ${error.code} (${secrets.excerpt(error.message)})`;
}

function weighResult(method: string, result: JsonObject, secrets: Secrets): Evidence {
  const isHandshake = method === 'initialize';
  const revisions = isHandshake ? [result.protocolVersion] : result.supportedVersions;
  if (!isStringList(revisions) || !isRecord(result.capabilities)) {
    return { weight: 'unproven', named: [], detail: 'a malformed reply' };
  }
  const named = revisions.map((revision) => secrets.excerpt(revision));
  const info = isHandshake ? result.serverInfo : isRecord(result._meta) && result._meta[SERVER_INFO_META_KEY];
  const server = isSpecType.Implementation(info)
    ? { name: secrets.excerpt(info.name), version: secrets.excerpt(info.version) }
    : undefined;
  const detail = `${isHandshake ? 'answered with' : 'listed'} ${named.join(', ') || 'no revision'}`;
  return { weight: 'proof', named, detail, greeting: { server, capabilities: secrets.redact(result.capabilities) } };
}

/** The spec's condition for trying HTTP+SSE: 400, 404 or 405, without an error that only a modern server sends. */
export function allowsSseFallback(reply: Reply): boolean {
  if (reply.kind === 'error' && MODERN_ERRORS.includes(reply.error.code)) return false;
  return 'status' in reply && [400, 404, 405].includes(reply.status ?? 0);
}
