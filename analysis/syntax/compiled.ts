import type { Node } from './nodes.js';
import { isFunction, methodCall, unwrap } from './tree.js';

const COROUTINE_HELPER = /^__(awaiter|async|generator)$/;

/** For older targets, compilers write an async function's body as the last argument of one of their helpers. */
export function isCoroutineCall(node: Node): boolean {
  if (node.type !== 'CallExpression') return false;
  const callee = unwrap(node.callee);
  const name = callee.type === 'Identifier' ? callee.name : methodCall(node)?.name;
  return COROUTINE_HELPER.test(name ?? '') && node.arguments.some(isFunction);
}

/** ES5 has no generators, so the body becomes a `switch` whose cases hide the order of its steps and its `try` blocks. */
export function isStateMachine(body: Node): boolean {
  return isFunction(body) && !body.generator && isCoroutineCall(body.parent);
}
