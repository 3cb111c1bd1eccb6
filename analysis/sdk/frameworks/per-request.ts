// A server that lasted for a process or a session, and that its framework builds for each request on SDK 2.
import { asksOf } from '../../asks/asks.js';
import { isAssumed } from '../../effects/assumed.js';
import { callsWithTrait } from '../../effects/calls.js';
import { effectAt, isKnownToHoldState } from '../../effects/effects.js';
import { mutationAt } from '../../effects/mutation.js';
import { originOfOwner, type Place, placesChangedBy, Run } from '../../effects/state.js';
import { Trace } from '../../effects/trace-forward.js';
import type { Facts } from '../../flow/facts.js';
import { nodesReachedFrom } from '../../flow/reach.js';
import type { Value } from '../../flow/values.js';
import { handlersOf } from '../../server/handlers.js';
import { handshakeUsesOf } from '../../server/handshake.js';
import type { Server } from '../../server/servers.js';
import type { Node } from '../../syntax/nodes.js';
import { type Body, isInvocation, keyOf, methodCall, stringOf } from '../../syntax/tree.js';
import type { Sdk1Tie } from '../ties.js';

export type PerRequestTieKind = 'effect-per-request' | 'state-per-request' | 'needs-lasting-server' | 'session-use';

/**
 * @param builders the functions that make and fill the servers
 * @param instances the objects that the framework makes along with each server
 */
export function perRequestTiesOf(
  facts: Facts,
  servers: Server[],
  builders: Body[],
  instances: readonly Value[] = [],
): Sdk1Tie[] {
  const isOurs = (user: { servers: Server[] }): boolean => user.servers.some((each) => servers.includes(each));
  const handlers = handlersOf(facts)
    .filter(isOurs)
    .flatMap(({ bodies }) => bodies);
  const building = new Run(facts, nodesReachedFrom(facts, builders));
  const serving = new Run(facts, nodesReachedFrom(facts, handlers));
  const isRebuilt = ({ owner }: Place): boolean =>
    instances.includes(owner as Value) || (building.executes(originOfOwner(owner)) && !serving.owns(owner));
  const placesAt = (node: Node): Place[] => {
    const mutation = mutationAt(facts, node);
    return mutation ? placesChangedBy(facts, mutation) : [];
  };
  const isUsed = (node: Node): boolean => new Trace(facts).from(node).uses.length > 0;

  const effects = building.nodes.filter((node) => {
    const effect = effectAt(facts, building, node) ?? 'register';
    const fillsInstance = placesAt(node).length > 0 && placesAt(node).every(isRebuilt);
    return effect !== 'register' && !(effect === 'change' && fillsInstance) && !isAssumed(facts, node, 'no-effect');
  });
  const changed = serving.nodes.filter((node) => {
    const receivers = methodCall(node) ? facts.valuesOf(methodCall(node)!.object) : [];
    const usesMemory = receivers.some((owner) => isKnownToHoldState(owner) && isRebuilt({ owner }));
    return usesMemory || placesAt(node).some(isRebuilt) || effectAt(facts, serving, node) === 'register';
  });
  const madeUp = building.nodes.filter((node) => {
    return (
      isInvocation(node) &&
      (callsWithTrait(facts, node, 'random') || callsWithTrait(facts, node, 'clock')) &&
      isUsed(node)
    );
  });
  const sessionIds = serving.nodes.filter((node) => {
    const isRead = (node.type === 'MemberExpression' || node.type === 'Property') && keyOf(node) === 'sessionId';
    return instances.length > 0 && isRead && facts.sdkValuesOf(node, /^Context\.sessionId$/).length > 0 && isUsed(node);
  });
  const ofHandshake = [
    ...asksOf(facts)
      .filter(isOurs)
      .map(({ site }) => site),
    ...handshakeUsesOf(facts)
      .filter(isOurs)
      .map(({ node }) => node),
  ];

  const as = (kind: PerRequestTieKind, nodes: Node[]): Sdk1Tie[] => nodes.map((node) => ({ node, kind }));
  return [
    ...as('effect-per-request', effects),
    ...as(
      'state-per-request',
      [...changed, ...madeUp].filter((node) => !isAssumed(facts, node, 'resettable')),
    ),
    ...as('needs-lasting-server', ofHandshake),
    ...as('session-use', [...sessionIds, ...(instances.length ? sessionTestsIn(facts) : [])]),
  ];
}

/** Where a Worker looks for a session or for `initialize`, and so may check only the request that opens one. */
function sessionTestsIn(facts: Facts): Node[] {
  const names = facts.flow.nodesOf('Literal').filter((node) => {
    return (
      /^(mcp-session-id|initialize)$/i.test(stringOf(node) ?? '') &&
      !/^(ArrayExpression|Property)$/.test(node.parent.type)
    );
  });
  return [...names, ...facts.sdkCalls(/^isInitializeRequest$/).map(({ site }) => site)];
}
