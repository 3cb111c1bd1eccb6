// Giving up is never safe: what rests on a value that the solver stopped following stays as it is.
import { asksOf } from '../analysis/asks/asks.js';
import type { Facts } from '../analysis/flow/facts.js';
import { callersOf } from '../analysis/flow/reach.js';
import { callsWithLostArguments, usesOfLostSdkObjects } from '../analysis/server/lost-uses.js';
import { bodyOf, isFunction } from '../analysis/syntax/tree.js';
import { entriesOf, entriesServing } from './entries.js';
import type { Report } from './rule.js';
import { code } from './trail.js';

export const LOST_VALUE_MESSAGE_IDS = ['analysisUnfinished', 'sdkObjectLost', 'askLost'];

const WHY = 'It passes through code that too many other values pass through.';
const REMEDY = 'Pass it on directly, and not through a generic helper or container.';

export function lostValueReports(facts: Facts): Report<never>[] {
  if (!facts.flow.isComplete) return unfinishedReports(facts);
  if (!facts.flow.lostValues.size) return [];
  const uses = [...usesOfLostSdkObjects(facts), ...callsWithLostArguments(facts)];
  const ofUses = uses.map((node) => ({
    node,
    messageId: 'sdkObjectLost',
    message: `${code(node)} may use a server, a handler or a context that could not be followed. ${WHY}`,
    remedy: REMEDY,
    pinsPackage: true,
  }));
  return [...ofUses, ...lostAskReports(facts)];
}

/** One for each package, since none of its uses of the SDK are known to be all. */
function unfinishedReports(facts: Facts): Report<never>[] {
  const places = [...entriesOf(facts).map(({ site }) => site), ...[...facts.flow.files].map(({ ast }) => ast)];
  const byPackage = new Map(places.toReversed().map((node) => [facts.project.packageOf(node.file), node]));
  return [...byPackage.values()].map((node) => ({
    node,
    span: node.type === 'Program' ? { start: 0, end: 0 } : node,
    messageId: 'analysisUnfinished',
    message: 'The analysis ran out of its budget on this program, so nothing in it is proven safe to migrate.',
    remedy: 'Run mcp-migrate on the source, if this is a bundle. Otherwise migrate the package by hand.',
    pinsPackage: true,
  }));
}

function lostAskReports(facts: Facts): Report<never>[] {
  const lostFunctions = new Set(
    [...facts.flow.lostValues].flatMap((value) => (value.kind === 'function' ? value.node : [])),
  );
  return asksOf(facts).flatMap(({ site, servers }) => {
    const callers = [...callersOf(facts, [bodyOf(site)])];
    if (!callers.some((body) => isFunction(body) && lostFunctions.has(body))) return [];
    return {
      node: site,
      messageId: 'askLost',
      message: `${code(site)} asks from a function whose callers could not all be followed. ${WHY}`,
      remedy: REMEDY,
      blocks: entriesServing(facts, servers),
    };
  });
}
