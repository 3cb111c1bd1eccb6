import { type AskingHandler, askingHandlersOf } from '../analysis/asks/asking-handlers.js';
import { Facts } from '../analysis/flow/facts.js';
import type { HttpEntry } from '../analysis/http/entries.js';
import { couldNeverAsk } from '../analysis/http/never-asks.js';
import type { Node } from '../analysis/syntax/nodes.js';
import { groupBy } from '../analysis/syntax/source-file.js';
import { counted } from '../rules/counted.js';
import type { Entry } from '../rules/entries.js';
import { reasonFor } from '../rules/replay-hazards.js';
import type { Review } from '../rules/review.js';
import type { Remark, Replicas } from './audit-types.js';
import type { Locate } from './places.js';

/** Whether a migration leaves older clients their sessions, which only the plan of its edits can say. */
export type KeepsSessions = (facts: Facts, entry: HttpEntry) => boolean;

/** Whether the entry, once migrated, can run as several processes behind a plain load balancer. */
export function replicasOf(review: Review, entry: Entry, locate: Locate, keepsSessions: KeepsSessions): Replicas {
  if (entry.kind === 'stdio') return { verdict: 'not-applicable', reasons: [] };
  if (entry.kind === 'sse') {
    return { verdict: 'no', reasons: [{ text: 'Each message has to reach the process that holds its stream.' }] };
  }
  const at = ({ file, start }: Node, text: string): Remark => ({ text, place: locate(file, start) });
  const asking = (couldNeverAsk(review.facts, entry) ? [] : askingHandlersOf(review.facts)).filter(({ handler }) =>
    handler.servers.some((server) => entry.servers.includes(server)),
  );
  const held = groupBy(
    asking.filter(({ heldBy }) => heldBy),
    ({ heldBy }) => `${heldBy!.node.file.path} ${heldBy!.node.start}`,
  ).map(([, group]) => at(group[0]!.heldBy!.node, whyHeld(group)));
  const sessionState = review.findings
    .filter(({ rule, blocks }) => rule.id === 'no-session-state' && blocks?.includes(entry))
    .map(({ node, message }) => at(node, message));
  if (held.length || sessionState.length) return { verdict: 'no', reasons: [...held, ...sessionState] };
  if (review.blockersOf(entry).length) return { verdict: 'unknown', reasons: [] };

  const text =
    'Give every replica the same `MCP_REQUEST_STATE_KEY`, and a record of used states through `shareUsedStates`. With the key alone the server refuses to start, unless `MCP_REQUEST_STATE_ALLOW_REUSE=1` accepts that a confirmation may run twice.';
  const reasons = asking.length ? [{ text }] : [];
  return { verdict: keepsSessions(review.facts, entry as HttpEntry) ? 'sticky-legacy' : 'yes', reasons };
}

/** For handlers that are held for one reason. */
function whyHeld([first, ...others]: AskingHandler[]): string {
  const rest = others.length ? `and ${counted(others.length, 'other handler')} wait` : 'waits';
  return `\`${first!.name}\` ${rest} for input in memory, because ${reasonFor(first!.heldBy!)}.`;
}
