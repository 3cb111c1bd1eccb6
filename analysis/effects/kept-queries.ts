// A query builder's object runs each time that it is awaited, with no call in the source to show for it.
import { hasTrait, makerOf } from '../catalog/lookup.js';
import type { Facts } from '../flow/facts.js';
import type { Node } from '../syntax/nodes.js';
import { methodCall, textOf, unwrap } from '../syntax/tree.js';

/** Whether the node runs a query that was built elsewhere. One that is built here is judged by the calls that build it. */
export function runsKeptQuery(facts: Facts, node: Node): boolean {
  return awaitedAt(node).some((awaited) => {
    if (!/^(Identifier|MemberExpression)$/.test(unwrap(awaited).type)) return false;
    return facts.valuesOf(awaited).some((value) => {
      const maker = value.kind === 'external' && value.path.endsWith('()') ? makerOf(value) : undefined;
      return maker !== undefined && hasTrait(maker, 'runsWhenAwaited');
    });
  });
}

function awaitedAt(node: Node): Node[] {
  if (node.type === 'AwaitExpression') return [node.argument];
  const method = methodCall(node);
  if (!method) return [];
  if (/^(then|catch|finally)$/.test(method.name)) return [method.object];
  const [given] = method.call.arguments;
  if (!given || textOf(method.object) !== 'Promise') return [];
  return given.type === 'ArrayExpression' ? given.elements.flatMap((each) => each ?? []) : [given];
}
