// Decides whether an entry's route can serve 2026-07-28: its shape has to fit, and the five proofs have to hold.
import { askingHandlersOf } from '../asks/asking-handlers.js';
import { SDK_1 } from '../catalog/sdk-exports.js';
import { changeAround } from '../effects/mutation.js';
import { Run } from '../effects/state.js';
import { derive, type Facts } from '../flow/facts.js';
import { serverConnectedAt } from '../server/connections.js';
import type { Handler } from '../server/handlers.js';
import type { Node, NodeOf } from '../syntax/nodes.js';
import { bodyOf, ownNodes } from '../syntax/tree.js';
import { type EarlyRecord, earlyRecordFor, earlyWritesIn, isDroppedOnClosing } from './early-records.js';
import type { HttpEntry } from './entries.js';
import { causeOf, type Fault, isLifted } from './fault.js';
import { checksOpening } from './proofs/checks.js';
import { handshakeFaultsOf } from './proofs/handshake-data.js';
import { keptStateFaultsOf, sweepFaultsOf } from './proofs/kept-for-session.js';
import { otherRouteFaultsOf } from './proofs/other-routes.js';
import { otherVerbFaultsOf } from './proofs/other-verbs.js';
import { eventsOf } from './proofs/outcomes.js';
import { Passage, type Walks } from './proofs/passage.js';
import { streamFaultsOf } from './proofs/replaced.js';
import { RequestRun } from './proofs/request-run.js';
import { RouteEffects } from './proofs/route-effects.js';
import { idFaultsOf } from './proofs/session-id.js';
import { stateFaultsOf } from './proofs/state.js';
import { unnamedHeaderFaultsOf } from './proofs/unnamed-headers.js';
import { bestWidening } from './proofs/widening.js';
import { type Route, routesOf } from './route.js';
import {
  notificationFaultsOf,
  outlivesRequest,
  sessionMiddlewareOf,
  unseenMiddlewareOf,
  wiringFaultOf,
} from './shape.js';
import { type Rebuild, rebuildsOf, useInTheWayOf } from './shared/rebuilds.js';
import { TooComplex } from './walk/conditions.js';
import { From } from './walk/terms.js';

export class Verdict {
  /** With none, the route is safe. One that an assumption would lift is unproven, and any other is unsafe. */
  readonly faults: Fault[] = [];
  /** Whether a proof holds only by the maintainer's word. */
  restsOnAssumption = false;
  /** Missing where the route could not be followed. */
  passage: Passage | undefined;
  /** The tests for the handshake that have to let 2026-07-28 through. */
  widened: Node[] = [];
  /** The lists of methods that have to get `server/discover`. */
  extendedLists: NodeOf<'ArrayExpression'>[] = [];
  /** Whether all would be well if every request were taken for an opening one. */
  canAlwaysOpen = false;
  /** Whether the route checks something only on opening, or keeps more for a session than its transport. */
  hasSessionLogic = false;
  /** Where the route records a session by itself, as it would then do for each 2026-07-28 request. */
  readonly earlyRecords: EarlyRecord[] = [];
  /** Set where one server is shared by all requests. */
  rebuild: Rebuild | undefined;

  constructor(readonly route: Route) {
    const { modern, connects, site } = route.entry;
    if (modern && !connects.includes(modern)) return;
    const wiring = modern ? undefined : wiringFaultOf(route);
    if (wiring) this.add([wiring]);
    if (!connects.length || !route.handles.length) return;
    try {
      this.prove(!modern && !wiring);
    } catch (error) {
      if (!(error instanceof TooComplex)) throw error;
      this.add([{ kind: 'too-complex', node: site }]);
    }
  }

  /** One cause is one fault, and of two at one place the one that no assumption lifts says more. */
  private add(faults: Fault[]): void {
    for (const fault of faults) {
      const index = this.faults.findIndex((other) => causeOf(other) === causeOf(fault));
      if (isLifted(this.route.facts, fault)) this.restsOnAssumption = true;
      else if (index < 0) this.faults.push(fault);
      else if (this.faults[index]!.liftedBy?.length && !fault.liftedBy?.length) this.faults[index] = fault;
    }
  }

  private prove(isToBeRewritten: boolean): void {
    const { route } = this;
    const passage = (this.passage = new Passage(route));
    const requests = passage.runOfAll();
    const built = passage.runOf([passage.opening]).run;
    this.proveRoute(passage, requests);
    if (route.hasSessions || route.sendsOwnIds) this.proveServer(passage, built);
    if (route.stores.size) this.add([...sweepFaultsOf(route, requests.run), ...otherRouteFaultsOf(route)]);
    if (route.hasSessions) this.add([...unnamedHeaderFaultsOf(route, requests.run), ...otherVerbFaultsOf(passage)]);
    if (!isToBeRewritten) return;
    // Its sessions would go, and with them what makes a check on opening hold for later requests.
    if (route.isTransportShared && route.hasSessions && this.hasSessionLogic)
      this.add([{ kind: 'shared-transport', node: route.entry.site }]);
    this.findSharedServer(requests.run);
    this.add(notificationFaultsOf(route, built, this.rebuild));
  }

  private proveRoute(passage: Passage, requests: RequestRun): void {
    const { route } = this;
    // A handler that would be held goes on not asking where it never could.
    const hasRounds = askingHandlersOf(route.facts).some(({ handler, heldBy }) => {
      return route.servesAny(handler.servers) && (route.hasSessions || !heldBy);
    });
    const { widest, best } = bestWidening(passage, new RouteEffects(route, requests), hasRounds);
    this.add([
      ...best.faults,
      ...streamFaultsOf(passage, best.widening),
      ...unseenMiddlewareOf(route),
      ...sessionMiddlewareOf(passage),
    ]);
    this.canAlwaysOpen = !widest.faults.length;
    this.hasSessionLogic = widest.walks.some((walks) => checksOpening(walks) || keepsRecords(walks));
    this.widened = best.widening.tests;
    this.extendedLists = [
      ...new Set(best.walks.flatMap(({ modernOnly }) => modernOnly.flatMap((walk) => walk.extendedLists))),
    ];
    for (const walk of route.entry.modern ? [] : best.walks.map(({ modern }) => modern[0]!)) {
      for (const event of earlyWritesIn(walk)) {
        const record = earlyRecordFor(walk, event);
        if (!record && isDroppedOnClosing(walk, event)) continue;
        if (!record) this.add([{ kind: 'stored-early', node: event.node, via: event.via }]);
        else if (!this.earlyRecords.some(({ statement }) => statement === record.statement))
          this.earlyRecords.push(record);
      }
    }
  }

  private proveServer(passage: Passage, built: Run): void {
    const { route } = this;
    const always = passage.runOf(passage.later).run;
    const walked = new Set<Node>(passage.opening.entered);
    const isBuilding = (node: Node): boolean =>
      built.executes(node) && !walked.has(bodyOf(node)) && !always.executes(node);
    const isInServer = (node: Node): boolean => route.served.has(node) || isBuilding(node);
    this.add([...idFaultsOf(route, isInServer), ...handshakeFaultsOf(passage, built.nodes, isInServer)]);
    if (route.hasSessions) this.add(keptStateFaultsOf(passage, built, always));
    if (route.hasSessions && !route.isTransportShared)
      this.add(stateFaultsOf(route.facts, route.handlers, built, { run: always, writes: passage.writesOfEveryCall }));
  }

  private findSharedServer(requests: Run): void {
    const { route } = this;
    const { facts, handlers, isTransportShared } = route;
    const server = serverConnectedAt(route.entry.connects[0]!);
    const run = isTransportShared ? new RequestRun(facts, ownNodes(server)).run : requests;
    if (!outlivesRequest(route, run))
      return this.add(isTransportShared ? rebuildingFaults(facts, handlers, ownNodes(server)) : []);
    const ways = rebuildsOf(route, server, run).map((rebuild) => {
      const use = useInTheWayOf(route, rebuild);
      const blocked: Fault[] = use ? [{ kind: 'shared-server-used', node: use }] : [];
      return use ? { faults: blocked } : { rebuild, faults: rebuildingFaults(facts, handlers, rebuild.nodes) };
    });
    const best = ways.find(({ faults }) => !faults.length) ?? ways.find(({ rebuild }) => rebuild) ?? ways.at(-1);
    this.rebuild = best?.rebuild;
    this.add(best?.faults ?? [{ kind: 'shared-server', node: server }]);
  }
}

function keepsRecords({ opening, later }: Walks): boolean {
  const writes = [opening, later[0]!].flatMap((walk) => eventsOf(walk, 'write'));
  return writes.some(({ phase, traits }) => phase === 'hook' || traits & (From.Id | From.Session));
}

/** Proofs 2 and 3 for code that has built one server for all requests, and would now build one for each. */
export function rebuildingFaults(facts: Facts, handlers: Handler[], nodes: Node[]): Fault[] {
  const building = new RequestRun(facts, nodes);
  const effects = building.effectsOf(nodes, true).map(({ node, via }): Fault => {
    return { kind: 'effect-in-shared-build', node: changeAround(node), via, liftedBy: ['no-effect'] };
  });
  return [...effects, ...stateFaultsOf(facts, handlers, building.run)];
}

export const verdictsOf = derive((facts): Verdict[] => routesOf(facts).map((route) => new Verdict(route)));

/** The entries that one route chooses between. A client may meet any of them, so they move together. */
export function entriesBeside(facts: Facts, { handles }: Route): HttpEntry[] {
  return routesOf(facts).flatMap((other) =>
    other.handles === handles || other.handles.some((call) => handles.includes(call)) ? other.entry : [],
  );
}

export function verdictOn(facts: Facts, entry: HttpEntry): Verdict | undefined {
  return verdictsOf(facts).find(({ route }) => route.entry === entry);
}

/** Before 1.26 a server or a stateless transport could serve several connections. Left as it is, it fails on SDK 2. */
export function reliesOnOldSdk(facts: Facts, entry: HttpEntry): boolean {
  const verdict = verdictOn(facts, entry);
  if (!verdict || entry.modern) return false;
  const { route, rebuild, faults } = verdict;
  const sharesServer =
    rebuild !== undefined || faults.some(({ kind }) => kind === 'shared-server' || kind === 'shared-server-used');
  if (route.isTransportShared ? route.hasSessions : !sharesServer) return false;
  const version = facts.project.lockedVersion(facts.project.packageOf(entry.site.file), SDK_1);
  return Number(/^1\.(\d+)\./.exec(version ?? '')?.[1]) < 26;
}
