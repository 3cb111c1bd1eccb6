// Works out what a call is, and enters the functions that the walk holds.
import { RETURNS_ITS_ARGUMENT } from '../../catalog/flow-libraries.js';
import { callsWithTrait } from '../../effects/calls.js';
import { isLogCall } from '../../effects/logging.js';
import { isExternal, RUNTIME } from '../../flow/values.js';
import { isCoroutineCall } from '../../syntax/compiled.js';
import type { Call, FunctionNode, Invocation, Node, NodeOf } from '../../syntax/nodes.js';
import { isFunction, methodCall, unwrap } from '../../syntax/tree.js';
import { callGlobal, callMethod } from './built-ins.js';
import { FALSE, TRUE } from './conditions.js';
import { evaluate, evaluateAll } from './expressions.js';
import { callLibrary, note } from './library-calls.js';
import { assign, failIfMissing, isInOptionalChain, keyAt } from './places.js';
import { callProject, isSmallAndGivenRequest } from './project-calls.js';
import { callNext, callOnExchange, parseBySchema } from './request.js';
import { arrive, callOnTransport, newTransport } from './sessions.js';
import { giveBack, run } from './statements.js';
import {
  type Choice,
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
} from './terms.js';
import type { Walk } from './walk.js';

const DEEPEST = 16;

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
  if (route.handshakeTests.has(node)) return NOTHING;
  if (route.isPlumbingCall(node))
    return method?.name === 'close' ? callOnTransport(walk, node, subject, 'close') : NOTHING;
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
  // What a migration has wrapped runs when it did before.
  if (args[0] && facts.valuesOf(node.callee).some((each) => isExternal(each, RUNTIME, RETURNS_ITS_ARGUMENT)))
    return args[0];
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
