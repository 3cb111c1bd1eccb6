// What a route does with a server that all requests share.
import type { Call, Node } from '../../syntax/nodes.js';
import { bodyOf, contains, methodCall, withWrappers } from '../../syntax/tree.js';
import { connectGuardOf } from '../connect-guard.js';
import type { Route } from '../route.js';

export function isPerRequest(route: Route, node: Node): boolean {
  return route.listeners.some((each) => contains(each.node, node)) || route.bodies.has(bodyOf(node));
}

/** The method that is called at the end of a chain of members: `close` in `server.server.close()`. */
export function calledOn(start: Node): { call: Call; name: string } | undefined {
  let chain = withWrappers(start);
  while (chain.parent.type === 'MemberExpression' && chain.parent.object === chain) chain = withWrappers(chain.parent);
  const method = methodCall(chain.parent);
  return method?.call.callee === chain ? method : undefined;
}

/** Those besides connecting. Closing is done anyway for a request's own server. */
export function usesInRoute(route: Route, names: Node[]): { closes: Node[]; others: Node[] } {
  const connecting = [...route.entry.connects, connectGuardOf(route)?.test];
  const isConnecting = (name: Node): boolean => connecting.some((each) => each && contains(each, name));
  const uses = names.filter((name) => isPerRequest(route, name) && !isConnecting(name));
  const closes = (name: Node): boolean => calledOn(name)?.name === 'close';
  return {
    closes: uses.filter(closes).map((name) => calledOn(name)!.call),
    others: uses.filter((name) => !closes(name)),
  };
}
