import { derive, type Facts } from '../flow/facts.js';
import { RUNTIME } from '../flow/values.js';
import { DECLARATION_EXTENSION } from '../project/paths.js';
import { type Server, serversBehind, serversCalledAt, serversNear } from './servers.js';
import { argumentsOf } from '../syntax/arguments.js';
import type { Invocation, Node } from '../syntax/nodes.js';
import { type Binding, bindingOf, definitionOf } from '../syntax/scope.js';
import {
  bodyOf,
  closest,
  enclosingFunction,
  isClass,
  keyOf,
  methodCall,
  nameOf,
  propertyOf,
  stringOf,
  unwrap,
} from '../syntax/tree.js';

/** A way in to a server. Each is moved to the modern era, or left, on its own. */
export interface Entry {
  kind: 'stdio' | 'http' | 'sse';
  /** The transport's `new`, or the call that serves. */
  site: Node;
  servers: Server[];
  /** The eras that it serves as the code stands. */
  serves: 'legacy' | 'both' | 'modern';
  /** Nothing in memory is sure to outlast a response, whatever the number of processes. */
  isServerless?: boolean;
  /** Its framework keeps no sessions, and builds a server for each request. */
  isStateless?: boolean;
}

/** One place that makes a server transport, and the servers that get connected to it. */
export interface Connection {
  /** The transport's class, by the name that the file's SDK gives it. */
  transport: string;
  site: Node;
  /** Calls of `connect`, `connectStdio` or `connectHttp`. There are none where a library makes the connection. */
  connects: Invocation[];
  servers: Server[];
}

const SERVER_TRANSPORT = /^\w+ServerTransport$/;

export const connectionsOf = derive((facts): Connection[] => {
  const calls = [
    ...facts.sdkCalls(/^(Mcp)?Server\(\)\.connect$/),
    ...facts.libraryCalls(RUNTIME, /^connect(Stdio|Http)$/),
  ];
  const subclasses = facts
    .sdkSubclasses(SERVER_TRANSPORT)
    .filter(({ site }) => !site.declare && !DECLARATION_EXTENSION.test(site.file.path));
  const made = [...facts.sdkCalls(SERVER_TRANSPORT), ...subclasses].filter(({ site }) => !facts.isTest(site.file));
  return made.map(({ site, callee }) => {
    const isThis = (node: Node): boolean =>
      facts.sdkValuesOf(node, /Transport\(\)$/).some((each) => each.site === site);
    // Each of the runtime's helpers is put where it only gets its own kind of transport.
    const isStdio = callee.path === 'StdioServerTransport';
    const fitting = calls.filter((call) => call.callee.path !== (isStdio ? 'connectHttp' : 'connectStdio'));
    const possible = fitting.map((call) => call.site).filter((call) => call.arguments.slice(0, 2).some(isThis));
    const beside = possible.filter((call) => namesTransport(call, site));
    const connects = beside.length ? beside : possible;
    const servers = new Set(connects.flatMap((call) => serversCalledAt(facts, call)));
    return { transport: callee.path, site, connects, servers: [...servers] };
  });
});

/** Values merge in shared variables and maps, so a call next to the transport that names it is taken to be the one. */
function namesTransport(call: Invocation, site: Node): boolean {
  const variableOf = (node: Node): Binding | undefined => (node.type === 'Identifier' ? bindingOf(node) : undefined);
  const assigned = site.parent.type === 'AssignmentExpression' ? variableOf(site.parent.left) : undefined;
  const isThis = (node: Node): boolean =>
    definitionOf(node) === site || (assigned !== undefined && variableOf(unwrap(node)) === assigned);
  return bodyOf(call) === bodyOf(site) && call.arguments.some(isThis);
}

/** Where a subclass's `connect` goes on to `super.connect`, the calls of the subclass's stand for that one. */
export function outermostConnects(facts: Facts, calls: Invocation[]): Invocation[] {
  const found = new Set(calls);
  for (const call of found) {
    if (!callsInheritedConnect(call)) continue;
    const override = enclosingFunction(call)!;
    if (nameOf(override) !== 'connect') continue;
    for (const { site } of facts.flow.edgesTo(override)) if (site.type === 'CallExpression') found.add(site);
  }
  return [...found].filter((call) => !isInOverride(call));
}

/** The server and the transport of `server.connect(transport)`, or of the same through `call`. */
export function connectParts(call: Node): { server: Node; transport: Node } | undefined {
  const method = methodCall(call);
  const callee = method?.name === 'call' ? unwrap(method.object) : method?.member;
  if (!method || callee?.type !== 'MemberExpression' || keyOf(callee) !== 'connect') return undefined;
  const [transport, ...others] = argumentsOf(method.call) ?? [];
  const server = method.name === 'call' ? method.call.arguments[0]! : method.object;
  return transport && !others.length ? { server, transport } : undefined;
}

/** `super.connect(…)`, or `McpServer.prototype.connect.call(this, …)` in a class. */
function callsInheritedConnect(call: Node): boolean {
  const method = methodCall(call);
  if (method?.name !== 'call') return method?.object.type === 'Super';
  return connectParts(call)?.server.type === 'ThisExpression' && !!closest(call, isClass);
}

function isInOverride(call: Node): boolean {
  if (!callsInheritedConnect(call)) return false;
  return closest(call, isClass)!.body.body.some((member) => 'key' in member && keyOf(member) === 'connect');
}

/** The servers that the factory of a `serveStdio` or `createMcpHandler` call may make. */
export function serversMadeBy(facts: Facts, call: Invocation): Server[] {
  const factories = call.arguments[0] ? facts.valuesOf(call.arguments[0]) : [];
  const built = factories.flatMap((each) => (each.kind === 'function' ? facts.flow.returnedBy(each.node) : []));
  const seen = serversBehind(facts, facts.flow.sdkValuesAmong(built), call);
  return seen.length ? seen : serversNear(facts, call);
}

/** For a call that serves 2026-07-28. */
export function erasOf(call: Invocation): Entry['serves'] {
  return stringOf(optionOf(call, 'legacy')) === 'reject' ? 'modern' : 'both';
}

export function optionOf(call: Invocation, name: string): Node | undefined {
  const options = call.arguments.length > 1 ? definitionOf(call.arguments.at(-1)!) : undefined;
  return options?.type === 'ObjectExpression' ? propertyOf(options, name)?.value : undefined;
}

/** The server in `server.connect(transport)` or `connectHttp(server, transport)`. */
export function serverConnectedAt(connect: Invocation): Node {
  const { object, name } = methodCall(connect) ?? {};
  return name === 'connect' ? object! : (connect.arguments[0] ?? connect);
}
