// What a handler runs before its last ask, and so would run again in a replay.
import { hiddenCallsAt } from '../../flow/hidden-calls.js';
import { isLogCall } from '../../effects/logging.js';
import type { Facts } from '../../flow/facts.js';
import { RUNTIME } from '../../flow/values.js';
import { nodesIn } from '../../flow/reach.js';
import type { Node } from '../../syntax/nodes.js';
import type { Frame } from './frames.js';
import { nodesBefore } from './order.js';
import { framesOf, type Hop } from './call-paths.js';

/** Some of a frame's nodes. */
export type Part = [Frame, Node[]];

/** In each function on the way, what may run before the handler's last ask. */
export function repeatedParts(hops: Map<Frame, Hop[]>): Part[] {
  const parts = new Map<Frame, Node[]>();
  const whole = new Set<Frame>();
  for (const [frame, own] of hops) {
    const before = new Set(own.flatMap(({ site, promiseUse }) => nodesBefore(frame.body, site, promiseUse.at)));
    parts.set(frame, [...before]);
    for (const { site, to, edge } of own) if (to && (before.has(site) || edge!.how === 'each')) whole.add(to);
  }
  for (const frame of whole) {
    parts.set(frame, nodesIn(frame.body));
    for (const { to } of hops.get(frame)!) if (to) whole.add(to);
  }
  return [...parts];
}

/**
 * The parts, and the whole of every function that they call off the way. Loggers and `once` are left out.
 * Each node comes with the node of a part that first leads to it.
 * @param isRecorded says which calls are to go in `once`
 */
export function executed(
  facts: Facts,
  parts: Part[],
  hops: Map<Frame, Hop[]>,
  isRecorded?: (call: Node) => boolean,
): Map<Node, Node> {
  const frames = framesOf(facts);
  const seen = new Set(hops.keys());
  const pending: [...Part, origin?: Node][] = [...parts];
  const origins = new Map<Node, Node>();
  for (const [frame, nodes, origin] of pending) {
    for (const node of nodes) {
      if (!origins.has(node)) origins.set(node, origin ?? node);
      const entered = frames.enteredAt(frame, node).filter(({ edge }) => edge.via?.module !== RUNTIME);
      const callees =
        entered.length && (isLogCall(facts, node) || isRecorded?.(node)) ? [] : entered.map((each) => each.frame);
      for (const callee of [...callees, ...hiddenCallsAt(facts, node).map((body) => frames.of(body))]) {
        if (seen.has(callee)) continue;
        seen.add(callee);
        pending.push([callee, nodesIn(callee.body), origin ?? node]);
      }
    }
  }
  return origins;
}
