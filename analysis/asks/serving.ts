// Which state changes while a server is serving. What is only set during start-up is the same in every round.
import { connectionsOf } from '../server/connections.js';
import { derive, type Facts } from '../flow/facts.js';
import { handlersOf } from '../server/handlers.js';
import { callersOf, nodesIn, nodesReachedFrom, reachedFrom, runsTarget } from '../flow/reach.js';
import type { Edge } from '../flow/values.js';
import { promiseUseOf } from './call-paths/promise-use.js';
import { serversOf } from '../server/servers.js';
import type { FunctionNode, Node } from '../syntax/nodes.js';
import { type Body, bodyOf, isFunction } from '../syntax/tree.js';
import { isUnused } from '../server/unused.js';
import { Changes } from '../effects/changes.js';

export const changesWhileServing = derive((facts): Changes => {
  const starts = [
    ...connectionsOf(facts).flatMap(({ connects }) => connects),
    ...facts.sdkCalls(/^(serveStdio|createMcpHandler)$/).map(({ site }) => site),
  ].filter(({ file }) => !facts.isTest(file));
  const builders = callersOf(facts, [...serversOf(facts).map(({ site }) => site), ...starts].map(bodyOf));
  const functions = [...facts.flow.files].flatMap((file) => file.nodes.filter(isFunction));
  // Without an entry this is a library, whose exports are called by code that is not here.
  const callbacks = functions.filter((each) => runsAtAnyTime(facts, each) && !(starts.length && isUnused(facts, each)));
  const serving: Body[] = [
    ...handlersOf(facts).flatMap(({ bodies }) => bodies),
    ...callbacks.filter((body) => !builders.has(body)),
  ];
  const changes = new Changes(facts).add(nodesReachedFrom(facts, serving));
  // A callback that builds a server, such as a route, is that server's start-up as far as its own objects go.
  for (const builder of callbacks.filter((body) => builders.has(body) && isCallback(facts, body))) {
    const nodes = nodesReachedFrom(facts, [builder]);
    const own = new Set(nodes);
    changes.add(nodes, (origin) => own.has(origin));
  }
  const later = afterStart(facts, starts);
  return changes.add([...later, ...[...reachedFrom(facts, later).keys()].flatMap(nodesIn)]);
});

function isCallback(facts: Facts, node: FunctionNode): boolean {
  const edges = facts.flow.edgesTo(node);
  return !edges.length || edges.some((edge) => edge.how === 'library' && runsTarget(facts, edge));
}

/** A library calls it, or whoever starts it goes on without waiting. */
function runsAtAnyTime(facts: Facts, node: FunctionNode): boolean {
  return isCallback(facts, node) || facts.flow.edgesTo(node).some((edge) => isLeftRunning(facts, edge));
}

/** Whether the caller goes on while what it has started is still at work. */
export function isLeftRunning(facts: Facts, edge: Edge): boolean {
  const { target, how, site } = edge;
  const finishesLater =
    (isFunction(target) && (target.async || target.generator)) || /^(then|catch|finally)$/.test(how);
  return finishesLater && runsTarget(facts, edge) && promiseUseOf(facts, site, edge).end === 'dropped';
}

/** What follows the call that starts serving, from its first `await`, in that call's function and in the callers. */
function afterStart(facts: Facts, starts: Node[]): Node[] {
  const sites = new Set(starts);
  for (const site of sites) {
    for (const edge of facts.flow.edgesTo(bodyOf(site))) if (edge.how === 'call') sites.add(edge.site);
  }
  return [...new Set([...sites].map(bodyOf))].flatMap((body) => {
    const last = Math.max(...[...sites].filter((site) => bodyOf(site) === body).map(({ end }) => end));
    const following = nodesIn(body).filter(({ start }) => start >= last);
    return following.some(waits) ? following : [];
  });
}

function waits(node: Node): boolean {
  return node.type === 'AwaitExpression' || node.type === 'YieldExpression' || ('await' in node && node.await);
}
