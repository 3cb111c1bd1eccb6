// Decides whether an entry's route can serve 2026-07-28: its shape has to fit, and the five proofs have to hold.
import { askingHandlersOf } from '../asks/asking-handlers.js';
import { SDK_1 } from '../catalog/sdk-exports.js';
import { changeAround } from '../effects/mutation.js';
import { derive, type Facts } from '../flow/facts.js';
import { serverConnectedAt } from '../server/connections.js';
import type { Handler } from '../server/handlers.js';
import type { Node } from '../syntax/nodes.js';
import { bodyOf, isFunction, ownNodes, statementOf } from '../syntax/tree.js';
import { type EarlyRecord, earlyRecordFor, earlyWritesIn } from './early-records.js';
import type { HttpEntry } from './entries.js';
import { type Fault, isLifted, wouldBeLifted } from './fault.js';
import { bodyTestedAt, isWidened } from './handshake-tests.js';
import { checkFaultsOf, checksOpening, eventsOf, passesIn } from './proofs/checks.js';
import { RouteEffects } from './proofs/effects.js';
import { Passage, type Walks } from './proofs/passage.js';
import { RequestRun } from './proofs/repeated.js';
import { idFaultsOf } from './proofs/session-id.js';
import { ServerState } from './proofs/state.js';
import { type Route, routesOf } from './route.js';
import { notificationFaultsOf, outlivesRequest, unseenMiddlewareOf, wiringFaultOf } from './shape.js';
import { type Rebuild, rebuildOf } from './shared-server.js';
import { FALSE, TooComplex } from './walk/conditions.js';
import { From } from './walk/terms.js';
import type { Visit } from './walk/visit.js';
import { Walk } from './walk/walk.js';

export class Verdict {
  /** With none, the route is safe. One that an assumption would lift is unproven, and any other is unsafe. */
  readonly faults: Fault[] = [];
  /** Whether a proof holds only by the maintainer's word. */
  restsOnAssumption = false;
  /** Missing where the route could not be followed. */
  passage: Passage | undefined;
  /** The tests for the handshake that have to let 2026-07-28 through. */
  widened: Node[] = [];
  /** Whether all would be well if every request were taken for an opening one. */
  canAlwaysOpen = false;
  /** Whether older clients pass a check once, that they would have to pass with every request if they had no session. */
  checksOpening = false;
  /** Whether the route keeps more for a session than its transport. */
  keepsRecords = false;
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

  /** One cause is one fault. */
  private add(faults: Fault[]): void {
    for (const fault of faults) {
      if (isLifted(this.route.facts, fault)) this.restsOnAssumption = true;
      else if (
        !this.faults.some(
          (other) => causeOf(other) === causeOf(fault) && (!other.liftedBy?.length || fault.liftedBy?.length),
        )
      ) {
        const weaker = this.faults.findIndex((other) => causeOf(other) === causeOf(fault));
        this.faults.splice(weaker < 0 ? this.faults.length : weaker, 1, fault);
      }
    }
  }

  private prove(isToBeRewritten: boolean): void {
    const { route } = this;
    const { facts } = route;
    const passage = (this.passage = new Passage(route));
    const { opening, later } = passage;
    const isTested = (test: Node): boolean => [opening, ...later].some((visit) => visit.reaches(test));
    const tests = route.entry.modern
      ? []
      : [...route.handshakeTests].filter((test) => isTested(test) && bodyTestedAt(test));
    const runOf = (...visits: Visit[]): RequestRun => {
      const entered = new Set<Node>(visits.flatMap((visit) => visit.entered));
      const nodes = [...new Set(visits.flatMap((visit) => visit.nodes))];
      return new RequestRun(
        facts,
        nodes,
        ({ target }) => !entered.has(target) && !(isFunction(target) && route.isMounted(target)),
        route.stores,
      );
    };
    const hasRounds = askingHandlersOf(facts).some(
      ({ handler, obstacle }) => route.servesAny(handler.servers) && (route.hasSessions || !obstacle),
    );
    const requests = runOf(opening, ...later, ...later.map(({ visitor }) => passage.modern(tests, visitor.method)));
    const effects = new RouteEffects(route, requests, hasRounds);
    this.widen(tests, (widened) => {
      const all = passage.compare(widened);
      const checks = all.flatMap(checkFaultsOf);
      const isShut = !all.some((walks) => arrives(walks));
      const shut: Fault[] = isShut && !checks.length ? [{ kind: 'no-way-through', node: route.entry.site }] : [];
      return { all, isShut, faults: [...shut, ...checks, ...all.flatMap((walks) => effects.faultsOf(walks))] };
    });
    this.add(unseenMiddlewareOf(route));

    const built = runOf(opening).run;
    if (route.hasSessions) {
      const always = runOf(...later).run;
      const isInServer = (node: Node): boolean =>
        route.served.has(node) ||
        (built.executes(node) && !opening.entered.includes(bodyOf(node) as never) && !always.executes(node));
      this.add(idFaultsOf(route, isInServer));
      if (!route.isTransportShared)
        this.add(new ServerState(facts, route.handlers, built, (node) => always.executes(node)).faults);
    }
    if (!isToBeRewritten) return;
    const server = serverConnectedAt(route.entry.connects[0]!);
    const run = route.isTransportShared ? new RequestRun(facts, ownNodes(server)).run : requests.run;
    if (outlivesRequest(route, run)) {
      const rebuild = rebuildOf(route, server, run);
      if ('node' in rebuild) this.add([rebuild]);
      else this.add(rebuildingFaults(facts, route.handlers, (this.rebuild = rebuild).nodes));
    } else if (route.isTransportShared) this.add(rebuildingFaults(facts, route.handlers, ownNodes(server)));
    this.add(notificationFaultsOf(route, built, this.rebuild !== undefined));
  }

  /** Starts with every test widened, and leaves out each one that the proofs can do without. */
  private widen(tests: Node[], judge: (widened: Node[]) => { all: Walks[]; isShut: boolean; faults: Fault[] }): void {
    const weightOf = ({ isShut, faults }: ReturnType<typeof judge>): number => {
      const open = faults.filter((fault) => !wouldBeLifted(fault));
      return (
        (isShut ? 1000 : 0) +
        new Set(open.map(causeOf)).size +
        (open.some(({ liftedBy }) => !liftedBy?.length) ? 0.5 : 0)
      );
    };
    this.widened = tests.filter((test) => !isWidened(this.route.facts, test));
    let best = judge(this.widened);
    this.canAlwaysOpen = !best.faults.length;
    this.keepsRecords = best.all.some(({ opening, later }) => [opening, later[0]!].some(keepsRecords));
    this.checksOpening = best.all.some(checksOpening);
    for (const test of tests) {
      const fewer = this.widened.filter((each) => each !== test);
      const other = judge(fewer);
      if (!other.isShut && weightOf(other) <= weightOf(best)) [best, this.widened] = [other, fewer];
    }
    this.add(best.faults);
    for (const walk of this.route.entry.modern ? [] : best.all.map(({ modern }) => modern[0]!)) {
      for (const event of earlyWritesIn(walk)) {
        const record = earlyRecordFor(walk, event);
        if (!record) this.add([{ kind: 'stored-early', node: event.node, via: event.via }]);
        else if (!this.earlyRecords.some(({ statement }) => statement === record.statement))
          this.earlyRecords.push(record);
      }
    }
  }
}

function keepsRecords(walk: Walk): boolean {
  return eventsOf(walk, 'write').some(({ phase, traits }) => phase === 'hook' || traits & (From.Id | From.Session));
}

function arrives(walks: Walks): boolean {
  const { opening, later, modern } = walks;
  const passes = [opening, later[0]!, modern[0]!].map((walk) => passesIn(walk, walks));
  return eventsOf(modern[0]!, 'arrival').some(({ when }) => opening.conditions.and(when, ...passes) !== FALSE);
}

function causeOf({ node, assumeAt, liftedBy }: Fault): Node {
  return assumeAt && liftedBy?.length && isFunction(assumeAt) ? assumeAt : statementOf(node);
}

/** Proofs 2 and 3 for code that has built one server for all requests, and would now build one for each. */
export function rebuildingFaults(facts: Facts, handlers: Handler[], nodes: Node[]): Fault[] {
  const building = new RequestRun(facts, nodes);
  const effects = building.effectsOf(nodes, true).map(({ node, via }): Fault => {
    return { kind: 'effect-in-shared-build', node: changeAround(node), via, liftedBy: ['no-effect'] };
  });
  return [...effects, ...new ServerState(facts, handlers, building.run).faults];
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
