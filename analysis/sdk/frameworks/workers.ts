// Servers on Cloudflare's `agents`. On SDK 2 it has one handler, which builds a server for each request.
import { AGENTS } from '../../catalog/frameworks.js';
import { WORKER_HANDLER } from '../../catalog/hosts.js';
import { derive, type Facts } from '../../flow/facts.js';
import { nodesIn } from '../../flow/reach.js';
import { returnedExpressions } from '../../flow/returns.js';
import { type ClassValue, RUNTIME, type Value } from '../../flow/values.js';
import { serversMadeBy } from '../../server/connections.js';
import { serversAt, serversBehind } from '../../server/servers.js';
import type { Invocation, Node } from '../../syntax/nodes.js';
import { bindingOf, definitionOf, referencesTo } from '../../syntax/scope.js';
import {
  type Body,
  bodyOf,
  callOf,
  enclosingFunction,
  isFunction,
  keyOf,
  methodCall,
  stringOf,
  unwrap,
} from '../../syntax/tree.js';
import type { Sdk1Tie } from '../ties.js';
import { perRequestTiesOf, sessionTiesOf } from './per-request.js';
import { frameworkCallsOf, type FrameworkEntry, isUsedOnSdk1, unknownOptionsIn } from './uses.js';

export type WorkerTieKind = 'shared-worker-server' | 'agent-state' | 'agent-hook' | 'agent-route' | 'durable-object';

export interface WorkerEntry extends FrameworkEntry {
  site: Invocation;
  /** The class that extends `McpAgent`, where the entry is a call of its `serve`. */
  agent?: ClassValue;
}

export const workerEntriesOf = derive((facts): WorkerEntry[] => {
  const common = { kind: 'http', framework: AGENTS, isServerless: true } as const;
  const calls = frameworkCallsOf(facts).filter(({ framework }) => framework.name === AGENTS);
  const served = calls.flatMap((call): WorkerEntry | [] => {
    const { node: site, path } = call;
    const [first] = site.arguments;
    if (/^McpAgent\.(serve|serveSSE|mount)$/.test(path)) {
      const kind = path === 'McpAgent.serve' ? 'http' : 'sse';
      return { ...common, ...agentAt(facts, methodCall(site)?.object), kind, site, serves: 'legacy' };
    }
    if (!first || !/^(experimental_)?createMcpHandler$/.test(path)) return [];
    const isFactory = facts.valuesOf(first).some(({ kind }) => kind === 'function');
    const servers = isFactory ? serversMadeBy(facts, site) : serversAt(facts, first);
    return { ...common, site, servers, serves: !isFactory && isUsedOnSdk1(facts, call) ? 'legacy' : 'both' };
  });
  const migrated = facts.libraryCalls(RUNTIME, /^serveAgent$/).map(({ site }): WorkerEntry => {
    return { ...common, ...agentAt(facts, site.arguments[0]), site, serves: 'both' };
  });
  return [...served, ...migrated];
});

function agentAt(facts: Facts, node: Node | undefined): Pick<WorkerEntry, 'agent' | 'servers'> {
  const agent = node && facts.valuesOf(node).find((value) => value.kind === 'class');
  const made = facts.flow.read(agent?.self.values ?? [], 'server');
  return { ...(agent && { agent }), servers: serversBehind(facts, facts.flow.sdkValuesAmong(made)) };
}

export function workerTiesOf(facts: Facts, entry: WorkerEntry): Sdk1Tie[] {
  const { site, agent, kind } = entry;
  if (kind === 'sse') return [{ node: site, kind: 'framework-sse', name: 'Remove this route' }];
  if (!entry.servers.length) return [{ node: site, kind: 'unseen-server' }];
  const ties = unknownOptionsIn(site.arguments[1], agent ? WORKER_HANDLER.agentOptions : WORKER_HANDLER.options);
  if (agent) return [...ties, ...agentTies(facts, entry, agent)];
  return servesOneRequest(facts, entry) ? ties : [...ties, { node: site.arguments[0]!, kind: 'shared-worker-server' }];
}

/** Whether each handler gets a server that was just built, and is called once, where it is made. */
function servesOneRequest(facts: Facts, { site, servers }: WorkerEntry): boolean {
  const home = enclosingFunction(site);
  const variable = site.parent.type === 'VariableDeclarator' && site.parent.id.type === 'Identifier' && site.parent.id;
  const uses = variable ? referencesTo(bindingOf(variable)!).filter((each) => each !== variable) : [site];
  const isCalledHere = uses.every((use) => callOf(use) && bodyOf(use) === home);
  const isNew = (node: Node, depth: number): boolean => {
    const defined = definitionOf(node);
    const made = defined.type === 'AwaitExpression' ? unwrap(defined.argument) : defined;
    if (bodyOf(made) !== bodyOf(node) || depth > 8) return false;
    if (servers.some((server) => server.site === made)) return true;
    if (made.type !== 'CallExpression') return false;
    const bodies = facts.flow.edgesFrom(made).filter(({ how }) => how === 'call');
    // A wrapper, such as Sentry's, gives back what it is given.
    const results = bodies.length
      ? bodies.flatMap(({ target }) => (isFunction(target) ? returnedExpressions(target) : []))
      : made.arguments.slice(0, 1);
    return results.length > 0 && results.every((result) => isNew(result, depth + 1));
  };
  return isCalledHere && isNew(site.arguments[0]!, 0);
}

function agentTies(facts: Facts, entry: WorkerEntry, agent: ClassValue): Sdk1Tie[] {
  const { site } = entry;
  const members = agent.node.body.body.flatMap((member) => ('key' in member ? member : []));
  const own = new Set(members.map(keyOf));
  const isAgent = (value: Value): boolean => value.kind === 'object' && value.class === agent;
  const isInherited = (node: Node, owner: Node, name: string | undefined): boolean =>
    !own.has(name) &&
    !WORKER_HANDLER.statelessMembers.test(name ?? '') &&
    (owner.type === 'Super' ? node.file === agent.node.file : facts.valuesOf(owner).some(isAgent));
  const reads = facts.flow.nodesOf('MemberExpression').filter((node) => isInherited(node, node.object, keyOf(node)));
  const taken = facts.flow
    .nodesOf('Property')
    .filter((node) => node.parent.type === 'ObjectPattern' && isInherited(node, node.parent, keyOf(node)));
  const hooks = members.filter((member) => WORKER_HANDLER.hooks.test(keyOf(member) ?? ''));
  const waysIn = facts.flow.nodesOf('CallExpression').filter((call) => {
    const name = methodCall(call)?.name ?? (call.callee.type === 'Identifier' ? call.callee.name : '');
    return WORKER_HANDLER.otherWaysIn.test(name);
  });
  const isPlainPath = /^(\/[\w.-]+)+$/.test(stringOf(site.arguments[0] && definitionOf(site.arguments[0])) ?? '');
  const extendsDirectly = facts.valuesOf(agent.node.superClass!).every(({ kind }) => kind === 'external');
  const builders = members.flatMap((member): Body | [] => {
    if (member.type === 'PropertyDefinition') return member.static ? [] : member;
    return member.type === 'MethodDefinition' && keyOf(member) === 'init' && isFunction(member.value)
      ? member.value
      : [];
  });
  return [
    ...[...reads, ...taken].map((node): Sdk1Tie => ({ node, kind: 'agent-state' })),
    ...hooks.map(({ key }): Sdk1Tie => ({ node: key, kind: 'agent-hook' })),
    ...waysIn.map((node): Sdk1Tie => ({ node, kind: 'durable-object' })),
    ...(isPlainPath && extendsDirectly ? [] : [{ node: site, kind: 'agent-route' } as const]),
    // The class stands for the instance, which the framework makes out of sight.
    ...perRequestTiesOf(facts, entry.servers, [agent.node, ...builders.flatMap(nodesIn)]),
    ...sessionTiesOf(facts, entry.servers),
  ];
}
