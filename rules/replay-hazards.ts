// Why a handler cannot be replayed, in the words of every message that says so.
import type { AskingHandler } from '../analysis/asks/asking-handlers.js';
import type { ReplayHazard } from '../analysis/asks/replay.js';
import { placeOfAssumption } from '../analysis/project/assumptions.js';
import type { Node } from '../analysis/syntax/nodes.js';
import { bodyOf, methodCall } from '../analysis/syntax/tree.js';
import type { Report } from './rule.js';
import { code, trailOf } from './trail.js';

const MOVE = 'move % after the last question';

const IN_ONCE = "`once('name', () => …)` from mcp-runtime";

const WORDING: Record<ReplayHazard['kind'], { reason: string; remedy: string; usesOnce?: true }> = {
  effect: {
    reason: 'has an effect before the question',
    remedy: `${MOVE}, or wrap it in ${IN_ONCE}`,
    usesOnce: true,
  },
  change: {
    reason: 'may change shared state before the question',
    remedy: MOVE,
  },
  skipped: {
    reason: "changes this process's own state inside `once`, which a replay skips",
    remedy:
      'take % out of that call: keep what it returns in a variable of the handler, and change anything else after the last question',
  },
  task: { reason: 'starts a task, which cannot run again', remedy: 'ask in a plain tool, before the task is started' },
  unseen: {
    reason: 'may have an effect before the question',
    remedy: `${MOVE}, or wrap it in ${IN_ONCE} if it changes nothing inside this process`,
    usesOnce: true,
  },
  unstable: {
    reason: 'may give another value in the next round',
    remedy: `wrap % in ${IN_ONCE}, so that later rounds get a copy of its first value`,
    usesOnce: true,
  },
  copied: {
    reason: 'gives later rounds a copy of a shared object, so a change to that would be lost',
    remedy: 'take only what the question needs from %, and look the object up again after the last question',
  },
  absorbs: {
    reason: 'could take the end of a round for a failure',
    remedy:
      'await the question by itself and not through %, with `try` and `catch` for its errors and its `timeout` option for a time limit',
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

export const HAZARD_KINDS = Object.keys(WORDING);

export function reasonFor({ node, kind }: ReplayHazard): string {
  return `${labelOf(node, kind)} ${WORDING[kind].reason}`;
}

/** A replay skips what is in `once`, so another process would go on without a change to its own state. */
function adviceFor({ kind, changesState }: ReplayHazard): string {
  return changesState ? MOVE : WORDING[kind].remedy;
}

export function recommendsOnce({ kind, changesState }: ReplayHazard): boolean {
  return !changesState && WORDING[kind].usesOnce === true;
}

/** In lower case, to go into a sentence. */
export function remedyFor(hazard: ReplayHazard): string {
  return adviceFor(hazard).replace('%', () => labelOf(placeOf(hazard), hazard.kind));
}

/** An excerpt of `ask(…).catch(fallback)` would show only the ask. */
function labelOf(node: Node, kind: ReplayHazard['kind']): string {
  const name = kind === 'absorbs' ? methodCall(node)?.name : undefined;
  return name && /^(catch|then|finally)$/.test(name) ? `\`.${name}()\`` : code(node);
}

function placeOf({ node, through }: ReplayHazard): Node {
  return through ?? node;
}

/** All that one call leads to is one cause, which is told by its most certain part. */
export function causesAmong(hazards: ReplayHazard[]): ReplayHazard[] {
  const causes = new Map<Node, ReplayHazard>();
  for (const hazard of hazards) {
    const known = causes.get(placeOf(hazard));
    const isCertain = /^(effect|change)$/.test(hazard.kind);
    if (!known || (known.kind === 'unseen' && isCertain)) causes.set(placeOf(hazard), hazard);
  }
  return [...causes.values()];
}

export function reportOnCause(
  { handler, name, paths }: AskingHandler,
  cause: ReplayHazard,
): Pick<Report, 'node' | 'messageId' | 'trail' | 'assumption'> {
  const node = placeOf(cause);
  const sites =
    paths.map((path) => path.sites).find((each) => each.some((site) => bodyOf(site) === bodyOf(node))) ?? [];
  const calls = sites.slice(
    0,
    sites.findIndex((site) => bodyOf(site) === bodyOf(node)),
  );
  const isUnproven = cause.kind === 'unseen' && !cause.changesState;
  return {
    node,
    messageId: cause.kind,
    trail: trailOf({ node: handler.site, label: name }, [...new Set([...calls, node, cause.node])]),
    assumption: isUnproven ? { kind: 'no-effect', above: placeOfAssumption(node) } : undefined,
  };
}
