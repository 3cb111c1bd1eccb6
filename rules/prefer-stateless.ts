import { sessionsAreUnneeded } from '../analysis/http/session-needs.js';
import { verdictsOf } from '../analysis/http/verdict.js';
import type { Rule } from './rule.js';

export const preferStateless: Rule = {
  id: 'prefer-stateless',
  summary: 'Drop HTTP sessions that nothing needs',
  level: 'warn',
  check: (facts) =>
    verdictsOf(facts)
      .filter((verdict) => verdict.route.entry.serves === 'legacy' && sessionsAreUnneeded(verdict))
      .map(({ route }) => ({
        node: route.optionsNamed('sessionIdGenerator')[0] ?? route.entry.site,
        message: 'Nothing needs these sessions, yet they tie each client to one process.',
      })),
};
