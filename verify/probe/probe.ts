import { isRecord, omit, type JsonObject } from '../json.js';
import { eraOf, MODERN_REVISION, REVISIONS, type Era } from '../revisions.js';
import type { TransportName } from '../server/link.js';
import type { Target } from '../server/target.js';
import { headersMissingFromCors } from './cors.js';
import { survey, type Attempt } from './survey.js';

export interface RevisionReport {
  revision: string;
  /** `null` when nothing proves it either way. */
  offered: boolean | null;
  evidence: string;
}

export interface ProbeReport {
  target: string;
  /** `mismatch`: the server answered, but not in the wanted era. `failed`: the probe could not run. */
  status: 'ok' | 'mismatch' | 'failed';
  problem?: string;
  era: Era | null;
  revision: string | null;
  /** False when the verdict rests on silence, a malformed reply, a dropped connection or a server error. */
  proven: boolean;
  offered: string[];
  revisions: RevisionReport[];
  transport: TransportName | null;
  sessions: boolean | null;
  server: { name: string; version: string } | null;
  capabilities: JsonObject;
  extensions: JsonObject;
  warnings: string[];
}

export const EXIT_CODES = { ok: 0, mismatch: 1, failed: 2 };

export function failedProbe(target: string, problem: string): ProbeReport {
  return {
    target,
    status: 'failed',
    problem,
    era: null,
    revision: null,
    proven: false,
    offered: [],
    revisions: [],
    transport: null,
    sessions: null,
    server: null,
    capabilities: {},
    extensions: {},
    warnings: [],
  };
}

/** Finds out which revisions the server speaks. It sends only handshakes, and keeps nothing for a later run. */
export async function probe(target: Target, wanted: Era | 'auto'): Promise<ProbeReport> {
  const attempts = await survey(target, wanted);
  const revisions = REVISIONS.map((revision) => reportRevision(revision, attempts));
  const fits = (revision: string): boolean => wanted === 'auto' || eraOf(revision) === wanted;
  const relevant = attempts.filter(({ revision }) => fits(revision));
  const revision = REVISIONS.find((each) => fits(each) && acceptanceOf(each, attempts));
  const chosen = revision ? acceptanceOf(revision, attempts) : undefined;

  const obstacle = chosen ? undefined : findObstacle(attempts, relevant);
  if (obstacle) return { ...failedProbe(target.label, obstacle), warnings: strayOutputWarnings(attempts) };

  const offered = [...new Set(attempts.flatMap(({ named }) => named))].sort().reverse();
  const sessions = attempts.some(({ greeting, hasSession }) => greeting && hasSession);
  const answered = chosen ?? attempts.find(({ greeting }) => greeting) ?? attempts[0];
  const capabilities = answered?.greeting?.capabilities ?? {};
  const passedOver = revisions.filter((each) => fits(each.revision) && each.revision > (revision ?? ''));
  const proven = passedOver.every((each) => each.offered !== null);
  return {
    target: target.label,
    status: revision ? 'ok' : 'mismatch',
    problem: revision ? undefined : describeMismatch(wanted, offered, proven),
    era: revision ? eraOf(revision) : null,
    revision: revision ?? null,
    proven,
    offered,
    revisions,
    transport: answered?.transport ?? null,
    sessions,
    server: answered?.greeting?.server ?? null,
    capabilities: omit(capabilities, 'extensions'),
    extensions: isRecord(capabilities.extensions) ? capabilities.extensions : {},
    warnings: [...strayOutputWarnings(attempts), ...(await corsWarnings(target, sessions))],
  };
}

/** The handshake, of the revision's own era, in which the server took that revision. */
function acceptanceOf(revision: string, attempts: Attempt[]): Attempt | undefined {
  return attempts.find(
    (each) => each.greeting && each.named.includes(revision) && eraOf(each.revision) === eraOf(revision),
  );
}

function reportRevision(revision: string, attempts: Attempt[]): RevisionReport {
  const cite = ({ method, detail }: Attempt): string => `${method}: ${detail}`;
  const own = attempts.find((each) => each.revision === revision);
  const witness = acceptanceOf(revision, attempts) ?? attempts.find(({ named }) => named.includes(revision));
  if (witness) return { revision, offered: true, evidence: cite(witness) };
  if (own) return { revision, offered: own.weight === 'proof' ? false : null, evidence: cite(own) };
  const last = attempts.at(-1);
  if (last?.weight === 'proof') return { revision, offered: false, evidence: cite(last) };
  return { revision, offered: null, evidence: 'not tried' };
}

/** With no revision agreed: what kept the probe from finding out, or nothing if the server did say no. */
function findObstacle(attempts: Attempt[], relevant: Attempt[]): string | undefined {
  const speaksMcp = attempts.some(
    ({ greeting, reply, weight }) => greeting ?? (reply.kind === 'error' && weight === 'proof'),
  );
  const suspects = speaksMcp ? relevant : attempts;
  const denied = suspects.find(({ weight }) => weight === 'denied');
  if (denied) return `access was denied with ${denied.detail}; pass valid credentials with --header`;
  const failed = suspects.find(({ weight }) => weight === 'failed');
  if (failed)
    return failed.reply.kind === 'unreachable' ? failed.detail : `${failed.method} failed with ${failed.detail}`;

  const last = attempts.at(-1);
  // A refused discovery followed by a crash or by silence says nothing about what the server does speak.
  const isSettled = attempts.some(({ named }) => named.length > 0) || (speaksMcp && last?.weight === 'proof');
  if (isSettled || !last) return undefined;
  if (last.reply.kind === 'silence') return `${last.detail}; if the server starts slowly, raise --timeout`;
  if (last.transport === 'stdio') return `the server gave no usable reply: ${last.detail}`;
  return `no MCP server answers at this URL (${last.method}: ${last.detail}); check its path`;
}

function describeMismatch(wanted: Era | 'auto', offered: string[], proven: boolean): string {
  const lack = {
    auto: 'no revision in common',
    modern: `the modern era (${MODERN_REVISION}) is not on offer`,
    legacy: 'the legacy era is not on offer',
  }[wanted];
  return `${lack}${proven ? '' : ' (unproven)'}; the server ${offered.length > 0 ? `offers ${offered.join(', ')}` : 'refused every revision'}`;
}

function strayOutputWarnings(attempts: Attempt[]): string[] {
  const line = attempts.find(({ strayOutput }) => strayOutput)?.strayOutput;
  if (!line) return [];
  return [`The server logs to stdout ("${line}"). Only protocol messages may go there: log to stderr.`];
}

async function corsWarnings(target: Target, sessions: boolean): Promise<string[]> {
  if (!target.endpoint) return [];
  const needed = ['MCP-Protocol-Version', 'Mcp-Method', 'Mcp-Name', ...(sessions ? ['Mcp-Session-Id'] : [])];
  const missing = await headersMissingFromCors(target, target.endpoint, needed);
  if (missing.length === 0) return [];
  return [
    `The CORS list (Access-Control-Allow-Headers) lacks ${missing.join(', ')}, so browsers block requests that carry them.`,
  ];
}
