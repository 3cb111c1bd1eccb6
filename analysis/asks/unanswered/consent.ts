// Whether a handler that catches the error of an ask could go on as if the user had agreed.
import { firstEffectIn } from '../../effects/effects.js';
import { derive, type Facts } from '../../flow/facts.js';
import { nodesIn, withCallees } from '../../flow/reach.js';
import { cached } from '../../project/paths.js';
import type { Invocation, Node } from '../../syntax/nodes.js';
import { bindingOf, identifiersIn } from '../../syntax/scope.js';
import { bodyOf, contains, methodCall, stringOf, textOf, unwrap } from '../../syntax/tree.js';
import type { Hop } from '../call-paths/call-paths.js';
import type { Frame } from '../call-paths/frames.js';
import { repeatedParts } from '../call-paths/repeated.js';
import { type Catcher, continuationOf, isSideBranch } from './catchers.js';
import { Continuation } from './continuation.js';
import { commonValue, fieldOf, type Known, OTHER_FIELDS, UNKNOWN } from './known-values.js';

const DECLINED: Known = new Map([['action', 'decline']]);
const ACCEPTED: Known = new Map<string, Known>([
  ['action', 'accept'],
  ['content', new Map([[OTHER_FIELDS, true]])],
]);

/** Compares what follows a failed ask in one handler with what follows its answers. */
export class Outcomes {
  private readonly steps: Hop[];
  private readonly accepted: Set<Node>;
  /** What only a refusal leads to, which therefore needs no consent. */
  private readonly refused: Node[];

  constructor(
    private readonly facts: Facts,
    private readonly hops: Map<Frame, Hop[]>,
  ) {
    this.steps = [...hops.values()].flat();
    const asks = this.steps.filter(({ ask }) => ask);
    const after = (answer: Known): Node[] =>
      asks.flatMap(({ from, site, ask }) => {
        const value = ask!.kind === 'elicitation' ? answer : UNKNOWN;
        return this.reachedBy(from, Continuation.after(facts, site, value));
      });
    this.accepted = new Set(after(ACCEPTED));
    this.refused = after(DECLINED).filter((node) => !this.accepted.has(node));
  }

  /** The first effect that the catcher could let happen with no answer. */
  unconsentedEffect({ from, site }: Hop, catcher: Catcher): Node | undefined {
    if (catcher.kind === 'opaque') {
      return this.effectsAmong(this.reachedBy(from, Continuation.after(this.facts, site, UNKNOWN)))[0];
    }
    const own = continuationOf(this.facts, catcher);
    if (catcher.kind === 'callback' && isSideBranch(this.facts, catcher.call))
      return this.effectsAmong([...own.reached])[0];
    const goesOn = catcher.kind === 'callback' && own.results.length > 0;
    const rest = goesOn ? Continuation.after(this.facts, catcher.call, commonValue(own.results)) : own;
    const effects = this.effectsAmong([...own.reached, ...this.reachedBy(from, rest)]);
    const reportsFailure = rest.results.every((result) => fieldOf(result, 'isError') === true);
    const rollsBack = (node: Node): boolean => contains(catcher.node, node) && (reportsFailure || this.undoes(node));
    return effects.find((node) => !rollsBack(node));
  }

  private effectsAmong(nodes: Node[]): Node[] {
    return nodes.filter((node) => !this.refused.includes(node) && hasEffect(this.facts)(node));
  }

  /** Adds what the callers run with the function's result, up to the handler. */
  private reachedBy(frame: Frame, walk: Continuation, seen: Map<Hop, Known> = new Map()): Node[] {
    const callers = walk.results.length ? this.steps.filter(({ to }) => to === frame) : [];
    const further = callers.flatMap((hop) => {
      const isRepeat = seen.has(hop);
      if (isRepeat && seen.get(hop) === UNKNOWN) return [];
      const value = hop.edge!.how === 'call' && !isRepeat ? commonValue(walk.results) : UNKNOWN;
      return this.reachedBy(hop.from, Continuation.after(this.facts, hop.site, value), seen.set(hop, value));
    });
    return [...walk.reached, ...further];
  }

  /** There is something to undo, and this is what a refusal does too, or nothing that consent would lead to. */
  private undoes(effect: Node): boolean {
    const sites = new Set(this.steps.map(({ site }) => site));
    const before = repeatedParts(this.hops).flatMap(([, nodes]) => nodes);
    if (!before.some((node) => !sites.has(node) && hasEffect(this.facts)(node))) return false;
    if (this.refused.some((node) => textOf(node) === textOf(effect))) return true;
    return !mayRepeat(this.facts, effect, withCallees(this.facts, [...this.accepted]), new Set());
  }
}

const hasEffect = derive((facts) =>
  cached((node: Node): boolean => {
    if (node.type === 'AssignmentExpression') return isBeyondFunction(node.left);
    if (node.type === 'UpdateExpression') return isBeyondFunction(node.argument);
    if (node.type === 'UnaryExpression') return node.operator === 'delete';
    return /^(Call|New|TaggedTemplate)Expression$/.test(node.type) && firstEffectIn(facts, [node]) !== undefined;
  }),
);

function isBeyondFunction(target: Node): boolean {
  const bindings = identifiersIn(unwrap(target)).map(bindingOf);
  return !bindings.length || bindings.some((each) => !each || bodyOf(each.identifier) !== bodyOf(target));
}

/** `query('ROLLBACK')` is not `query('COMMIT')`, but `finish('accept')` may be `finish(action)`. */
function mayRepeat(facts: Facts, effect: Node, others: Node[], seen: Set<Node>): boolean {
  if (effect.type === 'AssignmentExpression') {
    return others.some((each) => each.type === effect.type && textOf(each.left) === textOf(effect.left));
  }
  if (effect.type !== 'CallExpression') return true;
  const name = calleeName(effect);
  const alike = others.flatMap((each) => (each.type === effect.type && calleeName(each) === name ? each : []));
  if (alike.length) return alike.some((each) => !differInText(each, effect));
  const inner = facts.flow.edgesFrom(effect).flatMap(({ target }) => (seen.has(target) ? [] : target));
  for (const body of inner) seen.add(body);
  return inner.flatMap(nodesIn).some((node) => hasEffect(facts)(node) && mayRepeat(facts, node, others, seen));
}

function calleeName(call: Invocation): string {
  return methodCall(call)?.name ?? textOf(unwrap(call.callee));
}

/** Only the first word counts: "deleted by default" is no different from "deleted". */
function differInText(one: Invocation, other: Invocation): boolean {
  return one.arguments.some((argument, index) => {
    const [first, second] = [argument, other.arguments[index]].map(firstWordOf);
    return !!first && !!second && first !== second;
  });
}

function firstWordOf(node: Node | undefined): string | undefined {
  const text = node?.type === 'TemplateLiteral' ? node.quasis[0]!.value.raw : stringOf(node);
  return text?.trim().split(/\s/)[0];
}
