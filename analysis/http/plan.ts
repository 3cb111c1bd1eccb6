// Decides how an entry's route comes to serve 2026-07-28, or why it cannot.
import { MODERN_REVISION } from '../catalog/protocol.js';
import { SDK_1 } from '../catalog/sdk-exports.js';
import { derive, type Facts } from '../flow/facts.js';
import { withCallees } from '../flow/reach.js';
import { connectionsOf, outermostConnects } from '../server/connections.js';
import { serversCalledAt } from '../server/servers.js';
import type { Call, Invocation, Node } from '../syntax/nodes.js';
import { referencesTo } from '../syntax/scope.js';
import {
  ancestors,
  bare,
  bodyOf,
  contains,
  excerptOf,
  isFunction,
  isInvocation,
  isWritten,
  methodCall,
  ownNodes,
  statementOf,
  textOf,
} from '../syntax/tree.js';
import { type Change, changesOf, isAnnounced, isUnconditional } from './changes.js';
import type { HttpEntry } from './entries.js';
import { isOtherOpeningTest, isShortMethodList } from './handshake-tests.js';
import { type Obstacle, obstacle, type SessionReason } from './obstacle.js';
import { type Passage, passageOf } from './passage.js';
import { effectAmong } from './rebuilding.js';
import type { Removal } from './removal.js';
import { type Route, routesOf } from './route.js';
import { serverConnectedAt, sharedSourceOf } from './server-origin.js';
import { stateInServer } from './server-state.js';
import { isNodeCall, withoutSessions } from './session-code.js';
import { type IdTrail, traceFrom, traceSessionIds } from './session-ids.js';
import { usesSessions } from './session-needs.js';
import { sessionStateOf } from './session-state.js';
import { type Rebuild, rebuildOf } from './shared-server.js';
import { keyedAccess } from './steps.js';
import { mentions, readsHeader, rootOf, variableOf } from './syntax.js';

/** A session that the route records by itself, which would also be done for each 2026-07-28 request. */
export interface EarlyStore {
  statement: Node;
  /** The transport's own id, which is unset for such a request, or else the request's body or its header. */
  tellsBy: { id: Node } | { body: Node } | { request: Node; isNode: boolean };
}

export class RoutePlan {
  readonly obstacles: Obstacle[] = [];
  readonly sessionState: Obstacle<SessionReason>[] = [];
  readonly ids: IdTrail;
  readonly passage: Passage;
  readonly changes: Change[];
  readonly earlyStores: EarlyStore[] = [];
  /** Set where one server is shared by all requests. */
  rebuild: Rebuild | undefined;

  constructor(readonly route: Route) {
    this.ids = traceSessionIds(route);
    this.passage = passageOf(route, this.ids);
    this.changes = changesOf(route);
    const isHandWritten = route.entry.modern && !route.entry.connects.includes(route.entry.modern);
    if (isHandWritten) return;
    if (!route.entry.modern) this.checkShape();
    if (route.hasSessions && !route.isTransportShared)
      this.sessionState.push(...sessionStateOf(route, this.ids, this.passage));
    if (this.rebuild) {
      this.sessionState.push(...stateInServer(route, new Set(withCallees(route.facts, this.rebuild.nodes)), []));
    }
    if (route.hasSessions && !route.entry.modern && !this.removal()) this.findEarlyStores();
  }

  /**
   * What goes with the sessions, if they can go. Each call gives a new one, for its caller to add to.
   * @param force for a route that no older client will use
   */
  removal(force: boolean = false): Removal | undefined {
    const { route } = this;
    if (!route.hasSessions || (!force && usesSessions(route))) return undefined;
    return withoutSessions(route, this.ids, this.passage, force);
  }

  private refuse(...args: Parameters<typeof obstacle<Obstacle['reason']>>): void {
    this.obstacles.push(obstacle(...args));
  }

  private checkShape(): void {
    const { route } = this;
    const { site, connects } = route.entry;
    const [connect, second] = connects;
    if (!isInvocation(site)) return this.refuse('transport-subclass', site);
    if (!connect || second || !route.handles.length || serverConnectedAt(connect).type === 'Super') {
      return this.refuse('connected-elsewhere', second ?? site);
    }
    const hook =
      route.membersNamed('onmessage', 'send', 'handleRequest', 'start').find(isWritten) ?? this.useInOverride(connect);
    if (hook) return this.refuse('transport-hooked', hook, excerptOf(hook));
    const sharers = connectionsOf(route.facts).filter(
      (each) =>
        outermostConnects(route.facts, each.connects).includes(connect) && each.transport.includes('Streamable'),
    );
    if (sharers.some((each) => !route.entry.transports.includes(each.site)))
      return this.refuse('connect-shared', connect);
    if (route.isTransportShared) this.checkSharedTransport();
    else if (!this.passage.arrives && !this.passage.skipped.length) this.refuse('no-way-through', site);
    this.checkProtocolTests();
    if (this.obstacles.length) return;
    this.checkOrigins(connect);
    this.checkNotifications(connect);
  }

  /** A subclass's `connect` is given another kind of transport for 2026-07-28, so it may only pass that on. */
  private useInOverride(connect: Invocation): Node | undefined {
    const parameters = this.route.facts.flow.edgesFrom(connect).flatMap(({ target }) => {
      return (isFunction(target) && target.params[0] && variableOf(target.params[0])) || [];
    });
    return parameters.flatMap(referencesTo).find(({ parent }) => methodCall(parent)?.object.type !== 'Super');
  }

  private checkProtocolTests(): void {
    const { route } = this;
    const [opening] = route.hasSessions ? route.nodesOnTheWay((node) => isOtherOpeningTest(route.facts, node)) : [];
    if (opening) this.refuse('no-way-through', opening);
    const [list] = route.nodesOnTheWay((node) => isShortMethodList(route.facts, node));
    if (list) this.refuse('method-list', list);
    const versions = route.nodesOnTheWay((node) => readsHeader(route.facts, node, 'mcp-protocol-version'));
    const check = [...traceFrom(route, versions).uses].find(({ parent, file }) => {
      const isCompared =
        parent.type === 'BinaryExpression' &&
        !mentions(parent, (node) => /^(undefined|null|'string'|"string")$/.test(textOf(node)));
      return (
        (isCompared || /^(includes|has|indexOf)$/.test(methodCall(parent)?.name ?? '')) &&
        !file.text.includes(MODERN_REVISION)
      );
    });
    if (check) this.refuse('version-list', check.parent);
  }

  private checkSharedTransport(): void {
    const { route } = this;
    const { site, transports } = route.entry;
    const declarator = site.parent;
    const binding = declarator.type === 'VariableDeclarator' ? variableOf(declarator.id) : undefined;
    const isAlone =
      declarator.parent.type === 'VariableDeclaration' &&
      declarator.parent.declarations.length === 1 &&
      statementOf(site) === declarator.parent;
    const isNamed = (node: Node): boolean => variableOf(node) === binding;
    const isDirect =
      route.handles.every((call) => isNamed(methodCall(call)!.object)) &&
      route.entry.connects.every((call) => isNamed(call.arguments[0]!));
    const isPlain = route.members.every((member) => route.membersNamed('handleRequest', 'close').includes(member));
    const needsSessions =
      route.hasSessions && (usesSessions(route) || route.stores.size > 0 || route.headerReads.size > 0);
    const id = [...this.ids.uses].find((use) => route.served.has(use));
    if (!binding || !isAlone || !isDirect || !isPlain || needsSessions || id || transports.length > 1)
      this.refuse('shared-transport', site);
  }

  private checkOrigins(connect: Invocation): void {
    const { route, passage } = this;
    const { facts } = route;
    const server = serverConnectedAt(connect);
    const running = route.isTransportShared ? ownNodes(server) : [...passage.opening.reached];
    const runs = withCallees(facts, running).filter((node) => !isFunction(node) && node.type !== 'PropertyDefinition');
    const fresh = new Set(runs.map(bodyOf));
    if (route.isTransportShared) fresh.delete(bodyOf(connect));

    const reused = route.isTransportShared
      ? undefined
      : route.handles.find((call) => {
          const binding = variableOf(methodCall(call)!.object);
          return passage.opening.reached.has(call) && binding && !fresh.has(bodyOf(binding.identifier));
        });
    if (reused) return this.refuse('transport-reused', reused);

    const shared = sharedSourceOf(facts, server, fresh);
    const isMade = route.entry.servers.every(
      ({ site }) => !isInvocation(site) || fresh.has(bodyOf(site)) || contains(server, site),
    );
    if (!shared) {
      const effect = route.isTransportShared ? effectAmong(route.facts, ownNodes(server)) : undefined;
      if (effect) this.refuse('effect-in-shared-build', effect, excerptOf(effect));
      else if (!isMade && route.entry.servers.length === 1) this.refuse('shared-server', server);
      return;
    }
    const root = rootOf(server);
    const isLookedUp = mentions(server, (node) => node.type === 'MemberExpression' && node.computed);
    const rebuild = root === shared && !isLookedUp ? rebuildOf(route, root) : obstacle('shared-server', server);
    if ('reason' in rebuild) this.obstacles.push(rebuild);
    else this.rebuild = rebuild;
  }

  private checkNotifications(connect: Invocation): void {
    const { route, passage } = this;
    // The server is connected by its first request, so nothing can be sent before that.
    const early = route.facts
      .sdkCalls(/^(Mcp)?Server\(\)\.(sendLoggingMessage|notification|sendResourceUpdated)$|^Server\(\)\.send/)
      .find(({ site }) => {
        const isOurs = serversCalledAt(route.facts, site).some((each) => route.entry.servers.includes(each));
        return isOurs && passage.opening.reached.has(site) && bodyOf(site) === bodyOf(connect);
      });
    if (early) this.refuse('sends-before-request', early.site);
    if (!route.hasSessions && !this.rebuild) return;
    for (const change of this.changes) {
      const isRelayed = change.broadcast
        ? isUnconditional(change)
        : route.served.has(change.call) && serversCalledAt(route.facts, change.call).length > 0;
      const isInRequest = !change.broadcast && route.served.has(change.call);
      if (!isRelayed && !isInRequest && !isAnnounced(route, change))
        this.refuse('change-outside-request', change.call, change.notifier);
    }
  }

  private findEarlyStores(): void {
    const { route, ids, passage } = this;
    const isOwnId = (node: Node): boolean => route.membersNamed('sessionId').includes(node as never);
    const stored = [...ids.uses].filter(
      (key) => passage.modern.reached.has(key) && passage.modern.verdictOn(key) !== false && keyedAccess(key)?.writes,
    );
    for (const key of stored) {
      const statement = statementOf(key);
      const isGuarded = [statement, ...ancestors(statement)].some((outer) => {
        return (
          outer.type === 'IfStatement' &&
          passage.modern.verdictOn(outer.test) === undefined &&
          mentions(outer.test, (node) => ids.carriers.has(node))
        );
      });
      if (isGuarded) continue;
      const body = this.argumentAt(statement, 2);
      const request = this.argumentAt(statement, 0);
      const id = [bare(key)].find(isOwnId);
      const isNode = route.handles.some((call) => isNodeCall(route, call));
      const tellsBy = id ? { id } : body ? { body } : request && { request, isNode };
      if (tellsBy && statement.type === 'ExpressionStatement') this.earlyStores.push({ statement, tellsBy });
      else this.sessionState.push(obstacle('stored-early', statement));
    }
  }

  /** The request or the parsed body that a `handleRequest` in the same function is given. */
  private argumentAt(statement: Node, index: number): Node | undefined {
    const isVisible = (node: Node): boolean => {
      const binding = variableOf(rootOf(node));
      return binding !== undefined && binding.identifier.end < statement.start && contains(binding.scope, statement);
    };
    const given = this.route.handles.flatMap(({ arguments: args }: Call) => args[index] ?? []);
    return given.find((node) => bodyOf(node) === bodyOf(statement) && isVisible(node) && !mentions(node, isInvocation));
  }
}

export const routePlansOf = derive((facts): RoutePlan[] => routesOf(facts).map((route) => new RoutePlan(route)));

export function planOf(facts: Facts, entry: HttpEntry): RoutePlan | undefined {
  return routePlansOf(facts).find(({ route }) => route.entry === entry);
}

/** Whether older clients still get a session, and so have to stay with one process, once the entry is migrated. */
export function keepsSessions(facts: Facts, entry: HttpEntry): boolean {
  const plan = planOf(facts, entry);
  if (!plan) return entry.kind === 'sse';
  return plan.route.hasSessions && entry.serves !== 'modern' && (entry.serves === 'both' || !plan.removal());
}

/** Before 1.26 a server or a stateless transport could serve several connections. Left as it is, it fails on SDK 2. */
export function reliesOnOldSdk(facts: Facts, entry: HttpEntry): boolean {
  const plan = planOf(facts, entry);
  if (!plan || entry.modern) return false;
  const { route, rebuild, obstacles } = plan;
  const sharesServer =
    rebuild !== undefined ||
    obstacles.some(({ reason }) => reason.includes('shared-server') || reason === 'effect-in-shared-build');
  if (route.isTransportShared ? route.hasSessions : !sharesServer) return false;
  const version = facts.project.lockedVersion(facts.project.packageOf(entry.site.file), SDK_1);
  return Number(/^1\.(\d+)\./.exec(version ?? '')?.[1]) < 26;
}
