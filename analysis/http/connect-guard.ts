// @hono/mcp's guide makes one transport, and connects it in the route: `if (!server.isConnected()) await connect`.
import { HONO_MCP } from '../catalog/frameworks.js';
import type { NodeOf } from '../syntax/nodes.js';
import { methodCall, statementOf, textOf } from '../syntax/tree.js';
import type { Route } from './route.js';

/** The `if` that holds nothing but the shared transport's `connect`, and so goes with it. */
export function connectGuardOf({ facts, entry, isTransportShared }: Route): NodeOf<'IfStatement'> | undefined {
  const connect = entry.connects[0] && methodCall(entry.connects[0]);
  const isOfHono = facts.flow.callsInto(HONO_MCP).some(({ site }) => site === entry.site);
  if (!connect || !isTransportShared || !isOfHono) return undefined;
  const statement = statementOf(connect.call);
  const isAlone = statement.parent.type === 'BlockStatement' && statement.parent.body.length === 1;
  const guard = statement.type !== 'IfStatement' && isAlone ? statement.parent.parent : statement;
  if (guard.type !== 'IfStatement' || guard.alternate) return undefined;
  return textOf(guard.test) === `!${textOf(connect.object)}.isConnected()` ? guard : undefined;
}
