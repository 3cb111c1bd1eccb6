// Follows the calls of the project's own functions that may tell requests apart.
import { effectKindAt } from '../../effects/calls.js';
import { nodesIn } from '../../flow/reach.js';
import type { FunctionNode, Node } from '../../syntax/nodes.js';
import { type Body, contains, descendants, isField, isFunction, keyOf, methodCall } from '../../syntax/tree.js';
import { variableOf } from '../syntax.js';
import { enter } from './calls.js';
import { type Condition, TRUE } from './conditions.js';
import { evaluate } from './expressions.js';
import { note } from './library-calls.js';
import { selfAt, store } from './places.js';
import { callNext } from './request.js';
import {
  type Choice,
  type Composite,
  From,
  isComposite,
  NOTHING,
  only,
  type Term,
  traitsOf,
  VARIES,
  withParts,
} from './terms.js';
import type { Walk } from './walk.js';

/** In nodes. */
const SMALL_HELPER = 80;

/** Runs the project's functions that a call, a `new` or a getter leads to, if they can tell requests apart. */
export function callProject(walk: Walk, node: Node, args: Choice[], subject: Choice, name?: Term): Choice {
  const { facts, route } = walk;
  const targets = facts.flow.edgesFrom(node).flatMap(({ how, target }) => (how === 'call' ? target : []));
  const terms = [walk.collapse(subject), ...(name ? [name] : []), ...args.map((each) => walk.collapse(each))];
  const isTelling = terms.some((term) => mayTell(walk, term)) || isSmallAndGivenRequest(walk, node, terms);
  const isFollowed = (target: Body): boolean => route.bodies.has(target) || (isTelling && !route.builders.has(target));
  const isSuper = 'callee' in node && node.callee.type === 'Super';
  if (
    !(isSuper || targets.some(isFollowed)) ||
    (effectKindAt(facts, node) === 'unknown' && !targets.some((each) => route.bodies.has(each)))
  ) {
    return note(walk, node, terms);
  }
  if (effectKindAt(facts, node) === 'unknown') note(walk, node, terms);
  if (node.type === 'NewExpression' || isSuper) return construct(walk, node, targets, args);
  const shift =
    methodCall(node)?.name === 'call' &&
    facts.valuesOf(methodCall(node)!.object).some(({ kind }) => kind === 'function');
  const [callee] = terms;
  const known = !name && callee?.kind === 'symbol' && targets.find((each) => each === callee.runs);
  const functions = (known ? [known] : targets)
    .filter(isFunction)
    .filter((each) => !route.isMountedElsewhere(each, walk.verb));
  const enterOne = (target: FunctionNode): Choice => {
    walk.selves.set(target, shift ? (args[0] ?? NOTHING) : subject);
    return enterTarget(walk, target, node, shift ? args.slice(1) : args);
  };
  const choosers = terms.slice(0, name ? 2 : 1).filter((term) => !isComposite(term));
  return functions.length ? enterAny(walk, node, functions, choosers, enterOne) : callNext(walk, node, []);
}

/** Which function runs depends on how the callee was found. One that is looked up by the method may be missing. */
function enterAny(
  walk: Walk,
  node: Node,
  functions: FunctionNode[],
  choosers: Term[],
  enterOne: (target: FunctionNode) => Choice,
): Choice {
  const { conditions, shared } = walk;
  const traits = traitsOf(choosers) & (From.Method | From.Handshake | From.Version);
  const key = choosers.map((term) => walk.keyOf(term)).join();
  let rest = TRUE;
  const ways = functions.map((target, index): [Condition, () => Choice] => {
    const isLast = index === functions.length - 1 && !traits;
    const isThis = isLast ? TRUE : conditions.atom(`${key} runs ${shared.name(target)}`, traits, node);
    const when = conditions.and(rest, isThis);
    rest = conditions.without(rest, isThis);
    return [when, () => enterOne(target)];
  });
  return walk.branch([...ways, [rest, () => NOTHING]]);
}

/** Such a helper is cheap to follow, and may turn a caller away just by failing on what it is given. */
export function isSmallAndGivenRequest({ facts }: Walk, node: Node, terms: Term[]): boolean {
  const edges = facts.flow.edgesFrom(node);
  const isSmall = edges.length === 1 && nodesIn(edges[0]!.target).length <= SMALL_HELPER;
  return isSmall && (traitsOf(terms) & (From.Request | From.Exchange)) !== 0;
}

/** A wrapper may run a hook that lets a request pass by returning, beside a handler that takes it to the transport. */
function enterTarget(walk: Walk, target: FunctionNode, site: Node, args: Choice[]): Choice {
  const { length } = walk.events;
  const result = enter(walk, target, site, args);
  const hasPassed = walk.events.slice(length).some(({ kind }) => kind === 'pass' || kind === 'arrival');
  const isWrapped = 'callee' in site && variableOf(site.callee)?.kind === 'parameter' && walk.route.isMounted(target);
  if (isWrapped && !hasPassed && !walk.route.handles.some((call) => contains(target, call)))
    walk.ranHook = walk.conditions.or(walk.ranHook, walk.path);
  return result;
}

/** Whether following a call with this argument can settle anything. What is merely computed from the id cannot. */
function mayTell(walk: Walk, term: Term): boolean {
  return withParts(term).some((part) => {
    if (part.kind === 'constant') return part.traits & VARIES;
    if (part.kind === 'symbol') return part.role ?? part.traits & (From.Message | From.Exchange);
    if (part.kind !== 'function') return false;
    const captured = descendants(part.node).flatMap((node) => walk.variables.get(variableOf(node)!) ?? []);
    return (
      walk.route.bodies.has(part.node) ||
      traitsOf(captured.map(([, each]) => each)) & (VARIES | From.Message | From.Exchange)
    );
  });
}

function construct(walk: Walk, node: Node, targets: Body[], args: Choice[]): Choice {
  const made: Composite = { kind: 'object', node, fields: new Map(), rest: [] };
  const self = node.type === 'NewExpression' ? only(made) : selfAt(walk, node);
  const instance = walk.collapse(self);
  for (const target of targets) {
    walk.selves.set(target, self);
    if (isFunction(target)) enter(walk, target, node, args);
    else if (isField(target) && isComposite(instance))
      store(walk, instance, keyOf(target), evaluate(walk, target.value!));
  }
  return self;
}
