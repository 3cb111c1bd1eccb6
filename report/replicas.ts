import type { Entry } from '../analysis/entries.js';
import type { Review } from '../rules/review.js';
import type { Replicas } from './audit-types.js';
import type { Locate } from './places.js';

/** Whether the entry, once migrated, can run as several processes behind a plain load balancer. */
export function replicasOf(review: Review, entry: Entry, locate: Locate): Replicas {
  if (entry.kind === 'stdio') return { verdict: 'not-applicable', reasons: [] };
  if (entry.kind === 'sse') {
    return { verdict: 'no', reasons: [{ text: 'Each message has to reach the process that holds its stream.' }] };
  }
  const reasons = review.findings
    .filter(({ rule, blocks }) => rule.id === 'no-session-state' && blocks?.includes(entry))
    .map(({ node, message }) => ({ text: message, place: locate(node.file, node.start) }));
  return { verdict: reasons.length ? 'no' : 'yes', reasons };
}
