// The blockers that a maintainer's word would lift.
import type { AssumptionKind } from '../analysis/project/assumptions.js';
import type { Node } from '../analysis/syntax/nodes.js';
import type { Review } from './review.js';
import type { Finding } from './rule.js';

export interface OpenQuestion {
  kind: AssumptionKind;
  above: Node;
  /** The first of those that the one comment lifts. */
  finding: Finding;
}

export function openQuestionsOf({ blockers }: Review): OpenQuestion[] {
  const all = blockers.flatMap((finding) => (finding.assumption ? { ...finding.assumption, finding } : []));
  return all.filter((each) => each === all.find(({ kind, above }) => kind === each.kind && above === each.above));
}
