import { entriesBeside, reliesOnOldSdk, verdictsOf } from '../analysis/http/verdict.js';
import type { Node } from '../analysis/syntax/nodes.js';
import { statementOf } from '../analysis/syntax/tree.js';
import { frameworkSessionReports } from './frameworks/uses.js';
import { PROOF_WORDING, reportOf } from './http/faults.js';
import type { Report, Rule } from './rule.js';

export const noSessionState: Rule = {
  id: 'no-session-state',
  summary: 'Keep no data, limit or authorization on an HTTP session',
  level: 'error',
  messageIds: Object.keys(PROOF_WORDING),
  check(facts) {
    const reports = new Map<Node, Report>();
    for (const { route, faults } of verdictsOf(facts)) {
      const pinsPackage = reliesOnOldSdk(facts, route.entry);
      for (const fault of faults.filter(({ kind }) => kind in PROOF_WORDING)) {
        // Entry points that share a line share its report.
        const place = statementOf(fault.node);
        const report = reports.get(place) ?? reportOf(fault, pinsPackage);
        const blocks = [...new Set([...(report.blocks ?? []), ...entriesBeside(facts, route)])];
        reports.set(place, { ...report, blocks, ...(pinsPackage && { pinsPackage }) });
      }
    }
    return [...reports.values(), ...frameworkSessionReports(facts)];
  },
};
