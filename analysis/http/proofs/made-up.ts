// Ids, times, and snapshots of files or of changing data, that a build takes and handlers go on using.
import { changesWhileServing } from '../../asks/serving.js';
import { callsWithTrait, effectKindAt } from '../../effects/calls.js';
import { originOfOwner } from '../../effects/state.js';
import { sourcesOf } from '../../effects/trace-back.js';
import { Trace } from '../../effects/trace-forward.js';
import type { Node } from '../../syntax/nodes.js';
import { callOf, isInvocation } from '../../syntax/tree.js';
import type { Fault } from '../fault.js';
import { variableOf } from '../syntax.js';
import { readsWhatIsOnlyFilled } from './memos.js';
import type { ServerLife } from './server-life.js';

export function madeUpValuesIn(life: ServerLife): Fault[] {
  const { facts, built, served } = life;
  const options = { returnsTo: (call: Node) => built.executes(call), followsLookups: true };
  return built.nodes
    .filter((node) => mayDiffer(life, node))
    .map(
      (node) =>
        (node.type === 'MemberExpression' && callOf(node)) ||
        (node.parent.type === 'UpdateExpression' ? node.parent : node),
    )
    .filter((node) =>
      new Trace(facts, options).reaches(node, ({ entry }) => served.executes(entry) && !built.executes(entry)),
    )
    .map((node) => ({ kind: 'made-up-in-server', node, liftedBy: ['resettable'] }));
}

function mayDiffer(life: ServerLife, node: Node): boolean {
  const { facts, built, served, always } = life;
  if (callsWithTrait(facts, node, 'clock') || callsWithTrait(facts, node, 'random')) {
    return effectKindAt(facts, node) !== 'pure';
  }
  // What every request looked up anyway is the caller's, not the session's.
  if (always?.executes(node)) return false;
  if (/^(read|query)$/.test(effectKindAt(facts, node))) {
    return !callsWithTrait(facts, node, 'sameInProcess') && !readsOwnFile(life, node);
  }
  if ((node.type !== 'Identifier' && node.type !== 'MemberExpression') || served.executes(node)) return false;
  if (node.type === 'MemberExpression' && isRequest(life, node.object)) return false;
  const isChanged = changesWhileServing(facts).areReadAt(node, {
    owns: (owner) => built.executes(originOfOwner(owner)),
  });
  return isChanged && !readsWhatIsOnlyFilled(facts, node);
}

/** What a library passes to the route is new each time, and the first proof compares what the route writes to it. */
function isRequest({ facts }: ServerLife, node: Node): boolean {
  const values = variableOf(node)?.kind === 'parameter' ? facts.valuesOf(node) : [];
  return values.length > 0 && values.every((each) => each.kind === 'external' && /<\d+>$/.test(each.path));
}

/** A file beside the code is part of the program, as long as no handler writes files. */
function readsOwnFile({ facts, served }: ServerLife, read: Node): boolean {
  const path = isInvocation(read) ? read.arguments[0] : undefined;
  const isBesideCode = (node: Node): boolean =>
    node.type === 'MetaProperty' || (node.type === 'Identifier' && node.name === '__dirname');
  const sources = path ? sourcesOf(facts, path).nodes : [];
  return sources.some(isBesideCode) && !served.nodes.some((node) => effectKindAt(facts, node) === 'write');
}
