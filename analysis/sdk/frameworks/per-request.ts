// A server that lasted for a process or a session, and that its framework builds for each request on SDK 2.
import { asksOf } from '../../asks/asks.js';
import { isLogCall } from '../../effects/logging.js';
import type { Facts } from '../../flow/facts.js';
import { nodesReachedFrom } from '../../flow/reach.js';
import { isLifted } from '../../http/fault.js';
import { rebuildingFaults } from '../../http/verdict.js';
import { type Handler, handlersOf } from '../../server/handlers.js';
import { handshakeUsesOf } from '../../server/handshake.js';
import type { Server } from '../../server/servers.js';
import type { Node } from '../../syntax/nodes.js';
import { ancestors, keyOf, stringOf } from '../../syntax/tree.js';
import type { Sdk1Tie } from '../ties.js';

export type PerRequestTieKind = 'rebuilding' | 'needs-lasting-server' | 'session-use';

const servesAny = (servers: Server[]) => (user: { servers: Server[] }) =>
  user.servers.some((each) => servers.includes(each));

function handlersOn(facts: Facts, servers: Server[]): Handler[] {
  return handlersOf(facts).filter(servesAny(servers));
}

/** @param building the nodes that make and fill the servers */
export function perRequestTiesOf(facts: Facts, servers: Server[], building: Node[]): Sdk1Tie[] {
  const faults = rebuildingFaults(facts, handlersOn(facts, servers), building).filter(
    (fault) => !isLifted(facts, fault),
  );
  const asks = asksOf(facts)
    .filter(servesAny(servers))
    .map(({ site }) => site);
  const ofHandshake = handshakeUsesOf(facts)
    .filter(servesAny(servers))
    .map(({ node }) => node);
  return [
    ...faults.map((fault): Sdk1Tie => ({ node: fault.node, kind: 'rebuilding', fault })),
    ...[...asks, ...ofHandshake].map((node): Sdk1Tie => ({ node, kind: 'needs-lasting-server' })),
  ];
}

/** Handlers that use the session id, and code that may check only the request which opens a session. */
export function sessionTiesOf(facts: Facts, servers: Server[]): Sdk1Tie[] {
  const served = nodesReachedFrom(
    facts,
    handlersOn(facts, servers).flatMap(({ bodies }) => bodies),
  );
  const ids = served.filter((node) => {
    const isRead = (node.type === 'MemberExpression' || node.type === 'Property') && keyOf(node) === 'sessionId';
    return (
      isRead &&
      facts.sdkValuesOf(node, /^Context\.sessionId$/).length > 0 &&
      !ancestors(node).some((each) => isLogCall(facts, each))
    );
  });
  const names = facts.flow.nodesOf('Literal').filter((node) => {
    const isInCorsList = /^(ArrayExpression|Property)$/.test(node.parent.type) && stringOf(node) !== 'initialize';
    return /^(mcp-session-id|initialize)$/i.test(stringOf(node) ?? '') && !isInCorsList;
  });
  const tests = facts.sdkCalls(/^isInitializeRequest$/).map(({ site }) => site);
  return [...ids, ...names, ...tests].map((node) => ({ node, kind: 'session-use' }));
}
