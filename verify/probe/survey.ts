import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  PROTOCOL_VERSION_META_KEY,
} from '@modelcontextprotocol/client';
import { LEGACY_REVISIONS, MODERN_REVISION, type Era } from '../revisions.js';
import { CLIENT_INFO } from '../server/client-info.js';
import type { Target } from '../server/target.js';
import { allowsSseFallback, weigh, type Evidence } from './evidence.js';
import { exchange, type Exchange } from './exchange.js';

export interface Attempt extends Exchange, Evidence {
  method: string;
  revision: string;
}

/** Asks the server about each revision, on a new connection each time, and returns the attempts in order. */
export async function survey(target: Target, wanted: Era | 'auto'): Promise<Attempt[]> {
  let discovery = await attempt(target, MODERN_REVISION);
  const isDenied = discovery.weight === 'denied' && wanted !== 'legacy';
  if (isDenied || discovery.reply.kind === 'unreachable') return [discovery];

  const handshakes = await tryLegacyRevisions(target);
  // A first start can outlast the timeout, as when npx downloads the server. Silence is not remembered: ask again.
  const { reply } = discovery;
  const mayHaveBeenStarting = reply.kind === 'silence' && !reply.wasListening && target.launch !== undefined;
  if (mayHaveBeenStarting && handshakes.some(({ weight }) => weight === 'proof')) {
    discovery = await attempt(target, MODERN_REVISION);
  }
  return [discovery, ...handshakes];
}

async function tryLegacyRevisions(target: Target): Promise<Attempt[]> {
  const attempts: Attempt[] = [];
  for (const revision of LEGACY_REVISIONS) {
    const accepted = attempts.filter(({ greeting }) => greeting);
    if (accepted.some(({ named }) => named.includes(revision))) continue;

    const [known] = accepted;
    let latest = await attempt(target, revision, known?.transport === 'http+sse');
    if (!known && allowsSseFallback(latest.reply)) {
      const overSse = await attempt(target, revision, true);
      const isAnswered = overSse.reply.kind === 'result' || overSse.reply.kind === 'error';
      if (isAnswered || overSse.weight === 'denied') latest = overSse;
    }
    attempts.push(latest);

    const listsNoLegacy = latest.named.length > 0 && !latest.named.some((each) => LEGACY_REVISIONS.includes(each));
    const isPointless = latest.weight === 'denied' || latest.weight === 'failed' || latest.reply.kind === 'silence';
    if (isPointless || (listsNoLegacy && !latest.greeting)) break;
  }
  return attempts;
}

async function attempt(target: Target, revision: string, sse = false): Promise<Attempt> {
  const envelope = {
    [PROTOCOL_VERSION_META_KEY]: revision,
    [CLIENT_INFO_META_KEY]: CLIENT_INFO,
    [CLIENT_CAPABILITIES_META_KEY]: {},
  };
  const request =
    revision === MODERN_REVISION
      ? { method: 'server/discover', params: { _meta: envelope } }
      : { method: 'initialize', params: { protocolVersion: revision, capabilities: {}, clientInfo: CLIENT_INFO } };
  const outcome = await exchange(target, request, { sse });
  return { ...outcome, ...weigh(request.method, outcome.reply, target.secrets), method: request.method, revision };
}
