// A server that all requests share: the ways to build it for each request instead, and what stands in the way of each.
import { mutationAt } from '../../effects/mutation.js';
import type { Run } from '../../effects/state.js';
import { originOf } from '../../flow/contents.js';
import { withCallees } from '../../flow/reach.js';
import { serversAt } from '../../server/servers.js';
import type { Invocation, Node } from '../../syntax/nodes.js';
import { bodyOf, closest, contains, isClass, isInvocation } from '../../syntax/tree.js';
import { connectGuardOf } from '../connect-guard.js';
import type { Route } from '../route.js';
import { mentions, namesIn, rootOf, variableOf } from '../syntax.js';
import { type Field, fieldFor } from './field.js';
import { callsOn, type Rebuilding } from './statements.js';
import { usesInRoute } from './uses.js';
import { type Factory, factoryFor } from './variable.js';

/** A class whose constructor builds the server, and which can be made again. */
interface Instance extends Rebuilding {
  kind: 'instance';
  className: string;
}

export type Rebuild = Factory | Instance | Field;

/**
 * The smallest rewrite comes first.
 * @param run what runs for each request
 */
export function rebuildsOf(route: Route, server: Node, run: Run): Rebuild[] {
  const root = rootOf(server);
  if (run.executes(variableOf(root)?.identifier)) return [];
  const isLookedUp = mentions(
    server,
    (node) => isInvocation(node) || (node.type === 'MemberExpression' && node.computed),
  );
  const whole = !isLookedUp && (root.type === 'Identifier' ? factoryFor(route, root) : instanceFor(route, root));
  return [whole, fieldFor(route, server)].filter((each) => !!each);
}

/** The first use of the shared server, or of what is built with it, that a request's own server would miss. */
export function useInTheWayOf(route: Route, { nodes, covered, names, inTheWay }: Rebuild): Node | undefined {
  const { facts, served } = route;
  const built = new Set(withCallees(facts, nodes));
  const guard = connectGuardOf(route);
  const isRun = (node: Node): boolean => built.has(node) || served.has(node);
  const isLeft = (node: Node): boolean =>
    !isRun(node) && ![...covered, guard?.test].some((each) => each && contains(each, node));
  return (
    inTheWay[0] ??
    callsOn(route).find(isLeft) ??
    names.find(isRun) ??
    changesTo(route, built).find((node) => isLeft(node) && !names.includes(node))
  );
}

function instanceFor(route: Route, root: Node): Instance | undefined {
  const { facts } = route;
  const owner = root.type === 'ThisExpression' ? closest(root, isClass) : undefined;
  const sites = facts.valuesOf(root).flatMap((value) => originOf(value) ?? []);
  const [site, ...others] = sites.filter((each): each is Invocation => each.type === 'NewExpression');
  const className = owner?.id?.name;
  if (!site || others.length || site.arguments.length || !className || namesIn(site).at(-1) !== className)
    return undefined;
  const members = root.file.nodesOf('MemberExpression').filter(({ object }) => object.type === 'ThisExpression');
  const uses = members.filter((member) => serversAt(facts, member).length > 0).map(rootOf);
  const { closes, others: inTheWay } = usesInRoute(route, uses);
  return { kind: 'instance', root, nodes: [site], closes, covered: [], names: [], inTheWay, className };
}

/** What is later changed in the objects that the build makes would be missing from a new build. */
function changesTo({ facts }: Route, built: Set<Node>): Node[] {
  return [...facts.flow.files].flatMap((file) =>
    file.nodes.filter((node) => {
      const mutation = mutationAt(facts, node);
      if (!mutation) return false;
      const origins = [mutation.binding?.identifier, ...mutation.values.map(originOf)];
      return origins.some((origin) => origin && built.has(origin) && bodyOf(origin) !== bodyOf(node));
    }),
  );
}
