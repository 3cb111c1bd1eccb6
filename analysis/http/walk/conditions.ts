// Boolean formulas over the tests that a walk cannot settle, as binary decision diagrams. Equal formulas are one number.
import type { Node } from '../../syntax/nodes.js';
import { TripleMap } from './triple-map.js';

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

const MOST_NODES = 2 ** 17;
const MOST_OPERATIONS = 1_000_000;

/** Comes after every atom. A whole number keeps the branches out of floating point. */
const NO_ATOM = 2 ** 29;

type Branch = [atom: number, ifFalse: Condition, ifTrue: Condition];

export class Conditions {
  private readonly atoms: Atom[] = [];
  private readonly atomsByKey = new Map<string, Atom>();
  private readonly branches: Branch[] = [
    [NO_ATOM, FALSE, FALSE],
    [NO_ATOM, TRUE, TRUE],
  ];
  private readonly unique = new TripleMap();
  private readonly chosen = new TripleMap();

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
    const known = this.chosen.get(test, ifTrue, ifFalse);
    if (known !== undefined) return known;
    const top = Math.min(this.branches[test]![0], this.branches[ifTrue]![0], this.branches[ifFalse]![0]);
    const low = this.choose(this.half(test, top, 1), this.half(ifTrue, top, 1), this.half(ifFalse, top, 1));
    const high = this.choose(this.half(test, top, 2), this.half(ifTrue, top, 2), this.half(ifFalse, top, 2));
    const result = this.branch(top, low, high);
    this.chosen.add(test, ifTrue, ifFalse, result);
    if (this.chosen.size > MOST_OPERATIONS || this.branches.length >= MOST_NODES) throw new TooComplex();
    return result;
  }

  /** What is left of a condition where the atom is false (side 1) or true (side 2). */
  private half(condition: Condition, atom: number, side: 1 | 2): Condition {
    const branch = this.branches[condition]!;
    return branch[0] === atom ? branch[side] : condition;
  }

  private branch(atom: number, ifFalse: Condition, ifTrue: Condition): Condition {
    if (ifFalse === ifTrue) return ifFalse;
    const known = this.unique.get(atom, ifFalse, ifTrue);
    if (known !== undefined) return known;
    this.unique.add(atom, ifFalse, ifTrue, this.branches.length);
    return this.branches.push([atom, ifFalse, ifTrue]) - 1;
  }
}
