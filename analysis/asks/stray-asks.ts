// Asks that no `tools/call`, `prompts/get` or `resources/read` is there to carry.
import { asksOf } from './asks.js';
import { functionsAmong } from '../flow/hidden-calls.js';
import { derive, type Facts } from '../flow/facts.js';
import { RUNTIME, SDK } from '../flow/values.js';
import { handlersOf } from '../server/handlers.js';
import { initializedHooksOf } from '../server/handshake.js';
import { CARRIES_INPUT } from '../catalog/protocol.js';
import { callersOf, runsTarget } from '../flow/reach.js';
import {
  askingBodiesOf,
  framesOf,
  type Hop,
  hopsFrom,
  type CallPath,
  callPathsAlong,
} from './call-paths/call-paths.js';
import type { Frame } from './call-paths/frames.js';
import { runsLater } from './call-paths/promise-use.js';
import { whileConnected } from './other-modes.js';
import { mayBeOutrun } from './raced.js';
import { askingVariantsOf } from './call-paths/variants.js';
import type { Node } from '../syntax/nodes.js';
import { type Body, bodyOf, nameOf } from '../syntax/tree.js';
import { isUnused } from '../server/unused.js';
import { KEEPS_ASYNC_CONTEXT } from '../catalog/tasks.js';
import { callsWithTrait } from '../effects/calls.js';

export interface StrayAsk extends CallPath {
  /**
   * - `hook`: `oninitialized`. `roots-changed`: that notification's handler. On stdio, both can be bridged.
   * - `listener`: one of those two leaves it to a listener or a timer.
   * - `request`: a handler of some other method. `background`: its request does not wait for it.
   * - `outside-task`: a task leaves it to a queue or a listener.
   * - `start-up`: it comes from a module's top level. `unseen`: no call of its function can be seen.
   */
  cause: 'hook' | 'roots-changed' | 'listener' | 'request' | 'background' | 'outside-task' | 'start-up' | 'unseen';
  /** Where the call path begins. */
  start: Body;
  method?: string | undefined;
}

export const strayAsksOf = derive((facts): StrayAsk[] => {
  const hooks = new Set(initializedHooksOf(facts));
  const ofHandlers = askingVariantsOf(facts)
    .filter(({ frame }) => !hooks.has(frame.body))
    .flatMap(({ handler: { method, isTask }, frame, hops }) => {
      return isTask ? straysOfTask(facts, hops, frame.body) : straysAlong(facts, hops, causeInHandler(method), method);
    });
  const ofOthers = otherStartsOf(facts, hooks).flatMap((start) => {
    const method = methodServedBy(facts, start);
    const cause = hooks.has(start) ? 'hook' : start.type === 'Program' ? 'start-up' : method ? 'request' : 'unseen';
    const hops = hopsFrom(facts, framesOf(facts).of(start));
    return straysAlong(facts, cause === 'start-up' ? whileConnected(facts, hops) : hops, cause, method);
  });
  return [...ofHandlers, ...ofOthers].filter(({ ask }) => ask.form !== 'thrown');
});

function straysAlong(
  facts: Facts,
  hops: Map<Frame, Hop[]>,
  cause: StrayAsk['cause'],
  method: string | undefined,
): StrayAsk[] {
  // A bridge waits for what its hook starts, awaited or not, but cannot wait for a listener.
  const isBridged = cause === 'hook' || cause === 'roots-changed';
  const paths = callPathsAlong(hops, (hop) =>
    isBridged ? !!hop.edge && runsLater(hop.edge) : hop.promiseUse.end === 'dropped' || mayBeOutrun(facts, hops, hop),
  );
  const [top] = hops.keys();
  return paths
    .filter(({ droppedAt }) => cause !== 'background' || droppedAt)
    .map((path) => ({ ...path, cause: isBridged && path.droppedAt ? 'listener' : cause, method, start: top!.body }));
}

/** A task carries the questions of all work in its async context, which a queue or an emitter does not pass on. */
function straysOfTask(facts: Facts, hops: Map<Frame, Hop[]>, start: Body): StrayAsk[] {
  const leavesContext = ({ edge }: Hop): boolean => {
    if (edge?.how !== 'library' || callsWithTrait(facts, edge.site, 'callsBackNow')) return false;
    return edge.via?.module !== RUNTIME && !KEEPS_ASYNC_CONTEXT.test(edge.via?.path ?? '');
  };
  const lost = callPathsAlong(hops, leavesContext).filter(({ droppedAt }) => droppedAt);
  return lost.map((path) => ({ ...path, cause: 'outside-task', start }));
}

function causeInHandler(method: string | undefined): StrayAsk['cause'] {
  if (CARRIES_INPUT.has(method)) return 'background';
  return method === 'notifications/roots/list_changed' ? 'roots-changed' : 'request';
}

/** The functions that lead to an ask, and that neither a registration nor the project's own code runs. */
function otherStartsOf(facts: Facts, hooks: Set<Body>): Body[] {
  const handled = new Set(handlersOf(facts).flatMap(({ bodies }) => bodies));
  const isCalled = (body: Body): boolean => facts.flow.edgesTo(body).some((edge) => runsTarget(facts, edge));
  const isStart = (body: Body): boolean => hooks.has(body) || handled.has(body) || !isCalled(body);
  const starts = [...askingBodiesOf(facts)].filter((body) => {
    if (hooks.has(body) || methodServedBy(facts, body) || optionsOfPackages(facts).has(body)) return true;
    return !handled.has(body) && !isCalled(body) && !isUnused(facts, body);
  });
  // Functions that only call one another, as one that polls does, are still started by something.
  const inCycles = asksOf(facts)
    .map(({ site }) => bodyOf(site))
    .filter((body) => ![...callersOf(facts, [body])].some(isStart));
  return [...new Set([...starts, ...inCycles])];
}

/** Functions in an object that is written out as a package's argument. The package calls them whenever it likes. */
const optionsOfPackages = derive((facts): Set<Body> => {
  const calls = facts.flow.libraryCalls.filter(({ callee }) => !callee.module.startsWith('<'));
  const objects = calls.flatMap(({ site }): Node[] => ('arguments' in site ? site.arguments : []));
  const properties = objects.flatMap((each) => (each.type === 'ObjectExpression' ? each.properties : []));
  return new Set(
    properties.flatMap((each) => (each.type === 'Property' ? functionsAmong(facts.valuesOf(each.value)) : [])),
  );
});

/** For the callbacks that the SDK takes outside a registration's last argument. */
function methodServedBy(facts: Facts, body: Body): string | undefined {
  const paths = facts.flow.edgesTo(body).flatMap(({ via }) => (via?.module === SDK ? via.path : []));
  if (paths.includes('ResourceTemplate')) return 'resources/list';
  if (paths.some((path) => path.endsWith('fallbackRequestHandler'))) return 'methods that have no handler';
  const completes =
    paths.includes('completable') || (body.parent?.type === 'Property' && nameOf(body.parent.parent) === 'complete');
  return completes ? 'completion/complete' : undefined;
}
