// The session store, other tables that are keyed by the session, and the transport.
import { isChangedAnywhere } from '../../effects/changes.js';
import type { Node } from '../../syntax/nodes.js';
import { enter, runLater } from './calls.js';
import { TRUE } from './conditions.js';
import { exchange, NO_ID, sessionId } from './request.js';
import {
  type Choice,
  constant,
  From,
  isComposite,
  isNothing,
  NOTHING,
  only,
  roleOf,
  type Term,
  traitsOf,
  WHOLE_BODY,
  withParts,
} from './terms.js';
import type { Walk } from './walk.js';

const session = (walk: Walk, name: string, held: Choice | undefined): Choice =>
  only({ ...walk.symbol(`session ${name}`, From.Session | From.Exchange, 'session'), held });

export const otherSession = (walk: Walk, traits: number = 0): Term =>
  walk.symbol(`another session ${traits}`, From.Exchange | traits, 'otherSession');

const storedIn = (walk: Walk, table: Node): Choice | undefined =>
  walk.facts
    .valuesOf(table)
    .map((value) => walk.shared.stored.get(value))
    .find(Boolean);

export function lookUpSession(walk: Walk, store: Node, keys: Choice): Choice {
  return walk.split(keys, (key) => {
    if (key.kind === 'constant' && key.traits & From.Id) return only(NO_ID);
    if (roleOf(key) === 'newId' || (roleOf(key) === 'id' && !walk.visitor.hasSession)) {
      return (walk.events.some(({ kind }) => kind === 'record') && storedIn(walk, store)) || only(NO_ID);
    }
    if (traitsOf([key]) & From.Id && walk.visitor.hasSession) return session(walk, '', storedIn(walk, store));
    const isFound = walk.truthOf(only(walk.derived('a session for', [key])), store.parent);
    return [
      [isFound, otherSession(walk)],
      [walk.conditions.not(isFound), constant(undefined)],
    ];
  });
}

/** What the handshake stored still holds in later requests, unless something else writes there. */
function carried(walk: Walk, name: string, held: Choice | undefined, isChanged: () => boolean): Choice {
  if (!held || isChanged()) {
    const [first = constant(undefined), other] = held?.map(([, term]) => term) ?? [];
    const kept = walk.symbol(`kept ${name}`, From.Session);
    if (first.kind !== 'constant' || other) return only(kept);
    return [
      [walk.isSessionNew, constant(first.value, From.Session)],
      [walk.conditions.not(walk.isSessionNew), kept],
    ];
  }
  return walk.split(held, (term) => {
    if (isComposite(term)) return session(walk, name, only(term));
    return only(traitsOf([term]) & From.Clock ? walk.derived('on opening', [term], From.Session) : term);
  });
}

/** A property of a transport, or of a session's record. Undefined for any other owner. */
export function readOfSession(
  walk: Walk,
  owner: Term,
  name: string | undefined,
  node: Node,
  from: Node,
): Choice | undefined {
  const { facts, route } = walk;
  if (owner.kind !== 'symbol') return undefined;
  if (name === 'sessionId' && route.isTransport(from) && owner.role !== 'otherSession') {
    const hasId = route.hasSessions && (owner.role === 'newTransport' ? walk.isOpened : walk.visitor.hasSession);
    return only(hasId ? sessionId(walk) : NO_ID);
  }
  if (owner.role === 'otherSession') return only(owner);
  if (owner.role !== 'session') return undefined;
  if (route.isTransport(node)) return session(walk, '', undefined);
  const [record, ...others] = owner.held ?? [];
  const held = record && !others.length && isComposite(record[1]) ? record[1].fields.get(name ?? '') : undefined;
  const isChanged = (): boolean =>
    facts.valuesOf(from).some((value) => isChangedAnywhere(facts, { owner: value, name }));
  return carried(walk, `${owner.key}.${name}`, held, isChanged);
}

/** A lookup by the session's id, or by its transport, in a table other than the store. */
export function readTable(walk: Walk, table: Term, key: Term, from: Node): Choice {
  const { facts } = walk;
  if (roleOf(key) !== 'id') return only(walk.derived('entry', [table, key], From.Session));
  const isChanged = (): boolean => facts.valuesOf(from).some((owner) => isChangedAnywhere(facts, { owner }, 1));
  return carried(walk, walk.keyOf(table), storedIn(walk, from), isChanged);
}

/**
 * A change to an object that the walk has not seen made.
 * @param key set where it is a table's
 */
export function writeTable(
  walk: Walk,
  node: Node,
  from: Node,
  subject: Term,
  key: Term | undefined,
  parts: Term[],
  value: Choice,
): void {
  const stored = walk.collapse(value);
  if (traitsOf([subject]) & (From.Request | From.Exchange) && !(traitsOf([subject]) & From.Session))
    for (const part of withParts(stored).filter(isComposite)) part.heldBy = subject;
  const isById = key !== undefined && /^(id|newId)$/.test(roleOf(key) ?? '');
  if (isById && !isNothing(stored) && walk.visitor.method === 'initialize') {
    for (const table of walk.facts.valuesOf(from)) walk.shared.stored.set(table, value);
  }
  if (!walk.route.isStore(from))
    walk.emit('write', node, [subject, ...parts, stored], { subject, keyedBy: key, isRemoval: isNothing(stored) });
  else if (key && !isNothing(stored)) walk.emit('record', node, [], { keyedBy: key });
  // Dropping the session that has just opened turns the caller away.
  else if (isById)
    walk.emit(walk.phase === 'hook' && !walk.isDeferred ? 'answer' : 'ending', node, [], { keyedBy: key });
}

/** It holds whether it gives out a session id. */
export function newTransport(walk: Walk, node: Node, options: Choice = NOTHING): Choice {
  return walk.split(options, (given) => {
    const isPlain = isNothing(given) || (isComposite(given) && !given.rest.length);
    const generator = isComposite(given) ? given.fields.get('sessionIdGenerator') : undefined;
    return walk.split(generator ?? NOTHING, (term) => {
      const hasSessions = walk.route.hasSessions && !(isNothing(term) && (isPlain || generator));
      const made = walk.symbol(`the new transport ${hasSessions}`, From.Exchange, 'newTransport');
      return only({ ...made, held: only(constant(hasSessions)) });
    });
  });
}

/** The transport takes the request. It opens a session for a handshake, and closes after a 2026-07-28 request. */
export function arrive(walk: Walk, node: Node, transport: Term, args: Term[]): Choice {
  const { route } = walk;
  const { method, isModern, hasSession } = walk.visitor;
  const isNew = transport.kind === 'symbol' && transport.role === 'newTransport';
  const givesId = isNew ? walk.truthOf(transport.held!, node) === TRUE : route.isTransportShared && route.hasSessions;
  const opens = givesId && !hasSession;
  // The route may hand over an `authInfo`, or a body that it has changed.
  const isAsSent = (term: Term): boolean =>
    roleOf(term) === 'exchange' || isNothing(term) || traitsOf([term]) === WHOLE_BODY;
  const added = args.flatMap(withParts).filter((term) => !isComposite(term) && !isAsSent(term));
  if (added.length) walk.emit('write', node, added, { subject: exchange(walk, 0) });
  if (opens && method === 'initialize') {
    walk.emit('opening', node);
    walk.phase = 'hook';
    for (const hook of route.hooks('sessionIdGenerator')) enter(walk, hook, undefined, []);
    walk.isOpened = true;
    for (const hook of route.hooks('onsessioninitialized')) enter(walk, hook, undefined, [only(sessionId(walk))]);
    // A session that opens may be ended, and one that does not never is.
    for (const hook of route.hooks('onsessionclosed')) {
      runLater(walk, node, { kind: 'function', node: hook }, 'the session ends', [only(sessionId(walk))], true);
    }
    walk.phase = 'route';
  }
  walk.emit('arrival', node, [], { subject: transport });
  if (opens && isModern && isNew) {
    const { path } = walk;
    walk.phase = 'closing';
    walk.attempt(() => route.hooks('onclose').forEach((hook) => enter(walk, hook, undefined, [])));
    walk.phase = 'route';
    walk.path = path;
  }
  return only(walk.symbol('the response', 0, 'response'));
}

/** Any other method of a transport. Closing the one that a handshake has just opened turns the caller away. */
export function callOnTransport(walk: Walk, node: Node, transport: Term, name: string): Choice {
  const refuses = walk.phase === 'hook' && roleOf(transport) === 'newTransport' && !walk.isDeferred;
  if (name === 'close') walk.emit(refuses ? 'answer' : 'ending', node, [], { subject: transport });
  return NOTHING;
}
