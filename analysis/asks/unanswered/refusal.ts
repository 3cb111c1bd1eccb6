// Whether every refusal runs a statement too, in the same way. Such a statement needs no consent.
import { effectKindAt } from '../../effects/calls.js';
import { Changes } from '../../effects/changes.js';
import { Run } from '../../effects/state.js';
import type { Facts } from '../../flow/facts.js';
import { withCallees } from '../../flow/reach.js';
import { GLOBAL } from '../../flow/values.js';
import type { Node, NodeOf } from '../../syntax/nodes.js';
import { bindingOf, isReassigned, isVariable, referencesTo } from '../../syntax/scope.js';
import {
  ancestors,
  bodyOf,
  contains,
  isInvocation,
  isWritten,
  methodCall,
  ownNodes,
  statementOf,
  textOf,
} from '../../syntax/tree.js';
import type { Hop } from '../call-paths/call-paths.js';
import type { Frame } from '../call-paths/frames.js';
import { Continuation } from './continuation.js';
import { commonValue, type Known, UNKNOWN } from './known-values.js';

const DECLINED: Known = new Map([['action', 'decline']]);

/** The value of an ask that is refused. Only an elicitation has one. */
export function refusalOf({ ask }: Hop): Known {
  return ask!.kind === 'elicitation' ? DECLINED : UNKNOWN;
}

export class Refusals {
  /** @param reached all that may run after a refusal */
  constructor(
    private readonly facts: Facts,
    private readonly steps: Hop[],
    private readonly reached: Node[],
  ) {}

  /** As `unlock()` is, where each way out of the handler has it. */
  alwaysRun(effect: Node, asks: Hop[]): boolean {
    return this.statementsAround(effect).some((statement) => {
      const isCopy = (node: Node): boolean => node.type === statement.type && wordsOf(node) === wordsOf(statement);
      if (this.dependsOnAnswer(statement, isCopy)) return false;
      return asks.every((hop) => this.alwaysReach(isCopy, hop, refusalOf(hop), new Set()));
    });
  }

  /** The statement, and any `if (lock)` that it stands in. */
  private statementsAround(effect: Node): Node[] {
    return ancestors(effect).filter((node) => {
      const isPlainTest = node.type === 'IfStatement' && !ownNodes(node.test).some(isInvocation);
      if (node.type !== 'ExpressionStatement' && !isPlainTest) return false;
      return bodyOf(node) === bodyOf(effect) && !this.steps.some(({ site }) => contains(node, site));
    });
  }

  private alwaysReach(isGoal: (node: Node) => boolean, hop: Hop, value: Known, seen: Set<Frame>): boolean {
    const walk = Continuation.after(this.facts, hop.site, value, isGoal);
    if (seen.has(hop.from) || this.mayLeave(walk, isGoal)) return false;
    if (!walk.results.length) return true;
    const callers = this.steps.filter(({ to }) => to === hop.from);
    const further = (caller: Hop): boolean => {
      const result = caller.edge!.how === 'call' ? commonValue(walk.results) : UNKNOWN;
      return this.alwaysReach(isGoal, caller, result, new Set([...seen, hop.from]));
    };
    return callers.length > 0 && callers.every(further);
  }

  /** A walk does not follow jumps. An error is harmless where its `catch` gets to the goal too. */
  private mayLeave(walk: Continuation, isGoal: (node: Node) => boolean): boolean {
    return [...walk.reached].some((node) => {
      if (node.type === 'BreakStatement') return node.label !== null || node.parent.type !== 'SwitchCase';
      if (node.type === 'ContinueStatement') return true;
      if (node.type !== 'ThrowStatement' && !this.mayThrowForAnswer(node)) return false;
      const clause = clauseAround(node);
      const caught = clause && Continuation.ofClause(this.facts, clause, node, isGoal);
      return !caught || caught.results.length > 0 || this.mayLeave(caught, isGoal);
    });
  }

  /** As `assertAccepted(reply)` may. */
  private mayThrowForAnswer(call: Node): boolean {
    if (call.type !== 'CallExpression' || !call.arguments.flatMap(ownNodes).some((each) => this.isLate(each)))
      return false;
    return withCallees(this.facts, [call]).some((node) => {
      const callees = node.type === 'CallExpression' ? this.facts.valuesOf(node.callee) : [];
      const isOfPackage = callees.some((each) => each.kind === 'external' && each.module !== GLOBAL);
      return node.type === 'ThrowStatement' || (isOfPackage && /^(pure|unknown)$/.test(effectKindAt(this.facts, node)));
    });
  }

  /** Whether it reads the answer, or anything that a refusal changes first, as in `job.cancel()` and then `job.run()`. */
  private dependsOnAnswer(statement: Node, isCopy: (node: Node) => boolean): boolean {
    const { facts } = this;
    if (ownNodes(statement).some((node) => this.isLate(node))) return true;
    const others = this.reached.filter((node) => !ancestors(node).some(isCopy));
    const receivers = new Set(ownNodes(statement).flatMap((node) => this.unseenReceiverAt(node) ?? []));
    if (others.some((node) => receivers.has(this.unseenReceiverAt(node) ?? ''))) return true;
    const run = new Run(facts, withCallees(facts, ownNodes(statement)));
    const changes = new Changes(facts).add(withCallees(facts, others).filter((node) => !run.executes(node)));
    return run.nodes.some((node) => changes.areReadAt(node, run));
  }

  private unseenReceiverAt(node: Node): string | undefined {
    const method = methodCall(node);
    return method && effectKindAt(this.facts, node) === 'unknown' ? textOf(method.object) : undefined;
  }

  /** Whether it is a variable that may get its value after the ask. */
  private isLate(node: Node): boolean {
    const binding = node.type === 'Identifier' && isVariable(node) && !isWritten(node) ? bindingOf(node) : undefined;
    if (!binding) return false;
    const { identifier, declaration } = binding;
    const sites = this.steps.filter(({ site }) => bodyOf(site) === bodyOf(identifier)).map(({ site }) => site);
    if (declaration.type !== 'VariableDeclarator' && !isReassigned(binding)) return false;
    const writes = referencesTo(binding).filter(isWritten).map(statementOf);
    return sites.some((site) =>
      [declaration, ...writes].some((each) => each.end > site.start || bodyOf(each) !== bodyOf(site)),
    );
  }
}

function wordsOf(statement: Node): string {
  return textOf(statement).replace(/\s+/g, ' ').replace(/;$/, '');
}

function clauseAround(node: Node): NodeOf<'CatchClause'> | undefined {
  const clauses = ancestors(node).flatMap((each) => {
    const catches = each.type === 'TryStatement' && bodyOf(each) === bodyOf(node) && contains(each.block, node);
    return (catches && each.handler) || [];
  });
  return clauses[0];
}
