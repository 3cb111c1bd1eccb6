import type { Facts } from '../../analysis/flow/facts.js';
import { eraTestsNear, httpEntriesOf, type HttpEntry } from '../../analysis/http/entries.js';
import type { Fault } from '../../analysis/http/fault.js';
import { entriesBeside, reliesOnOldSdk, verdictOn } from '../../analysis/http/verdict.js';
import type { Entry } from '../entries.js';
import type { Options, Report } from '../rule.js';
import { reportOf, SHAPE_WORDING } from './faults.js';

/** The HTTP half of `require-modern-entry`. */
export function httpEntryReports(facts: Facts, options: Options): Report<Entry>[] {
  return httpEntriesOf(facts)
    .filter(({ kind }) => kind === 'http')
    .flatMap((entry): Report<Entry>[] => {
      const rejects = options.legacy === 'reject' && entry.serves === 'both';
      const verdict = verdictOn(facts, entry);
      const all = rejects ? lanesOf(facts, entry) : (verdict?.faults ?? []);
      const faults = all.filter(({ kind }) => kind in SHAPE_WORDING);
      if (faults.length) {
        const pinsPackage = reliesOnOldSdk(facts, entry);
        const blocks = verdict && !rejects ? entriesBeside(facts, verdict.route) : [entry];
        return faults.map((fault) => ({ ...reportOf(fault, pinsPackage), blocks, subject: entry }));
      }
      const message = 'This HTTP entry point serves the legacy era alone.';
      return entry.serves === 'legacy' ? [{ node: entry.site, message, subject: entry }] : [];
    });
}

function lanesOf(facts: Facts, { modern, connects }: HttpEntry): Fault[] {
  const tests = modern && !connects.includes(modern) ? eraTestsNear(facts, modern) : [];
  return tests.map((node) => ({ kind: 'hand-written-lane', node }));
}
