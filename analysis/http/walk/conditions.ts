// Boolean formulas over the tests that a walk cannot settle, as binary decision diagrams. Equal formulas are one number.
import type { Node } from '../../syntax/nodes.js';

export type Condition = number;
export const FALSE: Condition = 0;
export const TRUE: Condition = 1;

/** One test that may go either way. */
export interface Atom {
  condition: Condition;
  traits: number;
  /** Where it was first met. */
  node: Node;
}

/** Thrown when a route is too intricate to follow. */
export class TooComplex extends Error {}

/** Three numbers below this fit in one key. */
const MOST_NODES = 2 ** 17;
const MOST_OPERATIONS = 1_000_000;

const keyOf = (a: number, b: number, c: number): number => (a * MOST_NODES + b) * MOST_NODES + c;

type Branch = [atom: number, ifFalse: Condition, ifTrue: Condition];

export class Conditions {
  private readonly atoms: Atom[] = [];
  private readonly atomsByKey = new Map<string, Atom>();
  private readonly branches: Branch[] = [
    [Infinity, FALSE, FALSE],
    [Infinity, TRUE, TRUE],
  ];
  private readonly unique = new Map<number, Condition>();
  private readonly chosen = new Map<number, Condition>();

  /** An earlier atom goes nearer the root, as in the code's own tree of decisions. The other order grows exponentially. */
  atom(key: string, traits: number, node: Node): Condition {
    if (!this.atomsByKey.has(key)) {
      const atom = { condition: this.branch(this.atoms.length, FALSE, TRUE), traits, node };
      this.atoms.push(atom);
      this.atomsByKey.set(key, atom);
    }
    return this.atomsByKey.get(key)!.condition;
  }

  not(a: Condition): Condition {
    return this.choose(a, FALSE, TRUE);
  }

  and(...all: Condition[]): Condition {
    return all.reduce((a, b) => this.choose(a, b, FALSE), TRUE);
  }

  or(...all: Condition[]): Condition {
    return all.reduce((a, b) => this.choose(a, TRUE, b), FALSE);
  }

  /** Where `a` holds and `b` does not. It is `FALSE` if `a` implies `b`. */
  without(a: Condition, b: Condition): Condition {
    return this.choose(b, FALSE, a);
  }

  /** Where some outcome of these atoms makes the condition hold. */
  forSome(condition: Condition, isFree: (atom: Atom) => boolean, done = new Map<Condition, Condition>()): Condition {
    if (condition <= TRUE) return condition;
    if (!done.has(condition)) {
      const [index, ifFalse, ifTrue] = this.branches[condition]!;
      const [low, high] = [this.forSome(ifFalse, isFree, done), this.forSome(ifTrue, isFree, done)];
      done.set(condition, isFree(this.atoms[index]!) ? this.or(low, high) : this.branch(index, low, high));
    }
    return done.get(condition)!;
  }

  /** The atoms that a condition depends on, the latest first. */
  atomsIn(condition: Condition): Atom[] {
    const seen = new Set([condition]);
    for (const each of seen) if (each > TRUE) seen.add(this.branches[each]![1]).add(this.branches[each]![2]);
    const indexes = new Set([...seen].map((each) => this.branches[each]![0]));
    return [...indexes].sort((a, b) => b - a).flatMap((index) => this.atoms[index] ?? []);
  }

  private choose(test: Condition, ifTrue: Condition, ifFalse: Condition): Condition {
    if (test <= TRUE) return test ? ifTrue : ifFalse;
    if (ifTrue === ifFalse) return ifTrue;
    if (ifTrue === TRUE && ifFalse === FALSE) return test;
    const key = keyOf(test, ifTrue, ifFalse);
    let result = this.chosen.get(key);
    if (result !== undefined) return result;
    const top = Math.min(this.branches[test]![0], this.branches[ifTrue]![0], this.branches[ifFalse]![0]);
    const half = (side: 1 | 2): Condition => {
      const of = (each: Condition): Condition => (this.branches[each]![0] === top ? this.branches[each]![side] : each);
      return this.choose(of(test), of(ifTrue), of(ifFalse));
    };
    this.chosen.set(key, (result = this.branch(top, half(1), half(2))));
    if (this.chosen.size > MOST_OPERATIONS || this.branches.length >= MOST_NODES) throw new TooComplex();
    return result;
  }

  private branch(atom: number, ifFalse: Condition, ifTrue: Condition): Condition {
    if (ifFalse === ifTrue) return ifFalse;
    const key = keyOf(atom, ifFalse, ifTrue);
    if (!this.unique.has(key)) this.unique.set(key, this.branches.push([atom, ifFalse, ifTrue]) - 1);
    return this.unique.get(key)!;
  }
}
