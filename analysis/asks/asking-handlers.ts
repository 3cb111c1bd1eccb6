import type { Ask } from './asks.js';
import { kindOfCallbacks } from '../effects/calls.js';
import { functionsAmong, schemaCallbacksOf } from '../flow/hidden-calls.js';
import { derive, type Facts } from '../flow/facts.js';
import type { Handler } from '../server/handlers.js';
import { interceptorOf } from '../server/interception.js';
import { CARRIES_INPUT } from '../catalog/protocol.js';
import { nodesIn } from '../flow/reach.js';
import { judgeReplay, type ReplayHazard, type Replay } from './replay.js';
import { type Frame, isRuntimeCall } from './call-paths/frames.js';
import { executed, repeatedParts } from './call-paths/repeated.js';
import { framesOf, type CallPath, callPathsAlong, type Hop, hopsThrough } from './call-paths/call-paths.js';
import { askingVariantsOf, type Variant } from './call-paths/variants.js';
import type { Node } from '../syntax/nodes.js';
import { definitionOf } from '../syntax/scope.js';
import { type Body, enclosingFunction, isFunction, unwrap, withWrappers } from '../syntax/tree.js';

/** A tool, prompt or resource that may ask. A helper that registers many gives one for each. */
export interface AskingHandler {
  handler: Handler;
  name: string;
  paths: CallPath[];
  asks: Ask[];
  replay: Replay;
  /** What `replayable` goes around. */
  expression: Node;
  /** Whether it is there already. */
  isMarked: boolean;
  /** What runs again as the code stands: all of a marked handler, or the way to a `replayable` function that it calls. */
  replayed: Replay | undefined;
  /** `replay` stops looking once the handler has to be held. */
  allHazards(): ReplayHazard[];
  /** Why it has to be held. */
  heldBy: ReplayHazard | undefined;
}

export const askingHandlersOf = derive((facts): AskingHandler[] => {
  const variants = askingVariantsOf(facts).filter(({ handler }) => CARRIES_INPUT.has(handler.method));
  const judged = new Map(variants.map((variant) => [variant, judge(facts, variant)]));
  // `replayable` marks whichever request gets to it, so no held request may pass through it.
  const held = variants.filter((variant) => judged.get(variant)!.heldBy);
  for (const other of held) {
    for (const [variant, each] of judged) {
      if (each.heldBy || each.isMarked || !passesThrough(facts, other, each)) continue;
      each.heldBy = { node: each.expression, kind: 'shared' };
      held.push(variant);
    }
  }
  return [...judged.values()];
});

/** Whether the handler waits for answers, where another only throws an error with links in it. */
export function waitsForAnswers({ asks }: AskingHandler): boolean {
  return asks.some(({ form }) => form !== 'thrown');
}

function judge(facts: Facts, variant: Variant): AskingHandler {
  const { handler, name, frame, hops } = variant;
  const callbacks = schemaCallbacksOf(facts, handler.site.arguments.slice(1, -1));
  const schemas = functionsAmong(callbacks).map((body) => framesOf(facts).of(body));
  const isAt = (node: Node): boolean => isMarkedReplayable(facts, node);
  const hasMark = [variant.expression, handler.expression, frame.body].some(isAt);
  const replay = judgeReplay(facts, hops, schemas, hasMark);
  const expression = startsTooLate(facts, variant, replay) ? handler.expression : variant.expression;

  const around: ReplayHazard[] = [];
  const wrapper = interceptorOf(facts, handler) ?? (canBeWrapped(expression) ? undefined : expression);
  if (wrapper) around.push({ node: wrapper, kind: 'wrapped' });
  if (!/^(pure|log)$/.test(kindOfCallbacks(facts, callbacks))) {
    around.push({ node: handler.site.arguments.at(-2)!, kind: 'early' });
  }
  const queue = sharedQueueIn(facts, frame);
  if (queue) around.push({ node: queue, kind: 'queued' });
  replay.hazards.splice(wrapper ? 0 : replay.hazards.length, 0, ...around);
  // Nothing that a person could change makes a task replayable.
  if (handler.isTask) replay.hazards.splice(0, Infinity, { node: handler.site, kind: 'task' });
  const allHazards = (): ReplayHazard[] =>
    handler.isTask ? replay.hazards : [...around, ...judgeReplay(facts, hops, schemas, true).hazards];

  // A mark that comes too late gets another around it, unless the handler is not safe, which has to be reported.
  const isMarked = replay.hazards.length ? hasMark : [expression, handler.expression, frame.body].some(isAt);
  const toMarks = hopsThrough(hops, (hop) => entersMarked(facts, hop));
  const replayed = isMarked ? replay : toMarks.size ? judgeReplay(facts, toMarks, schemas, true) : undefined;
  const paths = callPathsAlong(hops);
  const asks = [...new Set(paths.map(({ ask }) => ask))];
  const heldBy = isMarked ? undefined : replay.hazards[0];
  return { handler, name, paths, asks, replay, expression, isMarked, replayed, allHazards, heldBy };
}

function entersMarked(facts: Facts, { site, to }: Hop): boolean {
  const entered = to ? [to.body, ...('callee' in site ? [site.callee] : [])] : [];
  return entered.some((node) => isMarkedReplayable(facts, node));
}

/** Answers and values are recorded from `replayable` on, so a wrapper that asks or reads has to be inside it. */
function startsTooLate(facts: Facts, { handler, expression, frame, hops }: Variant, { reads }: Replay): boolean {
  const inner: Body[] = functionsAmong(facts.valuesOf(expression));
  if (expression === handler.expression || inner.includes(frame.body)) return false;
  const outer = new Set<Frame>([frame]);
  for (const from of outer) {
    for (const { to, ask } of hops.get(from)!) {
      if (ask) return true;
      if (to && !inner.includes(to.body)) outer.add(to);
    }
  }
  const parts = repeatedParts(hops).filter(([each]) => outer.has(each));
  const recorded = new Set<Node>(reads);
  return [...executed(facts, parts, hops).keys()].some(
    (node) => recorded.has(node) || isRuntimeCall(facts, node, 'once'),
  );
}

function passesThrough(facts: Facts, request: Variant, { expression, handler }: AskingHandler): boolean {
  if (expression === request.expression || expression === request.handler.expression) return true;
  const marked: Body[] = expression === handler.expression ? [] : functionsAmong(facts.valuesOf(expression));
  return [...request.hops.keys()].some(({ body }) => marked.includes(body));
}

function isMarkedReplayable(facts: Facts, node: Node): boolean {
  return [definitionOf(node), withWrappers(node).parent ?? node].some((each) =>
    isRuntimeCall(facts, each, 'replayable'),
  );
}

/** `replayable` cannot keep the type of a callback that still depends on a type parameter. */
function canBeWrapped(expression: Node): boolean {
  if (expression.type === 'SpreadElement') return false;
  return isFunction(unwrap(expression)) || !enclosingFunction(expression)?.typeParameters;
}

/** The packages that are given a function which asks. */
const queuesOf = derive((facts): Set<string> => {
  const steps = askingVariantsOf(facts).flatMap(({ hops }) => [...hops.values()].flat());
  const modules = steps.flatMap(({ edge }) => (edge?.how === 'library' && edge.via ? edge.via.module : []));
  return new Set(modules.filter((module) => !module.startsWith('<')));
});

/** A queue may start one request's job in the async context of another, whose replay that job's ask would then cause. */
function sharedQueueIn(facts: Facts, frame: Frame): Node | undefined {
  const queues = queuesOf(facts);
  const nodes = queues.size ? [...executed(facts, [[frame, nodesIn(frame.body)]], new Map()).keys()] : [];
  return nodes.find((node) => {
    const callees = node.type === 'CallExpression' ? facts.valuesOf(node.callee) : [];
    return callees.some((callee) => callee.kind === 'external' && queues.has(callee.module));
  });
}
