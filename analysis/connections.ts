import { derive } from './facts.js';
import { RUNTIME } from './flow/values.js';
import { type Server, serversCalledAt } from './servers.js';
import type { Invocation, Node } from './syntax/nodes.js';

/** A way in to a server. Each is moved to the modern era, or left, on its own. */
export interface Entry {
  kind: 'stdio' | 'http' | 'sse';
  /** The transport's `new`, or the call that serves. */
  site: Node;
  servers: Server[];
  /** The eras that it serves as the code stands. */
  serves: 'legacy' | 'both' | 'modern';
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
  const subclasses = facts.files.flatMap((file) =>
    [...file.nodesOf('ClassDeclaration'), ...file.nodesOf('ClassExpression')].flatMap((site) => {
      const [callee] = site.superClass ? facts.sdkValuesOf(site.superClass, SERVER_TRANSPORT) : [];
      return callee ? { site, callee } : [];
    }),
  );
  const made = [...facts.sdkCalls(SERVER_TRANSPORT), ...subclasses].filter(({ site }) => !facts.isTest(site.file));
  return made.map(({ site, callee }) => {
    const isThis = (node: Node): boolean =>
      facts.sdkValuesOf(node, /Transport\(\)$/).some((each) => each.site === site);
    const connects = calls.map((call) => call.site).filter((call) => call.arguments.slice(0, 2).some(isThis));
    const servers = new Set(connects.flatMap((call) => serversCalledAt(facts, call)));
    return { transport: callee.path, site, connects, servers: [...servers] };
  });
});
