// Proof 1, for checks: a 2026-07-28 request gets through exactly where an older client's requests did.
import { hasTrait } from '../../catalog/lookup.js';
import { isReadingMethod } from '../../effects/built-ins.js';
import { callsWithTrait, effectKindAt } from '../../effects/calls.js';
import { withCallees } from '../../flow/reach.js';
import { returnedExpressions } from '../../flow/returns.js';
import { GLOBAL, isExternal, type Value } from '../../flow/values.js';
import { closest, isInvocation, ownNodes } from '../../syntax/tree.js';
import type { Fault } from '../fault.js';
import { type Atom, type Condition, FALSE, TRUE } from '../walk/conditions.js';
import { From, roleOf } from '../walk/terms.js';
import type { Event, Walk } from '../walk/walk.js';
import { blame, refusedKindOf, skippedKindOf } from './blame.js';
import { anyOf, eventsOf, passesIn, refusalsIn } from './outcomes.js';
import type { Walks } from './passage.js';

const OF_THE_CALLER = From.Request | From.Body | From.Method | From.Handshake;
const REJECTS = /^Promise(\.reject|<1>)$/;
const SESSION_IS_GONE = [404, 410];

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
  const faults = walks.modern.flatMap((own, index) => compareRefusals(walks, walks.later[index]!, own));
  const ofOtherMethods = faults.length ? [] : walks.modernOnly.flatMap((own) => refusalsOfNewMethod(walks, own));
  return [
    ...faults,
    ...ofOtherMethods,
    ...resultFaultsOf(walks),
    ...seatFaultsOf(walks.modern[0]!),
    ...timeLimitsOf(walks),
  ];
}

function compareRefusals(walks: Walks, inSession: Walk, own: Walk): Fault[] {
  const { opening, later, initialized } = walks;
  const { conditions } = opening;
  const passes = (walk: Walk): Condition => passesIn(walk, walks);
  const legacy = [opening, inSession, ...(initialized ? [initialized] : [])];
  const holds = unfailing(own, legacy);
  // A route that turns tool calls away too does not mean `notifications/initialized` for a check of the handshake.
  const isInitialized = initialized
    ? conditions.or(passes(initialized), acknowledges(initialized), conditions.not(passes(later[0]!)))
    : TRUE;
  const before = conditions.and(holds, passes(opening), passes(inSession), isInitialized);
  const after = conditions.and(holds, passes(own));

  const isAboutSession = sessionTestsIn(legacy, before);
  // A session may come to be gone. One that is turned away from the start has yet to earn something.
  const isNew = ({ condition }: Atom): boolean => condition === own.isSessionNew;
  const whileUsable = (condition: Condition): Condition => {
    const usable = conditions.forSome(condition, (atom) => !isNew(atom) && isAboutSession(atom));
    return conditions.and(usable, conditions.forSome(conditions.and(usable, own.isSessionNew), isNew));
  };
  const lost = conditions.without(after, whileUsable(before));
  const skipped = legacy.flatMap((walk) => {
    return blame(walk, conditions.without(lost, whileUsable(passes(walk))), skippedKindOf, isAboutSession);
  });
  return [
    ...(skipped.length ? skipped : blame(inSession, lost, skippedKindOf)),
    ...blame(own, conditions.without(before, after), refusedKindOf),
    ...arrivalFaultsOf(own, before),
  ];
}

/** A route may answer a notification by itself. */
function acknowledges(walk: Walk): Condition {
  return anyOf(
    walk,
    eventsOf(walk, 'answer').filter(({ status }) => status !== undefined && status < 300),
  );
}

function refusalsOfNewMethod(walks: Walks, own: Walk): Fault[] {
  const { opening, later, modernOnly } = walks;
  const { conditions } = opening;
  // A client discovers before anything else, and listens for changes only where it may call.
  const wanted = (own === modernOnly[0] ? later : later.slice(0, 1)).map((walk) => passesIn(walk, walks));
  const before = conditions.and(
    passesIn(opening, walks),
    conditions.or(...wanted),
    unfailing(own, [opening, ...later]),
  );
  return blame(own, conditions.without(before, passesIn(own, walks)), () => 'method-list');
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

/** An idle timer is the same for all. One that is set for some callers, or runs as long as they are due, is a limit. */
function timeLimitsOf(walks: Walks): Fault[] {
  const { opening } = walks;
  const { conditions } = opening;
  const opens = conditions.and(passesIn(opening, walks), anyOf(opening, eventsOf(opening, 'opening')));
  return eventsOf(opening, 'timer').flatMap(({ node, via, when, traits }): Fault[] => {
    const mayBeSet = conditions.forSome(conditions.and(opens, when), (atom) => !(atom.traits & OF_THE_CALLER));
    const isByCaller = traits & OF_THE_CALLER || (mayBeSet !== FALSE && conditions.without(opens, mayBeSet) !== FALSE);
    return isByCaller ? [{ kind: 'time-limit', node, via, liftedBy: ['sessions-only'] }] : [];
  });
}

/**
 * Takes a call that only one era makes not to throw, unless it is seen to be a check.
 * Such a call has a fault of its own if it may have an effect.
 */
function unfailing(own: Walk, legacy: Walk[]): Condition {
  const keysIn = (walks: Walk[]): Set<string> =>
    new Set(walks.flatMap((walk) => eventsOf(walk, 'call').map(({ key }) => key)));
  const [inModern, inLegacy] = [keysIn([own]), keysIn(legacy)];
  const apart = [own, ...legacy]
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
    if ('callee' in each && facts.valuesOf(each.callee).some((callee) => isExternal(callee, GLOBAL, REJECTS)))
      return true;
    if (callsWithTrait(facts, each, 'throwsOnBadInput')) return isGiven || each === node;
    if (!isGiven || !('callee' in each) || !/^(pure|read|query)$/.test(effectKindAt(facts, each))) return false;
    const isPackage = (callee: Value): boolean => callee.kind === 'external' && callee.module !== GLOBAL;
    return facts.valuesOf(each.callee).some(isPackage) && !isReadingMethod(facts, each);
  });
}

/** The tests that only say whether a session is usable: the form of its id, its version, and whether it is gone. */
function sessionTestsIn(walks: Walk[], passes: Condition): (atom: Atom) => boolean {
  const { conditions } = walks[0]!;
  const leadsTo = new Map<Atom, number | undefined>();
  for (const walk of walks) {
    for (const { when, status } of refusalsIn(walk)) {
      for (const atom of conditions.atomsIn(when)) if (!leadsTo.has(atom)) leadsTo.set(atom, status);
    }
  }
  return (atom) => {
    const { traits, condition } = atom;
    // One that only decides whether something else is checked is no such test.
    if (traits === From.Id || traits === From.Version)
      return [condition, conditions.not(condition)].some((each) => conditions.and(each, passes) === FALSE);
    if (!(traits & (From.Session | From.Id)) || traits & (OF_THE_CALLER | From.Amount)) return false;
    const status = leadsTo.get(atom) ?? 0;
    return SESSION_IS_GONE.includes(status) || (status === 400 && (traits & From.Clock) !== 0);
  };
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
function resultFaultsOf(walks: Walks): Fault[] {
  const { listener, opening, later, modern } = walks;
  const { conditions } = opening;
  const all = [opening, ...later, ...modern];
  if (
    all.some((walk) => eventsOf(walk, 'arrival').length || eventsOf(walk, 'pass').some(({ node }) => node !== listener))
  )
    return [];
  const given = closest(listener, isInvocation);
  if (given && callsWithTrait(opening.facts, given, 'logsCallbacks')) return [];
  const sameAs = (walk: Walk, own: Walk): boolean =>
    eventsOf(walk, 'result').every(({ key, when }) => {
      const same = eventsOf(own, 'result').filter((each) => each.key === key);
      return (
        conditions.without(conditions.and(when, passesIn(walk, walks), passesIn(own, walks)), anyOf(own, same)) ===
        FALSE
      );
    });
  if (modern.every((own, index) => sameAs(opening, own) && sameAs(later[index]!, own))) return [];
  const isById = all.flatMap((walk) => eventsOf(walk, 'result')).some(({ traits }) => traits & From.Id);
  // Fastify's plugins are passed to `register`, not called.
  const isLimiter = (given ? [given.callee, ...given.arguments] : [])
    .flatMap((each) => opening.facts.valuesOf(each))
    .some((each) => each.kind === 'external' && hasTrait(each, 'limitsCallers'));
  return [
    {
      kind: isById ? 'id-in-route' : 'callback-differs',
      node: returnedExpressions(listener)[0] ?? listener,
      liftedBy: isById && !isLimiter ? ['no-effect'] : [],
    },
  ];
}
