import { routePlansOf } from '../analysis/http/plan.js';
import type { Rule } from './rule.js';

export const preferStateless: Rule = {
  id: 'prefer-stateless',
  summary: 'Drop HTTP sessions that nothing needs',
  level: 'warn',
  check: (facts) =>
    routePlansOf(facts)
      .filter(({ route }) => route.entry.serves === 'legacy')
      .filter((plan) => !plan.sessionState.length && !plan.obstacles.length && plan.removal())
      .map(({ route }) => ({
        node: route.optionsNamed('sessionIdGenerator')[0] ?? route.entry.site,
        message: 'Nothing needs these sessions, yet they tie each client to one process.',
      })),
};
