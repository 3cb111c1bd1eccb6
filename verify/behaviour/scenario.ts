import { UserError } from '../../analysis/project/user-error.js';
import { isRecord, isStringList, mapLeaves, readJsonFile, unknownKeyOf, type JsonObject } from '../json.js';
import type { Secrets } from '../secrets.js';
import { readVariable } from '../server/target.js';
import { printable } from '../text.js';
import type { Mask } from './masks.js';

export interface Answer {
  /** Text that the question must contain. Without it, the answer fits every question. */
  when?: string;
  action?: 'accept' | 'decline' | 'cancel';
  content?: JsonObject;
  /** The model's reply to a sampling request. */
  text?: string;
}

/** Exactly one of `tool`, `prompt` and `resource` is set. */
export interface Call {
  tool?: string;
  prompt?: string;
  resource?: string;
  arguments?: JsonObject;
  answers?: Answer[];
  /** Text of the question that the user who never answers leaves open. Others are accepted. Without it, the first. */
  leaveOpen?: string;
  /** Whether a client with no credentials makes the call too. By default it does where that is likely to be harmless. */
  withoutCredentials?: boolean;
}

export interface Scenario {
  calls: Call[];
  mask: Mask[];
  /** URIs or paths. */
  roots: string[];
}

export const EMPTY_SCENARIO: Scenario = { calls: [], mask: [], roots: [] };

const KINDS = ['tool', 'prompt', 'resource'] as const;

type Fail = (where: string, problem: string) => never;

export function readScenario(file: string): Scenario {
  return parseScenario(readJsonFile(file, 'scenario'), file);
}

/** Unknown properties are refused: a misspelt `arguments` would otherwise call a tool without them. */
export function parseScenario(value: unknown, file: string): Scenario {
  const fail: Fail = (where, problem) => {
    throw new UserError(printable(`${file}: ${where} ${problem}.`));
  };
  const {
    calls,
    mask = [],
    roots = [],
  } = objectWith(['calls', 'mask', 'roots', '$schema'], value, 'the scenario', fail);
  if (!Array.isArray(calls)) fail('"calls"', 'must be a list');
  if (!Array.isArray(mask)) fail('"mask"', 'must be a list');
  if (!isStringList(roots)) fail('"roots"', 'must be a list of paths or file:// URIs');
  return {
    calls: calls.map((call, index) => parseCall(call, `calls[${index}]`, fail)),
    mask: mask.map((each, index) => parseMask(each, `mask[${index}]`, fail)),
    roots,
  };
}

function objectWith(keys: string[], value: unknown, where: string, fail: Fail): JsonObject {
  if (!isRecord(value)) fail(where, 'must be an object');
  const unknown = unknownKeyOf(value, keys);
  if (unknown !== undefined) fail(where, `has an unknown property "${unknown}"; it may have ${keys.join(', ')}`);
  return value;
}

function parseCall(value: unknown, where: string, fail: Fail): Call {
  const call = objectWith([...KINDS, 'arguments', 'answers', 'leaveOpen', 'withoutCredentials'], value, where, fail);
  const [name, ...others] = KINDS.filter((kind) => kind in call).map((kind) => call[kind]);
  if (!name || typeof name !== 'string' || others.length > 0)
    fail(where, 'must name one "tool", "prompt" or "resource"');
  if ('arguments' in call && !isRecord(call.arguments)) fail(`${where}.arguments`, 'must be an object');
  if ('arguments' in call && call.resource) fail(where, 'reads a resource, which takes no arguments');
  const { answers = [], leaveOpen = '', withoutCredentials = false } = call;
  if (typeof leaveOpen !== 'string') fail(`${where}.leaveOpen`, 'must be a string');
  if (typeof withoutCredentials !== 'boolean') fail(`${where}.withoutCredentials`, 'must be true or false');
  if (!Array.isArray(answers)) fail(`${where}.answers`, 'must be a list such as [{ "content": { "confirm": true } }]');
  answers.forEach((answer, index) => checkAnswer(answer, `${where}.answers[${index}]`, fail));
  return call;
}

function checkAnswer(value: unknown, where: string, fail: Fail): void {
  const {
    when = '',
    action = 'accept',
    content = {},
    text = '',
  } = objectWith(['when', 'action', 'content', 'text'], value, where, fail);
  if (typeof when !== 'string') fail(`${where}.when`, 'must be a string');
  if (typeof text !== 'string') fail(`${where}.text`, 'must be a string');
  if (!['accept', 'decline', 'cancel'].includes(action as string))
    fail(`${where}.action`, 'must be accept, decline or cancel');
  const fitsForm = (field: unknown): boolean => typeof field !== 'object' || isStringList(field);
  if (!isRecord(content) || !Object.values(content).every(fitsForm)) {
    fail(`${where}.content`, 'must be an object of strings, numbers, booleans and lists of strings');
  }
}

function parseMask(value: unknown, where: string, fail: Fail): Mask {
  if (value === 'uuid' || value === 'timestamp') return value;
  const { key, pattern } = isRecord(value) && Object.keys(value).length === 1 ? value : ({} as JsonObject);
  if (key && typeof key === 'string') return { key };
  if (!pattern || typeof pattern !== 'string')
    fail(where, 'must be "uuid", "timestamp", { "key": … } or { "pattern": … }');
  try {
    new RegExp(pattern);
  } catch {
    fail(`${where}.pattern`, 'is not a valid regular expression');
  }
  return { pattern };
}

/** Fills in `${env:NAME}`, and tells `secrets` of the credentials among the arguments and answers. */
export function resolveScenario(scenario: Scenario, secrets: Secrets): Scenario {
  const resolve = (leaf: unknown, key: string): unknown => {
    const fill = (_: string, name: string): string => readVariable(name, secrets);
    const value = typeof leaf === 'string' ? leaf.replace(/\$\{env:(\w+)\}/g, fill) : leaf;
    secrets.addField(key, String(value));
    return value;
  };
  return { ...scenario, calls: mapLeaves(scenario.calls, resolve), roots: mapLeaves(scenario.roots, resolve) };
}

/** A name for each call. A tool that is called more than once is numbered. */
export function callLabels(calls: Call[]): string[] {
  const names = calls.map((call) => call.tool ?? (call.prompt ? `prompt ${call.prompt}` : `resource ${call.resource}`));
  return names.map((name, index) => {
    const isRepeated = names.indexOf(name) !== names.lastIndexOf(name);
    return isRepeated ? `${name} #${names.slice(0, index + 1).filter((other) => other === name).length}` : name;
  });
}
