// Proof 1, for checks: a 2026-07-28 request gets through exactly where an older client's requests did.
import { isReadingMethod } from '../../effects/built-ins.js';
import { callsWithTrait, effectKindAt } from '../../effects/calls.js';
import { nodesReachedFrom, withCallees } from '../../flow/reach.js';
import { returnedExpressions } from '../../flow/returns.js';
import { GLOBAL, type Value } from '../../flow/values.js';
import type { Node } from '../../syntax/nodes.js';
import { ancestors, bodyOf, closest, contains, isFunction, ownNodes, statementOf } from '../../syntax/tree.js';
import type { Fault } from '../fault.js';
import { type Atom, type Condition, FALSE, TRUE } from '../walk/conditions.js';
import { From, roleOf, traitsOf } from '../walk/terms.js';
import type { Event, Walk } from '../walk/walk.js';
import type { Walks } from './passage.js';

const OF_THE_CALLER = From.Request | From.Body | From.Method | From.Handshake;
const SESSION_IS_GONE = [404, 410];

export const eventsOf = (walk: Walk, ...kinds: Event['kind'][]): Event[] =>
  walk.events.filter(({ kind }) => kinds.includes(kind));

export const anyOf = (walk: Walk, events: Event[]): Condition => walk.conditions.or(...events.map(({ when }) => when));

/** The answers that come before the request has been passed on. */
function refusalsIn(walk: Walk): Event[] {
  let passed = FALSE;
  return walk.events.flatMap((event) => {
    if (event.kind === 'pass' || event.kind === 'arrival') passed = walk.conditions.or(passed, event.when);
    return event.kind === 'answer' && event.phase !== 'closing'
      ? { ...event, when: walk.conditions.without(event.when, passed) }
      : [];
  });
}

/** Where a request gets past a listener. One that neither calls `next` nor has a transport passes by not answering. */
function passesIn(walk: Walk, { opening, later }: Walks): Condition {
  const { conditions, route } = walk;
  const goesOn = [opening, ...later].some((each) => eventsOf(each, 'pass', 'arrival').length);
  const passed = goesOn ? anyOf(walk, eventsOf(walk, 'pass', 'arrival')) : TRUE;
  // A session that is not recorded cannot be used.
  const records = walk === opening && route.hasSessions ? eventsOf(walk, 'record') : [];
  const unrecorded = records.length
    ? conditions.without(anyOf(walk, eventsOf(walk, 'opening')), anyOf(walk, records))
    : FALSE;
  return conditions.without(passed, conditions.or(anyOf(walk, refusalsIn(walk)), unrecorded, walk.sdkFails));
}

/** Where the handshake, and a request for one method in either era, all get past a listener. */
export function succeedsIn(walks: Walks, method: number): Condition {
  const { opening, later, modern } = walks;
  return opening.conditions.and(...[opening, later[method]!, modern[method]!].map((walk) => passesIn(walk, walks)));
}

/** Whether the route checks something of the handshake that it does not check again in the session. */
export function checksOpening(walks: Walks): boolean {
  const { opening, later } = walks;
  const calls = opening.conditions.or(
    ...eventsOf(opening, 'call').flatMap((each) =>
      isCheck(opening, each) && each.traits & OF_THE_CALLER ? [] : each.throws!,
    ),
  );
  const passesLater = opening.conditions.without(passesIn(later[0]!, walks), calls);
  return opening.conditions.without(passesLater, passesIn(opening, walks)) !== FALSE;
}

export function checkFaultsOf(walks: Walks): Fault[] {
  const { opening, later, modern, initialized, modernOnly } = walks;
  const { conditions } = opening;
  const passes = (walk: Walk): Condition => passesIn(walk, walks);
  const ways = later.map((inSession, index): Fault[] => {
    const own = modern[index]!;
    const legacy = [opening, inSession, ...(initialized ? [initialized] : [])];
    const holds = unfailing([...legacy, own], own, legacy);
    // A route that turns tool calls away too does not mean `notifications/initialized` for a check of the handshake.
    const isOfHandshake = initialized && conditions.or(passes(initialized), conditions.not(passes(later[0]!)));
    const before = conditions.and(passes(opening), passes(inSession), isOfHandshake ?? TRUE);
    const isAboutSession = sessionTestsIn(legacy);
    const lost = conditions.without(
      conditions.and(holds, passes(own)),
      conditions.forSome(conditions.and(holds, before), isAboutSession),
    );
    const refused = conditions.without(conditions.and(holds, before), passes(own));
    const skipped = legacy.flatMap((walk) => {
      const stopped = conditions.without(lost, conditions.forSome(passes(walk), isAboutSession));
      return blame(walk, stopped, isAboutSession, skippedKindOf);
    });
    const tied = lost !== FALSE && !skipped.length ? blame(inSession, lost, () => false, skippedKindOf) : [];
    return [...skipped, ...tied, ...blame(own, refused, () => false, refusedKindOf), ...arrivalFaultsOf(own, before)];
  });
  const faults = ways.flat();
  for (const own of faults.length ? [] : modernOnly) {
    const legacy = [opening, ...later];
    const before = conditions.and(
      passes(opening),
      // A client listens for changes only where it may call, but discovers before anything else.
      own === modernOnly[0] ? conditions.or(...later.map(passes)) : passes(later[0]!),
      unfailing([...legacy, own], own, legacy),
    );
    faults.push(
      ...blame(
        own,
        conditions.without(before, passes(own)),
        () => false,
        () => 'method-list',
      ),
    );
  }
  return [...faults, ...resultFaultsOf(walks), ...seatFaultsOf(modern[0]!)];
}

/** A rule about a caller's other sessions, such as one seat each. A 2026-07-28 caller is never found among them. */
function seatFaultsOf(walk: Walk): Fault[] {
  const paths = new Set([...walk.reached.values()].flatMap((values) => values.map(([path]) => path)));
  const isAboutSeats = ({ traits }: Atom): boolean => !!(traits & From.OtherSessions && traits & From.Request);
  const atom = walk.route.stores.size
    ? [...paths].flatMap((path) => walk.conditions.atomsIn(path)).find(isAboutSeats)
    : undefined;
  return atom ? [{ kind: 'limit-by-sessions', node: atom.node }] : [];
}

/**
 * Takes a call that only one era makes not to throw, unless it is seen to be a check.
 * Such a call has a fault of its own if it may have an effect.
 */
function unfailing(all: Walk[], own: Walk, legacy: Walk[]): Condition {
  const keysIn = (walks: Walk[]): Set<string> =>
    new Set(walks.flatMap((walk) => eventsOf(walk, 'call').map(({ key }) => key)));
  const [inModern, inLegacy] = [keysIn([own]), keysIn(legacy)];
  const apart = all
    .flatMap((walk) => eventsOf(walk, 'call'))
    .filter(({ key }) => !inModern.has(key) || !inLegacy.has(key));
  const failures = apart.filter((event) => !isCheck(own, event)).map(({ throws }) => throws!);
  return own.conditions.not(own.conditions.or(own.sdkFails, ...failures));
}

/** It throws by itself, or has a library look at something of the caller's. */
function isCheck({ facts }: Walk, { node, traits }: Event): boolean {
  const isGiven = (traits & (OF_THE_CALLER | From.Exchange | From.Session)) !== 0;
  return withCallees(facts, [node]).some((each) => {
    if (each.type === 'ThrowStatement') return !closest(each, ({ type }) => type === 'CatchClause');
    if (callsWithTrait(facts, each, 'throwsOnBadInput')) return isGiven || each === node;
    if (!isGiven || !('callee' in each) || !/^(pure|read|query)$/.test(effectKindAt(facts, each))) return false;
    const isPackage = (callee: Value): boolean => callee.kind === 'external' && callee.module !== GLOBAL;
    return facts.valuesOf(each.callee).some(isPackage) && !isReadingMethod(facts, each);
  });
}

/** The tests that only say whether a session is usable: the form of its id, its version, and whether it is gone. */
function sessionTestsIn(walks: Walk[]): (atom: Atom) => boolean {
  const leadsTo = new Map<Atom, number | undefined>();
  for (const walk of walks) {
    for (const { when, status } of refusalsIn(walk)) {
      for (const atom of walk.conditions.atomsIn(when)) if (!leadsTo.has(atom)) leadsTo.set(atom, status);
    }
  }
  return (atom) => {
    const { traits } = atom;
    if (traits === From.Id || traits === From.Version) return true;
    if (!(traits & (From.Session | From.Id)) || traits & OF_THE_CALLER) return false;
    const status = leadsTo.get(atom) ?? 0;
    return SESSION_IS_GONE.includes(status) || (status === 400 && (traits & From.Clock) !== 0);
  };
}

/** One fault for each test that turns the request away under the condition. */
function blame(
  walk: Walk,
  condition: Condition,
  isExcused: (atom: Atom) => boolean,
  kindOf: (traits: number, event?: Event) => Fault['kind'],
): Fault[] {
  const { conditions } = walk;
  if (condition === FALSE) return [];
  const faults = refusalsIn(walk).flatMap((event): Fault[] => {
    if (conditions.and(event.when, condition) === FALSE) return [];
    const [latest] = conditions.atomsIn(event.when).filter(({ node }) => node !== walk.route.entry.site);
    if (latest && isExcused(latest)) return [];
    const isCaught = closest(event.node, ({ type }) => type === 'CatchClause') !== undefined;
    const node = testBefore(walk, event) ?? (isCaught && latest ? latest.node : event.node);
    const values = (walk.reached.get(node) ?? []).flatMap(([, value]) => value.map(([, term]) => term));
    const traits = event.traits | traitsOf(values) | (latest && contains(node, latest.node) ? latest.traits : 0);
    return [
      {
        kind: kindOf(traits, event),
        node,
        via: event.via.filter((site) => !contains(node, site) && bodyOf(site) !== bodyOf(node)),
      },
    ];
  });
  if (faults.length) return faults;
  // It stops without an answer, or leaves the session unrecorded.
  const [atom] = conditions
    .atomsIn(condition)
    .filter(({ node }) => walk.reached.has(node) && node !== walk.route.entry.site);
  const isInHook = atom && nodesReachedFrom(walk.facts, walk.route.hooks('onsessioninitialized')).includes(atom.node);
  return [{ kind: isInHook ? 'check-in-hook' : kindOf(atom?.traits ?? 0), node: atom?.node ?? [...walk.entered][0]! }];
}

/** The test of the `if` that an answer is in, or of the last one that it follows, in its function or in a caller. */
function testBefore(walk: Walk, { node, via, kind, throws }: Event): Node | undefined {
  const isThrownByItself = walk.shared.steps.get(node) !== 'answer' && node.type !== 'ThrowStatement';
  if (isThrownByItself || throws || kind !== 'answer') return undefined;
  for (const place of [node, ...via.toReversed()]) {
    const around = ancestors(place).filter((each) => bodyOf(each) === bodyOf(place) && !isFunction(each));
    const guard = around.find(({ type }) => /^(IfStatement|CatchClause|ConditionalExpression)$/.test(type));
    if (guard) return 'test' in guard ? guard.test! : undefined;
    const exits = ownNodes(statementOf(place).parent).filter(
      (each) => each.type === 'IfStatement' && each.end <= place.start,
    );
    const last = exits.at(-1);
    if (last?.type === 'IfStatement') return last.test;
  }
  return undefined;
}

function skippedKindOf(traits: number, event?: Event): Fault['kind'] {
  if (event?.phase === 'hook') return 'check-in-hook';
  return traits & From.Handshake ? 'handshake-data' : traits & From.Session ? 'id-in-route' : 'check-skipped';
}

function refusedKindOf(traits: number): Fault['kind'] {
  if (traits & From.Version) return 'version-list';
  if (traits & From.Handshake) return 'handshake-data';
  return traits & From.Session
    ? 'id-in-route'
    : traits & From.Id || !(traits & From.Method)
      ? 'session-required'
      : 'no-way-through';
}

/** A 2026-07-28 request has to get a transport of its own. */
function arrivalFaultsOf(walk: Walk, passes: Condition): Fault[] {
  const { route, conditions } = walk;
  return eventsOf(walk, 'arrival').flatMap(({ node, subject, when }): Fault[] => {
    const role = roleOf(subject!);
    if (role === 'newTransport' || route.isTransportShared || conditions.and(when, passes) === FALSE) return [];
    const found = conditions.atomsIn(when).find((atom) => ownNodes(atom.node).some((each) => route.isStore(each)));
    return [
      role === 'otherSession'
        ? { kind: 'keyed-by-other', node: found?.node ?? node, liftedBy: ['sessions-only'] }
        : { kind: 'transport-reused', node },
    ];
  });
}

/** A library decides by what a callback gives it, as a rate limiter does by its `keyGenerator`. */
function resultFaultsOf({ listener, opening, later, modern }: Walks): Fault[] {
  const all = [opening, ...later, ...modern];
  const isOption = listener.parent.type === 'Property' || !opening.route.isMounted(listener);
  if (!isOption || all.some((walk) => eventsOf(walk, 'pass', 'arrival').length)) return [];
  const sameAs = (walk: Walk, own: Walk): boolean =>
    eventsOf(walk, 'result').every(({ key, when }) => {
      return (
        walk.conditions.without(
          when,
          anyOf(
            own,
            eventsOf(own, 'result').filter((each) => each.key === key),
          ),
        ) === FALSE
      );
    });
  if (modern.every((own, index) => sameAs(opening, own) && sameAs(later[index]!, own))) return [];
  const isById = all.flatMap((walk) => eventsOf(walk, 'result')).some(({ traits }) => traits & From.Id);
  return [
    {
      kind: isById ? 'id-in-route' : 'check-skipped',
      node: returnedExpressions(listener)[0] ?? listener,
      liftedBy: isById ? ['no-effect'] : [],
    },
  ];
}
