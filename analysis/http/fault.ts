// Why a route cannot be shown to serve 2026-07-28 as it served older clients.
import { isAssumed } from '../effects/assumed.js';
import type { Facts } from '../flow/facts.js';
import { type AssumptionKind, assumptionOver } from '../project/assumptions.js';
import type { Node } from '../syntax/nodes.js';
import { isFunction, statementOf } from '../syntax/tree.js';

/** The entry's shape cannot be rewritten. */
export type ShapeFault =
  | 'connected-elsewhere'
  | 'transport-subclass'
  | 'transport-hooked'
  | 'transport-reused'
  | 'connect-shared'
  | 'no-way-through'
  | 'too-complex'
  | 'unseen-middleware'
  | 'version-list'
  | 'envelope-lost'
  | 'response-rewritten'
  | 'method-list'
  | 'sends-before-request'
  | 'shared-server'
  | 'shared-server-used'
  | 'shared-transport'
  | 'effect-in-shared-build'
  | 'change-outside-request'
  | 'hand-written-lane';

/** One of the five proofs fails. Each line has the faults of one. */
// prettier-ignore
export type ProofFault =
  | 'check-skipped' | 'effect-skipped' | 'session-required' | 'handshake-data' | 'keyed-by-other' | 'limit-by-sessions'
  | 'method-replaced' | 'callback-differs' | 'checked-once' | 'time-limit' | 'effect-of-other-verb'
  | 'state-in-server' | 'made-up-in-server' | 'library-state' | 'lost-state' | 'registers-in-request' | 'keyed-by-server'
  | 'closed-by-handler' | 'effect-on-opening' | 'limit-on-opening' | 'set-on-opening' | 'marked-on-opening'
  | 'done-on-closing' | 'stored-early'
  | 'check-in-hook' | 'effect-in-hook' | 'id-in-handler' | 'id-in-route' | 'id-in-other-route' | 'header-in-settings'
  | 'effect-each-round';

export interface Fault<Kind = ShapeFault | ProofFault> {
  kind: Kind;
  node: Node;
  /** What the message calls it, if not the node. */
  subject?: Node | undefined;
  /** The calls that lead to it from the route, the outermost first. */
  via?: Node[];
  /** The calls that lead on from it, and last the effect itself. */
  leadsTo?: Node[];
  /** The assumptions that lift it, the most fitting first. With none, only a change to the code does. */
  liftedBy?: AssumptionKind[];
  /** Where that comment belongs, if not right above the node. */
  assumeAt?: Node | undefined;
}

/** Faults with the same cause are reported as one. */
export function causeOf({ node, assumeAt, liftedBy }: Fault): Node {
  return assumeAt && liftedBy?.length && isFunction(assumeAt) ? assumeAt : statementOf(node);
}

const placesOf = ({ node, via = [], leadsTo = [] }: Fault): Node[] => [...via, node, ...leadsTo];

/** Says so without counting the comment as needed. */
export function wouldBeLifted(fault: Fault): boolean {
  return !!fault.liftedBy?.some((kind) => placesOf(fault).some((node) => assumptionOver(node, kind)));
}

export function isLifted(facts: Facts, fault: Fault): boolean {
  return !!fault.liftedBy?.some((kind) => placesOf(fault).some((node) => isAssumed(facts, node, kind)));
}
