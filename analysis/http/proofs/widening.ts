// Chooses which of a route's tests for the handshake let 2026-07-28 through, by trying the proofs on each choice.
import type { Node } from '../../syntax/nodes.js';
import { causeOf, type Fault, wouldBeLifted } from '../fault.js';
import { FALSE } from '../walk/conditions.js';
import { checkFaultsOf } from './checks.js';
import { envelopeFaultsOf } from './envelope.js';
import { lateWorkFaultsOf } from './late-work.js';
import { eventsOf, succeedsIn } from './outcomes.js';
import type { Passage, Walks, Widening } from './passage.js';
import { effectsOfEachRound, repeatedEffectsOf } from './repeated.js';
import { replacedFaultsOf } from './replaced.js';
import { rewritingFaultsOf } from './response.js';
import type { RouteEffects } from './route-effects.js';
import { skippedEffectsOf } from './skipped.js';

export interface Attempt {
  widening: Widening;
  walks: Walks[];
  faults: Fault[];
  /** Whether a 2026-07-28 request can get to a transport at all. */
  arrives: boolean;
}

/** Starts with every test widened, and leaves out each one that the proofs can do without. */
export function bestWidening(
  passage: Passage,
  effects: RouteEffects,
  hasRounds: boolean,
): { widest: Attempt; best: Attempt } {
  const attempt = (tests: Node[], extendsLists: boolean = false): Attempt => {
    const widening = { tests, extendsLists };
    const walks = passage.compare(widening);
    const arrives = walks.some(getsToTransport);
    const checks = walks.flatMap(checkFaultsOf);
    const shut: Fault[] = arrives || checks.length ? [] : [{ kind: 'no-way-through', node: passage.route.entry.site }];
    const others = walks.flatMap((each) => [
      ...skippedEffectsOf(effects, each),
      ...replacedFaultsOf(effects, each),
      ...each.modern.flatMap(envelopeFaultsOf),
      ...each.modern.flatMap(rewritingFaultsOf),
      ...repeatedEffectsOf(effects, each, hasRounds),
      ...lateWorkFaultsOf(each.modern[0]!),
      ...(hasRounds ? effectsOfEachRound(effects, each) : []),
    ]);
    return { widening, walks, arrives, faults: [...shut, ...checks, ...others] };
  };
  const widest = attempt(passage.tests);
  let best = widest;
  for (const test of passage.tests) {
    const other = attempt(best.widening.tests.filter((each) => each !== test));
    if (other.arrives && (!best.arrives || weightOf(other) <= weightOf(best))) best = other;
  }
  const refusesDiscovery = ({ faults }: Attempt): boolean => faults.some(({ kind }) => kind === 'method-list');
  const extended = refusesDiscovery(best) && !passage.route.entry.modern && attempt(best.widening.tests, true);
  return { widest, best: extended && !refusesDiscovery(extended) ? extended : best };
}

function getsToTransport(walks: Walks): boolean {
  const [call] = walks.modern;
  return eventsOf(call!, 'arrival').some(({ when }) => call!.conditions.and(when, succeedsIn(walks, 0)) !== FALSE);
}

/** Of two choices with as many causes, the one that assumptions can lift is the better. */
function weightOf({ faults }: Attempt): number {
  const open = faults.filter((fault) => !wouldBeLifted(fault));
  return new Set(open.map(causeOf)).size + (open.some(({ liftedBy }) => !liftedBy?.length) ? 0.5 : 0);
}
