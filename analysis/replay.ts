// Whether a handler can run again from the top after each answer, and what has to change for that.
import { changesWhileServing, propertyReadAt } from './effects/changing-state.js';
import { conductAt, Run } from './effects/effects.js';
import type { Facts } from './facts.js';
import { GLOBAL, isExternal, RUNTIME, SDK, type Value } from './flow/values.js';
import { nodesIn } from './reach.js';
import type { Frame } from './routes/frames.js';
import { nodesBefore } from './routes/order.js';
import { framesOf, type Hop } from './routes/routes.js';
import type { Invocation, Node, NodeOf } from './syntax/nodes.js';
import { bindingOf, isVariable } from './syntax/scope.js';
import {
  ancestors,
  bodyOf,
  callOf,
  closest,
  contains,
  descendants,
  isFunction,
  ownNodes,
  textOf,
} from './syntax/tree.js';

export interface Obstacle {
  node: Node;
  /**
   * - `effect`: it changes something. `unseen`: it calls code that may. `unstable`: it may give another value next time.
   * - `absorbs`: it could take the signal that ends a round for a failure. `cleanup`: a `finally` that would run each round.
   * - `wrapped`: the handler is registered through code that may run something first.
   */
  kind: 'effect' | 'unseen' | 'unstable' | 'absorbs' | 'cleanup' | 'wrapped';
}

export interface Replay {
  /** With none, it is safe once the reads are recorded and the catches rethrow. */
  obstacles: Obstacle[];
  /** Ids, clock reads and reads of outside data that come before an ask. */
  reads: Invocation[];
  /** Those on the way that do not yet rethrow the signal. */
  catches: NodeOf<'CatchClause'>[];
}

/** @param schemas functions that the SDK runs before the handler, such as a schema's transforms */
export function judgeReplay(facts: Facts, hops: Map<Frame, Hop[]>, schemas: Frame[]): Replay {
  const all = [...hops.values()].flat();
  const tries = all.flatMap(({ from, fate }) =>
    fate.end === 'awaited' ? triesAround(fate.at).map((node) => ({ from, node })) : [],
  );
  const cleanups = tries.flatMap(({ from, node }) =>
    node.finalizer ? [[from, ownNodes(node.finalizer)] as Part] : [],
  );
  const parsers = schemas.map((frame): Part => [frame, nodesIn(frame.body)]);
  const onTheWay = new Set(all.map(({ site }) => site));
  const run = new Run(
    facts,
    executed(facts, [...repeatedParts(hops), ...cleanups, ...parsers], hops),
    all[0]!.from.body,
  );

  const replay: Replay = { obstacles: [], reads: [], catches: [] };
  for (const { fate } of all) if (fate.absorber) replay.obstacles.push({ node: fate.absorber, kind: 'absorbs' });
  for (const node of run.nodes) {
    const isAsk = onTheWay.has(node) && all.some(({ site, ask }) => ask && site === node);
    const kind = isAsk ? undefined : obstacleAt(facts, run, node);
    const isCleanup = cleanups.some(([, nodes]) => nodes.includes(node));
    if (kind === 'read' && canBeRecorded(node) && !isCleanup) replay.reads.push(node as Invocation);
    else if (kind) replay.obstacles.push({ node, kind: isCleanup ? 'cleanup' : kind === 'read' ? 'unstable' : kind });
  }
  for (const [, nodes] of cleanups) {
    const exit = nodes.find(({ type }) => /^(Return|Throw|Break|Continue)Statement$/.test(type));
    if (exit) replay.obstacles.push({ node: exit, kind: 'absorbs' });
  }
  for (const { handler } of new Set(tries.map(({ node }) => node))) {
    if (handler?.param && handler.param.type !== 'Identifier')
      replay.obstacles.push({ node: handler.param, kind: 'absorbs' });
    else if (handler && !rethrowsSignal(facts, handler)) replay.catches.push(handler);
  }
  return replay;
}

type Part = [Frame, Node[]];

/** In each function on the way, what may run before the handler's last ask. */
function repeatedParts(hops: Map<Frame, Hop[]>): Part[] {
  const parts = new Map<Frame, Node[]>();
  const whole = new Set<Frame>();
  for (const [frame, own] of hops) {
    const before = new Set(own.flatMap(({ site, fate }) => nodesBefore(frame.body, site, fate.at)));
    parts.set(frame, [...before]);
    for (const { site, to, edge } of own) if (to && (before.has(site) || edge!.how === 'each')) whole.add(to);
  }
  for (const frame of whole) {
    parts.set(frame, nodesIn(frame.body));
    for (const { to } of hops.get(frame)!) if (to) whole.add(to);
  }
  return [...parts];
}

/** The parts, and the whole of every function that they call off the way. */
function executed(facts: Facts, parts: Part[], hops: Map<Frame, Hop[]>): Node[] {
  const seen = new Set(hops.keys());
  const pending = [...parts];
  for (const [frame, nodes] of pending) {
    for (const node of nodes) {
      for (const { edge, frame: callee } of framesOf(facts).enteredAt(frame, node)) {
        if (seen.has(callee) || edge.via?.module === RUNTIME) continue;
        seen.add(callee);
        pending.push([callee, nodesIn(callee.body)]);
      }
    }
  }
  return [...new Set(pending.flatMap(([, nodes]) => nodes))];
}

function obstacleAt(facts: Facts, run: Run, node: Node): Obstacle['kind'] | 'read' | undefined {
  if (run.changesShared(node)) return 'effect';
  const conduct = conductAt(facts, node);
  if (conduct === 'write' || conduct === 'setup') return 'effect';
  if (conduct === 'unknown') return 'unseen';
  const isOwn = (thing: Parameters<Run['made']>[0] | (Parameters<Run['declares']>[0] & object)): boolean =>
    'identifier' in thing ? run.declares(thing) : run.made(thing);
  const isUnstable =
    conduct === 'read' || changesWhileServing(facts).areReadAt(node, isOwn) || readsLibraryState(facts, run, node);
  if (!isUnstable || isOnlyLogged(facts, node)) return undefined;
  return conduct === 'read' ? 'read' : 'unstable';
}

/** A library's object may change by itself, and each round is a request with an id of its own. */
function readsLibraryState(facts: Facts, run: Run, node: Node): boolean {
  const read = propertyReadAt(node);
  if (!read || callOf(node) || node.parent.type === 'MemberExpression') return false;
  if (node.parent.type === 'Property' && textOf(node.parent.key) === 'relatedRequestId') return false;
  return facts.valuesOf(node).some((value: Value) => {
    if (value.kind !== 'external') return false;
    if (value.module === SDK) return /^Context\.(requestId|mcpReq\.id)$/.test(value.path);
    const isInert = value.module === GLOBAL || value.module.startsWith('zod') || !value.owner;
    return !isInert && value.site !== undefined && !run.made(value);
  });
}

function isOnlyLogged(facts: Facts, node: Node): boolean {
  const statement = closest(node, (each) => each.type === 'ExpressionStatement' || isFunction(each));
  if (statement?.type !== 'ExpressionStatement') return false;
  const { expression } = statement;
  return conductAt(facts, expression.type === 'AwaitExpression' ? expression.argument : expression) === 'log';
}

/** Moving a call into an arrow function must neither strand an `await` nor lose what TypeScript has narrowed. */
function canBeRecorded(call: Node): boolean {
  const inside = descendants(call);
  if (inside.some(({ type }) => type === 'AwaitExpression' || type === 'YieldExpression')) return false;
  if (!call.file.isTypeScript) return true;
  const earlier = nodesIn(bodyOf(call)).filter(({ end }) => end <= call.start);
  const narrowed = new Set(earlier.filter(isTested).map(textOf));
  return !inside.some((node) => {
    const isConstant = node.type === 'Identifier' && (!isVariable(node) || bindingOf(node)?.kind === 'const');
    return !isConstant && /^(Identifier|MemberExpression)$/.test(node.type) && narrowed.has(textOf(node));
  });
}

function isTested({ parent }: Node): boolean {
  return /^(IfStatement|(Unary|Binary|Logical|Conditional|Assignment|Chain)Expression|SwitchStatement)$/.test(
    parent?.type,
  );
}

function triesAround(node: Node): NodeOf<'TryStatement'>[] {
  const body = bodyOf(node);
  return ancestors(node).flatMap((each) => {
    if (each.type !== 'TryStatement' || !contains(body, each) || (each.finalizer && contains(each.finalizer, node)))
      return [];
    return contains(each.block, node) ? each : [{ ...each, handler: null }];
  });
}

export function rethrowsSignal(facts: Facts, { body, param }: NodeOf<'CatchClause'>): boolean {
  const [first] = body.body;
  if (first?.type === 'ThrowStatement') return param?.type === 'Identifier' && textOf(first.argument) === param.name;
  const call = first?.type === 'ExpressionStatement' ? first.expression : undefined;
  if (call?.type !== 'CallExpression') return false;
  return facts.valuesOf(call.callee).some((value) => isExternal(value, RUNTIME, 'rethrowInputRequired'));
}
