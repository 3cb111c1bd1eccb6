import type { Entry } from '../analysis/entries.js';
import { httpEntryReports } from './http/entry-reports.js';
import type { Rule } from './rule.js';

export const requireModernEntry: Rule<Entry> = {
  id: 'require-modern-entry',
  summary: 'Serve 2026-07-28 on every stdio and HTTP entry point',
  level: 'error',
  check: (facts) => httpEntryReports(facts),
};
