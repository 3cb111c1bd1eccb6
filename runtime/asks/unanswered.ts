// A 2026-07-28 client may cancel by never coming back, which no `catch` may take for consent.
import { running, type Scope, scopeOf } from '../context.js';
import type { Call } from '../hold/call.js';

type Asker = Scope & Partial<Pick<Call, 'failures' | 'outcome' | 'endRound'>>;
type Failure = { error: unknown; code: unknown };

export function meansNoAnswer({ error, code }: Failure): boolean {
  return code === 'REQUEST_TIMEOUT' || code === 'CONNECTION_CLOSED' || Object(error).name === 'InputRequired';
}

/** The call whose ask got no answer and ended in this error. It need not be that of the async context. */
function askerOf(error: unknown): Asker | undefined {
  const askers: (Asker | undefined)[] = [scopeOf(), ...running];
  return askers.find((asker) => asker?.failures?.some((each) => each.error === error && meansNoAnswer(each)));
}

function isUnanswered(error: unknown): boolean {
  return Object(error).data?.isUnanswered === true || askerOf(error) !== undefined;
}

/** Starts a `catch` that could go on as if it had an answer. An inner `catch` may have replaced the ask's error. */
export function rethrowUnanswered(error: unknown): void {
  const failures = (scopeOf() as Asker | undefined)?.failures ?? [];
  if (isUnanswered(error) || failures.some(meansNoAnswer)) throw error;
}

/** For an ask under a `catch` that cannot be edited: with no answer, the call fails and the handler never resumes. */
export function stopIfUnanswered<Answer>(ask: Promise<Answer>): Promise<Answer> {
  return ask.catch((error: unknown) => {
    if (!isUnanswered(error)) throw error;
    const asker = askerOf(error);
    if (asker && running.delete(asker)) asker.endRound?.((asker.outcome ??= ask as Promise<never>));
    return new Promise<never>(() => {});
  });
}
