// Follows the promise of an ask to the edge of its function, to see who waits for it and who could catch it.
import type { Facts } from '../facts.js';
import { type Edge, GLOBAL, isExternal } from '../flow/values.js';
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

export interface Fate {
  /** `dropped`: the function goes on, and may finish, without it. */
  end: 'awaited' | 'returned' | 'dropped';
  /** The `await`, the `return`, or the expression at which it is let go. */
  at: Node;
  /** Where something other than `await`, `then` and `Promise.all` gets the promise, and so could absorb its rejection. */
  absorber?: Node | undefined;
}

const RUNS_LATER =
  /^(set(Timeout|Interval|Immediate)|queueMicrotask|process\.nextTick)$|\.(on|once|add(Event)?Listener)$/;

/** @param edge how the site runs the function that asks, where the site is not the ask itself */
export function fateOf(facts: Facts, site: Node, edge?: Edge): Fate {
  const fate = follow(facts, site, edge, new Set());
  if (fate.end !== 'dropped' || !settlesPromise(facts, fate.at)) return fate;
  return { end: 'awaited', at: fate.at, absorber: fate.at };
}

function follow(facts: Facts, site: Node, edge: Edge | undefined, seen: Set<Node>): Fate {
  const name = methodCall(site)?.name ?? '';
  const isLetGo =
    edge?.how === 'each' ? !/^(map|flatMap|reduce|from)$/.test(name) : RUNS_LATER.test(edge?.via?.path ?? '');
  if (isLetGo || (edge && site.type === 'NewExpression' && edge.how === 'call')) return { end: 'dropped', at: site };
  const isPlain = !edge || edge.how === 'call' || edge.how === 'then' || (edge.how === 'each' && name !== 'reduce');
  let absorber = isPlain ? undefined : site;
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
      case 'LogicalExpression':
      case 'SequenceExpression':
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
