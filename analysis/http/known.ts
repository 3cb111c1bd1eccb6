// What a walk through a route knows of a value.
import type { Binding } from '../syntax/scope.js';

/** `none` is null or undefined, `session` is what a store keeps, and undefined is anything. */
export type Known = boolean | 'none' | 'id' | 'session' | 'method' | undefined;
export type Variables = Map<Binding, Known>;

export const truthOf = (value: Known): boolean | undefined =>
  value === undefined ? value : value !== 'none' && !!value;
export const not = (value: boolean | undefined): boolean | undefined => (value === undefined ? value : !value);

export function either(a: Known, b: Known): Known {
  return a === b ? a : truthOf(a) === truthOf(b) ? truthOf(a) : undefined;
}

export function merged(a: Variables, b: Variables): Variables {
  const names = [...new Set([...a.keys(), ...b.keys()])];
  return new Map(names.map((name) => [name, either(a.get(name), b.get(name))]));
}
