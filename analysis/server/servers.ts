import { derive, type Facts } from '../flow/facts.js';
import { makesServerForCallback } from '../flow/framework-model.js';
import { type External, SDK } from '../flow/values.js';
import type { ClassNode, Invocation, Node } from '../syntax/nodes.js';

/** A place that makes an `McpServer` or a `Server`: a `new`, a class that extends one, or a framework's call. */
export interface Server {
  site: Invocation | ClassNode;
  lowLevel: boolean;
}

export const SERVER_OBJECT = /^(Mcp)?Server\(\)$/;
const SERVER_CLASS = /^(Mcp)?Server$/;

export const serversOf = derive((facts): Server[] => {
  const made = facts.sdkCalls(SERVER_CLASS).flatMap(({ site, callee }): Server[] => {
    return site.type === 'NewExpression' ? [{ site, lowLevel: callee.path === 'Server' }] : [];
  });
  const extended = facts
    .sdkSubclasses(SERVER_CLASS)
    .map(({ site, callee }) => ({ site, lowLevel: callee.path === 'Server' }));
  const ofFrameworks = facts.flow.libraryCalls.flatMap(({ site, callee }): Server[] => {
    return site.type === 'CallExpression' && makesServerForCallback(callee) ? [{ site, lowLevel: false }] : [];
  });
  return [...made, ...extended, ...ofFrameworks].filter(({ site }) => !facts.isTest(site.file));
});

/** The servers that these SDK values belong to. One that is known by its type alone may be any of them. */
export function serversBehind(facts: Facts, values: External[], place?: Node): Server[] {
  const sites = new Set(values.filter(({ module }) => module === SDK).map(({ site }) => site));
  const possible = sites.has(undefined) ? (place ? serversNear(facts, place) : serversOf(facts)) : [];
  return serversOf(facts).filter((server) => sites.has(server.site) || possible.includes(server));
}

/** The servers that code at a place could be given: those of its package, and of packages that import from it. */
export function serversNear(facts: Facts, place: Node): Server[] {
  const { project, flow } = facts;
  const home = project.packageOf(place.file);
  return serversOf(facts).filter(({ site }) => {
    const owner = project.packageOf(site.file);
    return owner === home || flow.loadedBy(owner.files).has(place.file);
  });
}

/** The servers that an expression may be. */
export function serversAt(facts: Facts, node: Node): Server[] {
  return serversBehind(facts, facts.sdkValuesOf(node, SERVER_OBJECT), node);
}

/** The servers that a call of one of their methods, or of a helper that takes one first, may act on. */
export function serversCalledAt(facts: Facts, call: Invocation): Server[] {
  const owners = facts
    .sdkValuesOf(call.callee)
    .map(({ owner }) => (owner?.path.endsWith('.experimental.tasks') ? owner.owner?.owner : owner))
    .flatMap((owner) => (owner && SERVER_OBJECT.test(owner.path) ? owner : []));
  if (owners.length) return serversBehind(facts, owners, call);
  const [first] = call.arguments;
  return first ? serversAt(facts, first) : [];
}

/** As `serversCalledAt`, and for a call through a handler's context, the servers that the handler is registered on. */
export function serversBehindCall(facts: Facts, call: Invocation): Server[] {
  const direct = serversCalledAt(facts, call);
  if (direct.length) return direct;
  const contexts = [call.callee, ...call.arguments.slice(0, 1)].flatMap((node) => facts.sdkValuesOf(node, /^Context/));
  const servers = contexts.flatMap(({ site }) => {
    return site?.type === 'CallExpression' ? serversCalledAt(facts, site) : serversNear(facts, call);
  });
  return [...new Set(servers)];
}
