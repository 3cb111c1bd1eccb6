// A check that a session met once, of something that changes later, would lock its caller out halfway.
import { Changes, mayRead } from '../../effects/changes.js';
import { mutationAt } from '../../effects/mutation.js';
import { Trace, type Use } from '../../effects/trace-forward.js';
import { derive } from '../../flow/facts.js';
import { nodesReachedFrom } from '../../flow/reach.js';
import type { Node } from '../../syntax/nodes.js';
import { callOf, isWritten, ownNodes } from '../../syntax/tree.js';
import type { Fault } from '../fault.js';
import { mountsOf } from '../listeners.js';
import { routesOf } from '../route.js';
import { transportsByStore } from '../transports.js';
import { readsWhatIsOnlyFilled } from './memos.js';
import type { ServerLife } from './server-life.js';

export function openingChecksIn({ facts, built, served, always }: ServerLife): Fault[] {
  if (!always) return [];
  const isOwn = (origin: Node): boolean => built.executes(origin) || served.executes(origin);
  const changes = new Changes(facts).add([...served.nodes, ...ofOtherRoutes(facts)], isOwn);
  const refuses = ({ node: { parent } }: Use): boolean =>
    parent.type === 'IfStatement' &&
    built.executes(parent) &&
    !served.executes(parent) &&
    ownNodes(parent).some(({ type }) => /^(Return|Throw)Statement$/.test(type));
  const leadsToRefusal = Trace.reaching(facts, { followsLookups: true }, refuses);
  return built.nodes
    .filter((node) => !always.executes(node) && !served.executes(node) && mayRead(facts, node) && !isWritten(node))
    .filter((node) => changes.areReadAt(node, built) && !readsWhatIsOnlyFilled(facts, node))
    .filter((node) => leadsToRefusal(callOf(node) ?? node))
    .map((node) => ({ kind: 'checked-once', node }));
}

/** The writes of routes that serve no MCP, such as a switch for maintenance. Those to a table of sessions are plumbing. */
const ofOtherRoutes = derive((facts): Node[] => {
  const ofMcp = new Set<Node>(routesOf(facts).flatMap(({ listeners }) => listeners.map(({ node }) => node)));
  const others = [...mountsOf(facts).keys()].filter((node) => !ofMcp.has(node) && !facts.isTest(node.file));
  return nodesReachedFrom(facts, others).filter((node) => {
    const mutation = mutationAt(facts, node);
    return mutation && !mutation.values.some((each) => transportsByStore(facts).get(each)?.length);
  });
});
