// Proofs 1, 3, 4 and 5, for effects: what the route does for a 2026-07-28 request is what it did for each request of a
// session. What it did only on opening, only in a session or only in a hook is plumbing, or has no effect.
import { Changes, isCountedDown } from '../../effects/changes.js';
import { isDiscarded } from '../../effects/logging.js';
import { changeAround, directionOf, type Mutation, mutationAt, storedBy } from '../../effects/mutation.js';
import { placesChangedBy } from '../../effects/state.js';
import { isOnlyLogged, Trace } from '../../effects/trace-forward.js';
import type { AssumptionKind } from '../../project/assumptions.js';
import { serversAt } from '../../server/servers.js';
import type { Node } from '../../syntax/nodes.js';
import { bodyOf, contains, isFunction, isWritten, textOf } from '../../syntax/tree.js';
import type { Fault } from '../fault.js';
import type { Route } from '../route.js';
import { type Condition, FALSE } from '../walk/conditions.js';
import { From, roleOf, traitsOf } from '../walk/terms.js';
import type { Event, Walk } from '../walk/walk.js';
import { eventsOf, passesIn } from './checks.js';
import type { Walks } from './passage.js';
import type { FoundEffect, RequestRun } from './repeated.js';

const FROM_CALLER = From.Request | From.Body | From.Exchange;

export class RouteEffects {
  private readonly readers = new Map<Node, Node[]>();

  /**
   * @param requests all that the route may run for any kind of request
   * @param hasRounds whether a call may be several requests
   */
  constructor(
    private readonly route: Route,
    private readonly requests: RequestRun,
    private readonly hasRounds: boolean,
  ) {}

  faultsOf(walks: Walks): Fault[] {
    const { opening, later, modern, initialized } = walks;
    const { conditions } = opening;
    const faults = later.flatMap((inSession, index) => {
      const own = modern[index]!;
      const succeeds = conditions.and(...[opening, inSession, own].map((walk) => passesIn(walk, walks)));
      const missingFrom = (walk: Walk, other: Walk, isSame = isSameEffect): Event[] =>
        eventsOf(walk, 'call', 'write').filter((event) => {
          const same = other.events.filter((each) => each.phase === 'route' && isSame(event, each));
          return (
            conditions.without(conditions.and(event.when, succeeds), conditions.or(...same.map(({ when }) => when))) !==
            FALSE
          );
        });
      const once = [opening, ...(initialized && !index ? [initialized] : [])];
      const lost = [
        ...missingFrom(inSession, own),
        ...once.flatMap((walk) => missingFrom(walk, own, this.isSameForAnyMethod)),
      ];
      const added = missingFrom(own, inSession);
      return [
        ...lost.flatMap((event) => this.lostFaults(event, own)),
        ...added.flatMap((event) => this.repeatedFaults(event, own, inSession, added)),
        ...(this.hasRounds && !index ? this.roundFaults(own, missingFrom(own, modern[1] ?? own), succeeds) : []),
      ];
    });
    return faults;
  }

  /** A write that notes each request's method misses nothing when there is no handshake to note. */
  private readonly isSameForAnyMethod = (event: Event, other: Event): boolean => {
    if (isSameEffect(event, other)) return true;
    const isByMethod = event.traits & From.Method && !(event.traits & From.Handshake) && isAtSamePlace(event, other);
    return (
      !!isByMethod &&
      !this.isOnRequest(event) &&
      this.effectsOf(event, false).every(({ effect }) => effect !== 'unproven')
    );
  };

  private effectsOf(event: Event, isRepeated: boolean): FoundEffect[] {
    const found = this.requests.effectsOf([event.node], isRepeated);
    // What a session's record or the request holds is no part of a run, whoever made it.
    const isHeld =
      event.kind === 'write' &&
      !isRepeated &&
      !found.length &&
      (this.isOnRequest(event) || event.phase === 'hook' || this.isUpkeep(event));
    const all: FoundEffect[] = isHeld ? [{ node: event.node, effect: 'change', via: [] }] : found;
    return all.map((each) => ({ ...each, via: [...event.via, ...each.via] }));
  }

  private isOnRequest({ kind, subject }: Event): boolean {
    return (
      kind === 'write' &&
      !!subject &&
      (roleOf(subject) === 'exchange' ||
        (subject.kind === 'symbol' && !subject.role && !!(subject.traits & From.Request)))
    );
  }

  /** A write to a session's record or transport, or to a table under its id. */
  private isUpkeep({ kind, subject, keyedBy }: Event): boolean {
    if (kind !== 'write' || !subject || roleOf(subject) === 'exchange') return false;
    const isOfSession =
      /^(session|otherSession|newTransport)$/.test(roleOf(subject) ?? '') || traitsOf([subject]) & From.Session;
    return !!isOfSession || (!!keyedBy && (traitsOf([keyedBy]) & (From.Id | From.Exchange)) !== 0);
  }

  /** What older clients' requests did, and a 2026-07-28 request does not. */
  private lostFaults(event: Event, modern: Walk): Fault[] {
    const { facts } = this.route;
    const isAlsoModern = modern.events.some((each) => isAtSamePlace(event, each));
    return this.effectsOf(event, false).flatMap((found): Fault[] => {
      const mutation = found.effect === 'change' ? mutationAt(facts, found.node) : undefined;
      const isData =
        this.isOnRequest(event) ||
        found.effect === 'register' ||
        (!!mutation && this.isReadByHandlers(mutation, event));
      if (
        !isData &&
        found.node === event.node &&
        (this.isUpkeep(event) || (!!mutation && this.countsSessions(mutation, event, modern)))
      )
        return [];
      const mayCheck = found.effect === 'unproven' && event.traits & FROM_CALLER;
      const isById = event.traits & (From.Id | From.Session) && (isAlsoModern || isData);
      const kind =
        event.traits & From.Handshake
          ? 'handshake-data'
          : event.phase === 'hook'
            ? 'effect-in-hook'
            : isById
              ? 'id-in-route'
              : mayCheck && !isAlsoModern
                ? 'check-skipped'
                : 'effect-skipped';
      // What a 2026-07-28 request runs too, such as a logger that writes a file, is the same for any arguments or none.
      const isCommon = (isAlsoModern && isDiscarded(event.node)) || this.isRunByModern(found.node, event, modern);
      const isForSessions =
        !isAlsoModern && !mayCheck && !(event.traits & From.Body) && !(mutation && this.decides(mutation, modern));
      const liftedBy = isData
        ? []
        : [...(isCommon ? (['no-effect'] as const) : []), ...(isForSessions ? (['sessions-only'] as const) : [])];
      return [faultAt(kind, found, liftedBy, this.route)];
    });
  }

  private isRunByModern(node: Node, event: Event, modern: Walk): boolean {
    const runs = (each: Event): boolean => this.effectsOf(each, false).some((other) => other.node === node);
    return !(event.traits & From.Body && event.traits & From.Session) && eventsOf(modern, 'call').some(runs);
  }

  /** What a 2026-07-28 request does, where an older client's did it once for the session or not at all. */
  private repeatedFaults(event: Event, own: Walk, inSession: Walk, others: Event[]): Fault[] {
    const { facts } = this.route;
    if (event.phase !== 'closing' && this.isOnRequest(event)) return [];
    const found = this.effectsOf(event, true);
    // Closing may not take from a handler that waits for an answer what its own request made.
    const isHeld = event.phase === 'closing' && event.kind === 'write' && this.hasRounds && !found.length;
    return (isHeld ? [{ node: event.node, effect: 'change' as const, via: event.via }] : found).flatMap(
      (each): Fault[] => {
        const mutation = each.effect === 'change' ? mutationAt(facts, each.node) : undefined;
        const isData = !!mutation && this.isReadByHandlers(mutation, event);
        const isOwnUpkeep = each.node === event.node && this.isUpkeep(event);
        if (
          (!isData && (isOwnUpkeep || isHeld)) ||
          (mutation &&
            isPaired(
              mutation,
              others.map(({ node }) => mutationAt(facts, node)),
            ))
        )
          return [];
        // A difference in what both eras run has been reported from the older one's side.
        if (
          event.phase === 'route' &&
          inSession.events.some((other) => isAtSamePlace(event, other) && other.key !== event.key)
        )
          return [];
        const isLimit = each.effect !== 'unproven' && (mutation ? this.decides(mutation, own) : isTested(own, event));
        const kind =
          event.phase === 'closing'
            ? 'done-on-closing'
            : isLimit
              ? 'limit-on-opening'
              : isData
                ? 'set-on-opening'
                : 'effect-on-opening';
        return [faultAt(kind, each, isData || isLimit ? [] : ['no-effect'], this.route)];
      },
    );
  }

  /** Proof 5. What is done by the method or the body would be done again for each answer. */
  private roundFaults(own: Walk, byMethod: Event[], succeeds: Condition): Fault[] {
    const { conditions } = own;
    const isByBody = ({ when, traits }: Event): boolean => {
      const skipped = conditions.without(succeeds, when);
      const mayBeSkipped = conditions.forSome(skipped, (atom) => (atom.traits & From.Body) !== 0);
      return (traits & (From.Body | From.Method)) !== 0 || conditions.and(when, succeeds, mayBeSkipped) !== FALSE;
    };
    return eventsOf(own, 'call', 'write')
      .filter(
        (event) => event.phase === 'route' && !this.isOnRequest(event) && (byMethod.includes(event) || isByBody(event)),
      )
      .flatMap((event) =>
        this.effectsOf(event, true).map((found) =>
          faultAt('effect-each-round', found, found.effect === 'change' ? [] : ['no-effect'], this.route),
        ),
      );
  }

  /** A plain count of the sessions that are open, or of all so far where nothing is refused by it. */
  private countsSessions(mutation: Mutation, event: Event, modern: Walk): boolean {
    const isPlain = directionOf(mutation) !== 0 && !event.keyedBy && event.phase === 'hook';
    return isPlain && (!this.decides(mutation, modern) || isCountedDown(this.route.facts, mutation));
  }

  /** Whether the route reads what is changed, other than to change it or to log it. */
  private decides(mutation: Mutation, walk: Walk): boolean {
    const change = changeAround(mutation.node);
    const uses = isDiscarded(change) ? [] : new Trace(this.route.facts).from(change).uses;
    if (uses.some(({ node }) => node.parent.type === 'IfStatement')) return true;
    const nodes = this.requests.run.nodes.filter(
      (node) => walk.entered.has(bodyOf(node) as never) || bodyOf(node) === bodyOf(change),
    );
    return this.readsOf(mutation, nodes).some((node) => !contains(change, node));
  }

  private isReadByHandlers(mutation: Mutation, { keyedBy }: Event): boolean {
    const { facts, served } = this.route;
    // A table of the sessions' servers is there for broadcasts, which are dealt with by themselves.
    const stored = storedBy(mutation).at(-1);
    if (keyedBy && stored && (serversAt(facts, stored).length || this.route.isTransport(stored))) return false;
    if (!this.readers.has(mutation.node)) this.readers.set(mutation.node, this.readsOf(mutation, [...served]));
    return this.readers.get(mutation.node)!.length > 0;
  }

  private readsOf(mutation: Mutation, nodes: Node[]): Node[] {
    const { facts } = this.route;
    const changes = new Changes(facts).addPlaces(placesChangedBy(facts, mutation));
    const isRead = (node: Node): boolean => changes.areReadAt(node, { owns: () => false });
    const isOnlyChanged = (node: Node): boolean => isWritten(node) && isDiscarded(changeAround(node));
    return nodes.filter(
      (node) =>
        isRead(node) &&
        !isOnlyChanged(node) &&
        !isOnlyLogged(facts, node.parent.type === 'CallExpression' && node.parent.callee === node ? node.parent : node),
    );
  }
}

const isSameEffect = (a: Event, b: Event): boolean => a.key === b.key;
const isAtSamePlace = (a: Event, b: Event): boolean =>
  a.node === b.node && a.via.every((site, index) => b.via[index] === site);

/** Whether the route refuses by what a call gives. */
function isTested(walk: Walk, { node }: Event): boolean {
  const keys = new Set(
    (walk.reached.get(node) ?? []).flatMap(([, value]) => value.map(([, term]) => walk.truthOf([[1, term]], node))),
  );
  return eventsOf(walk, 'answer').some(({ when }) =>
    walk.conditions.atomsIn(when).some(({ condition }) => keys.has(condition)),
  );
}

/** A count that goes up on opening and down on closing is as before once a request is over. */
function isPaired(mutation: Mutation, others: (Mutation | undefined)[]): boolean {
  const direction = directionOf(mutation);
  return (
    direction !== 0 &&
    others.some((each) => each && directionOf(each) === -direction && textOf(each.node) === textOf(mutation.node))
  );
}

function faultAt(kind: Fault['kind'], { node, via }: FoundEffect, liftedBy: AssumptionKind[], route: Route): Fault {
  const body = bodyOf(node);
  const mutation = mutationAt(route.facts, node);
  const subject = mutation && (node.type === 'CallExpression' ? mutation.target : node);
  // One comment above a helper answers for all that it does, wherever it is called.
  const isHelper = isFunction(body) && via.length > 0 && !route.builders.has(body) && !route.bodies.has(body);
  const assumeAt =
    liftedBy[0] === 'sessions-only'
      ? via.findLast((site) => route.bodies.has(bodyOf(site)) || via[0] === site)
      : isHelper
        ? body
        : undefined;
  return { kind, node: changeAround(node), subject, via, liftedBy, assumeAt };
}
