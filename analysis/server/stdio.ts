import { derive, type Facts } from '../flow/facts.js';
import { definitionsOf } from '../flow/hidden-calls.js';
import { RUNTIME, type Value } from '../flow/values.js';
import type { Call, Invocation, Node } from '../syntax/nodes.js';
import { methodCall } from '../syntax/tree.js';
import {
  type Connection,
  connectionsOf,
  connectParts,
  type Entry,
  erasOf,
  optionOf,
  outermostConnects,
  serversMadeBy,
} from './connections.js';
import { serversCalledAt, serversNear } from './servers.js';

export interface StdioEntry extends Entry {
  kind: 'stdio';
  /** The calls that connect or serve. */
  calls: Invocation[];
}

export const stdioEntriesOf = derive((facts): StdioEntry[] => {
  const served = facts.sdkCalls(/^serveStdio$/).filter(({ site }) => !facts.isTest(site.file));
  const bridged = new Set<Node>(facts.libraryCalls(RUNTIME, /^connectStdio$/).map(({ site }) => site));
  const isHandedToSdk = ({ site: transport }: Connection): boolean =>
    served.some(({ site }) => {
      const given = optionOf(site, 'transport');
      return given && facts.sdkValuesOf(given).some((each) => each.site === transport);
    });
  const connected = connectionsOf(facts)
    .filter((connection) => connection.transport === 'StdioServerTransport' && !isHandedToSdk(connection))
    .map((connection): StdioEntry => {
      const seen = connection.connects.length ? connection : throughWrapper(facts, connection);
      const { site, servers, connects } = seen.servers.length ? seen : toUnseenServer(facts, seen);
      const modern = connects.filter((call) => bridged.has(call));
      const serves = modern[0] ? erasOf(modern[0]) : 'legacy';
      return { kind: 'stdio', site, servers, serves, calls: modern.length ? modern : connects };
    });
  return [...connected, ...served.map(({ site }) => servedEntry(facts, site))];
});

/** Where the server is connected to an object of the project's own, which keeps the transport and passes messages on. */
function throughWrapper(facts: Facts, connection: Connection): Connection {
  const keepsTransport = (wrapper: Value): boolean => {
    const kept = facts.flow.sdkValuesAmong(wrapper.kind === 'object' ? facts.flow.read([wrapper], undefined) : []);
    // The runtime reads and replaces the callbacks, which accessors need not allow.
    const hasAccessors = definitionsOf([wrapper]).some(({ kind }) => kind === 'set');
    return !hasAccessors && kept.some(({ site }) => site === connection.site);
  };
  const calls = [...facts.sdkCalls(/^(Mcp)?Server\(\)\.connect$/), ...facts.libraryCalls(RUNTIME, /^connectStdio$/)];
  const connects = calls.flatMap(({ site, callee }) => {
    const argument = site.arguments[callee.module === RUNTIME ? 1 : 0];
    const wrappers = argument && !facts.isTest(site.file) ? facts.valuesOf(argument) : [];
    return wrappers.length && wrappers.every(keepsTransport) ? site : [];
  });
  return { ...connection, connects, servers: [...new Set(connects.flatMap((call) => serversCalledAt(facts, call)))] };
}

/**
 * A server that comes out of a bundler's chunk, or from a caller outside, may be any that the project builds.
 * One that comes from a library is that library's to upgrade.
 */
function toUnseenServer(facts: Facts, connection: Connection): Connection {
  const { site, connects: bridged } = connection;
  const isUnseen = (server: Node): boolean => facts.valuesOf(server).every(({ kind }) => /^(unknown|data)$/.test(kind));
  const takesTransport = (call: Call): boolean =>
    call.arguments.some((argument) => facts.sdkValuesOf(argument).some((each) => each.site === site));
  const plain = facts.flow.nodesOf('CallExpression').filter((call) => {
    const method = methodCall(call);
    return method?.name === 'connect' && takesTransport(call) && isUnseen(method.object);
  });
  const connects = bridged.length ? bridged.filter((call) => isUnseen(call.arguments[0]!)) : plain;
  return connects.length ? { ...connection, connects, servers: serversNear(facts, site) } : connection;
}

function servedEntry(facts: Facts, site: Invocation): StdioEntry {
  return { kind: 'stdio', site, servers: serversMadeBy(facts, site), serves: erasOf(site), calls: [site] };
}

/** The calls to rewrite. There are none if one of them is not a plain `connect`. */
export function connectCallsOf(facts: Facts, { calls }: StdioEntry): Call[] {
  const outermost = outermostConnects(facts, calls);
  const isPlain = (call: Node): call is Call => connectParts(call) !== undefined;
  return outermost.every(isPlain) ? outermost : [];
}
