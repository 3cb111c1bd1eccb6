import type { Invocation, Node } from './nodes.js';
import { methodCall, textOf, unwrap } from './tree.js';

/**
 * The arguments that the callee gets, for `f(…)`, `f.call(self, …)` and `f.apply(self, […])`.
 * Undefined where a list that is made elsewhere, or a spread, hides which is which.
 */
export function argumentsOf(site: Invocation): Node[] | undefined {
  const passed = passedBy(site);
  return passed?.every((each): each is Node => !!each && each.type !== 'SpreadElement') ? passed : undefined;
}

/** Whether the call goes through `call`, `apply` or `Reflect.apply`. */
export function isIndirectCall(site: Node): boolean {
  return /^(call|apply)$/.test(methodCall(site)?.name ?? '');
}

function passedBy(site: Invocation): (Node | null)[] | undefined {
  const method = methodCall(site);
  if (method?.name === 'call') return site.arguments.slice(1);
  if (method?.name !== 'apply') return site.arguments;
  const list = site.arguments[textOf(method.object) === 'Reflect' ? 2 : 1];
  const literal = list && unwrap(list);
  return literal?.type === 'ArrayExpression' ? literal.elements : list ? undefined : [];
}
