// Proof 1, in the server: nothing of the handshake's message gets to a handler, logs aside.
import { BODY_PROPERTIES } from '../../catalog/http-exchange.js';
import { Trace, type TraceOptions, type Use } from '../../effects/trace-forward.js';
import { isGivenByLibrary, propertyReadAt } from '../../flow/contents.js';
import type { Node } from '../../syntax/nodes.js';
import type { Fault } from '../fault.js';
import { From, isComposite, traitsOf } from '../walk/terms.js';
import type { Passage } from './passage.js';

/** @param isInServer whether a node is run by a handler, or by the calls that build the server */
export function handshakeFaultsOf(
  { route, opening }: Passage,
  built: Node[],
  isInServer: (node: Node) => boolean,
): Fault[] {
  const { facts, served } = route;
  const valued = [...opening.walks.values()].flatMap(({ reached }) => [...reached]);
  const inRoute = (traits: number): Node[] =>
    valued.flatMap(([node, values]) => {
      const terms = values.flatMap(([, value]) => value.map(([, term]) => term)).filter((term) => !isComposite(term));
      return traitsOf(terms) & traits ? node : [];
    });
  // The server may be given the request that opened its session, and read it at any time.
  const readsBody = (node: Node): boolean => {
    const { object, name = '' } = propertyReadAt(node) ?? {};
    const isRequest =
      BODY_PROPERTIES.has(name) &&
      facts.valuesOf(object!).some((each) => isGivenByLibrary(each) && isListener(each.site));
    return isRequest && isInServer(node);
  };
  const mounts = new Set<Node | undefined>(route.listeners.flatMap((each) => each.mounts));
  const isListener = (site: Node | undefined): boolean => mounts.has(site);
  const usesOf = (sources: Node[], options?: TraceOptions): Use[] => {
    const trace = new Trace(facts, options);
    for (const source of sources) trace.from(source);
    return trace.uses;
  };
  // The walk has compared what the route decides by the message as a whole, such as whether it is a handshake.
  const whole = [...inRoute(From.Message), ...[...built, ...served].filter(readsBody)];
  const uses = [
    ...usesOf(inRoute(From.Handshake | From.Version)),
    ...usesOf(whole, { skipsChoice: (test) => !isInServer(test) }),
  ];
  const use = uses.find(({ node, entry }) => isInServer(node) && isInServer(entry));
  return use ? [{ kind: 'handshake-data', node: use.source }] : [];
}
