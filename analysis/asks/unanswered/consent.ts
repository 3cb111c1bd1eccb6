// Whether a handler that catches the error of an ask could go on as if the user had agreed.
import { firstEffectIn } from '../../effects/effects.js';
import { derive, type Facts } from '../../flow/facts.js';
import { nodesIn, withCallees } from '../../flow/reach.js';
import { cached } from '../../project/paths.js';
import type { Invocation, Node } from '../../syntax/nodes.js';
import { bindingOf, identifiersIn } from '../../syntax/scope.js';
import { bodyOf, contains, keyOf, methodCall, propertyOf, stringOf, textOf, unwrap } from '../../syntax/tree.js';
import { type Hop, hopsBelow } from '../call-paths/call-paths.js';
import type { Frame } from '../call-paths/frames.js';
import { repeatedParts } from '../call-paths/repeated.js';
import { type Catcher, continuationOf, isSideBranch } from './catchers.js';
import { destroysOtherData, onlyCleansUp } from './clean-up.js';
import { Continuation } from './continuation.js';
import { commonValue, fieldOf, type Known, OTHER_FIELDS, UNKNOWN } from './known-values.js';
import { refusalOf, Refusals } from './refusal.js';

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
  private readonly refusals: Refusals;
  private effectsBeforeAsk: Node[] | undefined;

  constructor(
    private readonly facts: Facts,
    private readonly hops: Map<Frame, Hop[]>,
  ) {
    this.steps = [...hops.values()].flat();
    const asks = this.steps.filter(({ ask }) => ask);
    const after = (answerTo: (hop: Hop) => Known): Node[] =>
      asks.flatMap((hop) => this.reachedBy(hop.from, Continuation.after(facts, hop.site, answerTo(hop))));
    const declined = after(refusalOf);
    this.accepted = new Set(after(({ ask }) => (ask!.kind === 'elicitation' ? ACCEPTED : UNKNOWN)));
    this.refused = declined.filter((node) => !this.accepted.has(node));
    this.refusals = new Refusals(facts, this.steps, declined);
  }

  /** The first effect that the catcher could let happen with no answer. */
  unconsentedEffect(hop: Hop, catcher: Catcher): Node | undefined {
    const { from, site } = hop;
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
    const asks = [...hopsBelow(this.hops, [hop])].filter(({ ask }) => ask);
    return effects.find((node) => {
      if (contains(catcher.node, node) && this.rollsBack(node, asks, reportsFailure)) return false;
      return !this.earlierEffects().length || !this.refusals.alwaysRun(node, asks);
    });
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

  /** Whether an effect in a `catch` only takes back what came before the ask, or notes that the ask failed. */
  private rollsBack(effect: Node, asks: Hop[], reportsFailure: boolean): boolean {
    const { facts } = this;
    const earlier = this.earlierEffects();
    if (earlier.length && this.refused.some((node) => textOf(node) === textOf(effect))) return true;
    if (destroysOtherData(facts, effect, earlier)) return false;
    if (reportsFailure) return true;
    // Any other ask is refused by an error, so there the `catch` is what a refusal leads to.
    const isRefusal = earlier.length > 0 && asks.every(({ ask }) => ask!.kind !== 'elicitation');
    if (!isRefusal && !onlyCleansUp(facts, effect, earlier)) return false;
    const needingConsent = [...this.accepted].filter(
      (node) => hasEffect(facts)(node) && !this.refusals.alwaysRun(node, asks),
    );
    return !mayRepeat(facts, effect, withCallees(facts, needingConsent), new Set());
  }

  private earlierEffects(): Node[] {
    const sites = new Set(this.steps.map(({ site }) => site));
    return (this.effectsBeforeAsk ??= repeatedParts(this.hops)
      .flatMap(([, nodes]) => nodes)
      .filter((node) => !sites.has(node) && hasEffect(this.facts)(node)));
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
  return one.arguments.some((argument, index) => differ(argument, other.arguments[index]));
}

function differ(one: Node, other: Node | undefined): boolean {
  if (one.type === 'ObjectExpression' && other?.type === one.type) {
    return one.properties.some((each) => {
      return each.type === 'Property' && differ(each.value, propertyOf(other, keyOf(each) ?? '')?.value);
    });
  }
  const [first, second] = [one, other].map(firstWordOf);
  return !!first && !!second && first !== second;
}

function firstWordOf(node: Node | undefined): string | undefined {
  if (node?.type === 'BinaryExpression' && node.operator === '+') return firstWordOf(node.left);
  const text = node?.type === 'TemplateLiteral' ? node.quasis[0]!.value.raw : stringOf(node);
  return text?.trim().split(/\s/)[0];
}
