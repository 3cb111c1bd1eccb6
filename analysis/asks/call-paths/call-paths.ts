// The ways from a starting function down to the asks that it may make.
import { type Ask, asksOf } from '../asks.js';
import { derive, type Facts } from '../../flow/facts.js';
import type { Edge } from '../../flow/values.js';
import { callersOf, nodesIn } from '../../flow/reach.js';
import { append } from '../../syntax/source-file.js';
import type { Node } from '../../syntax/nodes.js';
import { type Body, bodyOf } from '../../syntax/tree.js';
import { type PromiseUse, promiseUseOf } from './promise-use.js';
import { type Frame, Frames } from './frames.js';

/** A site that asks, or that runs something which does. */
export interface Hop {
  from: Frame;
  site: Node;
  promiseUse: PromiseUse;
  ask?: Ask | undefined;
  to?: Frame;
  edge?: Edge;
}

export interface CallPath {
  ask: Ask;
  /** The calls on the way, ending with the ask. */
  sites: Node[];
  /** Where a function lets go of the ask, so that the request may be over before it is made. */
  droppedAt: Node | undefined;
}

export const framesOf = derive((facts) => new Frames(facts));

/** Every body from which some ask may be reached. */
export const askingBodiesOf = derive((facts): Set<Body> =>
  callersOf(
    facts,
    asksOf(facts).map(({ site }) => bodyOf(site)),
  ),
);

const asksBySite = derive((facts) => new Map<Node, Ask>(asksOf(facts).map((ask) => [ask.site, ask])));

/** The hops of each frame that leads to an ask, beginning with `start`. Empty where it leads to none. */
export function hopsFrom(facts: Facts, start: Frame): Map<Frame, Hop[]> {
  const candidates = askingBodiesOf(facts);
  const hops = new Map<Frame, Hop[]>(candidates.has(start.body) ? [[start, []]] : []);
  const callers = new Map<Frame, Frame[]>();
  const asking = new Set<Frame>();
  for (const [from, own] of hops) {
    for (const site of nodesIn(from.body)) {
      const ask = asksBySite(facts).get(site);
      if (ask) {
        own.push({ from, site, ask, promiseUse: promiseUseOf(facts, site) });
        asking.add(from);
      }
      for (const { edge, frame: to } of framesOf(facts).enteredAt(from, site)) {
        if (!candidates.has(to.body)) continue;
        own.push({ from, site, to, edge, promiseUse: promiseUseOf(facts, site, edge) });
        append(callers, to, from);
        if (!hops.has(to)) hops.set(to, []);
      }
    }
  }
  for (const frame of asking) for (const caller of callers.get(frame) ?? []) asking.add(caller);
  const kept = [...hops].filter(([frame]) => asking.has(frame));
  return new Map(kept.map(([frame, own]) => [frame, own.filter(({ to }) => !to || asking.has(to))]));
}

/** These hops and all that follow them. */
export function hopsBelow(hops: Map<Frame, Hop[]>, tops: Hop[]): Set<Hop> {
  const below = new Set(tops);
  for (const { to } of below) for (const hop of to ? hops.get(to)! : []) below.add(hop);
  return below;
}

/** These hops and all that lead to them. */
export function hopsAbove(hops: Map<Frame, Hop[]>, bottoms: Hop[]): Set<Hop> {
  const all = [...hops.values()].flat();
  const above = new Set(bottoms);
  for (const { from } of above) for (const hop of all) if (hop.to === from) above.add(hop);
  return above;
}

/** Only the call paths that take one of the chosen hops. */
export function hopsThrough(hops: Map<Frame, Hop[]>, isChosen: (hop: Hop) => boolean): Map<Frame, Hop[]> {
  const chosen = [...hops.values()].flat().filter(isChosen);
  const kept = new Set([...hopsAbove(hops, chosen), ...hopsBelow(hops, chosen)]);
  const entries = [...hops].map(([frame, own]): [Frame, Hop[]] => [frame, own.filter((hop) => kept.has(hop))]);
  return new Map(entries.filter(([, own]) => own.length));
}

/** For each ask, the shortest way to it that is waited for, and the shortest that is not. */
export function callPathsAlong(hops: Map<Frame, Hop[]>, drops: (hop: Hop) => boolean = isDropped): CallPath[] {
  interface Visit {
    frame: Frame;
    by?: [Visit, Node];
    droppedAt: Node | undefined;
  }
  const visits: Visit[] = [...hops.keys()].slice(0, 1).map((frame) => ({ frame, droppedAt: undefined }));
  const seen = { carried: new Set<Frame | Ask>(), dropped: new Set<Frame | Ask>() };
  const paths: CallPath[] = [];
  for (const visit of visits) {
    for (const hop of hops.get(visit.frame)!) {
      const { site, promiseUse, ask, to } = hop;
      // An error that is made here is thrown somewhere further up, with no promise of its own to lose.
      const isLost = drops(hop) && ask?.form !== 'thrown' && !(to && onlyThrows(hops, to));
      const droppedAt = visit.droppedAt ?? (isLost ? (isDropped(hop) ? promiseUse.at : site) : undefined);
      const known = droppedAt ? seen.dropped : seen.carried;
      if (known.has(ask ?? to!)) continue;
      known.add(ask ?? to!);
      if (!ask) visits.push({ frame: to!, by: [visit, site], droppedAt });
      else {
        const sites = [site];
        for (let at = visit; at.by; at = at.by[0]) sites.push(at.by[1]);
        paths.push({ ask, sites: sites.reverse(), droppedAt });
      }
    }
  }
  return paths;
}

function isDropped({ promiseUse }: Hop): boolean {
  return promiseUse.end === 'dropped';
}

function onlyThrows(hops: Map<Frame, Hop[]>, frame: Frame): boolean {
  return !('async' in frame.body && frame.body.async) && hops.get(frame)!.every(({ ask }) => ask?.form === 'thrown');
}
