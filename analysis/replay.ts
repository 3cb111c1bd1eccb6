// Whether a handler can run again from the top after each answer, and what has to change for that.
import { isDecorated } from './effects/conduct.js';
import { Run } from './effects/effects.js';
import { changeAround } from './effects/mutation.js';
import { effectAt, instabilityAt } from './effects/repetition.js';
import type { Facts } from './facts.js';
import { nodesIn } from './reach.js';
import { isStateMachine } from './routes/compiled.js';
import { type Frame, isRuntimeCall } from './routes/frames.js';
import { executed, type Part, repeatedParts } from './routes/repeated.js';
import type { Hop } from './routes/routes.js';
import type { Invocation, Node, NodeOf } from './syntax/nodes.js';
import { ancestors, bodyOf, contains, ownNodes, textOf } from './syntax/tree.js';

export interface Obstacle {
  node: Node;
  /**
   * - `effect`: it changes something. `unseen`: it calls code that may. `unstable`: it may give another value next time.
   * - `absorbs`: it could take the signal that ends a round for a failure. `cleanup`: it would run as each round ends.
   * - `wrapped`: the handler is reached through code that may run something first.
   * - `shared`: a held handler goes through the same function.
   * - `early`: it runs before the handler, where `once` records nothing. `queued`: it may run another request's ask.
   */
  kind: 'effect' | 'unseen' | 'unstable' | 'absorbs' | 'cleanup' | 'wrapped' | 'shared' | 'early' | 'queued';
}

export interface Replay {
  /** With none, it is safe once the reads are recorded and the catches rethrow. */
  obstacles: Obstacle[];
  /** Ids, clock reads and reads of outside data that come before an ask. */
  reads: Invocation[];
  /** Those on the way that do not yet rethrow the signal. */
  catches: NodeOf<'CatchClause'>[];
}

/**
 * @param schemas functions that the SDK runs before the handler, such as a schema's transforms
 * @param isMarked whether the handler is replayed whatever is found, so that all of it has to be reported
 */
export function judgeReplay(facts: Facts, hops: Map<Frame, Hop[]>, schemas: Frame[], isMarked: boolean): Replay {
  const steps = [...hops.values()].flat();
  const cleanups = steps.flatMap(({ from, site }) =>
    finalizersAround(site).map((each): Part => [from, ownNodes(each)]),
  );
  const parsers = schemas.map((frame): Part => [frame, nodesIn(frame.body)]);
  const nodes = executed(facts, [...repeatedParts(hops), ...cleanups, ...parsers], hops);
  const run = new Run(facts, nodes, steps[0]!.from.body);
  const inCleanup = new Set(executed(facts, cleanups, hops));
  const inParser = new Set(executed(facts, parsers, hops));
  const asks = new Set(steps.flatMap(({ site, ask }) => (ask ? site : [])));

  const obstacles = obstaclesOnTheWay(steps, cleanups);
  const reads: Invocation[] = [];
  const effects = new Map(nodes.filter((node) => !asks.has(node)).map((node) => [node, effectAt(facts, run, node)]));
  // What changes while serving is a question about the whole project, which a held handler need not ask.
  const checksValues = isMarked || (!obstacles.length && ![...effects.values()].some(Boolean));
  for (const [node, effect] of effects) {
    if (node.type === 'VariableDeclaration' && node.kind.endsWith('using')) obstacles.push({ node, kind: 'cleanup' });
    const hazard = effect ?? (checksValues ? instabilityAt(facts, run, node) : undefined);
    const phase = inParser.has(node) ? 'early' : inCleanup.has(node) ? 'cleanup' : undefined;
    if (phase && (hazard || isRuntimeCall(facts, node, 'once')))
      obstacles.push({ node: changeAround(node), kind: phase });
    else if (hazard === 'read') reads.push(node as Invocation);
    else if (hazard) obstacles.push({ node: changeAround(node), kind: hazard });
  }

  const catches: Replay['catches'] = [];
  for (const clause of new Set(steps.flatMap(({ fate }) => (fate.end === 'awaited' ? catchesAround(fate.at) : [])))) {
    if (clause.param && clause.param.type !== 'Identifier') obstacles.push({ node: clause.param, kind: 'absorbs' });
    else if (!rethrowsSignal(facts, clause)) catches.push(clause);
  }
  // The first is the one that gets reported, and a certain effect says the most.
  obstacles.sort((a, b) => Number(b.kind === 'effect') - Number(a.kind === 'effect'));
  return { obstacles, reads, catches };
}

function obstaclesOnTheWay(steps: Hop[], cleanups: Part[]): Obstacle[] {
  const obstacles: Obstacle[] = [];
  for (const { from, site, fate } of steps) {
    const { body } = from;
    if (fate.absorber) obstacles.push({ node: fate.absorber, kind: 'absorbs' });
    if (isStateMachine(body)) obstacles.push({ node: body.parent, kind: 'absorbs' });
    if (isDecorated(body) && 'decorators' in body.parent)
      obstacles.push({ node: body.parent.decorators![0]!, kind: 'wrapped' });
    if (cleanups.some(([, nodes]) => nodes.includes(site))) obstacles.push({ node: site, kind: 'cleanup' });
  }
  for (const [, nodes] of cleanups) {
    const exit = nodes.find(({ type }) => /^(Return|Throw|Break|Continue)Statement$/.test(type));
    if (exit) obstacles.push({ node: exit, kind: 'absorbs' });
  }
  return obstacles;
}

function triesAround(node: Node): NodeOf<'TryStatement'>[] {
  const body = bodyOf(node);
  return ancestors(node).flatMap((each) => (each.type === 'TryStatement' && contains(body, each) ? each : []));
}

/** These run in every round, whether the ask is awaited or only returned. */
function finalizersAround(node: Node): Node[] {
  return triesAround(node).flatMap(({ finalizer }) => (finalizer && !contains(finalizer, node) ? finalizer : []));
}

function catchesAround(node: Node): NodeOf<'CatchClause'>[] {
  return triesAround(node).flatMap(({ block, handler }) => (handler && contains(block, node) ? handler : []));
}

function rethrowsSignal(facts: Facts, { body, param }: NodeOf<'CatchClause'>): boolean {
  const [first] = body.body;
  if (first?.type === 'ThrowStatement') return param?.type === 'Identifier' && textOf(first.argument) === param.name;
  return first?.type === 'ExpressionStatement' && isRuntimeCall(facts, first.expression, 'rethrowInputRequired');
}
