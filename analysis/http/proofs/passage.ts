// A 2026-07-28 request stands for two of an older client's: the handshake, and a request in the session.
// This follows all three through the route, for each method where the route looks at it.
import { askingHandlersOf } from '../../asks/asking-handlers.js';
import { DISCOVER } from '../../catalog/protocol.js';
import type { FunctionNode, Node } from '../../syntax/nodes.js';
import { isFunction } from '../../syntax/tree.js';
import { announcementsOf } from '../announcements.js';
import { isWidened } from '../handshake-tests.js';
import type { Route } from '../route.js';
import { FALSE } from '../walk/conditions.js';
import { ANSWER } from '../walk/request.js';
import { Visit } from '../walk/visit.js';
import { type Event, Shared, type Visitor, type Walk } from '../walk/walk.js';
import { anyOf, eventsOf } from './outcomes.js';
import { RequestRun } from './request-run.js';
import { isOnRequest } from './route-effects.js';

const IN_BOTH_ERAS = [
  'tools/call',
  'tools/list',
  'prompts/get',
  'prompts/list',
  'resources/read',
  'resources/list',
  'resources/templates/list',
  'completion/complete',
];
/** Every older client sends this after `initialize`, so what happens for it happens for every session. */
const AFTER_HANDSHAKE = 'notifications/initialized';
const LISTEN = 'subscriptions/listen';

/** What a migration would change to let 2026-07-28 through. */
export interface Widening {
  /** The tests for the handshake that hold for its requests too. */
  tests: Node[];
  /** Whether the lists of methods that have `initialize` get `server/discover`. */
  extendsLists: boolean;
}

/** One listener's walks. `later` and `modern` have one for each method, with that for a tool call first. */
export interface Walks {
  listener: FunctionNode;
  opening: Walk;
  later: Walk[];
  modern: Walk[];
  /** Those of the methods that only one era has, where the route looks at the method. */
  initialized: Walk | undefined;
  modernOnly: Walk[];
  /** An older client's message that 2026-07-28 has no method for, and the request that does its work. */
  replaced: [legacy: Walk, modern: Walk][];
  /** A tool call in a session, through all the listeners. */
  inSession: Visit;
}

export class Passage {
  readonly shared = new Shared();
  readonly opening: Visit;
  readonly later: Visit[];
  /** The tests for the handshake that requests meet, and that a migration could still widen. */
  readonly tests: Node[];
  private readonly initialized: Visit | undefined;
  private readonly modernVisits = new Map<string, Visit>();
  private readonly replaced: [legacy: Visit, modernMethod: string][];

  constructor(readonly route: Route) {
    this.opening = new Visit(route, this.shared, legacy('initialize', false));
    const inSession = (method: string): Visit =>
      new Visit(route, this.shared, legacy(method, route.hasSessions || route.sendsOwnIds), this.opening);
    const call = inSession(IN_BOTH_ERAS[0]!);
    const usesMethod = [this.opening, call].some(({ walks }) => [...walks.values()].some((walk) => walk.usesMethod));
    this.later = [call, ...(usesMethod ? IN_BOTH_ERAS.slice(1).map(inSession) : [])];
    this.initialized = usesMethod ? inSession(AFTER_HANDSHAKE) : undefined;
    this.replaced = (usesMethod ? replacedMethodsOf(route) : []).map(([old, method]) => [inSession(old), method]);
    const isMet = (test: Node): boolean => [this.opening, ...this.later].some((visit) => visit.reaches(test));
    this.tests = route.entry.modern ? [] : [...route.handshakeTests].filter(isMet);
  }

  /** All that the route may run, whatever is widened. */
  runOfAll(): RequestRun {
    const widest = { tests: this.tests, extendsLists: false };
    return this.runOf([
      this.opening,
      ...this.later,
      ...this.replaced.map(([visit]) => visit),
      ...this.modern(widest, this.methods),
    ]);
  }

  runOf(visits: Visit[]): RequestRun {
    const { route } = this;
    const entered = new Set<Node>(visits.flatMap((visit) => visit.entered));
    const isLeft = (body: Node): boolean => !entered.has(body) && !(isFunction(body) && route.isMounted(body));
    const nodes = new Set(visits.flatMap((visit) => visit.nodes));
    return new RequestRun(route.facts, [...nodes], ({ target }) => isLeft(target), route.stores);
  }

  compare(widening: Widening): Walks[] {
    const modern = this.modern(widening, this.methods);
    const listens = announcementsOf(this.route).length ? [LISTEN] : [];
    const modernOnly = this.initialized ? this.modern(widening, [DISCOVER, ...listens]) : [];
    const standIns = this.modern(
      widening,
      this.replaced.map(([, method]) => method),
    );
    return [...this.opening.walks].flatMap(([listener, opening]) => {
      const of = (visits: Visit[]): Walk[] => visits.flatMap(({ walks }) => walks.get(listener) ?? []);
      // A listener that another calls has been followed there.
      if ([...this.later, ...modern].some(({ walks }) => !walks.has(listener))) return [];
      const initialized = this.initialized?.walks.get(listener);
      const pairs = this.replaced.map(([visit], index) => of([visit, standIns[index]!]));
      return {
        listener,
        opening,
        replaced: pairs.filter((pair): pair is [Walk, Walk] => pair.length === 2),
        later: of(this.later),
        modern: of(modern),
        initialized,
        modernOnly: of(modernOnly),
        inSession: this.later[0]!,
      };
    });
  }

  /** A session's stream of notifications, and the request that opens that of 2026-07-28. */
  streams(widening: Widening): [legacy: Visit, modern: Visit] {
    const visitor = { verb: 'GET', method: undefined, isModern: false, hasSession: true, opens: () => false } as const;
    return [new Visit(this.route, this.shared, visitor), this.modern(widening, [LISTEN])[0]!];
  }

  /** The writes that a tool call makes wherever it gets past the listener. */
  get writesOfEveryCall(): Node[] {
    return [...this.later[0]!.walks.values()].flatMap((walk) => {
      const passed = anyOf(walk, eventsOf(walk, 'pass', 'arrival'));
      const isCertain = ({ when }: Event): boolean => walk.conditions.without(passed, when) === FALSE;
      return eventsOf(walk, 'write')
        .filter((event) => isCertain(event) && !isOnRequest(event))
        .map(({ node }) => node);
    });
  }

  private get methods(): string[] {
    return this.later.map(({ visitor }) => visitor.method!);
  }

  private modern({ tests, extendsLists }: Widening, methods: string[]): Visit[] {
    const { route, shared, opening } = this;
    const opens = (test: Node): boolean => tests.includes(test) || isWidened(route.facts, test);
    const visitor = { verb: 'POST', isModern: true, hasSession: false, opens, extendsLists } as const;
    const widening = `${tests.map((test) => this.tests.indexOf(test)).join()} ${extendsLists}`;
    return methods.map((method) => {
      const key = `${method} ${widening}`;
      if (!this.modernVisits.has(key))
        this.modernVisits.set(key, new Visit(route, shared, { ...visitor, method }, opening));
      return this.modernVisits.get(key)!;
    });
  }
}

function replacedMethodsOf(route: Route): [legacy: string, modern: string][] {
  const isHandled = (method: string): boolean => route.handlers.some((each) => each.method === method);
  const asks =
    route.hasSessions && askingHandlersOf(route.facts).some(({ handler }) => route.servesAny(handler.servers));
  const pairs: [string, string][] = [
    ['resources/subscribe', LISTEN],
    ['logging/setLevel', 'tools/call'],
    [ANSWER, 'tools/call'],
  ];
  return pairs.filter(([method]) => (method === ANSWER ? asks : isHandled(method)));
}

function legacy(method: string, hasSession: boolean): Visitor {
  return { verb: 'POST', method, isModern: false, hasSession, opens: () => method === 'initialize' };
}
