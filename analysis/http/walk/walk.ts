// One kind of request, followed through one listener. What the kind settles is worked out, and the rest stays symbolic.
import type { Facts } from '../../flow/facts.js';
import type { FunctionNode, Node, NodeOf } from '../../syntax/nodes.js';
import type { Binding } from '../../syntax/scope.js';
import type { Route } from '../route.js';
import { type Condition, Conditions, FALSE, TooComplex, TRUE } from './conditions.js';
import {
  type Choice,
  constant,
  From,
  isComposite,
  isNothing,
  only,
  type Role,
  roleOf,
  type Symbolic,
  type Term,
  traitsOf,
  VARIES,
  withParts,
} from './terms.js';

/** A kind of request. What is left undefined may be anything. */
export interface Visitor {
  verb: 'POST' | 'GET' | 'DELETE' | undefined;
  /** The protocol's method. */
  method: string | undefined;
  isModern: boolean | undefined;
  /** Whether it names a session that exists. */
  hasSession: boolean;
  /** Whether a test for the handshake holds for it. */
  opens(test: Node): boolean;
  /** Whether a list of methods that has `initialize` is taken to have `server/discover` too. */
  extendsLists?: boolean;
}

/**
 * - `answer`: the listener answers or throws. `pass`: it calls `next`. `arrival`: a transport is given the request.
 * - `call`: a call that is not followed. `write`: a change to something that the walk has not seen made.
 * - `ending`: a session is closed or dropped. `timer`: a timer is set that does so.
 * - `opening`: a session opens. `record`: it is stored. `result`: the listener gives a value to a library.
 */
export interface Event {
  kind: 'answer' | 'pass' | 'arrival' | 'call' | 'write' | 'opening' | 'record' | 'result' | 'ending' | 'timer';
  node: Node;
  /** The same for two events that do the same. */
  key: string;
  when: Condition;
  /** Those of what it is given. */
  traits: number;
  phase: Walk['phase'];
  /** The calls that lead to it, the outermost first. */
  via: Node[];
  /** What is written to, or handed the request. */
  subject?: Term;
  /** For a write, the key. */
  keyedBy?: Term | undefined;
  isRemoval?: boolean;
  /** For a call, the atom that says whether it throws. */
  throws?: Condition;
  status?: number | undefined;
}

/** What all walks of one route share. */
export class Shared {
  readonly conditions = new Conditions();
  /** What the handshake stored under the session's id, by the table that it is in. */
  readonly stored = new Map<unknown, Choice>();
  /** The calls and writes on a request or a response that do nothing but read, or answer. */
  readonly steps = new Map<Node, 'plumbing' | 'upkeep' | 'answer'>();
  private readonly keys = new Map<unknown, string>();

  /** A short name for a text, a node or a variable. */
  name(thing: unknown): string {
    if (!this.keys.has(thing)) this.keys.set(thing, `#${this.keys.size}`);
    return this.keys.get(thing)!;
  }
}

const MOST_STEPS = 200_000;
const MOST_TERMS = 12;
const DEEPEST_KEY = 3;

export class Walk {
  readonly facts: Facts;
  readonly conditions: Conditions;
  /** The condition under which the code at hand runs. */
  path: Condition = TRUE;
  phase: 'route' | 'hook' | 'closing' = 'route';
  /** Whether the transport has given out its session id. */
  isOpened = false;
  /** Whether the code at hand is a callback that runs at some other time. */
  isDeferred = false;
  /** Where a hook has returned, so that the request goes on unless the listener still answers it. */
  ranHook: Condition = FALSE;
  /** Whether anything has depended on the kind of request, and on the protocol's method. */
  usesKind = false;
  usesMethod = false;
  readonly events: Event[] = [];
  /** The lists that the visitor's `extendsLists` has applied to. */
  readonly extendedLists: NodeOf<'ArrayExpression'>[] = [];
  /** Each expression and statement that may run, with what it gave each time. */
  readonly reached = new Map<Node, [Condition, Choice][]>();
  readonly entered = new Set<FunctionNode>();
  readonly variables = new Map<Binding, Choice>();
  /** What `this` is in each function, and in each class's field. */
  readonly selves = new Map<Node, Choice>();
  /** The functions that are being followed, with the calls that entered them and what they have returned. */
  readonly frames: { node: FunctionNode; site: Node | undefined; returned: Choice }[] = [];
  /** For each `try` that is open, the condition under which it has been left by an error. */
  readonly catchers: Condition[] = [];
  /** The same for each loop, `switch` and label, and `break` or `continue`. */
  readonly exits: { node: Node; when: Condition }[] = [];
  private steps = 0;

  constructor(
    readonly route: Route,
    readonly shared: Shared,
    private readonly kind: Visitor,
  ) {
    this.facts = route.facts;
    this.conditions = shared.conditions;
  }

  get visitor(): Visitor {
    this.usesKind = true;
    return this.kind;
  }

  get verb(): Visitor['verb'] {
    return this.kind.verb;
  }

  /** The atom for a failure of the SDK's own calls. The proofs take it to be false. */
  get sdkFails(): Condition {
    return this.conditions.atom('the SDK fails', 0, this.route.entry.site);
  }

  /** The atom for a session in which nothing has been changed since it opened. */
  get isSessionNew(): Condition {
    return this.conditions.atom('the session is new', From.Session, this.route.entry.site);
  }

  reach(node: Node, value: Choice = [], path: Condition = this.path): void {
    if (++this.steps > MOST_STEPS) throw new TooComplex();
    const values = this.reached.get(node);
    if (values) values.push([path, value]);
    else this.reached.set(node, [[path, value]]);
  }

  emit(kind: Event['kind'], node: Node, parts: Term[] = [], more: Partial<Event> = {}): void {
    const via = this.frames.flatMap(({ site }) => site ?? []);
    const key = this.shared.name(`${kind} ${parts.map((part) => this.keyOf(part)).join()}`);
    this.events.push({ kind, node, key, when: this.path, traits: traitsOf(parts), phase: this.phase, via, ...more });
  }

  /** Leaves by an error where the condition holds. */
  raise(node: Node, condition: Condition, more: Partial<Event> = {}): void {
    const { conditions, catchers } = this;
    const when = conditions.and(this.path, condition);
    if (catchers.length) catchers.push(conditions.or(catchers.pop()!, when));
    else if (when !== FALSE) this.emit('answer', node, [], { ...more, when });
    this.path = conditions.without(this.path, condition);
  }

  /** Runs some code, and gives the condition under which it threw. */
  attempt(action: () => void): Condition {
    this.catchers.push(FALSE);
    action();
    return this.catchers.pop()!;
  }

  /** Runs each action where its condition holds, and joins the paths and the results. */
  branch(ways: [Condition, () => Choice | void][]): Choice {
    const { conditions, path: before } = this;
    const results: Choice = [];
    let after = FALSE;
    for (const [condition, action] of ways) {
      this.path = conditions.and(before, condition);
      if (this.path === FALSE) continue;
      const isOnlyWay = this.path === before;
      for (const [when, term] of action() ?? [])
        results.push([isOnlyWay ? when : conditions.and(condition, when), term]);
      after = conditions.or(after, this.path);
    }
    this.path = after;
    return this.merge(results);
  }

  /** Runs an action for each term that a value may be. */
  split(value: Choice, action: (term: Term) => Choice | void): Choice {
    const terms = this.possible(value);
    if (terms.length > 1) return this.branch(terms.map(([when, term]) => [when, () => action(term)]));
    return this.path === FALSE ? [] : (action(terms[0]?.[1] ?? constant(undefined)) ?? []);
  }

  /** What a place holds once the code at hand has put a value there. */
  updated(old: Choice, value: Choice): Choice {
    const { conditions, path } = this;
    const kept = old.map(([when, term]): Choice[0] => [conditions.without(when, path), term]);
    return this.merge([...kept, ...value.map(([when, term]): Choice[0] => [conditions.and(when, path), term])]);
  }

  /** One term for a value, to give to code that is not followed. */
  collapse(value: Choice): Term {
    const terms = this.possible(value);
    return terms.length > 1 ? this.anyOf(terms) : (terms[0]?.[1] ?? constant(undefined));
  }

  symbol(description: string, traits: number, role?: Role): Symbolic {
    return { kind: 'symbol', key: this.shared.name(description), traits, ...(role && { role }) };
  }

  /** The unknown result of an operation. */
  derived(operation: string, parts: Term[], more: number = 0): Symbolic {
    const traits = traitsOf(parts) | more;
    const description = `${operation}(${parts.map((part) => this.keyOf(part)).join()})`;
    return this.symbol(
      description,
      (traits & ~From.Exchange) |
        (parts.flatMap(withParts).some((part) => roleOf(part) === 'exchange') ? From.Request : 0),
    );
  }

  truthOf(value: Choice, node: Node): Condition {
    return this.where(value, (term) => {
      if (term.kind === 'constant') return term.value ? TRUE : FALSE;
      if (term.kind !== 'symbol' || term.role) return TRUE;
      const isMissing = term.mayBeMissing ? this.absenceOf(only(term), node) : FALSE;
      return this.conditions.without(this.conditions.atom(term.key, term.traits, node), isMissing);
    });
  }

  /** Where the value is null or undefined. */
  absenceOf(value: Choice, node: Node): Condition {
    return this.where(value, (term) => {
      if (term.kind !== 'symbol' || term.role) return isNothing(term) ? TRUE : FALSE;
      return this.conditions.atom(`no ${term.key}`, term.traits, node);
    });
  }

  boolean(condition: Condition, traits: number = 0): Choice {
    if (condition <= TRUE) return only(constant(condition === TRUE, traits));
    return [
      [condition, constant(true, traits)],
      [this.conditions.not(condition), constant(false, traits)],
    ];
  }

  keyOf(term: Term, depth: number = 0): string {
    if (term.kind === 'constant') return this.shared.name(`${typeof term.value} ${String(term.value)}`);
    if (term.kind === 'symbol') return term.role === 'method' ? `${term.key} ${this.method()}` : term.key;
    if (!isComposite(term) || depth > DEEPEST_KEY) return this.shared.name(term.node);
    const fields = [...term.fields].map(([name, value]) => `${name}:${this.keyOf(this.collapse(value), depth + 1)}`);
    return this.shared.name(`{${[...fields, ...term.rest.map((each) => this.keyOf(each, depth + 1))].join()}}`);
  }

  method(): string | undefined {
    this.usesMethod = true;
    return this.visitor.method;
  }

  private where(value: Choice, test: (term: Term) => Condition): Condition {
    const terms = this.possible(value);
    if (terms.length === 1) return test(terms[0]![1]);
    return this.conditions.or(...terms.map(([when, term]) => this.conditions.and(when, test(term))));
  }

  private possible(value: Choice): Choice {
    return value.length > 1 ? value.filter(([when]) => this.conditions.and(when, this.path) !== FALSE) : value;
  }

  private merge(value: Choice): Choice {
    if (value.length < 2) return value;
    const byKey = new Map<unknown, Choice[0]>();
    for (const [when, term] of value.filter(([each]) => each !== FALSE)) {
      const key = term.kind === 'constant' || term.kind === 'symbol' ? this.keyOf(term) : term;
      byKey.set(key, [this.conditions.or(byKey.get(key)?.[0] ?? FALSE, when), byKey.get(key)?.[1] ?? term]);
    }
    return byKey.size > MOST_TERMS ? only(this.anyOf([...byKey.values()])) : [...byKey.values()];
  }

  /** Which term it is may itself depend on the kind of request, and so has to show in the key. */
  private anyOf(value: Choice): Symbolic {
    const atoms = new Set(value.flatMap(([when]) => this.conditions.atomsIn(when)));
    const varying = [...atoms].filter(({ traits }) => traits & VARIES);
    const terms = value.map(([, term]) => term);
    const keys = [...terms.map((term) => this.keyOf(term, DEEPEST_KEY)), ...varying.map(({ condition }) => condition)];
    const chosenBy = [...atoms].reduce((all, { traits }) => all | (traits & (VARIES | From.Request)), 0);
    return this.symbol(`any of ${keys.sort().join()}`, traitsOf(terms) | chosenBy);
  }
}
