// A 2026-07-28 request stands for two of an older client's: the handshake, and a request in the session.
// This follows all three through the route, for each method where the route looks at it.
import type { FunctionNode, Node } from '../../syntax/nodes.js';
import { isWidened } from '../handshake-tests.js';
import type { Route } from '../route.js';
import { Visit } from '../walk/visit.js';
import { Shared, type Walk } from '../walk/walk.js';

export const TOOL_CALL = 'tools/call';
const IN_BOTH_ERAS = [TOOL_CALL, 'tools/list', 'prompts/get', 'prompts/list', 'resources/read', 'resources/list'];
/** Every older client sends this after `initialize`, so what happens for it happens for every session. */
const AFTER_HANDSHAKE = 'notifications/initialized';
const DISCOVER = 'server/discover';

/** One listener's walks. Each list has one for each method, with that for a tool call first. */
export interface Walks {
  listener: FunctionNode;
  opening: Walk;
  later: Walk[];
  modern: Walk[];
  /** Those of the methods that only one era has, where the route looks at the method. */
  initialized: Walk | undefined;
  discover: Walk | undefined;
}

export class Passage {
  readonly shared = new Shared();
  readonly opening: Visit;
  readonly later: Visit[];
  private readonly initialized: Visit | undefined;

  constructor(readonly route: Route) {
    const visitor = {
      verb: 'POST',
      method: 'initialize',
      isModern: false,
      hasSession: false,
      opens: () => true,
    } as const;
    this.opening = new Visit(route, this.shared, visitor);
    const first = this.inSession(TOOL_CALL);
    const usesMethod = [this.opening, first].some(({ walks }) => [...walks.values()].some((walk) => walk.usesMethod));
    this.later = [first, ...(usesMethod ? IN_BOTH_ERAS.slice(1).map((method) => this.inSession(method)) : [])];
    this.initialized = usesMethod ? this.inSession(AFTER_HANDSHAKE) : undefined;
  }

  /** @param widened the tests for the handshake that let 2026-07-28 through */
  modern(widened: Node[], method: string = TOOL_CALL): Visit {
    const opens = (test: Node): boolean => widened.includes(test) || isWidened(this.route.facts, test);
    return new Visit(
      this.route,
      this.shared,
      { verb: 'POST', method, isModern: true, hasSession: false, opens },
      this.opening,
    );
  }

  /** The walks of each listener that treats the kinds of request differently. */
  compare(widened: Node[]): Walks[] {
    const modern = this.later.map(({ visitor }) => this.modern(widened, visitor.method));
    const discover = this.initialized && this.modern(widened, DISCOVER);
    return [...this.opening.walks].flatMap(([listener, opening]) => {
      const of = (visits: Visit[]): Walk[] => visits.flatMap(({ walks }) => walks.get(listener) ?? []);
      const [later, own] = [of(this.later), of(modern)];
      if (later.length < this.later.length || own.length < modern.length) return [];
      const others = { initialized: this.initialized?.walks.get(listener), discover: discover?.walks.get(listener) };
      return { listener, opening, later, modern: own, ...others };
    });
  }

  private inSession(method: string): Visit {
    const { route } = this;
    const visitor = {
      verb: 'POST',
      method,
      isModern: false,
      hasSession: route.hasSessions,
      opens: () => false,
    } as const;
    return new Visit(route, this.shared, visitor, this.opening);
  }
}
