// A program may also have a mode that serves nobody, as in `if (command) runCommand(); else serve();`.
import type { Facts } from '../flow/facts.js';
import { callersOf, nodesIn } from '../flow/reach.js';
import { connectionsOf } from '../server/connections.js';
import type { Node } from '../syntax/nodes.js';
import { ancestors, bodyOf, contains, isLoop } from '../syntax/tree.js';
import type { Hop } from './call-paths/call-paths.js';
import type { Frame } from './call-paths/frames.js';

/** Of the hops from a program's top level, leaves out those that it takes only where it connects no server. */
export function whileConnected(facts: Facts, hops: Map<Frame, Hop[]>): Map<Frame, Hop[]> {
  const connects: Node[] = [
    ...connectionsOf(facts).flatMap(({ site, connects: calls }) => [site, ...calls]),
    ...facts.sdkCalls(/^(serveStdio|createMcpHandler)$/).map(({ site }) => site),
  ];
  const connecting = callersOf(facts, connects.map(bodyOf));
  const leadsToConnect = (node: Node): boolean =>
    connects.includes(node) || facts.flow.edgesFrom(node).some(({ target }) => connecting.has(target));
  const kept = new Map(hops);
  const [top] = hops.keys();
  const loaded = top ? [...facts.flow.loadedBy([top.body.file])] : [];
  if (loaded.some(({ ast }) => ast !== top!.body && connecting.has(ast))) return hops;

  // The choice may be made in a function such as `main`, if that runs once and nothing else connects.
  const frames = new Set(top ? [top] : []);
  for (const frame of frames) {
    const leads = nodesIn(frame.body).filter(leadsToConnect);
    const own = hops.get(frame)!;
    const isApart = ({ site }: Hop): boolean => leads.length > 0 && leads.every((lead) => exclude(site, lead));
    kept.set(
      frame,
      own.filter((hop) => !isApart(hop)),
    );
    const [only, other] = leads;
    const entered = other || !only || ancestors(only).some(isLoop) ? [] : own.filter(({ site }) => site === only);
    for (const { to } of entered) if (to && facts.flow.edgesTo(to.body).length === 1) frames.add(to);
  }
  return kept;
}

/** Whether the two are in different branches of an `if` that runs once. */
function exclude(one: Node, other: Node): boolean {
  const fork = ancestors(one).find((node) => contains(node, other));
  return (
    fork?.type === 'IfStatement' &&
    ![one, other].some((each) => contains(fork.test, each)) &&
    !ancestors(fork).some(isLoop)
  );
}
