import { type Connection, connectionsOf, type Entry } from './connections.js';
import { definitionsOf } from './effects/hidden-calls.js';
import { derive, type Facts } from './facts.js';
import { RUNTIME, type Value } from './flow/values.js';
import { serversBehind, serversCalledAt, serversNear } from './servers.js';
import type { Call, ClassNode, Invocation, Node } from './syntax/nodes.js';
import { definitionOf } from './syntax/scope.js';
import { closest, enclosingFunction, isClass, keyOf, methodCall, nameOf, propertyOf, stringOf } from './syntax/tree.js';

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
    .map((connection): StdioEntry => {
      const { site, servers, connects } = connection.connects.length ? connection : throughWrapper(facts, connection);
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

function servedEntry(facts: Facts, site: Invocation): StdioEntry {
  const factories = site.arguments[0] ? facts.valuesOf(site.arguments[0]) : [];
  const built = factories.flatMap((factory) =>
    factory.kind === 'function' ? facts.flow.returnedBy(factory.node) : [],
  );
  const seen = serversBehind(facts, facts.flow.sdkValuesAmong(built), site);
  return {
    kind: 'stdio',
    site,
    servers: seen.length ? seen : serversNear(facts, site),
    serves: erasOf(site),
    calls: [site],
  };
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
  const outermost = [...found].filter((call) => !isInOverride(call));
  const isPlain = (call: Node): call is Call => {
    const method = methodCall(call);
    return method?.name === 'connect' && method.call.arguments.length === 1;
  };
  return outermost.every(isPlain) ? outermost : [];
}

function isInOverride(call: Node): boolean {
  return methodCall(call)?.object.type === 'Super' && definesConnect(closest(call, isClass)!);
}

function definesConnect({ body }: ClassNode): boolean {
  return body.body.some((member) => 'key' in member && keyOf(member) === 'connect');
}
