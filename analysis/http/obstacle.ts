import type { Node } from '../syntax/nodes.js';

/** Why an entry's shape cannot be rewritten safely. */
export type ShapeReason =
  | 'connected-elsewhere'
  | 'transport-subclass'
  | 'transport-hooked'
  | 'transport-reused'
  | 'connect-shared'
  | 'no-way-through'
  | 'version-list'
  | 'method-list'
  | 'sends-before-request'
  | 'shared-server'
  | 'shared-server-used'
  | 'shared-transport'
  | 'effect-in-shared-build'
  | 'change-outside-request'
  | 'hand-written-lane';

/** What hangs on a session. */
export type SessionReason =
  | 'id-in-handler'
  | 'id-in-route'
  | 'keyed-by-server'
  | 'keyed-by-other'
  | 'state-in-server'
  | 'made-up-in-server'
  | 'library-state'
  | 'registers-in-request'
  | 'subscription'
  | 'check-skipped'
  | 'session-required'
  | 'check-in-hook'
  | 'handshake-data'
  | 'effect-in-build'
  | 'stored-early'
  | 'limit-on-opening'
  | 'limit-on-session'
  | 'set-on-opening'
  | 'set-in-hook'
  | 'done-on-closing'
  | 'uneven-count';

export interface Obstacle<Reason = ShapeReason> {
  reason: Reason;
  node: Node;
  /** What the message calls it. */
  name: string | undefined;
}

export function obstacle<Reason extends ShapeReason | SessionReason>(
  reason: Reason,
  node: Node,
  name?: string,
): Obstacle<Reason> {
  return { reason, node, name };
}
