// @hono/mcp needs SDK 1. The flow shows its transport as the SDK's web-standard one, which replaces it.
import { HONO_MCP } from '../../catalog/frameworks.js';
import { HONO_TRANSPORT } from '../../catalog/hosts.js';
import { derive, type Facts } from '../../flow/facts.js';
import type { Invocation, Node } from '../../syntax/nodes.js';
import { methodCall } from '../../syntax/tree.js';
import type { Sdk1Tie } from '../ties.js';
import { unknownOptionsIn } from './uses.js';

export const honoTransportsOf = derive((facts): Invocation[] =>
  facts.libraryCalls(HONO_MCP, new RegExp(`^${HONO_TRANSPORT.name}$`)).map(({ site }) => site),
);

/** The calls that hand one of these transports a request. */
export const honoRequestsOf = derive((facts): Invocation[] => callsOn(facts, /Transport\(\)\.handleRequest$/));

export function honoTiesOf(facts: Facts): Sdk1Tie[] {
  const transports = honoTransportsOf(facts);
  if (!transports.length) return [];
  const indirect = honoRequestsOf(facts).filter((call) => methodCall(call)?.name !== 'handleRequest');
  const ofOneMethod = callsOn(facts, /Transport\(\)\.handle\w+Request$/);
  // A call whose transport the flow has lost would go on passing Hono's context.
  const lost = facts.flow.nodesOf('CallExpression').filter((call) => {
    const isTraced = facts.flow.edgesFrom(call).length > 0 || facts.sdkValuesOf(call.callee).some(({ site }) => site);
    return methodCall(call)?.name === 'handleRequest' && !isTraced;
  });
  const unseen = honoRequestsOf(facts).length ? lost : transports;
  return [
    ...transports.flatMap((site) => unknownOptionsIn(site.arguments[0], HONO_TRANSPORT.options)),
    ...[...indirect, ...ofOneMethod, ...unseen].map((node): Sdk1Tie => ({ node, kind: 'hono-request' })),
  ];
}

function callsOn(facts: Facts, path: RegExp): Invocation[] {
  const transports = new Set<Node | undefined>(honoTransportsOf(facts));
  const calls = facts.sdkCalls(path).map(({ site }) => site);
  return calls.filter((call) => facts.sdkValuesOf(call.callee).some(({ site }) => transports.has(site)));
}
