// Requests from server to client other than asks. 2026-07-28 has no way to send them.
import { asksOf } from '../asks/asks.js';
import { firstEffectIn } from '../effects/effects.js';
import { derive, type Facts } from '../flow/facts.js';
import { type Server, serversBehindCall } from '../server/servers.js';
import type { Invocation, Node } from '../syntax/nodes.js';
import { ancestors, descendants, isFunction, methodCall, textOf } from '../syntax/tree.js';
import { methodsSentBy } from './messages.js';

export interface ServerRequest {
  site: Invocation;
  isPing: boolean;
  servers: Server[];
}

const REQUEST = /^(Server\(\)\.(ping|request)|Context\.(sendRequest|mcpReq\.send))$/;

/** Those whose failure a modern client would notice. */
export const serverRequestsOf = derive((facts): ServerRequest[] => {
  const asks = new Set(asksOf(facts).map(({ site }) => site));
  return facts.sdkCalls(REQUEST).flatMap(({ site, callee }) => {
    if (facts.isTest(site.file) || asks.has(site) || isForLegacyOnly(site)) return [];
    // These follow up on a task that the client made of an ask, which a 2026-07-28 client never does.
    const methods = methodsSentBy(facts, site);
    if (methods.length && methods.every((method) => String(method).startsWith('tasks/'))) return [];
    const isPing = callee.path.endsWith('.ping') || methods.includes('ping');
    return isPing && failsQuietly(facts, site) ? [] : { site, isPing, servers: serversBehindCall(facts, site) };
  });
});

/** Whether a condition on the way to the node, or an early return before it, looks at the protocol version. */
export function isForLegacyOnly(node: Node): boolean {
  const testsVersion = (each: Node): boolean =>
    (each.type === 'IfStatement' || each.type === 'ConditionalExpression') &&
    /getNegotiatedProtocolVersion/.test(textOf(each.test));
  const returnsFirst = (each: Node): boolean =>
    each.end < node.start && testsVersion(each) && descendants(each).some(({ type }) => type === 'ReturnStatement');
  return ancestors(node).some((outer) => {
    return testsVersion(outer) || (outer.type === 'BlockStatement' && outer.body.some(returnsFirst));
  });
}

/** A keep-alive whose failure is at most logged. */
function failsQuietly(facts: Facts, ping: Invocation): boolean {
  const chained = methodCall(ping.parent.parent);
  const [handler] = chained?.name === 'catch' ? chained.call.arguments : [];
  if (handler) return isFunction(handler) && doesNothing(facts, handler.body);
  const statement = ping.parent.type === 'AwaitExpression' ? ping.parent.parent : undefined;
  const attempt = statement?.type === 'ExpressionStatement' ? statement.parent.parent : undefined;
  if (attempt?.type !== 'TryStatement' || attempt.block.body.length > 1 || !attempt.handler) return false;
  return doesNothing(facts, attempt.handler.body);
}

export function doesNothing(facts: Facts, body: Node): boolean {
  const nodes = descendants(body);
  const decides = ({ type }: Node): boolean =>
    /^((Throw|Return|Break)Statement|(Assignment|Update)Expression)$/.test(type);
  const answers = body.type === 'Literal' && body.value !== null;
  return !answers && !nodes.some(decides) && !firstEffectIn(facts, nodes);
}
