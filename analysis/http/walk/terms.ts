// What a walk knows of a value. Two symbols with the same key are the same value, in any request of one caller.
import type { FunctionNode, Node } from '../../syntax/nodes.js';
import { type Condition, TRUE } from './conditions.js';

/** What a value is made from. The bits add up. */
export const From = {
  /** Headers, the address, or what middleware has put on the request. */
  Request: 1,
  Body: 2,
  Method: 4,
  /** What only `initialize` carries. */
  Handshake: 8,
  Version: 16,
  /** The session id, or its absence. */
  Id: 32,
  /** What is kept for a session. */
  Session: 64,
  Clock: 128,
  /** It is, or holds, the request, the response or a transport. This one is not passed on to what is computed. */
  Exchange: 256,
  /** The whole of the body, from which its method can still be read. */
  Message: 512,
  /** What a search of all the sessions comes upon. */
  OtherSessions: 1024,
  /** The names of what a request holds, among which a session's header may be. */
  Names: 2048,
  /** Whether an amount that is no time has passed a bound. */
  Amount: 4096,
} as const;

export const WHOLE_BODY = From.Body | From.Message;

/** What may differ between a handshake, a request in a session and a 2026-07-28 request. */
export const VARIES = From.Method | From.Handshake | From.Version | From.Id | From.Session;

export interface Constant {
  kind: 'constant';
  value: string | number | boolean | bigint | RegExp | null | undefined;
  traits: number;
}

/**
 * - `exchange`: an argument of a listener, so the request, the response or `next`.
 * - `verb`, `method`: a request's `method`, which is more likely the HTTP one or the protocol's.
 * - `version`: the one that an older client names. `id`: that of the request's session. `newId`: one that the route makes up for the session that it opens.
 * - `session`: what a store keeps for it. `otherSession`: one that was not found by the id.
 * - `newTransport`: the transport that this request made. `response`: a web-standard one.
 * - `params`: those of the message. `resolve`, `reject`: the arguments of a promise's executor.
 */
export type Role =
  | 'exchange'
  | 'verb'
  | 'method'
  | 'version'
  | 'id'
  | 'newId'
  | 'session'
  | 'otherSession'
  | 'newTransport'
  | 'response'
  | 'params'
  | 'resolve'
  | 'reject';

export interface Symbolic {
  kind: 'symbol';
  key: string;
  traits: number;
  role?: Role;
  /** For an exchange, the position of the listener's parameter. */
  position?: number;
  /** For a response of either sort, the status that it has been given. */
  status?: number | undefined;
  /** For a session, what the handshake stored. For `resolve`, what it has been given. See `newTransport` too. */
  held?: Choice | undefined;
  /** Whether it is a header, or something that was looked up by one. */
  mayBeMissing?: boolean;
  /** For a text that start-up has chosen, the protocol's own names that it may be. */
  mayBe?: string[];
  /** For a function that was made before the request, its code. */
  runs?: FunctionNode;
  /** For a response, where it is made. */
  node?: Node;
}

/** An object or a list that the walk has seen made. */
export interface Composite {
  kind: 'object' | 'list';
  node: Node;
  fields: Map<string, Choice>;
  /** What else is in it, under keys that are not known. */
  rest: Term[];
  /** What it has been put on, so that a later change to it is one to that. */
  heldBy?: Term;
}

export interface Closure {
  kind: 'function';
  node: FunctionNode;
}

export type Term = Constant | Symbolic | Composite | Closure;

/** A value: each term that it may be, with the condition under which it is. */
export type Choice = [Condition, Term][];

export const only = (term: Term): Choice => [[TRUE, term]];
export const constant = (value: Constant['value'], traits: number = 0): Constant => ({
  kind: 'constant',
  value,
  traits,
});
export const NOTHING: Choice = only(constant(undefined));

export function roleOf(term: Term): Role | undefined {
  return term.kind === 'symbol' ? term.role : undefined;
}

export function isComposite(term: Term): term is Composite {
  return term.kind === 'object' || term.kind === 'list';
}

export function isNothing(term: Term): boolean {
  return term.kind === 'constant' && (term.value === undefined || term.value === null);
}

export function textIn(term: Term | undefined): string | undefined {
  return term?.kind === 'constant' && typeof term.value === 'string' ? term.value : undefined;
}

export function listOf(node: Node, items: Choice[]): Composite {
  return { kind: 'list', node, fields: new Map(items.map((item, index) => [String(index), item])), rest: [] };
}

/** The term and all that it holds. */
export function withParts(term: Term): Term[] {
  const found = new Set([term]);
  for (const each of found) {
    if (!isComposite(each)) continue;
    for (const choice of each.fields.values()) for (const [, part] of choice) found.add(part);
    for (const part of each.rest) found.add(part);
  }
  return [...found];
}

export function traitsOf(terms: Term[]): number {
  return terms.flatMap(withParts).reduce((all, term) => all | ('traits' in term ? term.traits : 0), 0);
}
