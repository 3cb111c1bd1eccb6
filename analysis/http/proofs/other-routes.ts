// Proof 4, beside the route: an upload or a download that is open to callers with a session would be closed to the rest.
import { effectKindAt } from '../../effects/calls.js';
import { isGivenByLibrary } from '../../flow/contents.js';
import { withCallees } from '../../flow/reach.js';
import { GLOBAL, SDK, type Value } from '../../flow/values.js';
import type { Node } from '../../syntax/nodes.js';
import { isWritten, methodCall, ownNodes } from '../../syntax/tree.js';
import type { Fault } from '../fault.js';
import { mountsOf } from '../listeners.js';
import type { Route } from '../route.js';
import { lookupAt, rootOf } from '../syntax.js';
import { approachToTransports } from '../transports.js';

const isOutsideProcess = (callee: Value): boolean =>
  callee.kind === 'external' && callee.module !== SDK && (callee.module !== GLOBAL || callee.path === 'fetch');

export function otherRouteFaultsOf(route: Route): Fault[] {
  const { facts } = route;
  const ofMcp = new Set([...route.listeners, ...approachToTransports(facts).listeners].map(({ node }) => node));
  const findsSession = (node: Node): boolean => {
    const { table, key } = lookupAt(node) ?? {};
    return !!key && !isWritten(node) && route.isStore(table!);
  };
  const isClosing = (node: Node): boolean =>
    methodCall(node)?.name === 'close' || (methodCall(node)?.name === 'delete' && findsSession(node));
  const isService = (node: Node): boolean => {
    if (node.type !== 'CallExpression' || !/^(read|query|unknown|write)$/.test(effectKindAt(facts, node))) return false;
    const isOfExchange = facts.valuesOf(rootOf(node.callee)).some(isGivenByLibrary);
    if (isOfExchange) return /^(sendFile|download)$/.test(methodCall(node)?.name ?? '');
    return facts.valuesOf(node.callee).some(isOutsideProcess);
  };
  return [...mountsOf(facts).keys()].flatMap((listener): Fault[] => {
    if (ofMcp.has(listener) || facts.isTest(listener.file) || !route.bodies.has(listener)) return [];
    const nodes = withCallees(facts, ownNodes(listener.body));
    const lookup = nodes.find(findsSession);
    // A route that ends a session, or only says how it is doing, is about older clients by its nature.
    if (!lookup || nodes.some(isClosing) || !nodes.some(isService)) return [];
    return [{ kind: 'id-in-other-route', node: lookup, liftedBy: ['sessions-only'] }];
  });
}
