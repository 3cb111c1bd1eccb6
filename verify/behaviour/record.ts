import { UserError } from '../../analysis/project/user-error.js';
import { sameJson, type JsonObject } from '../json.js';
import type { Target } from '../server/target.js';

import { USERS, type User } from './answers.js';
import { BASELINE_FORMAT, BASELINE_VERSION, LISTS, type Baseline, type Observation, type Surface } from './baseline.js';
import { conceal, concealSurface, EraNotServed, orNoAnswer, withSession, type Run } from './run.js';
import { callLabels, EMPTY_SCENARIO, resolveScenario, type Scenario } from './scenario.js';
import { NoAnswer, type Session } from './session.js';
import { readSurface } from './surface.js';

export interface RecordOptions {
  reset?: string;
  /** Called once the input is accepted, before the first call is made. */
  beforeCalls?: () => void;
}

interface Pass {
  revision: string;
  surface: Surface;
  observations: Observation[];
}

/** Runs the scenario under a legacy client, once for each user. */
export async function record(
  target: Target,
  scenario: Scenario,
  { reset, beforeCalls }: RecordOptions = {},
): Promise<Baseline> {
  const run = { target, scenario: resolveScenario(scenario, target.secrets), reset };
  if (scenario.calls.length > 0) beforeCalls?.();
  const accepts = await recordPass(run, 'accepts');
  const declines = scenario.calls.length > 0 ? await recordPass(run, 'declines') : accepts;
  const unasked = await recordPass(run, 'cannot-be-asked');
  const passes = { accepts, declines, 'cannot-be-asked': unasked };
  const observationsOf = (index: number): Record<User, Observation> =>
    Object.fromEntries(USERS.map((user) => [user, passes[user].observations[index]])) as Record<User, Observation>;
  return {
    format: BASELINE_FORMAT,
    version: BASELINE_VERSION,
    revision: accepts.revision,
    usedReset: Boolean(reset),
    scenario: target.secrets.redact(scenario),
    surface: accepts.surface,
    surfaceWithoutAsks: sameJson(accepts.surface, unasked.surface) ? undefined : unasked.surface,
    calls: scenario.calls.map((_, index) => observationsOf(index)),
  };
}

/** The lists alone. Nothing is called. */
export async function recordSurface(target: Target): Promise<Surface> {
  return (await recordPass({ target, scenario: EMPTY_SCENARIO }, 'accepts')).surface;
}

async function recordPass(run: Run, user: User): Promise<Pass> {
  const { secrets } = run.target;
  const answered = async <T>(what: string, work: Promise<T>): Promise<T> => {
    const value = await orNoAnswer(work);
    if (!(value instanceof NoAnswer)) return value;
    throw new UserError(`Nothing was recorded, because ${secrets.excerpt(what)} got no answer: ${value.message}`);
  };
  const observeAll = async (session: Session): Promise<Pass> => {
    const surface = concealSurface(await answered('a list request', readSurface(session)), run);
    const labels = callLabels(run.scenario.calls);
    const observations: Observation[] = [];
    for (const [index, call] of run.scenario.calls.entries()) {
      observations.push(conceal(await answered(`${labels[index]} (${user})`, session.observe(call)), run));
    }
    return { revision: session.client.getNegotiatedProtocolVersion() ?? '', surface, observations };
  };
  try {
    return await withSession(run, 'legacy', user, observeAll);
  } catch (error) {
    if (!(error instanceof EraNotServed)) throw error;
    throw new UserError(`"record" needs the server as it was before migrating, but ${error.message}.`);
  }
}

/** What makes a baseline weaker than its user may think. */
export function weaknessesOf({ scenario, surface, calls }: Baseline): string[] {
  const failedLists = LISTS.flatMap((name) => {
    const list = surface[name];
    return Array.isArray(list) ? [] : [`The list of ${name} failed, so only its error is recorded: ${list.message}`];
  });
  const listed = Array.isArray(surface.tools) ? surface.tools.map(({ name }) => name) : [];
  const labels = callLabels(scenario.calls);
  const failedCalls = calls.flatMap(({ accepts }, index) => {
    if (!accepts.error && !accepts.result.isError) return [];
    const reason = accepts.error?.message ?? textOf(accepts.result);
    const tool = scenario.calls[index]?.tool;
    if (tool && !listed.includes(tool)) return [`The server lists no tool named ${tool}.`];
    return [`${labels[index]} fails even for the user who accepts: ${reason}`];
  });
  return [...failedLists, ...failedCalls];
}

function textOf(result: JsonObject = {}): string {
  const blocks: JsonObject[] = Array.isArray(result.content) ? result.content : [];
  return blocks
    .map(({ text = '' }) => text)
    .join(' ')
    .replace(/\s+/g, ' ');
}
