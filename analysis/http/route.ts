// The code around one entry's transport: how requests get to it, where it is kept, and what its server runs.
import { derive, type Facts } from '../flow/facts.js';
import { nodesReachedFrom } from '../flow/reach.js';
import { isExternal, SDK, type Value } from '../flow/values.js';
import { type Handler, handlersOf } from '../server/handlers.js';
import type { Server } from '../server/servers.js';
import type { Call, Invocation, Member, Node, NodeOf } from '../syntax/nodes.js';
import { definitionOf } from '../syntax/scope.js';
import { type Body, bodyOf, callOf, isInvocation, isWritten, keyOf, methodCall, unwrap } from '../syntax/tree.js';
import { httpEntriesOf, type HttpEntry } from './entries.js';
import { openingTestsOf } from './handshake-tests.js';
import { type Approach, approachTo, type Listener } from './listeners.js';
import { isContainer, namesIn, readsHeader, rootOf, variableOf } from './syntax.js';

export const SESSION_OPTIONS = ['sessionIdGenerator', 'onsessioninitialized', 'onsessionclosed'];

const sessionHeaderReadsOf = derive((facts): Node[] =>
  [...facts.flow.files].flatMap((file) => {
    if (!/session.?id/i.test(file.text)) return [];
    const reads = [...file.nodesOf('MemberExpression'), ...file.nodesOf('CallExpression'), ...file.nodesOf('Property')];
    return reads.filter((node) => !isWritten(node) && readsHeader(facts, node, 'mcp-session-id'));
  }),
);

export class Route {
  /** The properties of the transport's options. */
  readonly options: NodeOf<'Property'>[] = [];
  /** Whether some of its options come from where they cannot be read. */
  readonly hasHiddenOptions: boolean;
  /** Every read or write of a member of the transport. */
  readonly members: Member[];
  /** Calls of the transport's `handleRequest`. */
  readonly handles: Call[];
  readonly handlers: Handler[];
  /** What the server's handlers may run. */
  readonly served: Set<Node>;
  /** The maps and objects that keep transports by key. */
  readonly stores = new Set<Value>();
  readonly headerReads: Set<Node>;
  readonly openingTests: Set<Node>;
  /** The functions that take a request to the transport, and the middleware that looks at its session. */
  readonly listeners: Listener[];
  /** The functions on the way. */
  readonly bodies: Set<Body>;
  /** Whether the transport is made at start-up, not for a request. */
  readonly isTransportShared: boolean;

  constructor(
    readonly facts: Facts,
    readonly entry: HttpEntry,
  ) {
    const isRead = entry.transports.map((site) => isInvocation(site) && this.readOptions(site.arguments[0]));
    this.hasHiddenOptions = isRead.includes(false);
    const members = facts.flow.nodesOf('MemberExpression');
    this.members = members.filter(({ object }) => this.isTransport(object));
    this.handles = this.membersNamed('handleRequest').flatMap((member) => callOf(member) ?? []);
    this.handlers = handlersOf(facts).filter(({ servers }) => this.servesAny(servers));
    this.served = new Set(
      nodesReachedFrom(
        facts,
        this.handlers.flatMap(({ bodies }) => bodies),
      ),
    );
    for (const value of new Set(members.flatMap(({ object }) => facts.valuesOf(object)))) this.noteStore(value);

    const takesRequest = functionsGivenRequest(this.handles);
    const own = approachTo(facts, this.handles, takesRequest);
    const made = approachTo(facts, [...entry.transports, ...entry.connects], takesRequest);
    const isOwn = ({ node }: Listener): boolean => own.listeners.some((each) => each.node === node);
    this.isTransportShared = !approachTo(facts, entry.transports, takesRequest).listeners.some(isOwn);

    const isNear = (node: Node): boolean => this.served.has(node) || this.isOnTheWay(node, own.bodies, takesRequest);
    this.headerReads = new Set(sessionHeaderReadsOf(facts).filter(isNear));
    this.openingTests = new Set(openingTestsOf(facts).filter(isNear));
    const lookers = [...this.headerReads, ...this.openingTests].filter((node) => !this.served.has(node));
    const all = approachTo(facts, [...this.handles, ...lookers], takesRequest);
    this.listeners = all.listeners.filter((each) => isOwn(each) || !this.servesAnotherWayIn(each));
    this.bodies = new Set([
      ...all.bodies,
      ...approachToTransports(facts).bodies,
      ...(this.isTransportShared ? [] : made.bodies),
    ]);
  }

  /** Nodes of the route, or of middleware that is mounted in its package. */
  nodesOnTheWay(test: (node: Node) => boolean): Node[] {
    const { facts } = this;
    const home = facts.project.packageOf(this.entry.site.file);
    const files = [...facts.flow.files].filter((file) => facts.project.packageOf(file) === home);
    const isMounted = (each: Listener): boolean =>
      this.listeners.some(({ node }) => node === each.node) ||
      (each.mounts.length > 0 && !this.servesAnotherWayIn(each));
    return files
      .flatMap((file): Node[] => [...file.nodesOf('CallExpression'), ...file.nodesOf('MemberExpression')])
      .filter(
        (node) =>
          !this.served.has(node) && test(node) && approachTo(facts, [node], new Set()).listeners.some(isMounted),
      );
  }

  /** Whether the transport may give out session ids. */
  get hasSessions(): boolean {
    const generators = this.optionsNamed('sessionIdGenerator').map(({ value }) => unwrap(value));
    const isSet = (value: Node): boolean => value.type !== 'UnaryExpression' && namesIn(value)[0] !== 'undefined';
    return generators.some(isSet) || (this.hasHiddenOptions && !generators.length) || this.stores.size > 0;
  }

  servesAny(servers: Server[]): boolean {
    return servers.some((each) => this.entry.servers.includes(each));
  }

  optionsNamed(...names: string[]): NodeOf<'Property'>[] {
    return this.options.filter((option) => names.includes(keyOf(option) ?? ''));
  }

  membersNamed(...names: string[]): Member[] {
    return this.members.filter((member) => names.includes(keyOf(member) ?? ''));
  }

  isTransport(node: Node): boolean {
    return this.holdsTransport(this.facts.valuesOf(node));
  }

  isStore(node: Node): boolean {
    return this.facts.valuesOf(node).some((value) => this.stores.has(value));
  }

  /** Whether the node may be what a store keeps for one session: the transport, or a record that holds it. */
  isSession(node: Node): boolean {
    const values = this.facts.valuesOf(node);
    const isKept = (value: Value): boolean =>
      isContainer(value) && [...this.stores].some((store) => store.fields?.get('*')?.values.includes(value));
    return this.holdsTransport(values) || values.some(isKept);
  }

  /** The key, where the node asks a store for a session. */
  keyLookedUpAt(node: Node): Node | undefined {
    if (node.type === 'MemberExpression') return node.computed && this.isStore(node.object) ? node.property : undefined;
    if (node.type === 'BinaryExpression')
      return node.operator === 'in' && this.isStore(node.right) ? node.left : undefined;
    const { call, object, name } = methodCall(node) ?? {};
    if (!call || !object) return undefined;
    if (/^(get|has|hasOwnProperty)$/.test(name!) && this.isStore(object)) return call.arguments[0];
    const [first, second] = call.arguments;
    return /\bhasOwn(Property\.call)?$/.test(namesIn(call).join('.')) && first && this.isStore(first)
      ? second
      : undefined;
  }

  private holdsTransport(values: readonly Value[]): boolean {
    return values.some((value) => {
      if (!isExternal(value, SDK) || !value.path.endsWith('Transport()')) return false;
      return value.site ? this.entry.transports.includes(value.site) : value.path.includes('Streamable');
    });
  }

  private noteStore(value: Value): void {
    if (value.kind === 'list') return;
    const kept = value.fields?.get('*')?.values ?? [];
    const inRecords = kept.flatMap((each) => (each.kind === 'object' ? [...(each.fields?.values() ?? [])] : []));
    if (this.holdsTransport([...kept, ...inRecords.flatMap((cell) => cell.values)])) this.stores.add(value);
  }

  /** False where there are options that it cannot read. */
  private readOptions(options: Node | undefined): boolean {
    const object = options && definitionOf(options);
    if (object?.type !== 'ObjectExpression') return object === undefined;
    const isRead = object.properties.map((property) => {
      if (property.type === 'SpreadElement') return this.readOptions(property.argument);
      this.options.push(property);
      return keyOf(property) !== undefined;
    });
    return !isRead.includes(false);
  }

  /** Middleware is not followed to its routes, so any in the package counts, unless it is another entry's. */
  private isOnTheWay(node: Node, own: Set<Body>, takesRequest: Set<Node>): boolean {
    if (own.has(bodyOf(node))) return true;
    const { facts } = this;
    if (facts.isTest(node.file) || /\bresponse\b|\bres\.headers\b/i.test(namesIn(node).join('.'))) return false;
    const { listeners } = approachTo(facts, [node], takesRequest);
    const isInPackage = facts.project.packageOf(node.file) === facts.project.packageOf(this.entry.site.file);
    return listeners.some((each) => own.has(each.node) || (isInPackage && !this.servesAnotherWayIn(each)));
  }

  private servesAnotherWayIn({ node }: Listener): boolean {
    return approachToTransports(this.facts).listeners.some((each) => each.node === node);
  }
}

function functionsGivenRequest(handles: Invocation[]): Set<Node> {
  const parameters = handles.flatMap(({ arguments: [request] }) => (request && variableOf(rootOf(request))) ?? []);
  return new Set(parameters.filter(({ kind }) => kind === 'parameter').map(({ declaration }) => declaration));
}

const approachToTransports = derive((facts): Approach => {
  const calls = facts.sdkCalls(/Transport\(\)\.handle(Request|PostMessage)$/).map(({ site }) => site);
  return approachTo(
    facts,
    calls.filter(({ file }) => !facts.isTest(file)),
    functionsGivenRequest(calls),
  );
});

/** One for each entry that has a Streamable HTTP transport. */
export const routesOf = derive((facts): Route[] =>
  httpEntriesOf(facts)
    .filter(({ kind, transports }) => kind === 'http' && transports.length)
    .map((entry) => new Route(facts, entry)),
);
