import { bySourceOrder, derive, type Facts } from '../flow/facts.js';
import { type External, RUNTIME } from '../flow/values.js';
import type { ClassNode, Invocation, Node, NodeOf } from '../syntax/nodes.js';
import { definitionOf } from '../syntax/scope.js';
import { propertyOf, stringOf } from '../syntax/tree.js';

/** A place outside tests that makes a `Client`: a `new`, or a class that extends it. */
export interface Client {
  site: NodeOf<'NewExpression'> | ClassNode;
  /** Whether it can reach a 2026-07-28 server as the code stands. */
  negotiates: boolean;
  /** Whether the copied runtime stands in for the calls that 2026-07-28 removed. */
  isBridged: boolean;
  /** The `mode: 'legacy'` with which it was kept from negotiating on purpose. */
  optOut: Node | undefined;
  /** `in-memory` and `legacy` (HTTP+SSE or WebSocket) where it is never given any other kind. */
  transports: 'any' | 'in-memory' | 'legacy';
}

const IN_MEMORY = /^InMemoryTransport/;
const LEGACY_TRANSPORT = /^(SSE|WebSocket)ClientTransport\(\)$/;

export const everyClientOf = derive((facts): Client[] => {
  const made = facts.sdkCalls(/^Client$/).flatMap(({ site }) => (site.type === 'NewExpression' ? site : []));
  const extended = facts.sdkSubclasses(/^Client$/).map(({ site }) => site);
  return [...made, ...extended]
    .filter(({ file }) => !facts.isTest(file))
    .sort(bySourceOrder)
    .map((site) => describe(facts, site));
});

/** The clients that are meant to reach any server. One that is the fallback to HTTP+SSE is not. */
export const clientsOf = derive((facts): Client[] => {
  const all = everyClientOf(facts);
  const hasGeneralClient = all.some(({ transports }) => transports === 'any');
  return all.filter(({ transports }) => transports === 'any' || (transports === 'legacy' && !hasGeneralClient));
});

function describe(facts: Facts, site: Client['site']): Client {
  const isBridged = isWrappedIn(facts, site, 'withVersionNegotiation');
  const { modes, isOpen } = modesOf(facts, site);
  const optOut = modes.length && modes.every((mode) => stringOf(mode) === 'legacy') ? modes[0] : undefined;
  const negotiates = !optOut && (isBridged || modes.length > 0 || isOpen);
  return { site, negotiates, isBridged, optOut, transports: transportsOf(facts, site) };
}

/** The `mode`s that the client is given. `isOpen` where it gets a `versionNegotiation` whose mode cannot be read. */
function modesOf(facts: Facts, site: Client['site']): { modes: Node[]; isOpen: boolean } {
  const options = constructionsOf(facts, site).flatMap((call) => call.arguments.slice(1, 2));
  const setters = callsOn(facts, site, /^setVersionNegotiation$/).flatMap((call) => call.arguments.slice(0, 1));
  const settings = [
    ...options.flatMap((node) => facts.flow.read(facts.valuesOf(node), 'versionNegotiation')),
    ...setters.flatMap((node) => facts.valuesOf(node)),
  ].flatMap((value) => (value.kind === 'object' ? value.node : []));
  const modes = settings.flatMap((node) => {
    const mode = node.type === 'ObjectExpression' ? propertyOf(node, 'mode') : undefined;
    return mode ? definitionOf(mode.value) : [];
  });
  return { modes, isOpen: !modes.length && setters.length > 0 };
}

/** The calls that pass the SDK's constructor its arguments: the `new`, or a subclass's `super(...)`. */
export function constructionsOf(facts: Facts, site: Client['site']): Invocation[] {
  if (site.type === 'NewExpression') return [site];
  const supers = site.file.nodesOf('Super').filter(({ start }) => site.start < start && start < site.end);
  const calls = supers.flatMap(({ parent }) => (parent.type === 'CallExpression' ? parent : []));
  if (calls.length) return calls;
  const news = facts.flow.nodesOf('NewExpression');
  return news.filter((node) => facts.sdkValuesOf(node).some((value) => value.site === site));
}

function transportsOf(facts: Facts, site: Client['site']): Client['transports'] {
  const given = callsOn(facts, site, /^connect$/).flatMap((call) => call.arguments.slice(0, 1));
  const paths = given.flatMap((node) => {
    const values = facts.valuesOf(node);
    return values.length ? values.map((value) => (value.kind === 'external' ? value.path : '')) : '';
  });
  const remote = paths.filter((path) => !IN_MEMORY.test(path));
  if (paths.length && !remote.length) return 'in-memory';
  return remote.length && remote.every((path) => LEGACY_TRANSPORT.test(path)) ? 'legacy' : 'any';
}

export function isWrappedIn(facts: Facts, site: Client['site'], helper: string): boolean {
  return facts
    .libraryCalls(RUNTIME, new RegExp(`^${helper}$`))
    .flatMap((call) => call.site.arguments.slice(0, 1))
    .some((node) => facts.sdkValuesOf(node, /^Client\(\)$/).some((value) => value.site === site));
}

/** The calls outside tests of a client's methods. A client that is known by its type alone may be any of them. */
export function callsOn(facts: Facts, site: Client['site'], name: RegExp): Invocation[] {
  const isOwn = ({ path, site: origin }: External): boolean => {
    return name.test(path.slice('Client().'.length)) && (origin === site || origin === undefined);
  };
  return methodCallsOf(facts).filter((call) => facts.sdkValuesOf(call.callee, CLIENT_METHOD).some(isOwn));
}

const CLIENT_METHOD = /^Client\(\)\.\w+$/;

const methodCallsOf = derive((facts): Invocation[] =>
  facts.sdkCalls(CLIENT_METHOD).flatMap(({ site }) => (facts.isTest(site.file) ? [] : site)),
);
