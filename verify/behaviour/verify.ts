import { UserError } from '../../analysis/project/user-error.js';
import { compareCalls, compareLists, compareServers, note, type Difference } from '../compare/differences.js';
import { sameJson } from '../json.js';
import type { Era } from '../revisions.js';
import { REDACTED } from '../secrets.js';
import type { Target } from '../server/target.js';
import { USER_LABELS, USERS, type User } from './answers.js';
import {
  CALLERS,
  LISTS,
  type Baseline,
  type Observation,
  type Observations,
  type Surface,
  type Visit,
} from './baseline.js';
import { CALLER_LABELS, checkVisit, endpointOf } from './callers.js';
import { applyMasks, maskSurface, type Mask } from './masks.js';
import type { RecordOptions } from './record.js';
import { startRestarting, tryAlteredState } from './rounds.js';
import { conceal, concealSurface, EraNotServed, orNoAnswer, withSession, type Run } from './run.js';
import { callLabels, resolveScenario, type Call, type Scenario } from './scenario.js';
import { NoAnswer, type Session } from './session.js';
import { readSurface } from './surface.js';

export interface Check {
  name: string;
  era: Era;
  passed: boolean;
  /** What to show for a check that passed, such as "same". */
  verdict: string;
  differences: Difference[];
}

export interface VerifyReport {
  target: string;
  passed: boolean;
  /** How many of the scenario's calls were made in each pass. */
  calls: number;
  checks: Check[];
  /** What could not be checked, because the baseline lacks it. */
  notes: string[];
}

export interface VerifyOptions extends Omit<RecordOptions, 'patience'> {
  /** `false` leaves out the user who never answers. */
  wait?: boolean;
  /** Stands in for the baseline's own copy, to add masks or to supply the credentials that the copy lacks. */
  scenario?: Scenario;
  restart?: boolean;
}

interface RecordedCall {
  call: Call;
  label: string;
  recorded: Observations;
  /** Whether it took more than one round under the modern client. */
  takesRounds?: boolean;
}

interface Verification extends Run {
  surfaces: Partial<Record<User, Surface>>;
  calls: RecordedCall[];
  visits: Baseline['visits'];
  /** In seconds, or 0 if there is no user who never answers. */
  patience: number;
  checks: Check[];
}

/** A modern client cannot see the server give up on a question, so it waits this much longer than the original took. */
const GIVING_UP_MARGIN_SECONDS = 2;

/** Repeats what the baseline records, under a legacy client and under one pinned to the modern revision. */
export async function verify(target: Target, baseline: Baseline, options: VerifyOptions = {}): Promise<VerifyReport> {
  const run = prepare(target, baseline, options);
  if (run.calls.length > 0) options.beforeCalls?.();
  for (const era of ['legacy', 'modern'] as const) {
    const connection = addCheck(run, 'connection', era, [], 'ok');
    try {
      for (const user of USERS) await comparePass(run, era, user);
      if (era === 'modern') await checkRounds(run, options.restart ?? false);
    } catch (error) {
      if (!(error instanceof EraNotServed)) throw error;
      Object.assign(connection, { passed: false, verdict: 'failed', differences: note(error.message) });
    }
  }
  // Rows about one call belong together.
  const rank = ({ name }: Check): number => run.calls.findIndex(({ label }) => name.startsWith(`${label}, `));
  const checks = run.checks.toSorted((a, b) => rank(a) - rank(b));
  const passed = checks.every((check) => check.passed);
  return { target: target.label, passed, calls: run.calls.length, checks, notes: notesOn(baseline) };
}

function notesOn({ version }: Baseline): string[] {
  if (version > 1) return [];
  return ['This baseline has no user who never answers and no other HTTP callers. To check those, record it again.'];
}

function prepare(
  target: Target,
  baseline: Baseline,
  { scenario: given, reset, restart, wait = true }: VerifyOptions,
): Verification {
  if (restart && !target.launch) {
    throw new UserError('--restart has to start the server. Give its command too: verify URL --restart -- COMMAND.');
  }
  if (baseline.usedReset && !reset)
    throw new UserError('The baseline was recorded with --reset. Pass the same --reset command.');
  if (baseline.visits && target.endpoint && Boolean(baseline.usedSecondHeader) !== Boolean(target.secondEndpoint)) {
    const how = baseline.usedSecondHeader ? 'with' : 'without';
    throw new UserError(`The baseline was recorded ${how} --second-header. Verify ${how} it too.`);
  }
  if (!given && JSON.stringify(baseline.scenario).includes(REDACTED)) {
    throw new UserError(
      'The scenario holds credentials, which the baseline leaves out. Pass it again with --scenario.',
    );
  }
  const { secrets } = target;
  const resolved = resolveScenario(given ?? baseline.scenario, secrets);
  const steps = ({ calls, roots }: Scenario): unknown => secrets.redact({ calls, roots });
  if (given && !sameJson(steps(given), steps(baseline.scenario))) {
    throw new UserError('The calls in --scenario are not those that were recorded. Only its masks may change.');
  }

  // The recorded side already has the recorded masks. Later ones go on top, on both sides.
  const isNew = (mask: Mask): boolean => !baseline.scenario.mask.some((old) => sameJson(old, mask));
  const added = resolved.mask.filter(isNew);
  const update = <T>(recorded: T): T => applyMasks(secrets.redact(recorded), added);
  const updateSurface = (recorded: Surface): Surface => maskSurface(secrets.redact(recorded), added);
  const labels = callLabels(secrets.redact(baseline.scenario.calls));
  const calls = resolved.calls.map((call, index) => {
    const recorded = Object.fromEntries(USERS.map((user) => [user, update(baseline.calls[index]?.[user])]));
    return { call, label: labels[index] ?? '', recorded: recorded as Observations };
  });
  const updateVisit = (visit: Visit): Visit =>
    'surface' in visit ? { surface: updateSurface(visit.surface), calls: visit.calls.map(update) } : visit;
  const visits = Object.entries(baseline.visits ?? {}).map(([caller, visit]) => [caller, updateVisit(visit)]);
  return {
    target,
    reset,
    scenario: { ...resolved, mask: [...baseline.scenario.mask, ...added] },
    surfaces: {
      accepts: updateSurface(baseline.surface),
      'cannot-be-asked': updateSurface(baseline.surfaceWithoutAsks ?? baseline.surface),
    },
    calls,
    visits: Object.fromEntries(visits),
    patience: wait ? (baseline.patience ?? 0) : 0,
    checks: [],
  };
}

function addCheck(run: Verification, name: string, era: Era, differences: Difference[], verdict = 'same'): Check {
  const passed = differences.length === 0;
  const check = { name, era, passed, verdict: passed ? verdict : 'failed', differences };
  run.checks.push(check);
  return check;
}

function unanswered({ message }: NoAnswer): Difference[] {
  return note(`no answer: ${message}`);
}

async function comparePass(run: Verification, era: Era, user: User): Promise<void> {
  const recordedSurface = run.surfaces[user];
  if (!recordedSurface && run.calls.length === 0) return;
  if (user === 'never-answers' && !run.patience) return;
  await withSession(run, era, user, async (session) => {
    const surface = await orNoAnswer(readSurface(session));
    if (surface instanceof NoAnswer) addCheck(run, `lists, ${USER_LABELS[user]}`, era, unanswered(surface));
    else if (recordedSurface) compareSurfaces(run, recordedSurface, concealSurface(surface, run), session);

    for (const each of run.calls) {
      const {
        call,
        label,
        recorded: { [user]: recorded },
      } = each;
      if (!recorded) continue;
      const asksBefore = session.asks;
      const seen = await orNoAnswer(
        session.observe(call, user === 'never-answers' ? patienceFor(recorded, era, run) : 0),
      );
      if (era === 'modern' && user === 'accepts') each.takesRounds = session.asks > asksBefore;
      const differences = seen instanceof NoAnswer ? unanswered(seen) : compareCalls(recorded, conceal(seen, run), era);
      addCheck(run, `${label}, ${USER_LABELS[user]}`, era, differences);
    }
    if (user === 'accepts') await checkOtherCallers(run, era);
  });
}

function patienceFor({ waited = 0 }: Observation, era: Era, run: Verification): number {
  return era === 'modern' ? waited + GIVING_UP_MARGIN_SECONDS : run.patience;
}

async function checkOtherCallers(run: Verification, era: Era): Promise<void> {
  for (const caller of CALLERS) {
    const [endpoint, recorded] = [endpointOf(caller, run), run.visits?.[caller]];
    if (!run.target.endpoint || !recorded) continue;
    const name = CALLER_LABELS[caller];
    try {
      // With no credentials to leave out, the first client's own endpoint is the one to try.
      for await (const { call, differences, verdict } of checkVisit(
        caller,
        endpoint ?? run.target.endpoint,
        recorded,
        era,
        run,
      )) {
        addCheck(run, `${call === undefined ? 'lists' : run.calls[call]?.label}, ${name}`, era, differences, verdict);
      }
    } catch (error) {
      if (!(error instanceof NoAnswer)) throw error;
      addCheck(run, name, era, unanswered(error));
    }
  }
}

function compareSurfaces(run: Verification, before: Surface, after: Surface, { visitor }: Session): void {
  const { era, user } = visitor;
  const isEmpty = (list: unknown): boolean => Array.isArray(list) && list.length === 0;
  const results = LISTS.filter((name) => !isEmpty(before[name]) || !isEmpty(after[name])).map(
    (name): [string, Difference[]] => [name.replace('Templates', ' templates'), compareLists(name, before, after, era)],
  );
  const toolsRow = results.find(([name]) => name === 'tools');
  // A baseline of version 1 may hold the same failure, which proves nothing about any tool.
  if (user === 'accepts' && !Array.isArray(after.tools) && toolsRow?.[1].length === 0) {
    toolsRow[1] = note(`tools/list fails: ${after.tools.message}`);
  }
  results.unshift(['capabilities and instructions', compareServers(before, after)]);

  for (const [name, differences] of results) {
    if (user === 'accepts') {
      addCheck(run, name, era, differences);
      continue;
    }
    // A client that cannot be asked nearly always sees the same, and then gets no row of its own.
    const usual = run.checks.find((check) => check.name === name && check.era === era);
    const isNews = differences.length > 0 && !sameJson(differences, usual?.differences);
    if (isNews) addCheck(run, `${name}, ${USER_LABELS[user]}`, era, differences);
  }
}

/** Calls that do not ask still run, up to the last that does: later calls may depend on what they did. */
async function checkRounds(run: Verification, restart: boolean): Promise<void> {
  const calls = run.calls.slice(0, run.calls.findLastIndex(({ takesRounds }) => takesRounds) + 1);
  if (calls.length === 0) return;

  await withSession(run, 'modern', 'accepts', async (session) => {
    await orNoAnswer(readSurface(session));
    for (const each of calls) {
      if (each.takesRounds) await checkAlteredState(run, session, each);
      else await orNoAnswer(session.observe(each.call));
    }
  });
  if (!restart) return;

  const observeAcrossRestarts = await startRestarting(run);
  for (const each of calls) {
    const seen = await orNoAnswer(observeAcrossRestarts(each.call));
    if (!each.takesRounds) continue;
    const differences =
      seen instanceof NoAnswer ? unanswered(seen) : compareCalls(each.recorded.accepts, conceal(seen, run), 'modern');
    addCheck(run, `${each.label}, new process each round`, 'modern', differences);
  }
}

async function checkAlteredState(
  run: Verification,
  session: Session,
  { call, label, recorded }: RecordedCall,
): Promise<void> {
  const name = `${label}, altered requestState`;
  const verdict = await orNoAnswer(tryAlteredState(session, call, recorded.accepts, run));
  if (verdict instanceof NoAnswer) addCheck(run, name, 'modern', unanswered(verdict));
  else {
    const summary = 'the server went on with a requestState that was altered; sign or encrypt it, and check it';
    addCheck(run, name, 'modern', verdict === 'accepted' ? note(summary) : [], verdict);
  }
}
