// Whether a handler can run again from the top after each answer, and what has to change for that.
import { isAssumed } from '../effects/assumed.js';
import { decoratorsOf } from '../effects/calls.js';
import { effectAt } from '../effects/effects.js';
import { changeAround } from '../effects/mutation.js';
import { Run } from '../effects/state.js';
import type { Facts } from '../flow/facts.js';
import { nodesIn, withCallees } from '../flow/reach.js';
import { assumptionOver } from '../project/assumptions.js';
import { isStateMachine } from '../syntax/compiled.js';
import type { Invocation, Node, NodeOf } from '../syntax/nodes.js';
import { append } from '../syntax/source-file.js';
import { ancestors, type Body, bodyOf, callOf, contains, ownNodes, textOf } from '../syntax/tree.js';
import type { Hop } from './call-paths/call-paths.js';
import { type Frame, isRuntimeCall } from './call-paths/frames.js';
import { errorCallbackIn } from './call-paths/promise-use.js';
import { executed, type Part, repeatedParts } from './call-paths/repeated.js';
import { onlyGets } from './get-requests.js';
import { instabilityAt, membershipTestAround } from './instability.js';
import { type ErrorHandler, parameterOf } from './unanswered/open-catches.js';
import { wrongOnceCalls } from './wrong-once.js';

export interface ReplayHazard {
  node: Node;
  /**
   * - `effect`: it writes. `change`: it may change shared state. `unseen`: it calls code that may do either.
   * - `unstable`: it may give another value next time. `skipped`: it is inside `once`, and changes the process's state.
   * - `copied`: it is a `once` that gives a shared object, which the handler then changes.
   * - `absorbs`: it could take the signal that ends a round for a failure. `cleanup`: it would run as each round ends.
   * - `wrapped`: the handler is reached through code that may run something first.
   * - `shared`: a held handler goes through the same function. `queued`: it may run another request's ask.
   * - `early`: it runs before the handler, where `once` records nothing. `task`: it starts a task.
   */
  kind:
    | 'effect'
    | 'task'
    | 'change'
    | 'unseen'
    | 'unstable'
    | 'skipped'
    | 'copied'
    | 'absorbs'
    | 'cleanup'
    | 'wrapped'
    | 'shared'
    | 'queued'
    | 'early';
  /** The call that leads to it from the way to the ask. `once` around that covers all that it runs. */
  through?: Node | undefined;
  /** Whether that call, or the node itself, changes the process's own state, so that `once` around it would be wrong. */
  changesState?: boolean;
}

export interface Replay {
  /** With none, it is safe once the reads are recorded and the catches rethrow. */
  hazards: ReplayHazard[];
  /** Ids, clock reads and reads of outside data that come before an ask. */
  reads: Invocation[];
  /** Those on the way that do not yet rethrow the signal. */
  catches: ErrorHandler[];
}

/**
 * @param schemas functions that the SDK runs before the handler, such as a schema's transforms
 * @param findsAll whether to go on once it is clear that the handler cannot be replayed
 */
export function judgeReplay(facts: Facts, hops: Map<Frame, Hop[]>, schemas: Frame[], findsAll: boolean): Replay {
  const steps = [...hops.values()].flat();
  const cleanups = steps.flatMap(({ from, site }) =>
    finalizersAround(site).map((each): Part => [from, ownNodes(each)]),
  );
  const parsers = schemas.map((frame): Part => [frame, nodesIn(frame.body)]);
  const sites = new Set(steps.map(({ site }) => site));
  const isGet = (node: Node): boolean => !sites.has(node) && onlyGets(facts)(node);
  const origins = executed(facts, [...repeatedParts(hops), ...cleanups, ...parsers], hops, isGet);
  const entry = steps[0]!.from.body;
  const repeated = [...origins.keys()];
  const isOnce = (node: Node): boolean => isRuntimeCall(facts, node, 'once');
  // What a recorded call makes is the handler's own too.
  const recorded = withCallees(
    facts,
    repeated.filter((node) => isOnce(node) || isGet(node)),
  );
  const run = new Run(facts, [...repeated, ...recorded], [entry]);
  const [inCleanup, inParser] = [executed(facts, cleanups, hops), executed(facts, parsers, hops)];
  const asks = new Set(steps.flatMap(({ site, ask }) => (ask ? site : [])));

  const hazards = [...hazardsOnTheWay(steps, cleanups), ...wrongOnceCalls(facts, repeated.filter(isOnce), entry)];
  const reads = new Set<Invocation>();
  const effects = new Map(
    repeated.map((node) => [node, asks.has(node) ? undefined : hazardAt(facts, run, node, origins, sites)]),
  );
  // What changes while serving is a question about the whole project, which a held handler need not ask.
  const checksValues = findsAll || (!hazards.length && ![...effects.values()].some(Boolean));
  const changing = new Set([...effects].flatMap(([node, effect]) => (effect === 'change' ? origins.get(node)! : [])));
  for (const [node, origin] of inOrderOfRunning(origins)) {
    if (node.type === 'VariableDeclaration' && node.kind.endsWith('using')) hazards.push({ node, kind: 'cleanup' });
    const hazard =
      effects.get(node) ??
      (isGet(node) ? 'read' : undefined) ??
      (checksValues && !asks.has(node) ? instabilityAt(facts, run, node) : undefined);
    const phase = inParser.has(node) ? 'early' : inCleanup.has(node) ? 'cleanup' : undefined;
    const through = origin !== node && origin.type === 'CallExpression' && !sites.has(origin) ? origin : undefined;
    const changesState = changing.has(through ?? node) || hazard === 'change';
    const isRecorded = phase !== undefined && isOnce(node);
    const test = hazard === 'unstable' ? membershipTestAround(facts, node) : undefined;
    if (phase && (hazard || isRecorded)) hazards.push({ node: changeAround(node), kind: phase });
    else if (hazard === 'read' || test) reads.add(test ?? (node as Invocation));
    else if (hazard === 'unstable') hazards.push({ node: callOf(node) ?? node, kind: hazard, through, changesState });
    else if (hazard) hazards.push({ node: changeAround(node), kind: hazard, through, changesState });
  }

  const catches: Replay['catches'] = [];
  for (const handler of new Set(steps.flatMap(errorHandlersAt))) {
    const parameter = parameterOf(handler);
    if (parameter && parameter.type !== 'Identifier') hazards.push({ node: parameter, kind: 'absorbs' });
    else if (!rethrowsSignal(facts, handler)) catches.push(handler);
  }
  // The first is the one that gets reported, and a certain effect says the most.
  hazards.sort((a, b) => Number(b.kind === 'effect') - Number(a.kind === 'effect'));
  return { hazards, reads: [...reads], catches };
}

/** So that a call is named before what is done with its result. */
function inOrderOfRunning(origins: Map<Node, Node>): [node: Node, origin: Node][] {
  const byBody = new Map<Body, [Node, Node][]>();
  for (const entry of origins) append(byBody, bodyOf(entry[1]), entry);
  return [...byBody.values()].flatMap((entries) => entries.sort(([, a], [, b]) => a.end - b.end));
}

const HAZARDS = { write: 'effect', register: 'effect', change: 'change', unproven: 'unseen' } as const;

/** @param sites the calls on the way to the ask, whose functions are in `origins` only as far as they run again */
function hazardAt(
  facts: Facts,
  run: Run,
  node: Node,
  origins: Map<Node, Node>,
  sites: Set<Node>,
): ReplayHazard['kind'] | undefined {
  const effect = effectAt(facts, run, node);
  if (!effect || isAssumed(facts, node, 'no-effect')) return undefined;
  // A comment above a call covers what that runs, unless another call leads there too.
  const origin = origins.get(node)!;
  const isReachedOtherwise = (): boolean => {
    const others = [...new Set(origins.values())].filter(
      (each) => !assumptionOver(each, 'no-effect') && !sites.has(each),
    );
    return withCallees(facts, others, ({ site }) => !assumptionOver(site, 'no-effect')).includes(node);
  };
  const isCovered =
    assumptionOver(origin, 'no-effect') && !isReachedOtherwise() && isAssumed(facts, origin, 'no-effect');
  return isCovered ? undefined : HAZARDS[effect];
}

function hazardsOnTheWay(steps: Hop[], cleanups: Part[]): ReplayHazard[] {
  const hazards: ReplayHazard[] = [];
  for (const { from, site, promiseUse } of steps) {
    const { body } = from;
    if (promiseUse.mayCatchAt) hazards.push({ node: promiseUse.mayCatchAt, kind: 'absorbs' });
    if (isStateMachine(body)) hazards.push({ node: body.parent, kind: 'absorbs' });
    for (const node of decoratorsOf(body)) hazards.push({ node, kind: 'wrapped' });
    if (cleanups.some(([, nodes]) => nodes.includes(site))) hazards.push({ node: site, kind: 'cleanup' });
  }
  for (const [, nodes] of cleanups) {
    const exit = nodes.find(({ type }) => /^(Return|Throw|Break|Continue)Statement$/.test(type));
    if (exit) hazards.push({ node: exit, kind: 'absorbs' });
  }
  return hazards;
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

/** Each `catch` and error callback that the hop's promise rejects into. */
function errorHandlersAt({ site, promiseUse: { end, at, mayCatchAt } }: Hop): ErrorHandler[] {
  const chained = mayCatchAt || end === 'dropped' ? [] : ancestors(site).filter((node) => contains(at, node));
  return [...chained.flatMap((node) => errorCallbackIn(node) ?? []), ...(end === 'awaited' ? catchesAround(at) : [])];
}

function rethrowsSignal(facts: Facts, handler: ErrorHandler): boolean {
  const [first] = handler.body.type === 'BlockStatement' ? handler.body.body : [];
  const parameter = parameterOf(handler);
  if (first?.type === 'ThrowStatement') return parameter !== undefined && textOf(first.argument) === textOf(parameter);
  return (
    first?.type === 'ExpressionStatement' &&
    isRuntimeCall(facts, first.expression, /^rethrow(InputRequired|Unanswered)$/)
  );
}
