import {
  type Connection,
  connectionsOf,
  type Entry,
  erasOf,
  outermostConnects,
  serversMadeBy,
} from '../server/connections.js';
import { derive, type Facts } from '../flow/facts.js';
import { RUNTIME } from '../flow/values.js';
import { type Server } from '../server/servers.js';
import type { Invocation, Node } from '../syntax/nodes.js';
import { bodyOf } from '../syntax/tree.js';

export interface HttpEntry extends Entry {
  kind: 'http' | 'sse';
  /** Where its transport is made: in several places where the route chooses, in none under `createMcpHandler`. */
  transports: Node[];
  /** Calls of `connect` or `connectHttp`. */
  connects: Invocation[];
  /** The call of `createMcpHandler` or `connectHttp` that serves 2026-07-28. */
  modern: Invocation | undefined;
}

export const httpEntriesOf = derive((facts): HttpEntry[] => {
  const bridges = new Set(facts.libraryCalls(RUNTIME, /^connectHttp$/).map(({ site }) => site));
  const entries: HttpEntry[] = [];
  for (const connection of connectionsOf(facts)) {
    if (connection.transport === 'StdioServerTransport') continue;
    const entry = transportEntry(facts, connection, bridges);
    const same = entries.find((other) => isSameWayIn(entry, other));
    if (same) same.transports.push(connection.site);
    else entries.push(entry);
  }
  for (const { site } of facts.sdkCalls(/^createMcpHandler$/)) {
    if (facts.isTest(site.file)) continue;
    const servers = serversMadeBy(facts, site);
    const lanes = entries.filter((entry) => isLaneBeside(facts, entry, site, servers));
    for (const lane of lanes) Object.assign(lane, { modern: site, serves: 'both' });
    if (lanes.length) continue;
    const serves = hasLegacyBranch(facts, site) ? 'both' : erasOf(site);
    entries.push({ kind: 'http', site, servers, serves, transports: [], connects: [], modern: site });
  }
  return entries;
});

function transportEntry(facts: Facts, connection: Connection, bridges: Set<Node>): HttpEntry {
  const { transport, site, servers } = connection;
  const kind = transport === 'SSEServerTransport' ? 'sse' : 'http';
  const connects = outermostConnects(facts, connection.connects);
  const modern = kind === 'http' ? connects.find((call) => bridges.has(call)) : undefined;
  const serves = modern ? erasOf(modern) : 'legacy';
  return { kind, site, servers, serves, transports: [site], connects: modern ? [modern] : connects, modern };
}

function isSameWayIn(a: HttpEntry, b: HttpEntry): boolean {
  const sharesConnect = a.connects.some((call) => b.connects.includes(call) && bodyOf(call) === bodyOf(a.site));
  return a.kind === b.kind && bodyOf(a.site) === bodyOf(b.site) && sharesConnect;
}

/** The places where hand-written code tells the eras apart. */
export function eraTestsNear(facts: Facts, site: Node): Node[] {
  const isNear = ({ file }: Node): boolean =>
    file === site.file || facts.flow.importsOf(file).has(site.file) || facts.flow.importsOf(site.file).has(file);
  return facts
    .sdkCalls(/^(isLegacyRequest|classifyInboundRequest)$/)
    .map((call) => call.site)
    .filter((call) => !facts.isTest(call.file) && isNear(call));
}

function hasLegacyBranch(facts: Facts, handler: Node): boolean {
  return eraTestsNear(facts, handler).length > 0;
}

function isLaneBeside(facts: Facts, entry: HttpEntry, handler: Node, servers: Server[]): boolean {
  if (entry.kind !== 'http' || entry.modern || !entry.servers.some((each) => servers.includes(each))) return false;
  const tests = eraTestsNear(facts, handler);
  return eraTestsNear(facts, entry.site).some((test) => tests.includes(test));
}
