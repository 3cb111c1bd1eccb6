// The code around one entry's transport: how requests get to it, where it is kept, and what its server runs.
import { HEADER_METHODS, SESSION_HEADER } from '../catalog/http-exchange.js';
import { sourcesOf } from '../effects/trace-back.js';
import { derive, type Facts } from '../flow/facts.js';
import { functionsAmong } from '../flow/hidden-calls.js';
import { callersOf, nodesIn, nodesReachedFrom } from '../flow/reach.js';
import { returnedExpressions } from '../flow/returns.js';
import type { Value } from '../flow/values.js';
import { type Handler, handlersOf } from '../server/handlers.js';
import { type Server, serversAt } from '../server/servers.js';
import { isUnused } from '../server/unused.js';
import type { Call, FunctionNode, Member, Node, NodeOf } from '../syntax/nodes.js';
import { definitionOf } from '../syntax/scope.js';
import {
  type Body,
  bodyOf,
  callOf,
  contains,
  descendants,
  isClass,
  isInvocation,
  isWritten,
  keyOf,
  methodCall,
  textOf,
  unwrap,
} from '../syntax/tree.js';
import { httpEntriesOf, type HttpEntry } from './entries.js';
import { handshakeTestsOf, methodReadsOf } from './handshake-tests.js';
import { fixedString, protocolHeaderReadsOf, readsFromContext } from './header-reads.js';
import { approachTo, type Listener, listenersBefore, mountsOf } from './listeners.js';
import { isContainer, mentions } from './syntax.js';
import {
  approachToTransports,
  isSomeTransport,
  membersOf,
  membersOfTransports,
  transportsByStore,
} from './transports.js';

export const SESSION_OPTIONS = ['sessionIdGenerator', 'onsessioninitialized', 'onsessionclosed'];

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
  /** Whether the transport may give out session ids. */
  readonly hasSessions: boolean;
  /** The reads of the session header, and the tests for the handshake, in the route's package. */
  readonly headerReads: Set<Node>;
  readonly handshakeTests: Set<Node>;
  /** Where the id is read back from an `AsyncLocalStorage`. */
  readonly idsInContext: Set<Node>;
  /** The calls that make up a session's id before the transport asks for one. */
  readonly madeUpIds: Set<Node>;
  /** The middleware that a request may pass, and last the functions that take it to the transport. */
  readonly listeners: Listener[];
  /** The functions on the way to the transport, or to something that looks at the session. */
  readonly bodies: Set<Body>;
  /** The functions that make the server or register on it, and their callers. */
  readonly builders: Set<Body>;
  /** Whether the transport is made at start-up, not for a request. */
  readonly isTransportShared: boolean;

  constructor(
    readonly facts: Facts,
    readonly entry: HttpEntry,
  ) {
    const isRead = entry.transports.map((site) => isInvocation(site) && this.readOptions(site.arguments[0]));
    this.hasHiddenOptions = isRead.includes(false);
    this.members = membersOfTransports(facts).filter(({ object }) => this.isTransport(object));
    this.handles = this.membersNamed('handleRequest').flatMap((member) => callOf(member) ?? []);
    this.handlers = handlersOf(facts).filter(({ servers }) => this.servesAny(servers));
    this.served = new Set(
      nodesReachedFrom(
        facts,
        this.handlers.flatMap(({ bodies }) => bodies),
      ),
    );
    for (const [store, kept] of transportsByStore(facts)) if (this.holdsTransport(kept)) this.stores.add(store);
    const generators = this.optionsNamed('sessionIdGenerator').map(({ value }) => textOf(unwrap(value)));
    const isSet = (text: string): boolean => !/^(undefined|void 0)$/.test(text);
    this.hasSessions = generators.some(isSet) || (this.hasHiddenOptions && !generators.length) || this.stores.size > 0;
    this.madeUpIds = new Set(this.hooks('sessionIdGenerator').flatMap((hook) => this.idsMadeFor(hook)));
    const sites = [...entry.servers, ...this.handlers].map(({ site }) => site);
    this.builders = callersOf(facts, sites.flatMap((site) => (isClass(site) ? descendants(site) : site)).map(bodyOf));

    const own = approachTo(facts, this.handles, this.handles);
    const made = approachTo(facts, [...entry.transports, ...entry.connects], this.handles);
    const isOwn = ({ node }: Listener): boolean => own.listeners.some((each) => each.node === node);
    this.isTransportShared = !approachTo(facts, entry.transports, this.handles).listeners.some(isOwn);

    const reads = protocolHeaderReadsOf(facts).filter(([node]) => this.isNear(node, own.bodies));
    this.headerReads = new Set(reads.flatMap(([node, name]) => (name === SESSION_HEADER ? node : [])));
    this.idsInContext = new Set(readsFromContext(facts, [...this.headerReads]));
    this.handshakeTests = new Set(handshakeTestsOf(facts).filter((node) => this.isNear(node, own.bodies)));
    const isInRoute = (node: Node): boolean =>
      own.bodies.has(bodyOf(node)) ||
      (!this.served.has(node) && (made.bodies.has(bodyOf(node)) || !this.builders.has(bodyOf(node))));
    const methodReads = methodReadsOf(facts).filter((node) => this.isNear(node, own.bodies));
    const looks = [...reads.map(([node]) => node), ...this.handshakeTests, ...methodReads].filter(isInRoute);
    const lookers = approachTo(facts, looks, this.handles, true);
    const unmounted = lookers.listeners.filter(({ node, mounts }) => !mounts.length && !isUnused(facts, node));
    const before = [...listenersBefore(facts, own.listeners), ...unmounted].filter(({ node }) => {
      return !this.served.has(node) && !approachToTransports(facts).listeners.some((each) => each.node === node);
    });
    this.listeners = [...new Map([...before, ...own.listeners].map((each) => [each.node, each])).values()];
    const users = membersOf(facts).filter((node) => this.isStore(node.object) && !this.served.has(node));
    this.bodies = new Set([
      ...own.bodies,
      ...lookers.bodies,
      ...approachTo(facts, [...this.idsInContext].filter(isInRoute), this.handles).bodies,
      ...approachTo(facts, [...users, ...this.madeUpIds], this.handles).bodies,
      ...approachToTransports(facts).bodies,
      ...(this.isTransportShared ? [] : made.bodies),
    ]);
  }

  /** Whether the route answers with a session header by itself, which gives older clients a session all the same. */
  get sendsOwnIds(): boolean {
    const isSent = (node: Node): boolean => {
      const [name, value] = methodCall(node)?.call.arguments ?? [];
      const isHeader = value !== undefined && HEADER_METHODS.has(methodCall(node)!.name);
      return isHeader && fixedString(this.facts, name!)?.toLowerCase() === SESSION_HEADER;
    };
    return this.headerReads.size > 0 && [...this.bodies].some((body) => nodesIn(body).some(isSent));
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

  /** The functions that the transport is given under this name, or that it or its server is assigned. */
  hooks(name: string): FunctionNode[] {
    const assigned = [...this.facts.flow.files]
      .flatMap((file) => (name === 'onclose' ? file.identifiersNamed(name) : []))
      .flatMap(({ parent }) =>
        this.isHook(parent) && parent.parent.type === 'AssignmentExpression' ? parent.parent.right : [],
      );
    const isOwn = (node: Node): boolean => {
      const { listeners } = approachTo(this.facts, [node], this.handles);
      return !listeners.length || listeners.some((each) => this.listeners.some((own) => own.node === each.node));
    };
    const given = this.optionsNamed(name).map(({ value }) => value);
    return functionsAmong([...assigned.filter(isOwn), ...given].flatMap((value) => this.facts.valuesOf(value)));
  }

  /** Whether the node is where a callback of the transport or of its server is put. */
  isHook(node: Node): boolean {
    const isCallback =
      node.type === 'MemberExpression' && isWritten(node) && /^on(close|error)$/.test(keyOf(node) ?? '');
    return isCallback && (this.isTransport(node.object) || this.servesAny(serversAt(this.facts, node.object)));
  }

  /** Connecting and closing a server. */
  isPlumbingCall(node: Node): boolean {
    const method = methodCall(node);
    const isOwn = this.facts.flow.edgesFrom(node).length > 0;
    const closes = method?.name === 'close' && !isOwn && serversAt(this.facts, method.object).length > 0;
    return closes || httpEntriesOf(this.facts).some(({ connects }) => connects.includes(node as Call));
  }

  /** Its own, or that of another entry which the same route may choose. */
  makesTransport(node: Node): boolean {
    return httpEntriesOf(this.facts).some(({ kind, transports }) => kind === 'http' && transports.includes(node));
  }

  /** Whether a `handleRequest` takes Node's request and response, not a web-standard request. */
  takesNodeRequest(handle: Call): boolean {
    return !this.facts.sdkValuesOf(handle.callee).some(({ path }) => path.startsWith('WebStandard'));
  }

  isMounted(node: FunctionNode): boolean {
    return mountsOf(this.facts).has(node);
  }

  /** Fastify gives it the body in place of the response. */
  isBodyParser(node: FunctionNode): boolean {
    return !!mountsOf(this.facts)
      .get(node)
      ?.some((call) => methodCall(call)?.name === 'addContentTypeParser');
  }

  /** A wrapper that many routes share would seem to run them all. */
  isMountedElsewhere(node: FunctionNode, verb: string | undefined): boolean {
    const isOurs = (each: Listener): boolean => each.node === node && (each.takesPost || verb !== 'POST');
    return this.isMounted(node) && !this.listeners.some(isOurs);
  }

  isTransport(node: Node): boolean {
    return this.holdsTransport(this.facts.valuesOf(node));
  }

  isStore(node: Node): boolean {
    return this.stores.size > 0 && this.facts.valuesOf(node).some((value) => this.stores.has(value));
  }

  /** Whether a collection is made from a store. */
  mayHoldSessions(node: Node): boolean {
    return mentions(definitionOf(node), (part) => this.isStore(part));
  }

  /** Whether the node may be what a store keeps for one session: the transport, or a record that holds it. */
  isSession(node: Node): boolean {
    const values = this.facts.valuesOf(node);
    const isKept = (value: Value): boolean =>
      isContainer(value) && [...this.stores].some((store) => store.fields?.get('*')?.values.includes(value));
    return this.holdsTransport(values) || values.some(isKept);
  }

  private holdsTransport(values: readonly Value[]): boolean {
    return values.some((value) => {
      if (!isSomeTransport(value)) return false;
      return value.site ? this.entry.transports.includes(value.site) : value.path.includes('Streamable');
    });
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

  /** As in `const id = randomUUID()`, with `sessionIdGenerator: () => id`. */
  private idsMadeFor(generator: FunctionNode): Node[] {
    const names = returnedExpressions(generator).filter((each) => !isInvocation(unwrap(each)));
    const sources = names.flatMap((name) => sourcesOf(this.facts, name).nodes);
    return sources.filter((node) => {
      const isMade = (isInvocation(node) && !this.facts.flow.edgesFrom(node).length) || node.type === 'TemplateLiteral';
      return isMade && !contains(generator, node) && bodyOf(node).type !== 'Program' && !this.mayBeGiven(node);
    });
  }

  private mayBeGiven(node: Node): boolean {
    return protocolHeaderReadsOf(this.facts).some(([read]) => contains(node, read));
  }

  private isNear(node: Node, own: Set<Body>): boolean {
    const { facts, entry } = this;
    if (own.has(bodyOf(node)) || this.served.has(node)) return true;
    if (facts.isTest(node.file)) return false;
    const { listeners } = approachTo(facts, [node], this.handles, true);
    const isInPackage = facts.project.packageOf(node.file) === facts.project.packageOf(entry.site.file);
    const servesAnother = ({ node }: Listener): boolean =>
      approachToTransports(facts).listeners.some((each) => each.node === node);
    return listeners.some((each) => own.has(each.node) || (isInPackage && !servesAnother(each)));
  }
}

/** One for each entry that has a Streamable HTTP transport. */
export const routesOf = derive((facts): Route[] =>
  httpEntriesOf(facts)
    .filter(({ kind, transports }) => kind === 'http' && transports.length)
    .map((entry) => new Route(facts, entry)),
);
