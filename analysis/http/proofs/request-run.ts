// The effects of code that ran once, for a session or for the process, and would now run for each request.
import { callsWithTrait } from '../../effects/calls.js';
import { type Effect, effectAt } from '../../effects/effects.js';
import { fillingsIn } from '../../effects/first-time.js';
import { Run } from '../../effects/state.js';
import type { Facts } from '../../flow/facts.js';
import { nodesIn, reachedFrom, withCallees } from '../../flow/reach.js';
import { type Edge, isExternal, SDK, type Value } from '../../flow/values.js';
import { assumptionOver, assumptionsIn } from '../../project/assumptions.js';
import { cached } from '../../project/paths.js';
import type { Node } from '../../syntax/nodes.js';
import { type Body, bodyOf, contains } from '../../syntax/tree.js';
import { neverTakenIn } from './fallbacks.js';

export interface FoundEffect {
  node: Node;
  effect: Effect;
  /** The calls that lead to it, the outermost first. */
  via: Node[];
}

/** Code that runs for each request, without what it only does the first time or never. */
export class RequestRun {
  readonly run: Run;
  private readonly skips: (node: Node) => boolean;

  /**
   * @param nodes those that run directly
   * @param follows which of their calls are not among the nodes already
   * @param stores the session stores, through which a run cannot get at what an earlier one made
   */
  constructor(
    private readonly facts: Facts,
    nodes: Node[],
    follows: (edge: Edge) => boolean = () => true,
    stores: Set<Value> = new Set(),
  ) {
    const isOpaque = (value: Value): boolean => stores.has(value) || isExternal(value, SDK);
    const all = new Run(facts, withCallees(facts, nodes, follows), [], isOpaque);
    const skippedIn = cached((body: Body): Node[] => [
      ...neverTakenIn(facts, all, body),
      ...fillingsIn(facts, body).flatMap(({ write, code }) => (all.changesShared(write) ? code : [])),
    ]);
    this.skips = (node) => skippedIn(bodyOf(node)).some((skipped) => contains(skipped, node));
    const reached = withCallees(facts, nodes, (edge) => follows(edge) && !this.skips(edge.site));
    const each = reached.filter((node) => !this.skips(node));
    this.run = each.length === all.nodes.length ? all : new Run(facts, each, [], isOpaque);
  }

  /**
   * The effects of some nodes and of all that they call.
   * @param isRepeated whether they only run more often, so that what is done the first time alone does not count
   */
  effectsOf(nodes: Node[], isRepeated: boolean): FoundEffect[] {
    const { facts, run } = this;
    const runs = (node: Node): boolean => !isRepeated || !this.skips(node);
    const reached = reachedFrom(facts, nodes, ({ site }) => runs(site));
    const found = [...nodes, ...[...reached.keys()].flatMap(nodesIn)].flatMap((node) => {
      const effect = effectAt(facts, run, node);
      const isHarmless = isRepeated && (effect === 'register' || callsWithTrait(facts, node, 'endsProcess'));
      return effect && !isHarmless && runs(node) ? { node, effect } : [];
    });
    // An assumption above a call covers what that runs, unless another call leads there too.
    const isCovered = ({ site }: Edge): boolean =>
      assumptionsIn(site.file).length > 0 &&
      !!(assumptionOver(site, 'no-effect') ?? assumptionOver(site, 'sessions-only'));
    const uncovered = found.length ? reachedFrom(facts, nodes, (edge) => runs(edge.site) && !isCovered(edge)) : reached;
    const starts = new Set(nodes);
    return found.map((each) => ({
      ...each,
      via: callsTo(each.node, starts, uncovered.has(bodyOf(each.node)) ? uncovered : reached),
    }));
  }
}

function callsTo(node: Node, starts: Set<Node>, reached: Map<Body, Edge>): Node[] {
  const via: Node[] = [];
  for (let at = node; !starts.has(at); via.unshift(at)) at = reached.get(bodyOf(at))!.site;
  return via;
}
