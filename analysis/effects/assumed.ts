// Applies the maintainer's assumptions, and remembers which of them were needed.
import { derive, type Facts } from '../flow/facts.js';
import { type Assumption, type AssumptionKind, assumptionOver } from '../project/assumptions.js';
import type { Node } from '../syntax/nodes.js';

/** Complete once every rule has run. Any other assumption lifts nothing. */
export const usedAssumptionsOf = derive(() => new Set<Assumption>());

/** Ask only about what would otherwise be reported, since a yes counts the comment as needed. */
export function isAssumed(facts: Facts, node: Node, kind: AssumptionKind): boolean {
  const assumption = assumptionOver(node, kind);
  if (assumption) usedAssumptionsOf(facts).add(assumption);
  return assumption !== undefined;
}
