// Over HTTP, other callers repeat the scenario while the first client is still connected. They decline every question.
import { compareCalls, compareLists, note, type Difference } from '../compare/differences.js';
import { isRecord } from '../json.js';
import { replyFromFailure } from '../probe/exchange.js';
import type { Era } from '../revisions.js';
import { withoutCredentials, type Endpoint } from '../server/target.js';
import {
  CALLERS,
  LISTS,
  type Baseline,
  type Caller,
  type Failure,
  type Observation,
  type Surface,
  type Visit,
} from './baseline.js';
import { conceal, concealSurface, orNoAnswer, type Run } from './run.js';
import type { Call } from './scenario.js';
import { NoAnswer, Session } from './session.js';
import { readSurface } from './surface.js';

export const CALLER_LABELS: Record<Caller, string> = {
  'no-credentials': 'no credentials',
  'second-client': 'second client',
};

/** What SDK 1 says when one transport serves every client. That is a limit of the SDK, and no check of the server's. */
const ONE_CLIENT_ONLY = 'Server already initialized';

export function endpointOf(caller: Caller, { target }: Run): Endpoint | undefined {
  if (!target.endpoint) return undefined;
  return caller === 'no-credentials' ? withoutCredentials(target.endpoint) : (target.secondEndpoint ?? target.endpoint);
}

/** Joins the server that is already running. Gives the refusal if the handshake is refused. */
async function join(endpoint: Endpoint, era: Era, run: Run): Promise<Session | Failure> {
  const target = { ...run.target, launch: undefined, endpoint };
  try {
    return await Session.open(target, { era, user: 'declines', roots: run.scenario.roots });
  } catch (error) {
    const reply = replyFromFailure(error, target);
    if (reply.kind === 'error') return { code: reply.error.code, message: reply.error.message };
    if (reply.kind === 'status') return { message: reply.detail };
    if (reply.kind === 'malformed') return { message: target.secrets.excerpt((error as Error).message) };
    throw new NoAnswer(reply.detail);
  }
}

/** `surface` is what the first client was shown. */
export async function recordVisits(run: Run, surface: Surface): Promise<Baseline['visits']> {
  if (!run.target.endpoint) return undefined;
  const visits: Baseline['visits'] = {};
  for (const caller of CALLERS) {
    const endpoint = endpointOf(caller, run);
    if (endpoint) {
      const visit = await orNoAnswer(recordVisit(caller, endpoint, surface, run));
      visits[caller] = visit instanceof NoAnswer ? { skipped: visit.message } : visit;
    } else if ([...run.target.endpoint.headers].length > 0) {
      visits[caller] = { skipped: 'no header is named like a credential, so there was none to leave out.' };
    }
  }
  return visits;
}

async function recordVisit(caller: Caller, endpoint: Endpoint, firstSurface: Surface, run: Run): Promise<Visit> {
  const session = await join(endpoint, 'legacy', run);
  if (!(session instanceof Session)) {
    const isSdkLimit = session.message.includes(ONE_CLIENT_ONLY);
    return isSdkLimit ? { skipped: 'the server can serve only one client.' } : { refusal: conceal(session, run) };
  }
  try {
    const surface = concealSurface(await readSurface(session), run);
    // A server that lets anyone in may act on an account of its own, and not on the test data that credentials chose.
    const isKeptOut = !Array.isArray(surface.tools);
    const isMade = (call: Call): boolean =>
      caller === 'second-client' || (call.withoutCredentials ?? (isKeptOut || onlyReads(call, firstSurface)));
    const calls: (Observation | null)[] = [];
    for (const call of run.scenario.calls) calls.push(isMade(call) ? conceal(await session.observe(call), run) : null);
    return { surface, calls };
  } finally {
    await session.close();
  }
}

function onlyReads({ tool }: Call, { tools }: Surface): boolean {
  if (!tool) return true;
  const annotations = Array.isArray(tools) && tools.find(({ name }) => name === tool)?.annotations;
  return isRecord(annotations) && annotations.readOnlyHint === true;
}

export interface VisitCheck {
  /** The index of the call. Without it, the check is of the handshake and the lists. */
  call?: number;
  differences: Difference[];
  verdict: 'same' | 'refused';
}

/** Ends at the first sign that a refused caller gets in, so that no more tools run for it. */
export async function* checkVisit(
  caller: Caller,
  endpoint: Endpoint,
  recorded: Visit,
  era: Era,
  run: Run,
): AsyncGenerator<VisitCheck> {
  if ('skipped' in recorded) return;
  const wasRefused = 'refusal' in recorded;
  const verdict = wasRefused ? 'refused' : 'same';
  const joined = await join(endpoint, era, run);
  const session = wasRefused && !(joined instanceof Session) ? await skipHandshake(endpoint, era, run) : joined;
  if (!(session instanceof Session)) {
    yield { verdict, differences: wasRefused ? [] : note(`it is now refused: ${conceal(session, run).message}`) };
    return;
  }
  try {
    const surface = concealSurface(await readSurface(session), run);
    const before = wasRefused ? undefined : recorded.surface;
    const isLeaked = LISTS.some((name) => !Array.isArray(before?.[name]) && hasItems(surface[name]));
    if (isLeaked)
      return yield { verdict, differences: note('the original refused this client, and now it gets the lists') };
    yield { verdict, differences: before ? LISTS.flatMap((name) => compareLists(name, before, surface, era)) : [] };

    for (const [index, call] of run.scenario.calls.entries()) {
      const was = wasRefused ? undefined : recorded.calls[index];
      if (was === null || (caller === 'no-credentials' && call.withoutCredentials === false)) continue;
      const seen = conceal(await session.observe(call), run);
      const getsIn = reachesHandler(seen) && !(was && reachesHandler(was));
      const leak = getsIn ? note('the original refused this client, and now its call is served') : [];
      const differences = was ? compareCalls(was, seen, era) : leak;
      yield { call: index, verdict, differences };
      if (getsIn && differences.length > 0) return;
    }
  } finally {
    await session.close();
  }
}

const hasItems = (list: Surface['tools']): boolean => Array.isArray(list) && list.length > 0;

/** A failed result counts: the tool ran to produce it. */
const reachesHandler = ({ result, questions }: Observation): boolean => result !== undefined || questions.length > 0;

/** A refused handshake keeps nobody out where requests need none. So the first caller makes it, and the other goes on. */
async function skipHandshake(caller: Endpoint, era: Era, run: Run): Promise<Session | Failure> {
  const session = await join(run.target.endpoint ?? caller, era, run);
  if (!(session instanceof Session)) return session;
  if (session.link.switchTo) {
    session.link.switchTo(caller);
    return session;
  }
  await session.close();
  return { message: 'HTTP+SSE has no requests outside a session' };
}
