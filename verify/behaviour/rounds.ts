import { randomBytes } from 'node:crypto';
import { isInputRequiredResult } from '@modelcontextprotocol/client';
import { comparableOutcome, comparableQuestions } from '../compare/comparable.js';
import { sameJson, type JsonObject } from '../json.js';
import { answerTo, type Question } from './answers.js';
import type { Observation, Outcome } from './baseline.js';
import { conceal, connect, resetData, type Run } from './run.js';
import type { Call } from './scenario.js';
import type { RetryFields, Session } from './session.js';

/** The SDK's client gives up after this many. */
const MAX_ROUNDS = 10;

interface InputRequest {
  questions: Question[];
  retry: RetryFields;
}

function inputRequestOf({ result }: Outcome, call: Call, run: Run): InputRequest | undefined {
  if (!isInputRequiredResult(result)) return undefined;
  const requests = Object.entries<Question>(result.inputRequests ?? {});
  const answer = (question: Question): JsonObject =>
    answerTo(question, 'accepts', call.answers ?? [], run.scenario.roots);
  const inputResponses = Object.fromEntries(requests.map(([key, question]) => [key, answer(question)]));
  return {
    questions: requests.map(([, question]) => question),
    retry: { inputResponses, requestState: result.requestState },
  };
}

export type StateVerdict = 'refused' | 'accepted' | 'no state';

/**
 * In each round, sends the answers with an altered `requestState` before sending them with the true one.
 * `expected` is how the call ends when nothing is altered: reaching that, even if it is an error, is no refusal.
 */
export async function tryAlteredState(
  session: Session,
  call: Call,
  expected: Outcome,
  run: Run,
): Promise<StateVerdict> {
  const sameQuestions = (a: InputRequest, b: InputRequest): boolean =>
    sameJson(comparableQuestions(conceal(a.questions, run)), comparableQuestions(conceal(b.questions, run)));
  const first = inputRequestOf(await session.sendRound(call, {}), call, run);
  let verdict: StateVerdict = 'no state';
  let pending = first;
  for (let round = 0; first && pending && round < MAX_ROUNDS; round++) {
    for (const requestState of alterations(pending.retry.requestState ?? '')) {
      const reply = await session.sendRound(call, { ...pending.retry, requestState });
      const next = inputRequestOf(reply, call, run);
      const isFailure = reply.error !== undefined || reply.result.isError === true;
      const isRefusal = next
        ? sameQuestions(next, pending) || sameQuestions(next, first)
        : isFailure && !sameJson(comparableOutcome(conceal(reply, run)), comparableOutcome(expected));
      if (!isRefusal) return 'accepted';
      verdict = 'refused';
    }
    pending = inputRequestOf(await session.sendRound(call, pending.retry), call, run);
  }
  return verdict;
}

/** One changed character at each of several places: an unsigned state may fail to parse after one and not another. */
function alterations(state: string): string[] {
  const places = new Set(state ? [0.25, 0.5, 0.75].map((share) => Math.floor(state.length * share)) : []);
  return [...places].map((place) => {
    const original = state.charAt(place);
    const [usual, other] = /\d/.test(original) ? ['1', '2'] : ['a', 'b'];
    return state.slice(0, place) + (original.toLowerCase() === usual ? other : usual) + state.slice(place + 1);
  });
}

/** Sends every round of every call to a new process. The processes share a key, as replicas would. */
export async function startRestarting(run: Run): Promise<(call: Call) => Promise<Observation>> {
  const { launch } = run.target;
  const key = process.env.MCP_REQUEST_STATE_KEY || randomBytes(32).toString('base64url');
  run.target.secrets.add(key);
  // With a key, an HTTP server starts only if it shares its used states or is told not to. No state is sent twice here.
  const env = { ...launch?.env, MCP_REQUEST_STATE_KEY: key, MCP_REQUEST_STATE_ALLOW_REUSE: '1' };
  const target = launch ? { ...run.target, launch: { ...launch, env } } : run.target;
  await resetData(run);

  return async (call) => {
    const questions: Question[] = [];
    const progress: JsonObject[] = [];
    let fields: RetryFields = {};
    for (let round = 0; round <= MAX_ROUNDS; round++) {
      const session = await connect({ ...run, target }, 'modern', 'accepts');
      const reply = await session.sendRound(call, fields).finally(() => session.close());
      progress.push(...reply.progress);
      const pending = inputRequestOf(reply, call, run);
      if (!pending) return { ...reply, questions, progress };
      questions.push(...pending.questions.filter(({ method }) => method !== 'roots/list'));
      fields = pending.retry;
    }
    return { questions, progress, error: { message: `still asking after ${MAX_ROUNDS} rounds` } };
  };
}
