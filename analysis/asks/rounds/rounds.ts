// Each ask that waits for an earlier one costs a round, and the SDK's client gives up on a call after ten.
import { CARRIES_INPUT } from '../../catalog/protocol.js';
import { isAssumed } from '../../effects/assumed.js';
import { derive, type Facts } from '../../flow/facts.js';
import { type Handler, handlersOf } from '../../server/handlers.js';
import { initializedHooksOf } from '../../server/handshake.js';
import type { Node } from '../../syntax/nodes.js';
import { bindingOf } from '../../syntax/scope.js';
import { ancestors, contains, isLoop, methodCall, ownNodes, unwrap } from '../../syntax/tree.js';
import { askingBodiesOf, type Hop } from '../call-paths/call-paths.js';
import type { Frame } from '../call-paths/frames.js';
import { nodesBefore } from '../call-paths/order.js';
import { askingVariantsOf, type Variant } from '../call-paths/variants.js';
import { boundOf } from './bounds.js';
import { leavesLoop, turnsOf } from './turns.js';

export const MAX_ROUNDS = 10;

interface Rounds {
  count: number;
  /** What repeats the asks on the longest way, each with its turns. */
  loops: Map<Node, number>;
}

const NONE: Rounds = { count: 0, loops: new Map() };

export interface LongExchange {
  variant: Variant;
  /** The loop or the call that repeats an ask. With none, there are too many asks in a row. */
  loop: Node | undefined;
}

export const longExchangesOf = derive((facts): LongExchange[] =>
  askingVariantsOf(facts)
    .filter(({ handler }) => CARRIES_INPUT.has(handler.method))
    .flatMap((variant) => longLoopsIn(facts, variant).map((loop) => ({ variant, loop }))),
);

/** Takes out the loop with the most turns until the rest fit. */
function longLoopsIn(facts: Facts, { handler, hops }: Variant): (Node | undefined)[] {
  const limit = MAX_ROUNDS - roundsOfBridges(facts, handler);
  const long: Node[] = [];
  const unassumed = (): Node[] => long.filter((loop) => !isAssumed(facts, loop, 'few-rounds'));
  for (;;) {
    const { count, loops } = roundsOf(facts, hops, (loop) => long.includes(loop));
    if (count <= limit) return unassumed();
    const most = Math.max(...loops.values());
    const loop = [...loops.keys()].find((each) => loops.get(each) === most);
    if (!loop) return [...unassumed(), undefined];
    long.push(loop);
  }
}

/** A call may first have to carry the question of a hook, and fetch the roots to see whether they have changed. */
function roundsOfBridges(facts: Facts, { servers }: Handler): number {
  const watchesRoots = handlersOf(facts).some(
    (each) => each.method === 'notifications/roots/list_changed' && each.servers.some((one) => servers.includes(one)),
  );
  return Number(watchesRoots) + Number(initializedHooksOf(facts).some((hook) => askingBodiesOf(facts).has(hook)));
}

/** The most rounds that one call of a handler may take. */
function roundsOf(facts: Facts, hops: Map<Frame, Hop[]>, isLeftOut: (loop: Node) => boolean): Rounds {
  const known = new Map<Frame, Rounds>();
  const open = new Set<Node>();

  function ofFrame(frame: Frame): Rounds {
    if (known.has(frame)) return known.get(frame)!;
    known.set(frame, NONE);
    open.add(frame.body);
    const own = hops.get(frame)!.filter(({ ask }) => ask?.form !== 'thrown');
    const recursion = own.filter((hop) => hop.to && open.has(hop.to.body) && callsByName(hop));
    const answers = own.filter((hop) => !recursion.includes(hop)).map(({ site }) => site);
    const upTo = new Map<Hop, Rounds>();
    for (const hop of own) {
      const before = new Set(upTo.size && isAwaitedAlone(hop) ? nodesBefore(frame.body, hop.site) : []);
      const earlier = [...upTo].filter(([{ site }]) => site !== hop.site && before.has(site));
      const once = hop.to ? ofFrame(hop.to) : { ...NONE, count: 1 };
      const all = repeated(once, repeatsOf(facts, hop, answers));
      upTo.set(hop, sum(longest(earlier.map(([, rounds]) => rounds)), all));
    }
    const calls = recursion.map((hop): [Node, number] => {
      const isInLoop = repeatsOf(facts, hop, answers).some(([, turns]) => turns > 1);
      return [hop.site, isInLoop ? Infinity : turnsOf(facts, frame.body, answers)];
    });
    open.delete(frame.body);
    const inOneCall = longest([...upTo.values(), { ...NONE, count: Number(calls.length > 0) }]);
    known.set(frame, repeated(inOneCall, calls));
    return known.get(frame)!;
  }

  function repeated(rounds: Rounds, repeats: [Node, number][]): Rounds {
    const counted = repeats.filter(([loop, turns]) => rounds.count > 0 && turns > 1 && !isLeftOut(loop));
    const count = counted.reduce((product, [, turns]) => product * turns, rounds.count);
    return { count, loops: new Map([...rounds.loops, ...counted]) };
  }

  return ofFrame([...hops.keys()][0]!);
}

function longest(candidates: Rounds[]): Rounds {
  return candidates.reduce((most, each) => (each.count > most.count ? each : most), NONE);
}

function sum(first: Rounds, second: Rounds): Rounds {
  return { count: first.count + second.count, loops: new Map([...first.loops, ...second.loops]) };
}

/** Asks that are started together share a round. */
function isAwaitedAlone({ site, promiseUse: { at } }: Hop): boolean {
  return !ancestors(site).some((node) => node.type === 'ArrayExpression' && contains(at, node));
}

/** Through a parameter, a wrapper that many functions share only seems to call itself. */
function callsByName({ site, edge }: Hop): boolean {
  const callee = site.type === 'CallExpression' && edge?.how === 'call' ? unwrap(site.callee) : undefined;
  return !!callee && !(callee.type === 'Identifier' && bindingOf(callee)?.kind === 'parameter');
}

/** What runs the hop's site again after waiting for it, each with its turns. */
function repeatsOf(facts: Facts, { from, site, edge }: Hop, answers: Node[]): [Node, number][] {
  const waitsIn = (loop: Node): boolean =>
    edge?.how === 'then' ||
    ownNodes(loop).some(({ type, end }) => /^(Await|Yield)Expression$/.test(type) && end >= site.end);
  const loops = ancestors(site)
    .filter((node) => isLoop(node) && contains(from.body, node) && !('right' in node && contains(node.right, site)))
    .filter((loop) => waitsIn(loop) && !leavesLoop(site, loop));
  const repeats = loops.map((loop): [Node, number] => [loop, turnsOf(facts, loop, answers)]);
  const method = edge?.how === 'each' ? methodCall(site) : undefined;
  return method?.name === 'reduce' ? [...repeats, [site, boundOf(facts, method.object)]] : repeats;
}
