// `--sdk-only` moves to SDK 2 and leaves the protocol as it is, so what concerns 2026-07-28 alone can wait.
import type { Facts } from '../analysis/flow/facts.js';
import { httpEntriesOf } from '../analysis/http/entries.js';
import { reliesOnOldSdk } from '../analysis/http/verdict.js';
import { requireModernEntry } from './require-modern-entry.js';
import type { Finding } from './rule.js';

/** A rule that is not listed still applies, which is the safe side. */
const PROTOCOL_RULES = new Set([
  'no-effect-before-input',
  'no-effect-without-answer',
  'no-fail-open-confirmation',
  'no-handshake-state',
  'no-input-outside-request',
  'no-removed-feature',
  'no-server-initiated-request',
  'no-session-state',
  'no-swallowed-input-required',
  'no-unverified-request-state',
  'prefer-stateless',
  'require-mcp-headers',
  'require-modern-entry',
  'require-replay-over-http',
  'require-version-negotiation',
  'valid-header-parameter',
]);

export function findingsForSdkOnly(facts: Facts, findings: Finding[]): Finding[] {
  const kept = findings.filter(({ rule, pinsPackage }) => pinsPackage || !PROTOCOL_RULES.has(rule.id));
  const unfit = httpEntriesOf(facts).filter(
    (entry) => reliesOnOldSdk(facts, entry) && !kept.some(({ blocks }) => blocks?.includes(entry)),
  );
  const pins = unfit.map(({ site }) => ({
    rule: requireModernEntry,
    node: site,
    message: 'Connections share a server or a stateless transport here, which SDK 2 does not allow.',
    remedy: 'Run without --sdk-only, which rewrites this entry point.',
    pinsPackage: true,
  }));
  return [...kept, ...pins];
}
