// Works out what is left of a route once every request is taken for the first of a session that never opens.
import { Trace } from '../../../analysis/effects/trace-forward.js';
import type { Passage } from '../../../analysis/http/proofs/passage.js';
import { idSourcesOf } from '../../../analysis/http/proofs/session-id.js';
import { type Route, routesOf, SESSION_OPTIONS } from '../../../analysis/http/route.js';
import { childrenOf, declaredBy, mentions, namesIn, variableOf } from '../../../analysis/http/syntax.js';
import { Verdict } from '../../../analysis/http/verdict.js';
import { Visit } from '../../../analysis/http/walk/visit.js';
import type { Visitor } from '../../../analysis/http/walk/walk.js';
import type { Call, FunctionNode, Node, NodeOf } from '../../../analysis/syntax/nodes.js';
import { bindingOf, definitionOf, isVariable, lookUp } from '../../../analysis/syntax/scope.js';
import {
  bodyOf,
  closest,
  contains,
  descendants,
  nameOf,
  ownNodes,
  statementOf,
} from '../../../analysis/syntax/tree.js';
import { isStoredInto, leftoversOf, removeLeftovers } from './leftovers.js';
import { Removal } from './removal.js';
import { consistsOf, withCalls } from './steps.js';

type If = NodeOf<'IfStatement'>;

/**
 * Undefined where the sessions have logic of their own, or where their code cannot be told from the rest.
 * @param force for a route that no older client will use: what cannot be removed then stays, idle
 */
export function withoutSessions({ route, passage }: Verdict, force: boolean): Removal | undefined {
  if (!passage || route.hasHiddenOptions || sharesSessionCode(route)) return undefined;
  const trace = new Trace(route.facts);
  for (const source of idSourcesOf(route)) trace.from(source);
  const code = new SessionCode(passage, route, trace.carriers, force);
  return code.remove() && (force || !code.hasOwnLogic(passage)) ? code.removal : undefined;
}

/** Another entry may keep its sessions, or be blocked. */
function sharesSessionCode(route: Route): boolean {
  const isShared = ({ stores, headerReads, handshakeTests }: Route): boolean =>
    [...stores].some((store) => route.stores.has(store)) ||
    [...headerReads, ...handshakeTests].some((node) => route.headerReads.has(node) || route.handshakeTests.has(node));
  return routesOf(route.facts).some((other) => other !== route && other.hasSessions && isShared(other));
}

class SessionCode {
  readonly removal: Removal;
  private readonly fresh: Visit;
  private readonly later: Visit;
  private readonly stray: Visit;
  private readonly post: Visit;
  private readonly stream: Visit;
  private readonly lostStream: Visit;

  constructor(
    { shared }: Passage,
    private readonly route: Route,
    private readonly ids: Set<Node>,
    private readonly force: boolean,
  ) {
    const walk = (verb: Visitor['verb'], hasSession: boolean, opens: boolean): Visit =>
      new Visit(route, shared, { verb, method: undefined, isModern: undefined, hasSession, opens: () => opens });
    this.removal = new Removal(route);
    this.fresh = walk(undefined, false, true);
    this.later = walk(undefined, true, false);
    this.stray = walk(undefined, false, false);
    this.post = walk('POST', false, true);
    this.stream = walk('GET', true, false);
    this.lostStream = walk('GET', false, true);
  }

  remove(): boolean {
    const { route, removal, fresh } = this;
    const nodes = [...new Set(fresh.entered)].flatMap(ownNodes);
    for (const node of nodes) {
      if (removal.has(node) || !fresh.reaches(node)) continue;
      if (node.type === 'IfStatement' && this.verdictOn(node.test) !== undefined && !this.fold(node)) return false;
      if (this.isEmptyLookup(node)) removal.empty(node.parent as NodeOf<'VariableDeclarator'>);
      else if (node.type === 'LogicalExpression' || node.type === 'ConditionalExpression') this.reduce(node);
    }
    for (const node of nodes) if (this.isDead(node)) removal.remove(node);
    const resumption = this.force ? ['eventStore', 'retryInterval'] : [];
    for (const option of route.optionsNamed(...SESSION_OPTIONS, ...resumption)) {
      removal.properties.add(option);
      removal.drop(option);
    }
    removal.sweep();
    removeLeftovers(route, this.ids, removal, this.force);
    const isLeft = (node: Node): boolean => !removal.has(node) && fresh.reaches(node);
    // What a forced removal leaves must not record anything for a request.
    const leftovers = leftoversOf(route, this.ids, removal).filter(
      (node) => !this.force || (isLeft(node) && isStoredInto(route, node)),
    );
    return !leftovers.length && ![...route.handshakeTests].some(isLeft) && route.handles.some(isLeft);
  }

  hasOwnLogic({ opening, later: [inSession] }: Passage): boolean {
    const { route, removal } = this;
    const hooks = [...route.hooks('onsessioninitialized'), ...route.hooks('onsessionclosed')];
    const removed = this.later.nodes.filter((node) => removal.has(node) && !opening.runs(node));
    const isInCatch = (node: Node): boolean => closest(node, ({ type }) => type === 'CatchClause') !== undefined;
    const onPost = removed.filter((node) => inSession!.runs(node) && !isInCatch(node));
    return (
      !consistsOf(route, [...hooks.flatMap(descendants), ...onPost], 'plumbing') ||
      !consistsOf(route, removed, 'plumbing', 'answer')
    );
  }

  /** What a test of the session or the handshake gives, once there is neither. */
  private verdictOn(test: Node): boolean | undefined {
    const verdict = this.fresh.verdictOn(test);
    const varies =
      [this.later, this.stray].some((walk) => walk.verdictOn(test) !== verdict) ||
      mentions(test, (node) => this.later.isSessionId(node));
    // A test that also does something else has to stay.
    const runs = descendants(test).filter((node) => this.fresh.reaches(node));
    const isIdle =
      consistsOf(this.route, runs, 'plumbing') && !runs.some(({ type }) => type === 'AssignmentExpression');
    // A helper may also serve code that no request runs.
    const isOnlyOurs = this.route.facts.flow.edgesTo(bodyOf(test)).every(({ site, how }) => {
      return (
        how === 'library' ||
        [this.fresh, this.later, this.stray].some((visit) => visit.entered.includes(bodyOf(site) as FunctionNode))
      );
    });
    return varies && isIdle && isOnlyOurs && this.isAboutSession(test) ? verdict : undefined;
  }

  private isAboutSession(test: Node): boolean {
    const { route, ids } = this;
    const isAbout = (node: Node): boolean =>
      ids.has(node) || route.handshakeTests.has(node) || route.isStore(node) || route.isSession(node);
    const parts = descendants(test).flatMap((node) =>
      variableOf(node) ? [node, ...descendants(definitionOf(node))] : node,
    );
    return withCalls(route, parts).some(isAbout);
  }

  private reduce(node: NodeOf<'LogicalExpression' | 'ConditionalExpression'>): void {
    if (node.type === 'ConditionalExpression') {
      const verdict = this.verdictOn(node.test);
      if (verdict !== undefined) this.removal.reduce(node, verdict ? node.consequent : node.alternate);
      return;
    }
    const neutral = node.operator === '&&';
    const isTest = /^(IfStatement|LogicalExpression|UnaryExpression)$/.test(node.parent.type) && node.operator !== '??';
    if (this.verdictOn(node.left) === neutral && !this.fresh.isSessionId(node.left) && !this.later.isSessionId(node))
      this.removal.reduce(node, node.right);
    else if (isTest && this.verdictOn(node.right) === neutral) this.removal.reduce(node, node.left);
  }

  /** The first value of a `let` that holds the session's transport, if there is one. */
  private isEmptyLookup(node: Node): boolean {
    const { parent } = node;
    const isFirstValue =
      parent.type === 'VariableDeclarator' && parent.init === node && variableOf(parent.id)?.kind === 'let';
    return isFirstValue && this.route.isSession(node) && this.verdictOn(node) === false;
  }

  private fold(node: If): boolean {
    const { removal } = this;
    const [kept, lost] = this.verdictOn(node.test)
      ? [node.consequent, node.alternate]
      : [node.alternate, node.consequent];
    const rest = statementOf(node) === node ? childrenOf(node.parent).filter((each) => each.start > node.start) : [];
    const dropped = [...(lost ? [lost] : []), ...rest.filter((each) => this.isDead(each))];
    const handle = this.streamLostAt(node, dropped);
    // Where no POST gets any further, all that is left to do is to refuse.
    const always = handle !== undefined && (!this.post.reaches(node) || (kept !== null && this.isRefusal(kept)));
    const refusals = always ? [...(kept ? [kept] : []), ...rest.filter((each) => !this.isDead(each))] : [];
    if (handle && (bodyOf(handle) !== bodyOf(node) || statementOf(node) !== node)) return false;
    if (!refusals.every((each) => this.isRefusal(each)) || (kept && !always && !canUnwrap(node, kept, removal)))
      return false;

    for (const each of [node.test, ...dropped, ...refusals]) {
      if (rest.includes(each)) removal.remove(each);
      else removal.drop(each);
    }
    removal.folded.set(node, { kept: always ? null : kept, ...(handle && { refuses: { handle, always } }) });
    const [request, response] = handle?.arguments ?? [];
    if (request && !always) removal.keep(request);
    if (response && this.route.takesNodeRequest(handle!)) removal.keep(response);
    return true;
  }

  /** The call that served a session's GET or DELETE by way of the dropped code, if nothing will answer those now. */
  private streamLostAt(node: If, dropped: Node[]): Call | undefined {
    const { route, removal } = this;
    const isRefused = [...removal.folded].some(
      ([other, { refuses }]) => refuses && bodyOf(other) === bodyOf(node) && this.post.reaches(other),
    );
    if (isRefused || this.isPostOnly(node)) return undefined;
    const isOnPostPath = this.post.reaches(node);
    const taken = isOnPostPath ? this.stream : this.later;
    if (!dropped.some((each) => taken.reaches(each))) return undefined;
    const runs = withCalls(route, isOnPostPath ? ownNodes(bodyOf(node)) : dropped.flatMap(descendants));
    const handles = route.handles.filter((each) => runs.includes(each));
    const isStillServed = isOnPostPath && handles.some((each) => this.lostStream.reaches(each));
    return isStillServed ? undefined : handles.find((each) => taken.reaches(each));
  }

  private isPostOnly(node: Node, seen: Set<Node> = new Set()): boolean {
    const listeners = this.route.listeners.filter((each) => contains(each.node, node));
    const isPostRoute = ({ mounts, node: listener }: (typeof listeners)[number]): boolean =>
      mounts.length ? mounts.every((call) => namesIn(call).at(-1) === 'post') : nameOf(listener) === 'POST';
    if (listeners.length) return listeners.every(isPostRoute);
    const callers = this.route.facts.flow.edgesTo(bodyOf(node)).filter(({ site }) => !seen.has(site));
    return callers.length > 0 && callers.every(({ site }) => this.isPostOnly(site, seen.add(site)));
  }

  private isRefusal(node: Node): boolean {
    const inside = withCalls(this.route, descendants(node));
    return (
      consistsOf(this.route, inside, 'plumbing', 'answer') &&
      !inside.some((each) => this.route.handles.includes(each as Call))
    );
  }

  private isDead(node: Node): boolean {
    if (node.parent.type !== 'BlockStatement' || this.fresh.reaches(node)) return false;
    return this.fresh.reaches(node.parent) && (this.later.reaches(node) || this.stray.reaches(node));
  }
}

/** Whether a block's declarations can join those around its `if`. */
function canUnwrap(node: If, kept: Node, removal: Removal): boolean {
  const names = kept.type === 'BlockStatement' ? kept.body.flatMap(declaredBy).map(({ name }) => name) : [];
  const outer = statementOf(node).parent;
  return names.every((name) => {
    const other = lookUp(name, outer);
    const isUsedAround = (each: Node): boolean =>
      each.type === 'Identifier' &&
      each.name === name &&
      isVariable(each) &&
      !contains(node, each) &&
      !removal.has(each) &&
      bindingOf(each) === other;
    return other?.scope !== outer && !mentions(outer, isUsedAround);
  });
}
