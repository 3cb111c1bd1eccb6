// Why a handler cannot be replayed, in the words of every message that says so.
import type { Obstacle } from '../analysis/asks/replay.js';
import { code } from './trail.js';

const WORDING: Record<Obstacle['kind'], { reason: string; remedy: string }> = {
  effect: {
    reason: 'has an effect before the question',
    remedy: 'move % after the last question, or wrap it in `once`',
  },
  change: {
    reason: 'may change shared state before the question',
    remedy: 'move % after the last question, or wrap it in `once`',
  },
  skipped: {
    reason: "changes the handler's own data inside `once`, which a replay skips",
    remedy: 'return the value from `once`, and do % outside it',
  },
  unseen: { reason: 'may have an effect before the question', remedy: 'wrap % in `once`' },
  unstable: { reason: 'may give another value in the next round', remedy: 'wrap % in `once`' },
  absorbs: {
    reason: 'could take the end of a round for a failure',
    remedy: 'await the question directly instead of through %',
  },
  cleanup: {
    reason: 'is clean-up that would run in every round',
    remedy: 'ask before the `try` or `using` that % belongs to',
  },
  wrapped: {
    reason: 'puts other code around the handler',
    remedy: 'register the handler directly, or mark it `replayable` yourself',
  },
  shared: {
    reason: 'is shared with a handler that cannot be replayed',
    remedy: 'deal with that handler, or give this one a function and a registration of its own',
  },
  early: {
    reason: 'runs with the schema, before anything can be recorded',
    remedy: 'move the work of % into the handler',
  },
  queued: {
    reason: "may run another request's question in this one",
    remedy: 'ask before handing work to %, in every handler',
  },
};

export function reasonFor({ node, kind }: Obstacle): string {
  return `${code(node)} ${WORDING[kind].reason}`;
}

export function recommendsOnce({ kind }: Obstacle): boolean {
  return WORDING[kind].remedy.includes('`once`');
}

/** In lower case, to go into a sentence. */
export function remedyFor({ node, kind, through }: Obstacle): string {
  return WORDING[kind].remedy.replace('%', () => code(through ?? node));
}
