// Why a handler cannot be replayed, in the words of every message that says so.
import type { Obstacle } from '../analysis/replay.js';
import { code } from './trail.js';

const WORDING: Record<Obstacle['kind'], { reason: string; remedy: string }> = {
  effect: {
    reason: 'has an effect before the question',
    remedy: 'move % after the last question, or wrap it in `once`',
  },
  unseen: { reason: 'may have an effect before the question', remedy: 'wrap % in `once`' },
  unstable: { reason: 'may give another value in the next round', remedy: 'wrap % in `once`' },
  absorbs: {
    reason: 'could take the end of a round for a failure',
    remedy: 'await the question directly instead of through %',
  },
  cleanup: { reason: 'is in a `finally` that would run in every round', remedy: 'move % out of the `finally`' },
  wrapped: {
    reason: 'puts other code around the handler',
    remedy: 'register the handler directly, or mark it `replayable` yourself',
  },
};

export function reasonFor({ node, kind }: Obstacle): string {
  return `${code(node)} ${WORDING[kind].reason}`;
}

/** In lower case, to go into a sentence. */
export function remedyFor({ node, kind }: Obstacle): string {
  return WORDING[kind].remedy.replace('%', () => code(node));
}
