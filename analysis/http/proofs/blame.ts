// Finds the test that is to blame where one era is turned away and the other is not.
import { nodesReachedFrom } from '../../flow/reach.js';
import type { Node } from '../../syntax/nodes.js';
import { ancestors, bodyOf, closest, contains, isFunction, ownNodes, statementOf, textOf } from '../../syntax/tree.js';
import type { Fault } from '../fault.js';
import { type Atom, type Condition, FALSE } from '../walk/conditions.js';
import { From, traitsOf } from '../walk/terms.js';
import type { Event, Walk } from '../walk/walk.js';
import { refusalsIn } from './outcomes.js';

/** One fault for each test that turns the request away under the condition. */
export function blame(
  walk: Walk,
  condition: Condition,
  kindOf: (traits: number, event?: Event) => Fault['kind'],
  isExcused: (atom: Atom) => boolean = () => false,
): Fault[] {
  const { conditions } = walk;
  if (condition === FALSE) return [];
  const faults = refusalsIn(walk).flatMap((event): Fault[] => {
    if (conditions.and(event.when, condition) === FALSE) return [];
    const [latest] = conditions.atomsIn(event.when).filter(({ node }) => node !== walk.route.entry.site);
    if (latest && isExcused(latest)) return [];
    const isCaught = closest(event.node, ({ type }) => type === 'CatchClause') !== undefined;
    const node = testBefore(walk, event) ?? (isCaught && latest ? latest.node : event.node);
    const values = (walk.reached.get(node) ?? []).flatMap(([, value]) => value.map(([, term]) => term));
    const traits = event.traits | traitsOf(values) | (latest && contains(node, latest.node) ? latest.traits : 0);
    return [
      {
        kind: kindOf(traits, event),
        node,
        via: event.via.filter((site) => !contains(node, site) && bodyOf(site) !== bodyOf(node)),
      },
    ];
  });
  if (faults.length) return faults;
  // It stops without an answer, or leaves the session unrecorded.
  const [atom] = conditions
    .atomsIn(condition)
    .filter(({ node }) => walk.reached.has(node) && node !== walk.route.entry.site);
  const isInHook = atom && nodesReachedFrom(walk.facts, walk.route.hooks('onsessioninitialized')).includes(atom.node);
  return [{ kind: isInHook ? 'check-in-hook' : kindOf(atom?.traits ?? 0), node: atom?.node ?? [...walk.entered][0]! }];
}

/** The test of the `if` that an answer is in, or of the last one that it follows, in its function or in a caller. */
function testBefore(walk: Walk, { node, via, kind, throws }: Event): Node | undefined {
  const isThrownByItself = walk.shared.steps.get(node) !== 'answer' && node.type !== 'ThrowStatement';
  if (isThrownByItself || throws || kind !== 'answer') return undefined;
  for (const place of [node, ...via.toReversed()]) {
    const around = ancestors(place).filter((each) => bodyOf(each) === bodyOf(place) && !isFunction(each));
    const guard = around.find(({ type }) => /^(IfStatement|CatchClause|ConditionalExpression)$/.test(type));
    if (guard && 'test' in guard && textOf(guard.test!).endsWith('.headersSent')) continue;
    if (guard) return 'test' in guard ? guard.test! : undefined;
    const exits = ownNodes(statementOf(place).parent).filter(
      (each) => each.type === 'IfStatement' && each.end <= place.start,
    );
    const last = exits.at(-1);
    if (last?.type === 'IfStatement') return last.test;
  }
  return undefined;
}

/** For a refusal that only older clients meet. */
export function skippedKindOf(traits: number, event?: Event): Fault['kind'] {
  if (event?.phase === 'hook') return 'check-in-hook';
  if (traits & From.Handshake) return 'handshake-data';
  return traits & From.Session ? 'id-in-route' : 'check-skipped';
}

/** For one that only 2026-07-28 clients meet. */
export function refusedKindOf(traits: number): Fault['kind'] {
  if (traits & From.Version) return 'version-list';
  if (traits & From.Handshake) return 'handshake-data';
  if (traits & From.Session) return 'id-in-route';
  return traits & From.Method && !(traits & From.Id) ? 'no-way-through' : 'session-required';
}
