// What the events of a walk do, and who would notice: the ground that the proofs about a route's effects share.
import { effectKindAt } from '../../effects/calls.js';
import { changesBy, mayRead } from '../../effects/changes.js';
import { isDiscarded } from '../../effects/logging.js';
import { changeAround, type Mutation, mutationAt, storedBy } from '../../effects/mutation.js';
import { isOnlyLogged, isTestedByIf } from '../../effects/trace-forward.js';
import { nodesIn } from '../../flow/reach.js';
import type { AssumptionKind } from '../../project/assumptions.js';
import { cached } from '../../project/paths.js';
import { serversAt } from '../../server/servers.js';
import type { Node } from '../../syntax/nodes.js';
import { type Body, bodyOf, callOf, contains, isFunction, isWritten } from '../../syntax/tree.js';
import type { Fault } from '../fault.js';
import type { Route } from '../route.js';
import { type Condition, FALSE, TRUE } from '../walk/conditions.js';
import { From, roleOf, traitsOf } from '../walk/terms.js';
import type { Event, Walk } from '../walk/walk.js';
import { eventsOf } from './outcomes.js';
import type { FoundEffect, RequestRun } from './request-run.js';

export const isAtSamePlace = (a: Event, b: Event): boolean =>
  a.node === b.node && a.via.every((site, index) => b.via[index] === site);

/** The calls and writes of one walk that the other may fail to make, in a request that succeeds in both. */
export function missingFrom(
  other: Walk,
  walk: Walk,
  succeeds: Condition,
  isSame: (event: Event, other: Event) => boolean = (a, b) => a.key === b.key,
): Event[] {
  const { conditions } = walk;
  const events = eventsOf(walk, 'call', 'write');
  return events.filter((event, index) => {
    const same = other.events.filter((each) => each.phase === 'route' && isSame(event, each));
    // What is done twice has to be done twice there too.
    const earlier = events.slice(0, index).filter(({ key, phase }) => key === event.key && phase === event.phase);
    const matched = countsOf(other, same);
    return countsOf(walk, earlier).some((when, count) => {
      return conditions.without(conditions.and(event.when, when, succeeds), matched[count + 1] ?? FALSE) !== FALSE;
    });
  });
}

/** For each number, where at least so many of the events happen. */
function countsOf({ conditions }: Walk, events: Event[]): Condition[] {
  let counts = [TRUE];
  for (const { when } of events) {
    counts = [...counts, FALSE].map((known, count) =>
      conditions.or(known, conditions.and(when, counts[count - 1] ?? FALSE)),
    );
  }
  return counts;
}

/** Later middleware, the SDK and handlers may all read what is put on the request. */
export function isOnRequest({ kind, subject, keyedBy }: Event): boolean {
  if (kind === 'write' && keyedBy && roleOf(keyedBy) === 'exchange') return true;
  if (kind !== 'write' || subject?.kind !== 'symbol') return false;
  return subject.role ? /^(exchange|params)$/.test(subject.role) : (subject.traits & (From.Request | From.Body)) !== 0;
}

export class RouteEffects {
  private readonly readByHandlers = new Map<Node, boolean>();
  private handlersReads: Node[] | undefined;

  /** @param requests all that the route may run for any kind of request */
  constructor(
    readonly route: Route,
    private readonly requests: RequestRun,
  ) {}

  /** @param isRepeated whether the event only happens more often than before */
  of(event: Event, isRepeated: boolean): FoundEffect[] {
    const found = this.effectsAt(isRepeated)(event.node);
    return found.map((each) => ({ ...each, via: [...event.via, ...each.via] }));
  }

  /** The same, with a write to what the request itself has made, which a handler or a later request may read. */
  withOwnWrite(event: Event, isRepeated: boolean): FoundEffect[] {
    const found = this.of(event, isRepeated);
    return found.length || event.kind !== 'write' ? found : [{ node: event.node, effect: 'change', via: event.via }];
  }

  mutationIn({ node, effect }: FoundEffect): Mutation | undefined {
    return effect === 'change' ? mutationAt(this.route.facts, node) : undefined;
  }

  /** A write to what was made for the session alone, or to a table under its id. */
  isUpkeep(event: Event): boolean {
    const { kind, subject, keyedBy } = event;
    if (kind !== 'write' || isOnRequest(event)) return false;
    if (keyedBy && traitsOf([keyedBy]) & (From.Id | From.Exchange)) return true;
    return (subject && roleOf(subject) === 'otherSession') || !this.requests.run.changesShared(event.node);
  }

  isReadByHandlers(mutation: Mutation): boolean {
    const { facts, served } = this.route;
    // A table of the sessions' servers is there for broadcasts, which are judged by themselves.
    const stored = storedBy(mutation).at(-1);
    const isTable = mutation.target && !mutation.name;
    if (isTable && stored && (serversAt(facts, stored).length || this.route.isTransport(stored))) return false;
    if (!this.readByHandlers.has(mutation.node)) {
      this.handlersReads ??= [...served].filter((node) => mayRead(facts, node));
      this.readByHandlers.set(mutation.node, this.handlersReads.some(this.readTest(mutation)));
    }
    return this.readByHandlers.get(mutation.node)!;
  }

  /** Whether the route reads what is changed, other than to change it or to log it. */
  isReadByRoute(mutation: Mutation, { entered }: Walk): boolean {
    const change = changeAround(mutation.node);
    if (!isDiscarded(change) && isTestedByIf(this.route.facts, change)) return true;
    return [...entered, bodyOf(change)].some(this.readTestOfBodies(mutation.node));
  }

  /** It points at the route's own call, unless one comment above a helper can answer for every call of that. */
  fault(kind: Fault['kind'], found: FoundEffect, liftedBy: AssumptionKind[]): Fault {
    const { node, via } = found;
    const { facts, bodies, builders, listeners } = this.route;
    const isOwnCode = (each: Node): boolean =>
      bodies.has(bodyOf(each)) ||
      (!kind.endsWith('-skipped') && builders.has(bodyOf(each))) ||
      listeners.some((one) => contains(one.node, each));
    const body = bodyOf(node);
    // A helper that is seen to write may serve a payment as well as a log.
    const mayBeHarmless = found.effect !== 'write' || nodesIn(body).some((each) => effectKindAt(facts, each) === 'log');
    const call = isOwnCode(node) ? undefined : (via.findLast(isOwnCode) ?? via[0]);
    const isAboutHelper = call && liftedBy[0] === 'no-effect' && mayBeHarmless;
    if (call && !isAboutHelper)
      return {
        kind,
        node: call,
        via: via.slice(0, via.indexOf(call)),
        leadsTo: [...via.slice(via.indexOf(call) + 1), node],
        liftedBy,
      };
    const mutation = this.mutationIn(found);
    const subject = mutation && (node.type === 'CallExpression' ? mutation.target : node);
    return {
      kind,
      node: changeAround(node),
      subject,
      via,
      liftedBy,
      assumeAt: isAboutHelper && isFunction(body) ? body : undefined,
    };
  }

  private readonly readTestOfBodies = cached((changed: Node) => {
    const isRead = this.readTest(mutationAt(this.route.facts, changed)!);
    const change = changeAround(changed);
    return cached((body: Body) => this.readsIn(body).some((node) => isRead(node) && !contains(change, node)));
  });

  private readonly readsIn = cached((body: Body) =>
    nodesIn(body).filter((node) => this.requests.run.executes(node) && mayRead(this.route.facts, node)),
  );

  private readonly effectsAt = cached((isRepeated: boolean) =>
    cached((node: Node) => this.requests.effectsOf([node], isRepeated)),
  );

  private readTest(mutation: Mutation): (node: Node) => boolean {
    const { facts } = this.route;
    const changes = changesBy(facts, mutation);
    const isOnlyChanged = (node: Node): boolean => isWritten(node) && isDiscarded(changeAround(node));
    return (node) => {
      const isRead = changes.areReadAt(node, { owns: () => false });
      return isRead && !isOnlyChanged(node) && !isOnlyLogged(facts, callOf(node) ?? node);
    };
  }
}
