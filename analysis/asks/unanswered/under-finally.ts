import type { Facts } from '../../flow/facts.js';
import { runsTarget } from '../../flow/reach.js';
import type { Node } from '../../syntax/nodes.js';
import { ancestors, bodyOf, contains } from '../../syntax/tree.js';

/** Whether a `finally` that has work to do waits for the node, in its own function or in a caller. */
export function isUnderFinally(facts: Facts, node: Node): boolean {
  const sites = new Set([node]);
  for (const site of sites) {
    const waits = (outer: Node): boolean =>
      outer.type === 'TryStatement' &&
      !!outer.finalizer?.body.some(({ type }) => type !== 'ReturnStatement') &&
      !contains(outer.finalizer, site) &&
      bodyOf(outer) === bodyOf(site);
    if (ancestors(site).some(waits)) return true;
    for (const edge of facts.flow.edgesTo(bodyOf(site))) if (runsTarget(facts, edge)) sites.add(edge.site);
  }
  return false;
}
