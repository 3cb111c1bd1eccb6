// Follows the calls that may tell requests apart, and notes every other as an event.
import { isReadingMethod } from '../../effects/built-ins.js';
import { callsWithTrait, effectKindAt } from '../../effects/calls.js';
import { isLogCall } from '../../effects/logging.js';
import { mutationAt } from '../../effects/mutation.js';
import { nodesIn } from '../../flow/reach.js';
import { GLOBAL, isExternal, RUNTIME, SDK, type Value } from '../../flow/values.js';
import { isCoroutineCall } from '../../syntax/compiled.js';
import type { Call, FunctionNode, Invocation, Node, NodeOf } from '../../syntax/nodes.js';
import { type Body, contains, descendants, isFunction, keyOf, methodCall, unwrap } from '../../syntax/tree.js';
import { variableOf } from '../syntax.js';
import { callGlobal, callMethod } from './built-ins.js';
import { type Condition, FALSE, TRUE } from './conditions.js';
import { evaluate, evaluateAll } from './expressions.js';
import { assign, failIfMissing, isInOptionalChain, isMadeInWalk, keyAt, selfAt, store } from './places.js';
import { callNext, callOnExchange, opaque, parseBySchema } from './request.js';
import { arrive, callOnTransport, newTransport } from './sessions.js';
import { giveBack, run } from './statements.js';
import {
  type Choice,
  type Composite,
  constant,
  From,
  isComposite,
  isNothing,
  listOf,
  NOTHING,
  only,
  roleOf,
  type Term,
  traitsOf,
  VARIES,
  WHOLE_BODY,
  withParts,
} from './terms.js';
import type { Walk } from './walk.js';

const DEEPEST = 16;
/** In nodes. */
const SMALL_HELPER = 80;

export function call(walk: Walk, node: Invocation | NodeOf<'TaggedTemplateExpression'>): Choice {
  if (node.type === 'TaggedTemplateExpression') {
    return note(
      walk,
      node,
      [...evaluateAll(walk, [node.tag]), evaluate(walk, node.quasi)].map((each) => walk.collapse(each)),
    );
  }
  const method = methodCall(node);
  if (method && /^(then|catch|finally)$/.test(method.name))
    return settle(walk, method.call, method.object, method.name);
  const callee = unwrap(node.callee);
  const isMember = callee.type === 'MemberExpression' && node.type === 'CallExpression';
  const subject = evaluate(walk, isMember ? callee.object : callee);
  return walk.split(subject, (term) => {
    if (isNothing(term)) {
      if (!isInOptionalChain(node)) walk.raise(node, TRUE, { traits: traitsOf([term]) });
      return only(term);
    }
    if (isMember) failIfMissing(walk, term, node);
    const name = isMember ? walk.collapse(keyAt(walk, callee)) : undefined;
    const args = evaluateAll(walk, node.arguments);
    return walk.path === FALSE ? [] : dispatch(walk, node, term, name, args);
  });
}

/** @param subject the receiver where there is a name, and else the function */
function dispatch(walk: Walk, node: Invocation, subject: Term, name: Term | undefined, args: Choice[]): Choice {
  const { facts, route } = walk;
  const method = methodCall(node);
  const terms = (): Term[] => [subject, ...(name ? [name] : []), ...args.map((each) => walk.collapse(each))];
  if (route.handles.includes(node as Call)) return arrive(walk, node, subject, terms().slice(2));
  if (route.makesTransport(node)) return newTransport(walk, node, args[0]);
  if (route.handshakeTests.has(node) || route.isPlumbingCall(node)) return NOTHING;
  if (facts.valuesOf(node.callee).some((each) => isExternal(each, RUNTIME, 'isModernRequest'))) {
    const { isModern } = walk.visitor;
    return only(isModern === undefined ? walk.symbol('is modern', From.Method) : constant(isModern, From.Method));
  }
  if (
    isLogCall(facts, node) &&
    !isSmallAndGivenRequest(walk, node, terms()) &&
    !facts.flow.edgesFrom(node).some(({ target }) => route.bodies.has(target)) &&
    !callsWithTrait(facts, node, 'callsBackNow') &&
    !hasClosure(args)
  ) {
    return only(walk.symbol(`log ${walk.shared.name(node)}`, 0));
  }
  if (isCoroutineCall(node)) return callValue(walk, node, args.at(-1)!, []);
  const own = name ? (isComposite(subject) ? subject.fields.get(method?.name ?? '') : undefined) : only(subject);
  const callee = own && walk.collapse(own);
  if (callee && node.type === 'CallExpression' && isCallable(callee)) {
    if (name && callee.kind === 'function') walk.selves.set(callee.node, only(subject));
    return callValue(walk, node, own, args);
  }
  if (facts.flow.edgesFrom(node).some(({ how }) => how === 'call') && !callsWithTrait(facts, node, 'callsBackNow')) {
    return callProject(walk, node, args, only(subject), name);
  }
  if (method && subject.kind === 'symbol' && subject.role === 'exchange') {
    const result = callOnExchange(walk, node, subject, method.name, terms().slice(2));
    if (result) return result;
  }
  if (method && route.isTransport(method.object) && method.name !== 'send')
    return callOnTransport(walk, node, subject, method.name);
  const parsed = parseBySchema(walk, node, args);
  if (parsed) return parsed;
  const modelled =
    callGlobal(walk, node, args) ?? (method && callMethod(walk, node, method.object, subject, method.name, args));
  return modelled ?? callLibrary(walk, node, terms(), args);
}

const hasClosure = (args: Choice[]): boolean => args.flat().some(([, term]) => term.kind === 'function');
const isCallable = (term: Term): boolean =>
  term.kind === 'function' || /^(exchange|resolve|reject)$/.test(roleOf(term) ?? '');

function callLibrary(walk: Walk, node: Invocation, terms: Term[], args: Choice[]): Choice {
  const { facts } = walk;
  const kind = effectKindAt(facts, node);
  const last = args.at(-1);
  const [changed, ...sources] =
    mutationAt(facts, node)?.target === node.arguments[0] ? args.map((each) => walk.collapse(each)) : [];
  if (changed) {
    if (isComposite(changed) && isMadeInWalk(walk, changed)) changed.rest.push(...sources);
    else walk.emit('write', node, terms, { subject: changed });
    return only(changed);
  }
  if (callsWithTrait(facts, node, 'carriesContext')) {
    // Where the id goes from here is traced by itself.
    const parts = withParts(terms[2] ?? constant(undefined)).filter(
      (each) => !isComposite(each) && !(traitsOf([each]) & From.Id),
    );
    walk.emit(
      'write',
      node,
      parts.filter((each) => roleOf(each) !== 'exchange'),
      { subject: walk.symbol('the locals', From.Request) },
    );
  }
  if (last && callsWithTrait(facts, node, 'callsBackNow'))
    return callValue(walk, node, last, [only(walk.symbol('a span', 0))]);

  const isLibrarys = (callee: Value): boolean => callee.kind === 'external' && callee.module !== GLOBAL;
  const isOwn = isReadingMethod(facts, node) || !facts.valuesOf(node.callee).some(isLibrarys);
  const isMessageSchema = facts.valuesOf(node.callee).some((each) => isExternal(each, SDK, /^(is)?JSONRPC/));
  const clock = callsWithTrait(facts, node, 'clock') ? [walk.symbol('now', From.Clock)] : [];
  const isIdle =
    kind === 'log' || (kind === 'pure' && (isOwn || !(traitsOf(terms) & (From.Request | From.Body | From.Exchange))));
  const cannotFail =
    (isIdle && !callsWithTrait(facts, node, 'throwsOnBadInput')) ||
    clock.length > 0 ||
    callsWithTrait(facts, node, 'random');
  if (!cannotFail) note(walk, node, terms);
  if (callsWithTrait(facts, node, 'readsBody') && terms.some((each) => roleOf(each) === 'exchange'))
    return only(walk.symbol('the body', WHOLE_BODY));
  const isOfText =
    kind === 'pure' &&
    !/^(includes|indexOf|has|get|find)$/.test(
      traitsOf(terms.slice(0, 1)) & From.Id ? '' : (methodCall(node)?.name ?? ''),
    );
  const result = opaque(
    walk,
    isOfText ? 'call' : 'lookup',
    [...terms, ...clock],
    !(kind === 'pure' && isOwn) && kind !== 'log' && !isMessageSchema,
  );
  result.mayBeMissing = methodCall(node)?.name === 'get' && (traitsOf(terms) & From.Request) !== 0;
  // What the SDK is given, it calls when a request asks for that.
  if (kind === 'register') return only(result);
  for (const term of terms.slice(1)) {
    if (term.kind === 'function' || /^(resolve|reject)$/.test(roleOf(term) ?? '')) {
      runLater(
        walk,
        node,
        term,
        result.key,
        [0, 1, 2].map((index) => only(walk.derived(`given ${index}`, [result]))),
        kind === 'log',
      );
    }
  }
  // Middleware that is called by hand goes on to `next` unless it refuses.
  if (args.length > 2 && terms.slice(-3).every((each) => roleOf(each) === 'exchange')) walk.emit('pass', node);
  return only(result);
}

/** A call that is not followed. It may throw. */
export function note(walk: Walk, node: Node, terms: Term[]): Choice {
  const result = walk.derived('call', terms, traitsOf(terms) & From.Id ? From.Session : 0);
  const throws = walk.conditions.atom(`throws ${result.key}`, result.traits & ~From.Id, node);
  walk.emit('call', node, terms, { throws });
  walk.raise(node, throws);
  return only(result);
}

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
  const functions = targets.filter(isFunction).filter((each) => !route.isMountedElsewhere(each, walk.verb));
  let rest = TRUE;
  const ways = functions.map((target, index): [Condition, () => Choice] => {
    const isThis =
      index === functions.length - 1 ? TRUE : walk.conditions.atom(`runs ${walk.shared.name(target)}`, 0, node);
    const when = walk.conditions.and(rest, isThis);
    rest = walk.conditions.without(rest, isThis);
    walk.selves.set(target, shift ? (args[0] ?? NOTHING) : subject);
    return [when, () => enterTarget(walk, target, node, shift ? args.slice(1) : args)];
  });
  return ways.length ? walk.branch(ways) : callNext(walk, node, []);
}

/** Such a helper is cheap to follow, and may turn a caller away just by failing on what it is given. */
function isSmallAndGivenRequest({ facts }: Walk, node: Node, terms: Term[]): boolean {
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
  if (isWrapped && !hasPassed && !walk.route.handles.some((call) => contains(target, call))) walk.emit('pass', site);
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
    else if (target.type === 'PropertyDefinition' && isComposite(instance))
      store(walk, instance, keyOf(target), evaluate(walk, target.value!));
  }
  return self;
}

/** Calls a function that the walk holds as a value. */
export function callValue(walk: Walk, node: Node, callee: Choice, args: Choice[]): Choice {
  return walk.split(callee, (term) => {
    if (term.kind === 'function') return enter(walk, term.node, node, args);
    if (roleOf(term) === 'exchange') return callNext(walk, node, args);
    if (term.kind === 'symbol' && term.held && /^(resolve|reject)$/.test(term.role ?? '')) {
      for (const [when, each] of args[0] ?? NOTHING) term.held.push([walk.conditions.and(when, walk.path), each]);
      return NOTHING;
    }
    const named = walk.facts.flow
      .edgesFrom(node)
      .flatMap(({ target }) => (isFunction(target) && !walk.reached.has(target) ? target : []));
    if (named.length === 1) return enter(walk, named[0]!, node, args);
    return note(walk, node, [term, ...args.map((each) => walk.collapse(each))]);
  });
}

export function enter(walk: Walk, node: FunctionNode, site: Node | undefined, args: Choice[]): Choice {
  const { conditions, frames } = walk;
  if (frames.length > DEEPEST || frames.some((frame) => frame.node === node)) {
    return note(walk, site ?? node, [{ kind: 'function', node }, ...args.map((each) => walk.collapse(each))]);
  }
  const before = walk.path;
  walk.entered.add(node);
  frames.push({ node, site, returned: [] });
  const parameters = node.params.filter((each) => !(each.type === 'Identifier' && each.name === 'this'));
  parameters.forEach((parameter, index) => {
    const value = parameter.type === 'RestElement' ? only(listOf(parameter, args.slice(index))) : args[index];
    assign(walk, parameter, value ?? NOTHING, true);
  });
  if (node.body?.type === 'BlockStatement') run(walk, node.body);
  giveBack(walk, node.body && node.body.type !== 'BlockStatement' ? evaluate(walk, node.body) : NOTHING);
  const { returned } = frames.pop()!;
  const leaves = conditions.or(...returned.map(([when]) => when));
  walk.path = before;
  const result = walk.branch(returned.map(([when, term]) => [when, () => only(term)]));
  walk.path = leaves;
  return result;
}

/**
 * Runs a callback that a library or a timer calls. What it throws does not get to the caller.
 * @param name the same for callbacks that are called under the same circumstances
 */
export function runLater(
  walk: Walk,
  node: Node,
  callback: Term,
  name: string,
  args: Choice[],
  isCertain: boolean,
): void {
  const { path, isDeferred } = walk;
  if (callback.kind === 'function' && walk.route.isMounted(callback.node)) return;
  if (!isCertain) walk.path = walk.conditions.and(path, walk.conditions.atom(`calls ${name}`, 0, node));
  walk.isDeferred = true;
  walk.attempt(() => callValue(walk, node, only(callback), roleOf(callback) === 'exchange' ? [] : args));
  Object.assign(walk, { path, isDeferred });
}

/** A promise stands for what it resolves to, so `then` goes straight on and `catch` is a `try`. */
function settle(walk: Walk, node: Call, promise: Node, name: string): Choice {
  const { conditions } = walk;
  const [first, second] = node.arguments;
  const onError = name === 'catch' ? first : name === 'then' ? second : undefined;
  const before = walk.path;
  let value = NOTHING;
  let thrown = FALSE;
  if (onError) {
    walk.path = conditions.without(before, walk.sdkFails);
    thrown = conditions.or(
      walk.attempt(() => (value = evaluate(walk, promise))),
      conditions.and(before, walk.sdkFails),
    );
  } else value = evaluate(walk, promise);
  const fulfilled = walk.path;
  const goOn = (): Choice => {
    const result = first && name !== 'catch' ? callValue(walk, node, evaluate(walk, first), [value]) : value;
    return name === 'finally' ? value : result;
  };
  const recover = (): Choice => callValue(walk, node, evaluate(walk, onError!), [only(walk.symbol('an error', 0))]);
  walk.path = conditions.or(fulfilled, thrown);
  return walk.branch([
    [fulfilled, goOn],
    [conditions.without(thrown, fulfilled), recover],
  ]);
}
