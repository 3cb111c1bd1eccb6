// Follows the promise of an ask to the edge of its function, to see who waits for it and who could catch it.
import type { Facts } from '../facts.js';
import { type Edge, GLOBAL, isExternal, RUNTIME } from '../flow/values.js';
import { nodesIn } from '../reach.js';
import type { Node } from '../syntax/nodes.js';
import {
  ancestors,
  bodyOf,
  descendants,
  isFunction,
  methodCall,
  operandOf,
  statementOf,
  textOf,
} from '../syntax/tree.js';
import { isCoroutineCall } from './compiled.js';

export interface Fate {
  /** `dropped`: the function goes on, and may finish, without it. */
  end: 'awaited' | 'returned' | 'dropped';
  /** The `await`, the `return`, or the expression at which it is let go. */
  at: Node;
  /** Where something other than `await`, `then` and `Promise.all` gets the promise, and so could absorb its rejection. */
  absorber?: Node | undefined;
}

const TIMER = /^(set(Timeout|Interval|Immediate)|queueMicrotask|process\.nextTick)$/;
const SUBSCRIBES = /^(on|once|(add(Event)?|prepend)Listener|p?[sS]ubscribe|watch(File)?|schedule\w*|consume)$/;

/** @param edge how the site runs the function that asks, where the site is not the ask itself */
export function fateOf(facts: Facts, site: Node, edge?: Edge): Fate {
  const fate = follow(facts, site, edge, new Set());
  if (fate.end !== 'dropped' || !settlesPromise(facts, fate.at)) return fate;
  return { end: 'awaited', at: fate.at, absorber: fate.at };
}

function follow(facts: Facts, site: Node, edge: Edge | undefined, seen: Set<Node>): Fate {
  if (edge && isLetGo(edge)) return { end: 'dropped', at: site };
  let absorber = !edge || passesRejectionOn(edge) ? undefined : site;
  let isList = edge?.how === 'each';
  for (let at = site; ; at = at.parent) {
    const { parent } = at;
    if (operandOf(parent) === at) continue;
    switch (parent.type) {
      case 'AwaitExpression':
      case 'YieldExpression':
      case 'ThrowStatement':
        return { end: 'awaited', at: parent, absorber: absorber ?? (isList ? at : undefined) };
      case 'ForOfStatement':
        return { end: 'awaited', at: parent, absorber: at };
      case 'ReturnStatement':
      case 'ArrowFunctionExpression':
        return { end: 'returned', at, absorber: absorber ?? (isList ? at : undefined) };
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
        absorber ??= at;
        continue;
      case 'MemberExpression':
        if (!methodCall(parent.parent)) return { end: 'dropped', at };
        continue;
      case 'VariableDeclarator':
      case 'AssignmentExpression':
        return stored(facts, parent.type === 'VariableDeclarator' ? parent.id : parent.left, parent, seen);
      case 'CallExpression':
      case 'NewExpression': {
        const method = methodCall(parent);
        if (method?.name === 'push' && parent.callee !== at) return stored(facts, method.object, parent, seen);
        const isAll = facts.valuesOf(parent.callee).some((value) => isExternal(value, GLOBAL, 'Promise.all'));
        const isThen = parent.callee === at && method?.name === 'then' && parent.arguments.length === 1;
        if (isAll) isList = false;
        else if (!isThen) absorber ??= parent;
        continue;
      }
      default:
        return { end: 'dropped', at };
    }
  }
}

function isLetGo({ site, how, via }: Edge): boolean {
  const name = methodCall(site)?.name ?? '';
  if (how === 'each') return !/^(map|flatMap|reduce|from)$/.test(name);
  if (how === 'call') return site.type === 'NewExpression';
  if (how !== 'library' || via?.module === RUNTIME) return false;
  return TIMER.test(via?.path ?? '') || SUBSCRIBES.test(name || (via?.path.split('.').at(-1) ?? ''));
}

function passesRejectionOn({ site, how, target }: Edge): boolean {
  // A generator runs in steps, with its consumer's code between them.
  if (isFunction(target) && target.generator) return isCoroutineCall(site);
  return how === 'call' || how === 'then' || (how === 'each' && methodCall(site)?.name !== 'reduce');
}

/** A promise that is put somewhere counts as awaited if the same function later waits for that place. */
function stored(facts: Facts, place: Node, at: Node, seen: Set<Node>): Fate {
  const text = place.type === 'Identifier' ? place.name : textOf(place);
  const isUse = (node: Node): boolean => {
    const isSame = node.type === place.type && node.start >= at.end && textOf(node) === text;
    return isSame && !seen.has(node) && follow(facts, node, undefined, seen.add(node)).end !== 'dropped';
  };
  const isPassedOn = at.type === 'AssignmentExpression' && follow(facts, at, undefined, seen).end !== 'dropped';
  return { end: isPassedOn || nodesIn(bodyOf(at)).some(isUse) ? 'awaited' : 'dropped', at, absorber: at };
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
