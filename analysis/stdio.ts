import { type Connection, connectionsOf, type Entry } from './connections.js';
import { derive, type Facts } from './facts.js';
import { RUNTIME } from './flow/values.js';
import { serversBehind, serversOf } from './servers.js';
import type { Call, Invocation, Node } from './syntax/nodes.js';
import { definitionOf } from './syntax/scope.js';
import { enclosingFunction, methodCall, nameOf, propertyOf, stringOf } from './syntax/tree.js';

export interface StdioEntry extends Entry {
  kind: 'stdio';
  /** The calls that connect or serve. */
  calls: Invocation[];
}

export const stdioEntriesOf = derive((facts): StdioEntry[] => {
  const served = facts.sdkCalls(/^serveStdio$/).filter(({ site }) => !facts.isTest(site.file));
  const bridged = new Set<Node>(facts.libraryCalls(RUNTIME, /^connectStdio$/).map(({ site }) => site));
  const isHandedToSdk = ({ site: transport }: Connection): boolean =>
    served.some(({ site }) =>
      optionOf(site, 'transport', (value) => facts.sdkValuesOf(value).some((each) => each.site === transport)),
    );
  const connected = connectionsOf(facts)
    .filter((connection) => connection.transport === 'StdioServerTransport' && !isHandedToSdk(connection))
    .map(({ site, servers, connects }): StdioEntry => {
      const modern = connects.filter((call) => bridged.has(call));
      const serves = modern[0] ? erasOf(modern[0]) : 'legacy';
      return { kind: 'stdio', site, servers, serves, calls: modern.length ? modern : connects };
    });
  return [...connected, ...served.map(({ site }) => servedEntry(facts, site))];
});

function servedEntry(facts: Facts, site: Invocation): StdioEntry {
  const factories = site.arguments[0] ? facts.valuesOf(site.arguments[0]) : [];
  const built = factories.flatMap((factory) =>
    factory.kind === 'function' ? facts.flow.returnedBy(factory.node) : [],
  );
  const seen = serversBehind(facts, facts.flow.sdkValuesAmong(built));
  return { kind: 'stdio', site, servers: seen.length ? seen : serversOf(facts), serves: erasOf(site), calls: [site] };
}

function erasOf(call: Invocation): Entry['serves'] {
  return optionOf(call, 'legacy', (value) => stringOf(value) === 'reject') ? 'modern' : 'both';
}

function optionOf(call: Invocation, name: string, test: (value: Node) => boolean): boolean {
  const options = call.arguments.length > 1 ? definitionOf(call.arguments.at(-1)!) : undefined;
  const property = options?.type === 'ObjectExpression' ? propertyOf(options, name) : undefined;
  return property !== undefined && test(property.value);
}

/** The calls to rewrite. Where a subclass's `connect` goes on to `super.connect`, those are the calls of the subclass's. */
export function connectCallsOf(facts: Facts, { calls }: StdioEntry): Call[] {
  const found = new Set<Node>(calls);
  for (const call of found) {
    if (methodCall(call)?.object.type !== 'Super') continue;
    const override = enclosingFunction(call)!;
    if (nameOf(override) === 'connect') for (const { site } of facts.flow.edgesTo(override)) found.add(site);
  }
  return [...found].filter(
    (call): call is Call => call.type === 'CallExpression' && methodCall(call)?.object.type !== 'Super',
  );
}
