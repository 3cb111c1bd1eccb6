import { sameJson, type JsonObject } from '../json.js';
import { isForUser } from './answers.js';
import { CALLERS, LISTS, type Baseline, type Observations, type Visit } from './baseline.js';
import { CALLER_LABELS } from './callers.js';
import { callLabels } from './scenario.js';
import { STILL_WAITING } from './session.js';

/** What makes a baseline weaker than its user may think. */
export function weaknessesOf({ scenario, surface, calls, visits = {} }: Baseline): string[] {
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
  const silences = calls.flatMap((call, index) => silenceWeaknesses(call, labels[index]));
  const gaps = CALLERS.flatMap((caller) => visitWeaknesses(visits[caller], CALLER_LABELS[caller], labels));
  return [...failedLists, ...failedCalls, ...silences, ...gaps];
}

function silenceWeaknesses({ accepts, declines, 'never-answers': silent }: Observations, label = ''): string[] {
  if (!silent) return [];
  if (silent.waited === undefined) {
    return silent.questions.some(isForUser) ? [`No question of ${label} contains its "leaveOpen" text.`] : [];
  }
  if (silent.error?.message === STILL_WAITING) {
    return [`${label} was ${STILL_WAITING} after ${silent.waited} s. Raise --patience to record what follows.`];
  }
  const goesAhead =
    silent.result && sameJson(silent.result, accepts.result) && !sameJson(silent.result, declines.result);
  if (!goesAhead) return [];
  return [`${label} goes ahead when nobody answers. A migrated server does not, and verify will show that.`];
}

function visitWeaknesses(visit: Visit | undefined, caller: string, labels: string[]): string[] {
  if (!visit || 'refusal' in visit) return [];
  if ('skipped' in visit) return [`The checks for "${caller}" are left out: ${visit.skipped}`];
  const untried = labels.filter((_, index) => visit.calls[index] === null);
  if (untried.length === 0) return [];
  return [
    `Not called without credentials, where the server may act on a default account: ${untried.join(', ')}. ` +
      'If that is safe, give the call "withoutCredentials": true.',
  ];
}

function textOf(result: JsonObject = {}): string {
  const blocks: JsonObject[] = Array.isArray(result.content) ? result.content : [];
  return blocks
    .map(({ text = '' }) => text)
    .join(' ')
    .replace(/\s+/g, ' ');
}
