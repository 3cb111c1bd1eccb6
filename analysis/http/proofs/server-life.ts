// The two parts of a server's life: the run that builds it, and those that serve its requests.
import { Changes } from '../../effects/changes.js';
import { originOfOwner, type Place, Run } from '../../effects/state.js';
import { originOf } from '../../flow/contents.js';
import type { Facts } from '../../flow/facts.js';
import { nodesReachedFrom } from '../../flow/reach.js';
import { GLOBAL, isExternal, type Value } from '../../flow/values.js';
import type { Handler } from '../../server/handlers.js';
import type { Node } from '../../syntax/nodes.js';

/** The part of a build that ran for every request before, too. */
export interface EveryRequest {
  run: Run;
  /** Its writes that no request which gets through leaves out. */
  writes: Node[];
}

export class ServerLife {
  readonly always: Run | undefined;
  readonly changedEachTime: Changes;
  /** What handlers run, and the timers that the build has set. */
  readonly served: Run;
  /** What memos put in the server, which then lives as long as the rest. */
  readonly memoised = new Set<Node | undefined>();

  constructor(
    readonly facts: Facts,
    readonly handlers: Handler[],
    readonly built: Run,
    { run, writes }: Partial<EveryRequest> = {},
  ) {
    this.always = run;
    this.changedEachTime = new Changes(facts).add(writes ?? []);
    const timers = built.nodes
      .flatMap((node) => facts.flow.edgesFrom(node))
      .flatMap(({ via, target }) => (via && isExternal(via, GLOBAL, /^set(Timeout|Interval)$/) ? target : []));
    // The migration runs a `logging/setLevel` handler again for each request that names a level.
    const bodies = handlers.filter(({ method }) => method !== 'logging/setLevel').flatMap((each) => each.bodies);
    // What a project has put in the place of `registerTool` runs while the server is built.
    const patches = new Set(
      handlers
        .flatMap(({ site }) => facts.flow.edgesFrom(site))
        .flatMap(({ how, target }) => (how === 'call' ? target : [])),
    );
    const entries = [...bodies.filter((body) => !patches.has(body)), ...timers];
    this.served = new Run(facts, nodesReachedFrom(facts, entries), entries);
  }

  /** Whether a variable or an object may be one that lives as long as the server. */
  belongsToServer(owner: Place['owner']): boolean {
    const origin = originOfOwner(owner);
    return this.memoised.has(origin) || (this.built.executes(origin) && !this.served.owns(owner));
  }

  /** The same, where handlers make none of its kind. */
  madeOnlyOnce(value: Value): boolean {
    return this.belongsToServer(value) && !this.served.executes(originOf(value));
  }
}
