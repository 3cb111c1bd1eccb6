// Proof 4, in the server: the session's id goes only to logs. The walk shows the same for the route.
import { SDK } from '../../catalog/modules.js';
import { effectKindAt } from '../../effects/calls.js';
import { isFromPackage } from '../../effects/changes.js';
import { isDiscarded } from '../../effects/logging.js';
import { Trace, type Use } from '../../effects/trace-forward.js';
import { propertyReadAt } from '../../flow/contents.js';
import { isExternal, LOST, type Value } from '../../flow/values.js';
import type { Node } from '../../syntax/nodes.js';
import { groupBy } from '../../syntax/source-file.js';
import { closest, isInvocation, isWritten, keyOf } from '../../syntax/tree.js';
import type { Fault, ProofFault } from '../fault.js';
import type { Route } from '../route.js';

/** @param isInServer whether a node is run by a handler, or by the calls that build the server */
export function idFaultsOf(route: Route, isInServer: (node: Node) => boolean): Fault<ProofFault>[] {
  const { facts } = route;
  const trace = new Trace(facts, { skipsChoice: (test) => !isInServer(test) });
  for (const source of idSourcesOf(route)) trace.from(source);
  // A call that only takes it in may be a logger that the catalog does not know.
  const mayLog = ({ node }: Use): boolean => {
    const call = closest(node, (each) => isInvocation(each) || each.type.endsWith('Statement'))!;
    return isDiscarded(call) && /^(unknown|write)$/.test(effectKindAt(facts, call));
  };
  const uses = trace.uses.filter(({ node, entry }) => isInServer(node) && isInServer(entry));
  const found = groupBy(uses, ({ source }) => source).flatMap(([, own]): Fault<ProofFault>[] => {
    const keys = own.filter(({ node }) => isInvocation(node.parent) || node.parent.type === 'MemberExpression');
    const worst = [...keys, ...own].find((each) => !mayLog(each));
    if (worst) return [{ kind: 'id-in-handler', node: worst.node }];
    return own.map(({ node }) => ({ kind: 'id-in-handler', node, liftedBy: ['no-effect'] }));
  });
  const handedOver = [...route.served].filter((node) => givesContextAway(route, node));
  return [
    ...found,
    ...handedOver.map((node): Fault<ProofFault> => ({ kind: 'id-in-handler', node, liftedBy: ['no-effect'] })),
  ];
}

/** A package that the catalog does not know may read the id from a handler's context. */
function givesContextAway({ facts }: Route, call: Node): boolean {
  if (!isInvocation(call) || !call.arguments.some((each) => facts.sdkValuesOf(each, /^Context$/).length)) return false;
  return facts.valuesOf(call.callee).some(isFromPackage) && effectKindAt(facts, call) === 'unknown';
}

/** Every expression or name that gives the id. */
export function idSourcesOf(route: Route): Node[] {
  const { facts, served, entry } = route;
  const isId = (node: Node): boolean => {
    const owners = facts.valuesOf(propertyReadAt(node)!.object);
    const isOwner = (owner: Value): boolean => owner === LOST || isExternal(owner, SDK, /\._?transport$/);
    if (served.has(node) && owners.some(isOwner)) return true;
    return facts.sdkValuesOf(node, /\.sessionId$/).some(({ path, site }) => {
      if (!path.includes('Transport()')) return served.has(node);
      return site ? entry.transports.includes(site) : !path.startsWith('SSE');
    });
  };
  const properties = [...facts.flow.files]
    .filter(({ text }) => text.includes('sessionId'))
    .flatMap((file): Node[] => [...file.nodesOf('MemberExpression'), ...file.nodesOf('Property')])
    .filter((node) => propertyReadAt(node)?.name === 'sessionId' && !isWritten(node) && isId(node));
  const computed = [...served].filter((node) => {
    const isComputed = node.type === 'MemberExpression' && node.computed && keyOf(node) === undefined;
    return isComputed && facts.sdkValuesOf(node.object, /^Context$/).length > 0;
  });
  const parameters = [...route.hooks('onsessioninitialized'), ...route.hooks('onsessionclosed')].flatMap(
    ({ params }) => params[0] ?? [],
  );
  return [...route.headerReads, ...properties, ...computed, ...parameters, ...route.madeUpIds];
}
