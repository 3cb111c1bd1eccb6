import type { Entry } from './entries.js';
import type { Facts } from '../analysis/flow/facts.js';
import type { AssumptionKind } from '../analysis/project/assumptions.js';
import type { Node, Span } from '../analysis/syntax/nodes.js';

export interface Options {
  /** The user's word that every round of an HTTP request reaches the same process. */
  singleProcess: boolean;
  legacy: 'keep' | 'reject';
  /** Move to SDK 2, and leave the protocol for a later run. */
  sdkOnly?: boolean;
}

export const DEFAULT_OPTIONS: Options = { singleProcess: false, legacy: 'keep' };

/** One step on the way from a handler to what was found. */
export interface Step {
  node: Node;
  label: string;
}

export interface Report<Subject = unknown> {
  node: Node;
  /** Where to point, if not at the whole node. */
  span?: Span;
  /** The kind of finding: one of its rule's `messageIds`. A rule with only one kind may leave it out. */
  messageId?: string;
  /** What is there, and what would break. */
  message: string;
  /** What a person has to do. A finding with none is fixed by the migration. */
  remedy?: string;
  /** The entries that stay legacy until a person has dealt with it. */
  blocks?: Entry[];
  /** Whether it keeps the node's whole package on SDK 1. */
  pinsPackage?: boolean;
  /** The comment that would lift it, and the statement or class member that the comment goes above. */
  assumption?: { kind: AssumptionKind; above: Node };
  /** Whether `--single-process` would lift it. */
  needsSingleProcess?: boolean;
  trail?: Step[];
  /** What the codemod for this rule needs. */
  subject?: Subject;
}

export interface Finding<Subject = unknown> extends Report<Subject> {
  rule: Rule<Subject>;
}

export interface Rule<Subject = unknown> {
  /** Also the name of its file, its test and its page. */
  id: string;
  /** One line, for the rule table. */
  summary: string;
  /** In the `recommended` config. */
  level: 'error' | 'warn';
  /** The kinds of finding that it reports. With none, there is one kind, which has the rule's id. */
  messageIds?: readonly string[];
  /** @param earlier what the rules before this one have found */
  check(facts: Facts, options: Options, earlier: Report[]): Report<Subject>[];
}

/** A helper that many handlers share is reported once, and blocks all that they do. */
export function mergedByNode<Subject>(reports: Report<Subject>[]): Report<Subject>[] {
  const merged = new Map<Node, Report<Subject>>();
  for (const report of reports) {
    const first = merged.get(report.node) ?? report;
    const blocks = first.blocks && [...new Set([...first.blocks, ...(report.blocks ?? [])])];
    merged.set(report.node, { ...first, blocks });
  }
  return [...merged.values()];
}
