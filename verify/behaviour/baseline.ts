import { existsSync, statSync } from 'node:fs';
import { UserError } from '../../analysis/project/user-error.js';
import { isRecord, isStringList, readJsonFile, type JsonObject } from '../json.js';
import { USUAL_USERS, type Question } from './answers.js';
import { parseScenario, type Scenario } from './scenario.js';

export const BASELINE_FORMAT = 'mcp-migrate-baseline';
/** Raise this only with a reader for every earlier version: users commit these files. */
export const BASELINE_VERSION = 2;

export const LISTS = ['tools', 'prompts', 'resources', 'resourceTemplates'] as const;
export type ListName = (typeof LISTS)[number];

export interface Failure {
  /** The JSON-RPC code, where the server sent one. */
  code?: number;
  message: string;
  /** The pages that a URL-elicitation-required error asks the user to open. */
  links?: string[];
}

/** What a server shows before anything is called. A list that could not be fetched holds its failure. */
export interface Surface extends Record<ListName, JsonObject[] | Failure> {
  capabilities: string[];
  instructions?: string;
}

export type Outcome = { result: JsonObject; error?: undefined } | { error: Failure; result?: undefined };

export type Observation = Outcome & {
  questions: Question[];
  progress: JsonObject[];
  /** For how many seconds the call went on after a question that got no answer. */
  waited?: number;
};

export type Observations = Record<(typeof USUAL_USERS)[number], Observation> & { 'never-answers'?: Observation };

/** Who else calls an HTTP server, while the first client is still connected. */
export const CALLERS = ['no-credentials', 'second-client'] as const;
export type Caller = (typeof CALLERS)[number];

/** What another caller got: a refused handshake, nothing that can be compared, or lists and calls (`null` if not made). */
export type Visit = { refusal: Failure } | { skipped: string } | { surface: Surface; calls: (Observation | null)[] };

/** Schemas and results are kept as the server sent them, so that a later release can compare them more wisely. */
export interface Baseline {
  format: typeof BASELINE_FORMAT;
  version: number;
  revision: string;
  usedReset: boolean;
  scenario: Scenario;
  surface: Surface;
  /** Only where a client that cannot be asked is shown something else. */
  surfaceWithoutAsks?: Surface;
  /** One entry for each of the scenario's calls. */
  calls: Observations[];
  /** Version 2 added the rest, and `never-answers`. In seconds: how long that user left a question open. */
  patience?: number;
  usedSecondHeader?: boolean;
  visits?: Partial<Record<Caller, Visit>>;
}

export function readBaseline(file: string): Baseline {
  if (!existsSync(file)) {
    throw new UserError(
      `There is no baseline at ${file}. Run "mcp-migrate record" on the server as it was before migrating.`,
    );
  }
  const stored = readEnvelope(file);
  const scenario = parseScenario(stored.scenario, file);
  const { calls, surface, surfaceWithoutAsks = surface, visits = {}, patience = 0 } = stored;
  const isOnePerCall = (list: unknown, isEntry: (entry: unknown) => boolean): boolean =>
    Array.isArray(list) && list.length === scenario.calls.length && list.every(isEntry);
  const isCall = (call: unknown): boolean =>
    isRecord(call) &&
    USUAL_USERS.every((user) => isObservation(call[user])) &&
    (!patience || isObservation(call['never-answers']));
  const isVisit = (visit: unknown): boolean => {
    if (!isRecord(visit)) return false;
    if ('refusal' in visit || 'skipped' in visit) return isFailure(visit.refusal) || typeof visit.skipped === 'string';
    return isSurface(visit.surface) && isOnePerCall(visit.calls, (call) => call === null || isObservation(call));
  };
  const hasVisits = isRecord(visits) && Object.values(visits).every(isVisit);
  const hasCalls = isOnePerCall(calls, isCall) && hasVisits && typeof patience === 'number';
  if (!hasCalls || !isSurface(surface) || !isSurface(surfaceWithoutAsks)) {
    throw new UserError(
      `The baseline ${file} is damaged: its ${hasCalls ? 'lists' : 'calls'} are incomplete. Record it again.`,
    );
  }
  return { ...(stored as unknown as Baseline), scenario };
}

/** A slip in `--baseline` must not cost the user another file. */
export function assertReplaceable(file: string): void {
  if (!existsSync(file) || (statSync(file).isFile() && statSync(file).size === 0)) return;
  try {
    readEnvelope(file);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(`${error.message} It was left as it is: delete it, or name another file with --baseline.`);
  }
}

function readEnvelope(file: string): JsonObject {
  const stored = readJsonFile(file, 'baseline');
  if (
    !isRecord(stored) ||
    stored.format !== BASELINE_FORMAT ||
    !Number.isInteger(stored.version) ||
    Number(stored.version) < 1
  ) {
    throw new UserError(`${file} is not a baseline written by "mcp-migrate record".`);
  }
  if (Number(stored.version) > BASELINE_VERSION) {
    throw new UserError(
      `The baseline ${file} has format version ${stored.version}, and this mcp-migrate reads up to ${BASELINE_VERSION}. Upgrade mcp-migrate.`,
    );
  }
  return stored;
}

const isObjectList = (value: unknown): boolean => Array.isArray(value) && value.every(isRecord);
const isFailure = (value: unknown): boolean => isRecord(value) && typeof value.message === 'string';

function isSurface(value: unknown): boolean {
  if (!isRecord(value) || !isStringList(value.capabilities)) return false;
  return LISTS.every((name) => isObjectList(value[name]) || isFailure(value[name]));
}

function isObservation(value: unknown): boolean {
  if (!isRecord(value) || !isObjectList(value.questions) || !isObjectList(value.progress)) return false;
  return isRecord(value.result) || isFailure(value.error);
}
