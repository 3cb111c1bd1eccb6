import { UserError } from '../../analysis/project/user-error.js';
import { sameJson } from '../json.js';
import type { Target } from '../server/target.js';
import { isForUser, USER_LABELS, type User } from './answers.js';
import {
  BASELINE_FORMAT,
  BASELINE_VERSION,
  type Baseline,
  type Observation,
  type Observations,
  type Surface,
} from './baseline.js';
import { recordVisits } from './callers.js';
import { conceal, concealSurface, EraNotServed, orNoAnswer, withSession, type Run } from './run.js';
import { callLabels, EMPTY_SCENARIO, resolveScenario, type Scenario } from './scenario.js';
import { NoAnswer, type Session } from './session.js';
import { readSurface } from './surface.js';

export interface RecordOptions {
  reset?: string;
  /** For how many seconds the user who never answers leaves a question open. Without it there is no such user. */
  patience?: number;
  /** Called once the input is accepted, before the first call is made. */
  beforeCalls?: () => void;
}

interface Pass {
  revision: string;
  surface: Surface;
  observations: Observation[];
  visits?: Baseline['visits'];
}

/** Runs the scenario under a legacy client, once for each user. */
export async function record(
  target: Target,
  scenario: Scenario,
  { reset, patience, beforeCalls }: RecordOptions = {},
): Promise<Baseline> {
  const run = { target, scenario: resolveScenario(scenario, target.secrets), reset };
  if (scenario.calls.length > 0) beforeCalls?.();
  const accepts = await recordPass(run, 'accepts', { withVisits: true });
  const declines = scenario.calls.length > 0 ? await recordPass(run, 'declines') : accepts;
  const unasked = await recordPass(run, 'cannot-be-asked');
  const asksUser = accepts.observations.some(({ questions }) => questions.some(isForUser));
  const silent = asksUser && patience ? await recordPass(run, 'never-answers', { patience }) : undefined;
  const passes = Object.entries({ accepts, declines, 'cannot-be-asked': unasked, 'never-answers': silent });
  const observationsOf = (index: number): Observations =>
    Object.fromEntries(passes.map(([user, pass]) => [user, pass?.observations[index]])) as Observations;
  return {
    format: BASELINE_FORMAT,
    version: BASELINE_VERSION,
    revision: accepts.revision,
    usedReset: Boolean(reset),
    usedSecondHeader: Boolean(target.secondEndpoint),
    patience: silent && patience,
    scenario: target.secrets.redact(scenario),
    surface: accepts.surface,
    surfaceWithoutAsks: sameJson(accepts.surface, unasked.surface) ? undefined : unasked.surface,
    calls: scenario.calls.map((_, index) => observationsOf(index)),
    visits: accepts.visits,
  };
}

/** The lists alone. Nothing is called. */
export async function recordSurface(target: Target): Promise<Surface> {
  return (await recordPass({ target, scenario: EMPTY_SCENARIO }, 'accepts')).surface;
}

async function recordPass(run: Run, user: User, { patience = 0, withVisits = false } = {}): Promise<Pass> {
  const { secrets } = run.target;
  const answered = async <T>(what: string, work: Promise<T>): Promise<T> => {
    const value = await orNoAnswer(work);
    if (!(value instanceof NoAnswer)) return value;
    throw new UserError(`Nothing was recorded, because ${secrets.excerpt(what)} got no answer: ${value.message}`);
  };
  const observeAll = async (session: Session): Promise<Pass> => {
    const surface = concealSurface(await answered('a list request', readSurface(session)), run);
    if (user === 'accepts' && !Array.isArray(surface.tools)) {
      throw new UserError(`Nothing was recorded, because tools/list failed: ${secrets.excerpt(surface.tools.message)}`);
    }
    const labels = callLabels(run.scenario.calls);
    const observations: Observation[] = [];
    for (const [index, call] of run.scenario.calls.entries()) {
      const what = `${labels[index]} (${USER_LABELS[user]})`;
      observations.push(conceal(await answered(what, session.observe(call, patience)), run));
    }
    const visits = withVisits ? await recordVisits(run, surface) : undefined;
    return { revision: session.client.getNegotiatedProtocolVersion() ?? '', surface, observations, visits };
  };
  try {
    return await withSession(run, 'legacy', user, observeAll);
  } catch (error) {
    if (!(error instanceof EraNotServed)) throw error;
    throw new UserError(`"record" needs the server as it was before migrating, but ${error.message}.`);
  }
}
