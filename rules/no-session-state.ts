import { reliesOnOldSdk, routePlansOf } from '../analysis/http/plan.js';
import type { Node } from '../analysis/syntax/nodes.js';
import { statementOf } from '../analysis/syntax/tree.js';
import { frameworkSessionReports } from './frameworks/uses.js';
import { wordingOf } from './http/reasons.js';
import type { Report, Rule } from './rule.js';

export const noSessionState: Rule = {
  id: 'no-session-state',
  summary: 'Keep no data, limit or authorization on an HTTP session',
  level: 'error',
  check(facts) {
    const reports = new Map<Node, Report>();
    for (const { route, sessionState } of routePlansOf(facts)) {
      const pinsPackage = reliesOnOldSdk(facts, route.entry);
      for (const found of sessionState) {
        // Entry points that share a line share its report.
        const place = statementOf(found.node);
        const report = reports.get(place) ?? { node: found.node, ...wordingOf(found, pinsPackage), blocks: [] };
        reports.set(place, {
          ...report,
          blocks: [...new Set([...report.blocks!, route.entry])],
          ...(pinsPackage && { pinsPackage }),
        });
      }
    }
    return [...reports.values(), ...frameworkSessionReports(facts)];
  },
};
