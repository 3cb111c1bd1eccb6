import { structuredPatch } from 'diff';
import { groupBy } from '../../analysis/syntax/source-file.js';
import type { ListName, Observation, Outcome, Surface } from '../behaviour/baseline.js';
import { STILL_WAITING } from '../behaviour/session.js';
import { canonicalJson, isRecord, omit, sameJson, type JsonObject } from '../json.js';
import type { Era } from '../revisions.js';
import {
  comparableFailure,
  comparableOutcome,
  comparableQuestions,
  errorCodeOf,
  mayReplaceCode,
  withoutProtocolMeta,
} from './comparable.js';
import { movedFromZod3, normaliseSchema } from './schema.js';

export interface Difference {
  summary: string;
  /** Lines that start with `-` (recorded), `+` (now) or a space. */
  diff: string[];
}

const ITEMS: Record<ListName, { noun: string; id: string }> = {
  tools: { noun: 'tool', id: 'name' },
  prompts: { noun: 'prompt', id: 'name' },
  resources: { noun: 'resource', id: 'uri' },
  resourceTemplates: { noun: 'resource template', id: 'uriTemplate' },
};
const MAX_EDITS = 2000;

/** A difference that needs no diff. */
export function note(summary: string): Difference[] {
  return [{ summary, diff: [] }];
}

export function compareServers(before: Surface, after: Surface): Difference[] {
  const lost = before.capabilities.filter((name) => !after.capabilities.includes(name));
  return [
    ...lost.flatMap((name) => note(`the capability ${name} is gone`)),
    ...differ('the instructions changed', before.instructions ?? '', after.instructions ?? ''),
  ];
}

/** Items are matched by name, so their order and their split into pages do not count. */
export function compareLists(name: ListName, before: Surface, after: Surface, era: Era): Difference[] {
  const [was, now] = [before[name], after[name]];
  if (!Array.isArray(was) || !Array.isArray(now)) {
    const describe = (list: Surface[ListName]): unknown =>
      Array.isArray(list) ? { listed: list.length } : comparableFailure(list);
    return differ(Array.isArray(now) ? 'the list no longer fails' : 'the list fails', describe(was), describe(now));
  }
  const { noun, id } = ITEMS[name];
  const byId = (items: JsonObject[]): Map<unknown, JsonObject[]> => new Map(groupBy(items, (item) => item[id]));
  const [wasById, nowById] = [byId(was), byId(now)];
  return [...new Set([...wasById.keys(), ...nowById.keys()])].flatMap((key) => {
    const [olds, news] = [wasById.get(key) ?? [], nowById.get(key) ?? []];
    if (news.length === 0) return note(`${noun} ${key} is gone`);
    if (olds.length === 0) return note(`${noun} ${key} is new`);
    if (olds.length !== news.length)
      return differ(`${noun} ${key} is listed a different number of times`, olds.length, news.length);
    return olds.flatMap((old, index) =>
      differ(`${noun} ${key} changed`, ...comparableItems(old, news[index] ?? {}, era)),
    );
  });
}

function comparableItems(before: JsonObject, after: JsonObject, era: Era): [JsonObject, JsonObject] {
  const comparable = (item: JsonObject): JsonObject => {
    // `execution` is about tasks, which the modern era moved to an extension; "forbidden" is its default.
    const hasNoTasks = era === 'modern' || (isRecord(item.execution) && item.execution.taskSupport === 'forbidden');
    const result = withoutProtocolMeta(hasNoTasks ? omit(item, 'execution') : item);
    for (const key of ['inputSchema', 'outputSchema']) {
      result[key] = normaliseSchema(item[key], { acrossZodVersions: movedFromZod3(before[key], after[key]) });
    }
    const promptArguments = Array.isArray(item.arguments) ? item.arguments : [];
    result.arguments =
      promptArguments.length > 0 ? promptArguments.map((each) => ({ required: false, ...each })) : undefined;
    return result;
  };
  return [comparable(before), comparable(after)];
}

export function compareCalls(before: Observation, after: Observation, era: Era): Difference[] {
  if (era === 'modern' && deliversLinksInstead(before, after)) return [];
  if (era === 'modern' && before.waited !== undefined && after.error?.message === STILL_WAITING) {
    // A modern client that never retries sees nothing past its question. What the server did then shows in later calls.
    const asked = before.questions.slice(0, after.questions.length);
    return differ('the questions changed', comparableQuestions(asked), comparableQuestions(after.questions));
  }
  const [was, now] = [before.questions.length, after.questions.length];
  const aboutQuestions =
    now === 0 ? 'it no longer asks' : now === was ? 'the questions changed' : `it asks ${now} times instead of ${was}`;
  return [
    ...differ(aboutQuestions, comparableQuestions(before.questions), comparableQuestions(after.questions)),
    ...differ('the progress changed', before.progress, after.progress),
    ...compareOutcomes(before, after, era),
  ];
}

function compareOutcomes(before: Outcome, after: Outcome, era: Era): Difference[] {
  const changes = differ('the result changed', comparableOutcome(before), comparableOutcome(after));
  const [was, now] = [errorCodeOf(before), errorCodeOf(after)];
  if (changes.length > 0 || was === undefined || now === undefined || mayReplaceCode(after, era)) return changes;
  return differ('the error code changed', was, now);
}

/** The modern era has no URL-elicitation-required error. The call must still fail, and the links reach the user. */
function deliversLinksInstead(before: Observation, after: Observation): boolean {
  const links = before.error?.links ?? [];
  if (links.length === 0 || !(after.error ?? after.result.isError)) return false;
  const shown = JSON.stringify([after.questions, after.error, after.result]);
  const otherQuestions = ({ questions }: Observation): unknown =>
    comparableQuestions(questions.filter(({ params }) => !links.includes(String(params?.url))));
  return links.every((link) => shown.includes(link)) && sameJson(otherQuestions(before), otherQuestions(after));
}

function differ(summary: string, before: unknown, after: unknown): Difference[] {
  if (sameJson(before, after)) return [];
  const [was, now] = [linesOf(before), linesOf(after)];
  const patch = structuredPatch('', '', was, now, '', '', { context: 3, maxEditLength: MAX_EDITS });
  const diff = patch?.hunks.flatMap(({ lines }, index) => (index > 0 ? [' …', ...lines] : lines));
  return [{ summary, diff: diff ?? [' (too many changes to show)'] }];
}

/** Text of several lines is broken after each `\n`, so that the diff points at the line that changed. */
function linesOf(value: unknown): string {
  const breakText = (line: string): string =>
    line.replace(/\\./g, (escape) => (escape === '\\n' ? `\\n\n${/^ */.exec(line)?.[0]}  ` : escape));
  return `${canonicalJson(value, 2).split('\n').map(breakText).join('\n')}\n`;
}
