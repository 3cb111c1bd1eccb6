// Follows the promise of an ask to the edge of its function, to see who waits for it and who could catch it.
import type { Facts } from '../../flow/facts.js';
import { nodesIn } from '../../flow/reach.js';
import { type Edge, GLOBAL, isExternal, RUNTIME } from '../../flow/values.js';
import { isCoroutineCall } from '../../syntax/compiled.js';
import type { FunctionNode, Invocation, Node } from '../../syntax/nodes.js';
import { bindingOf, definitionOf, referencesTo } from '../../syntax/scope.js';
import {
  ancestors,
  bodyOf,
  descendants,
  isFunction,
  methodCall,
  numberOf,
  operandOf,
  statementOf,
  textOf,
} from '../../syntax/tree.js';
import { arrivesOnEveryPath } from '../../syntax/every-path.js';
import { isRuntimeCall } from './frames.js';

export interface PromiseUse {
  /** `dropped`: the function goes on, and may finish, without it. */
  end: 'awaited' | 'returned' | 'dropped';
  /** The `await`, the `return`, or the expression at which it is let go. */
  at: Node;
  /** Where something gets the promise that could absorb its rejection, and is no `catch` that can be edited. */
  mayCatchAt?: Node | undefined;
}

const TIMER = /^(set(Timeout|Interval|Immediate)|queueMicrotask|process\.nextTick)$/;
const SUBSCRIBES = /^(on|once|(add(Event)?|prepend)Listener|p?[sS]ubscribe|watch(File)?|schedule\w*|consume)$/;
const KEEPS = /^(push|unshift|set)$/;
const DEFERS = /debounce/;
const SOON_MS = 1000;

/** @param edge how the site runs the function that asks, where the site is not the ask itself */
export function promiseUseOf(facts: Facts, site: Node, edge?: Edge): PromiseUse {
  return settle(facts, follow(facts, site, edge, new Set()));
}

function settle(facts: Facts, promiseUse: PromiseUse): PromiseUse {
  if (promiseUse.end !== 'dropped' || !settlesPromise(facts, promiseUse.at)) return promiseUse;
  return { end: 'awaited', at: promiseUse.at, mayCatchAt: promiseUse.at };
}

function follow(facts: Facts, site: Node, edge: Edge | undefined, seen: Set<Node>): PromiseUse {
  if (edge && isLetGo(edge)) return { end: 'dropped', at: site };
  let mayCatchAt = !edge || passesRejectionOn(edge) ? undefined : site;
  let isList = edge?.how === 'each';
  for (let at = site; ; at = at.parent) {
    const { parent } = at;
    if (operandOf(parent) === at) continue;
    switch (parent.type) {
      case 'AwaitExpression':
      case 'YieldExpression':
      case 'ThrowStatement':
        // Awaiting a list waits for nothing in it.
        return isList && !mayCatchAt ? { end: 'dropped', at } : { end: 'awaited', at: parent, mayCatchAt };
      case 'ForOfStatement':
        return { end: 'awaited', at: parent, mayCatchAt: at };
      case 'ReturnStatement':
      case 'ArrowFunctionExpression':
        return { end: 'returned', at, mayCatchAt: mayCatchAt ?? (isList ? at : undefined) };
      case 'ConditionalExpression':
      case 'SequenceExpression':
        if (at === (parent.type === 'SequenceExpression' ? parent.expressions[0] : parent.test))
          return { end: 'dropped', at };
        continue;
      case 'LogicalExpression':
      case 'SpreadElement':
        continue;
      case 'ArrayExpression':
        isList = true;
        continue;
      case 'Property':
      case 'ObjectExpression':
        mayCatchAt ??= at;
        continue;
      case 'MemberExpression':
        if (!methodCall(parent.parent)) return { end: 'dropped', at };
        continue;
      case 'VariableDeclarator':
      case 'AssignmentExpression':
        return stored(facts, parent.type === 'VariableDeclarator' ? parent.id : parent.left, parent, seen);
      case 'CallExpression':
      case 'NewExpression': {
        if (isRuntimeCall(facts, parent, 'stopIfUnanswered')) continue;
        const method = methodCall(parent);
        const isArgument = parent.callee !== at;
        if (isArgument && method && KEEPS.test(method.name)) return stored(facts, method.object, parent, seen);
        if (isArgument && isOnlyKept(facts, parent, at, seen)) return { end: 'dropped', at: parent };
        const isAll = facts.valuesOf(parent.callee).some((value) => isExternal(value, GLOBAL, 'Promise.all'));
        const isThen = parent.callee === at && method?.name === 'then' && parent.arguments.length === 1;
        if (isAll) isList = false;
        else if (!isThen && (isArgument || !errorCallbackIn(parent))) mayCatchAt ??= parent;
        continue;
      }
      default:
        return { end: 'dropped', at };
    }
  }
}

/** The function that is written in `.catch()`, or second in `.then()`. */
export function errorCallbackIn(call: Node): FunctionNode | undefined {
  const method = methodCall(call);
  const position = method ? ['catch', 'then'].indexOf(method.name) : -1;
  const callback = method?.call.arguments[position];
  return callback && isFunction(callback) && !callback.generator ? callback : undefined;
}

/** Whether a listener or a timer runs the function at some later time, which may be hours away. */
export function runsLater(edge: Edge): boolean {
  const { site, how, via } = edge;
  const delay = site.type === 'CallExpression' && site.arguments[1] ? numberOf(definitionOf(site.arguments[1])) : 0;
  const isSoon = TIMER.test(via?.path ?? '') && via?.path !== 'setInterval' && (delay ?? Infinity) <= SOON_MS;
  return how === 'library' && isLetGo(edge) && !isSoon;
}

function isLetGo({ site, how, via }: Edge): boolean {
  const name = methodCall(site)?.name ?? '';
  if (how === 'each') return !/^(map|flatMap|reduce|from)$/.test(name);
  if (how === 'call') return site.type === 'NewExpression';
  if (how !== 'library' || via?.module === RUNTIME) return false;
  if (via && DEFERS.test(`${via.module} ${via.path}`)) return true;
  return TIMER.test(via?.path ?? '') || SUBSCRIBES.test(name || (via?.path.split('.').at(-1) ?? ''));
}

function passesRejectionOn({ site, how, target }: Edge): boolean {
  // A generator runs in steps, with its consumer's code between them.
  if (isFunction(target) && target.generator) return isCoroutineCall(site);
  return how === 'call' || how === 'then' || (how === 'each' && methodCall(site)?.name !== 'reduce');
}

function isWaitedFor(facts: Facts, use: Node, seen: Set<Node>): boolean {
  return !seen.has(use) && settle(facts, follow(facts, use, undefined, seen.add(use))).end !== 'dropped';
}

/** Whether the promise goes to functions of the project that neither wait for it nor give it back. */
function isOnlyKept(facts: Facts, call: Invocation, argument: Node, seen: Set<Node>): boolean {
  const position = (call.arguments as Node[]).indexOf(argument);
  const edges = facts.flow.edgesFrom(call).filter(({ how }) => how === 'call');
  const ignores = ({ target }: Edge): boolean => {
    const parameter = isFunction(target) ? target.params[position] : undefined;
    if (parameter?.type !== 'Identifier') return false;
    const uses = referencesTo(bindingOf(parameter)!).filter((use) => isWaitedFor(facts, use, new Set(seen)));
    return uses.every((use) => bodyOf(use) === target) && !isAlwaysReached(parameter, uses);
  };
  return edges.length > 0 && edges.every(ignores);
}

/** A promise that is put somewhere counts as awaited if the same function later waits for that place, on every path. */
function stored(facts: Facts, place: Node, at: Node, seen: Set<Node>): PromiseUse {
  const text = place.type === 'Identifier' ? place.name : textOf(place);
  const isUse = (node: Node): boolean =>
    node.type === place.type && node.start >= at.end && textOf(node) === text && isWaitedFor(facts, node, seen);
  const isPassedOn = at.type === 'AssignmentExpression' && follow(facts, at, undefined, seen).end !== 'dropped';
  const isAwaited = isPassedOn || isAlwaysReached(at, nodesIn(bodyOf(at)).filter(isUse));
  return { end: isAwaited ? 'awaited' : 'dropped', at, mayCatchAt: at };
}

/** A test of the place itself, as in `if (job) await job`, leaves out only the paths on which nothing was asked. */
function isAlwaysReached(start: Node, uses: Node[]): boolean {
  const isPlace = (node: Node): boolean => node.type === uses[0]!.type && textOf(node) === textOf(uses[0]!);
  const testsPlace = (test: Node): boolean => test.type !== 'LogicalExpression' && descendants(test).some(isPlace);
  return uses.length > 0 && arrivesOnEveryPath(start, uses, testsPlace);
}

/** As in `new Promise((resolve) => { ask().then(resolve); })`, where whoever awaits the new promise waits for it. */
function settlesPromise(facts: Facts, at: Node): boolean {
  const promises = ancestors(at).filter((node) => isFunction(node) && node.parent.type === 'NewExpression');
  return descendants(statementOf(at)).some((node) => {
    if (node.type !== 'Identifier' || !promises.length) return false;
    return facts.valuesOf(node).some((value) => {
      return isExternal(value, GLOBAL, 'Promise<0>') && promises.some(({ parent }) => parent === value.site);
    });
  });
}
