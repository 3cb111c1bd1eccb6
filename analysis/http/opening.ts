// What a route does once for each session. For 2026-07-28 its own part runs for each request, and its hooks never.
import { effectKindAt } from '../effects/calls.js';
import type { Node } from '../syntax/nodes.js';
import { bare, descendants, isInvocation } from '../syntax/tree.js';
import type { Passage } from './passage.js';
import type { Route } from './route.js';
import { isOnResponse, kindOf, withCalls } from './steps.js';
import { isLogging } from './syntax.js';

/** The calls on the way to a new session alone whose result is not used, and which refuse nothing. */
export function choresOfOpening(route: Route, { opening, later }: Passage): Node[] {
  const { transports, connects } = route.entry;
  const needed = new Set<Node>([...transports, ...connects, ...route.handles]);
  return [...opening.reached].flatMap((statement) => {
    if (statement.type !== 'ExpressionStatement' || later.reached.has(statement)) return [];
    const node = bare(statement.expression);
    const chore = node.type === 'UnaryExpression' && node.operator === 'void' ? bare(node.argument) : node;
    const isNeeded = withCalls(route, descendants(chore)).some(
      (each) => needed.has(each) || kindOf(route, each) === 'answer',
    );
    return isNeeded || isLogging(chore) || isOnResponse(chore) ? [] : chore;
  });
}

/** A call that cannot be seen into may be a check, which has to run. Only a known write counts. */
export function effectOfOpening(route: Route, passage: Passage): Node | undefined {
  const writes = (node: Node): boolean =>
    !isLogging(node) && kindOf(route, node) === 'unknown' && effectKindAt(route.facts, node) === 'write';
  return choresOfOpening(route, passage).find((chore) => isInvocation(chore) && withCalls(route, [chore]).some(writes));
}
