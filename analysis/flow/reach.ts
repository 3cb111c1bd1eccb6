// Walks the call graph downwards, from a body to all that it may run.
import type { Facts } from './facts.js';
import { type Edge, SDK } from './values.js';
import type { Node } from '../syntax/nodes.js';
import { type Body, bodyOf, ownNodes } from '../syntax/tree.js';

const nodesByBody = new WeakMap<Node, Node[]>();

/** The nodes that run when a body does. */
export function nodesIn(body: Body): Node[] {
  let nodes = nodesByBody.get(body);
  if (!nodes) nodesByBody.set(body, (nodes = ownNodes(body)));
  return nodes;
}

/** Registering a handler does not run it, and neither does wrapping a function for later. */
export function runsTarget(facts: Facts, { how, via, site }: Edge): boolean {
  return how !== 'library' || !(via?.module === SDK || facts.flow.isWrapper(site));
}

/** Each body that running these nodes may run, at once or later, with the edge by which it was first reached. */
export function reachedFrom(facts: Facts, nodes: Node[]): Map<Body, Edge> {
  const reached = new Map<Body, Edge>();
  const follow = (sites: Node[]): void => {
    for (const site of sites) {
      for (const edge of facts.flow.edgesFrom(site)) {
        if (runsTarget(facts, edge) && !reached.has(edge.target)) reached.set(edge.target, edge);
      }
    }
  };
  follow(nodes);
  for (const body of reached.keys()) follow(nodesIn(body));
  return reached;
}

/** Every node that running these bodies may run. */
export function nodesReachedFrom(facts: Facts, bodies: Body[]): Node[] {
  const all = new Set([...bodies, ...reachedFrom(facts, bodies.flatMap(nodesIn)).keys()]);
  return [...all].flatMap(nodesIn);
}

/** These bodies and all that may run them. */
export function callersOf(facts: Facts, bodies: Body[]): Set<Body> {
  const found = new Set(bodies);
  for (const body of found) {
    for (const edge of facts.flow.edgesTo(body)) if (runsTarget(facts, edge)) found.add(bodyOf(edge.site));
  }
  return found;
}
