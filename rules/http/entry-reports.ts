import type { Entry } from '../entries.js';
import type { Facts } from '../../analysis/flow/facts.js';
import { eraTestsNear, type HttpEntry, httpEntriesOf } from '../../analysis/http/entries.js';
import { type Obstacle, obstacle } from '../../analysis/http/obstacle.js';
import { planOf, reliesOnOldSdk } from '../../analysis/http/plan.js';
import { type Options, type Report } from '../rule.js';
import { wordingOf } from './reasons.js';

/** The HTTP half of `require-modern-entry`. */
export function httpEntryReports(facts: Facts, options: Options): Report<Entry>[] {
  return httpEntriesOf(facts)
    .filter(({ kind }) => kind === 'http')
    .flatMap((entry): Report<Entry>[] => {
      const rejects = options.legacy === 'reject' && entry.serves === 'both';
      const obstacles = rejects ? lanesOf(facts, entry) : (planOf(facts, entry)?.obstacles ?? []);
      if (obstacles.length) {
        const pinsPackage = reliesOnOldSdk(facts, entry);
        return obstacles.map((each) => ({
          node: each.node,
          ...wordingOf(each, pinsPackage),
          blocks: [entry],
          subject: entry,
          ...(pinsPackage && { pinsPackage }),
        }));
      }
      const message = 'This HTTP entry point serves the legacy era alone.';
      return entry.serves === 'legacy' ? [{ node: entry.site, message, subject: entry }] : [];
    });
}

function lanesOf(facts: Facts, { modern, connects }: HttpEntry): Obstacle[] {
  const tests = modern && !connects.includes(modern) ? eraTestsNear(facts, modern) : [];
  return tests.map((test) => obstacle('hand-written-lane', test));
}
