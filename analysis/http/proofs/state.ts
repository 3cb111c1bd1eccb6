// Proof 2: nothing that is made with the server, and that a handler can get at, is changed by one or comes out
// differently when it is made again.
import { changesWhileServing } from '../../asks/serving.js';
import { makerOf } from '../../catalog/lookup.js';
import { callsWithTrait, effectKindAt } from '../../effects/calls.js';
import { handedToPackageAt } from '../../effects/changes.js';
import { cursorsOf, isKnownToHoldState, movesSharedCursor } from '../../effects/effects.js';
import { fillingsIn } from '../../effects/first-time.js';
import { type Mutation, mutationAt } from '../../effects/mutation.js';
import { originOfOwner, type Place, placesChangedBy, Run } from '../../effects/state.js';
import { sourcesOf } from '../../effects/trace-back.js';
import { Trace } from '../../effects/trace-forward.js';
import { isOpaque, originOf } from '../../flow/contents.js';
import type { Facts } from '../../flow/facts.js';
import { nodesReachedFrom } from '../../flow/reach.js';
import { type Edge, GLOBAL, isExternal, LOST, SDK, type Value } from '../../flow/values.js';
import type { Handler } from '../../server/handlers.js';
import { serversAt } from '../../server/servers.js';
import type { Node } from '../../syntax/nodes.js';
import type { Binding } from '../../syntax/scope.js';
import { type Body, bodyOf, isFunction, isInvocation, methodCall } from '../../syntax/tree.js';
import type { Fault, ProofFault } from '../fault.js';
import { isContainer } from '../syntax.js';
import { memoAt, readsWhatIsOnlyFilled } from './memos.js';

type Found = Fault<ProofFault>;

const GIVES_WHAT_IT_HOLDS = /^(get|find|findLast|at|getStore|then|catch|finally)$/;

export class ServerState {
  private readonly served: Run;
  /** What memos put in the server, which then lives as long as the rest. */
  private readonly memoised = new Set<Node>();

  /**
   * @param built what runs each time that the server is made
   * @param always the part of that which ran for every request before, too
   */
  constructor(
    private readonly facts: Facts,
    private readonly handlers: Handler[],
    private readonly built: Run,
    private readonly always: (node: Node) => boolean = () => false,
  ) {
    // The migration runs a `logging/setLevel` handler again for each request that names a level.
    const bodies = handlers.filter(({ method }) => method !== 'logging/setLevel').flatMap((each) => each.bodies);
    const later: Body[] = [...bodies, ...built.nodes.flatMap((node) => this.timerCallbacksAt(node))];
    this.served = new Run(facts, nodesReachedFrom(facts, later), later);
  }

  get faults(): Found[] {
    return [
      ...this.changed(),
      ...this.libraryObjects(),
      ...this.madeUp(),
      ...this.registrations(),
      ...this.keyedByServer(),
    ];
  }

  private timerCallbacksAt(node: Node): Body[] {
    const edges = this.facts.flow.edgesFrom(node);
    return edges.flatMap(({ via, target }) =>
      via && isExternal(via, GLOBAL, /^set(Timeout|Interval)$/) ? target : [],
    );
  }

  private isBuilt(owner: Place['owner']): boolean {
    const origin = originOfOwner(owner);
    if (origin && this.memoised.has(origin)) return true;
    return this.built.executes(origin) && !this.served.owns(owner);
  }

  private changed(): Found[] {
    const { facts, served } = this;
    const mutations = served.nodes.flatMap((node) => mutationAt(facts, node) ?? []);
    const memos = new Set<Mutation>();
    for (const mutation of mutations) {
      const filling = fillingsIn(facts, bodyOf(mutation.node)).find(({ write }) => write === mutation.node);
      const value = filling && this.stateChangedBy(mutation) ? memoAt(facts, served, mutation, filling) : undefined;
      if (value) memos.add(mutation);
      for (const node of value ?? []) this.memoised.add(node);
    }
    const found = new Map<unknown, Found>();
    for (const mutation of mutations) {
      const owner = memos.has(mutation) ? undefined : this.stateChangedBy(mutation);
      if (!owner || found.has(owner)) continue;
      const { node, target, name } = mutation;
      const made = originOfOwner(owner);
      const assumeAt = made && this.built.executes(made) ? made : undefined;
      found.set(owner, {
        kind: 'state-in-server',
        node,
        subject: name ? node : (target ?? node),
        via: assumeAt ? [assumeAt] : [],
        liftedBy: ['resettable'],
        assumeAt,
      });
    }
    const cursors = served.nodes.filter((node) => {
      const pattern = /^(test|exec)$/.test(methodCall(node)?.name ?? '') ? methodCall(node)!.object : undefined;
      if (
        pattern &&
        cursorsOf(facts, pattern).some(
          (each) => this.memoised.has(each) || (this.built.executes(each) && !served.executes(each)),
        )
      )
        return true;
      return (
        !pattern &&
        movesSharedCursor(facts, served, node) &&
        facts.valuesOf(node).some((each) => each.kind === 'list' && this.isBuilt(each))
      );
    });
    const handed = served.nodes.filter((node) =>
      handedToPackageAt(facts, node).some((each) => this.isBuilt(each) && !served.executes(originOf(each))),
    );
    const lost = [...facts.flow.lostValues].some(
      (each) => this.built.executes(originOf(each)) && each.kind !== 'external',
    )
      ? served.nodes.find((node) => isInvocation(node) && facts.valuesOf(node.callee).includes(LOST))
      : undefined;
    return [
      ...found.values(),
      ...cursors.map((node): Found => ({ kind: 'state-in-server', node, liftedBy: ['resettable'] })),
      ...[...handed, ...(lost ? [lost] : [])].map((node): Found => ({
        kind: 'lost-state',
        node,
        liftedBy: ['resettable'],
      })),
    ];
  }

  /** The variable or the object of the server's that a mutation may change. */
  private stateChangedBy(mutation: Mutation): Place['owner'] | undefined {
    const { facts, served, built } = this;
    const { target, values } = mutation;
    const places = placesChangedBy(facts, mutation);
    if (!target) return places.find(({ owner }) => this.isBuilt(owner))?.owner;
    // The request that opened a session lives on in a server that was given it, and so may what it was signed in with.
    const request = values.find((each) => this.isOfOpeningRequest(each));
    if (request) return request;
    const candidates = places.filter(({ owner }) => this.isBuilt(owner));
    if (!candidates.length && !values.includes(LOST)) return undefined;
    // A handler's own parameter has what handlers pass, whatever the build passes to the same helper.
    const follows = (node: Node, from: Binding | undefined): boolean =>
      served.executes(node) ||
      (!(from?.kind === 'parameter' && served.owns(from)) && (built.executes(node) || bodyOf(node).type === 'Program'));
    const sources = sourcesOf(facts, target, follows);
    const holder = [...sources.bindings, ...sources.properties.map(([owner]) => owner)].find((each) =>
      this.isBuilt(each),
    );
    const isFromContext = sources.nodes.some((node) => methodCall(node)?.name === 'getStore');
    const object = candidates.find(
      ({ owner, holdsData }) => !holdsData && !(isFromContext && this.always(originOfOwner(owner)!)),
    );
    if (object && (holder || isFromContext || sources.isOpen)) return object.owner;
    const isMadeWithServer = (node: Node): boolean => {
      const makes = isInvocation(node)
        ? !facts.flow.edgesFrom(node).length && !GIVES_WHAT_IT_HOLDS.test(methodCall(node)?.name ?? '')
        : /^(Object|Array)Expression$/.test(node.type);
      return (
        (makes && (built.executes(node) || this.memoised.has(node))) ||
        facts.valuesOf(node).some((each) => this.isOfOpeningRequest(each))
      );
    };
    return holder && values.some(isOpaque) && (sources.isOpen || sources.nodes.some(isMadeWithServer))
      ? holder
      : undefined;
  }

  private isOfOpeningRequest(value: Value): boolean {
    if (value.kind !== 'external' || !value.site) return false;
    if (value.module === SDK) return /^Context\.(http\.)?authInfo/.test(value.path);
    const isListener = ({ target }: Edge): boolean =>
      isFunction(target) && this.built.executes(target.params[0]) && !this.served.executes(target.params[0]);
    return /<\d>[^(]*$/.test(value.path) && this.facts.flow.edgesFrom(value.site).some(isListener);
  }

  /** A library's object holds state unless the catalog says that it does not. */
  private libraryObjects(): Found[] {
    const { facts, served } = this;
    const sites = new Map<Node, boolean>();
    for (const node of served.nodes) {
      if (!isInvocation(node) || effectKindAt(facts, node) !== 'unknown') continue;
      for (const value of [node.callee, ...node.arguments].flatMap((each) => facts.valuesOf(each))) {
        if (value.kind !== 'external' || value.module === SDK || !makerOf(value) || !value.site) continue;
        if (!this.built.executes(value.site) || served.executes(value.site)) continue;
        const isKnown = isKnownToHoldState(value);
        if (isKnown || /^(unknown|write)$/.test(effectKindAt(facts, value.site))) sites.set(value.site, isKnown);
      }
    }
    return [...sites].map(([node, isKnown]) => ({
      kind: 'library-state',
      node,
      liftedBy: isKnown ? ['resettable'] : ['no-effect', 'resettable'],
    }));
  }

  /** Ids, times, and snapshots of files or of changing data, that handlers go on using. */
  private madeUp(): Found[] {
    const { facts, served, built } = this;
    const differs = (node: Node): boolean => {
      if (/^(read|query)$/.test(effectKindAt(facts, node))) {
        const isMadeUp = callsWithTrait(facts, node, 'clock') || callsWithTrait(facts, node, 'random');
        return (
          isMadeUp || (!callsWithTrait(facts, node, 'sameInProcess') && !this.always(node) && !this.readsOwnFile(node))
        );
      }
      if (!/^(Identifier|MemberExpression)$/.test(node.type) || served.executes(node) || this.always(node))
        return false;
      const reader = { owns: (owner: Place['owner']) => built.executes(originOfOwner(owner)) };
      return changesWhileServing(facts).areReadAt(node, reader) && !readsWhatIsOnlyFilled(facts, node);
    };
    return built.nodes.filter(differs).flatMap((node): Found[] => {
      const source =
        methodCall(node.parent)?.member === node || node.parent.type === 'UpdateExpression' ? node.parent : node;
      const { uses } = new Trace(facts, { returnsTo: (call) => built.executes(call), followsLookups: true }).from(
        source,
      );
      const use = uses.find(({ entry }) => served.executes(entry) && !built.executes(entry));
      return use ? [{ kind: 'made-up-in-server', node: source, liftedBy: ['resettable'] }] : [];
    });
  }

  /** A file beside the code is part of the program, as long as no handler writes files. */
  private readsOwnFile(node: Node): boolean {
    const { facts, served } = this;
    const path = isInvocation(node) ? node.arguments[0] : undefined;
    const isBesideCode = (each: Node): boolean =>
      each.type === 'MetaProperty' || (each.type === 'Identifier' && each.name === '__dirname');
    const sources = path ? sourcesOf(facts, path).nodes : [];
    return sources.some(isBesideCode) && !served.nodes.some((each) => effectKindAt(facts, each) === 'write');
  }

  /** Tools that are added, enabled or changed by a request. */
  private registrations(): Found[] {
    const { facts, served, built, handlers } = this;
    const added = handlers.filter(({ site, method }) => served.executes(site) && !method?.startsWith('notifications/'));
    const changed = facts
      .sdkCalls(/(\(\)\.(enable|disable|remove|update)|Server\(\)\.remove\w+Handler)$/)
      .filter(({ site, callee }) => {
        return served.executes(site) || (built.executes(callee.site) && !built.executes(site));
      });
    // A handler may build a whole server of its own, with the same code.
    const buildsAnother = handlers.some(({ servers }) => servers.some(({ site }) => served.executes(site)));
    return [...added, ...changed]
      .filter(({ site }) => !facts.isTest(site.file) && !(buildsAnother && built.executes(site)))
      .map(({ site }) => ({ kind: 'registers-in-request', node: site }));
  }

  /** A table that outlives the server, with the server or a part of it for a key. */
  private keyedByServer(): Found[] {
    const { facts, served } = this;
    const isOwn = (key: Node): boolean => {
      const values = facts.valuesOf(key);
      const isPart = (value: Value): boolean =>
        (value.kind === 'object' || isExternal(value, GLOBAL, 'Symbol()')) &&
        this.isBuilt(value) &&
        !served.executes(originOf(value));
      const isSdkObject =
        serversAt(facts, key).length > 0 || facts.sdkValuesOf(key, /(Transport\(\)|\.transport)$/).length > 0;
      return isSdkObject || (values.some(isPart) && !values.some(isOpaque));
    };
    return served.nodes.flatMap((node): Found[] => {
      const { call, object, name = '' } = methodCall(node) ?? {};
      const key = /^(get|set|has|includes|indexOf)$/.test(name) ? call!.arguments[0] : undefined;
      const isLasting =
        key &&
        facts
          .valuesOf(object!)
          .some((each) => isContainer(each) && each.kind !== 'object' && !served.executes(each.node));
      return isLasting && isOwn(key) ? [{ kind: 'keyed-by-server', node, subject: object }] : [];
    });
  }
}
