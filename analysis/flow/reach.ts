// The one walk of the call graph: from some code down to all that it may run, and up to all that may run it.
import type { Node } from '../syntax/nodes.js';
import { type Body, bodyOf, ownNodes } from '../syntax/tree.js';
import { derive, type Facts } from './facts.js';
import { hiddenCallsAt } from './hidden-calls.js';
import { type Edge, SDK } from './values.js';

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

const edgesByBody = derive(() => new Map<Body, Edge[]>());

function edgesAmong(facts: Facts, nodes: Node[]): Edge[] {
  const edges: Edge[] = [];
  for (const site of nodes) {
    for (const edge of facts.flow.edgesFrom(site)) if (runsTarget(facts, edge)) edges.push(edge);
    for (const target of hiddenCallsAt(facts, site)) edges.push({ site, target, how: 'call' });
  }
  return edges;
}

/** Each body that running these nodes may run, at once or later, with the edge by which it was first reached. */
export function reachedFrom(facts: Facts, nodes: Node[], follows?: (edge: Edge) => boolean): Map<Body, Edge> {
  const known = edgesByBody(facts);
  const reached = new Map<Body, Edge>();
  const follow = (edges: Edge[]): void => {
    for (const edge of edges)
      if (!reached.has(edge.target) && (follows?.(edge) ?? true)) reached.set(edge.target, edge);
  };
  follow(edgesAmong(facts, nodes));
  for (const body of reached.keys()) {
    if (!known.has(body)) known.set(body, edgesAmong(facts, nodesIn(body)));
    follow(known.get(body)!);
  }
  return reached;
}

/** These nodes and those of every body that they run. */
export function withCallees(facts: Facts, nodes: Node[], follows?: (edge: Edge) => boolean): Node[] {
  const all = [...nodes];
  for (const body of reachedFrom(facts, nodes, follows).keys()) for (const node of nodesIn(body)) all.push(node);
  return all;
}

/** Every node that running these bodies may run. */
export function nodesReachedFrom(facts: Facts, bodies: Body[]): Node[] {
  const starts = new Set(bodies);
  return withCallees(facts, [...starts].flatMap(nodesIn), ({ target }) => !starts.has(target));
}

/** These bodies and all that may run them. */
export function callersOf(facts: Facts, bodies: Body[]): Set<Body> {
  const found = new Set(bodies);
  for (const body of found) {
    for (const edge of facts.flow.edgesTo(body)) if (runsTarget(facts, edge)) found.add(bodyOf(edge.site));
  }
  return found;
}
