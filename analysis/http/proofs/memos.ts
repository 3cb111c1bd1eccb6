// A memo gives the same answers when it starts empty, so it is no state.
import { changesWhileServing } from '../../asks/serving.js';
import { effectKindAt } from '../../effects/calls.js';
import { Changes } from '../../effects/changes.js';
import { effectAt } from '../../effects/effects.js';
import { fillingsIn } from '../../effects/first-time.js';
import type { Mutation } from '../../effects/mutation.js';
import { placesChangedBy, Run } from '../../effects/state.js';
import type { Facts } from '../../flow/facts.js';
import { withCallees } from '../../flow/reach.js';
import type { Node } from '../../syntax/nodes.js';
import { bindingOf, isVariable } from '../../syntax/scope.js';
import { bodyOf, contains, descendants, ownNodes } from '../../syntax/tree.js';
import { variableOf } from '../syntax.js';

/**
 * The nodes that work the value out, where a mutation only fills a gap from its key and from what never changes.
 * @param isWanted saves the work for a place that is no state anyway
 */
export function memoAt(facts: Facts, served: Run, mutation: Mutation, isWanted: () => unknown): Node[] | undefined {
  const body = bodyOf(mutation.node);
  const filling = fillingsIn(facts, body).find(({ write }) => write === mutation.node);
  if (!filling || !isWanted()) return undefined;
  const { code, key } = filling;
  const own = code.flatMap(ownNodes);
  const run = new Run(facts, withCallees(facts, own));
  const place = new Changes(facts).addPlaces(placesChangedBy(facts, mutation));
  const readsPlace = (node: Node): boolean => place.areReadAt(node, run);
  const isFixed = (node: Node): boolean => {
    if (!/^(pure|log|setup)$/.test(effectKindAt(facts, node))) return false;
    if (node === mutation.node || readsPlace(node)) return true;
    const isLocal = mutationOfLocal(node);
    return isLocal || (!effectAt(facts, run, node) && !changesWhileServing(facts).areReadAt(node, run));
  };
  const mutationOfLocal = (node: Node): boolean => {
    const binding = node.type === 'Identifier' && isVariable(node) ? bindingOf(node) : undefined;
    return binding !== undefined && bodyOf(binding.identifier) === body;
  };
  // Anything else that belongs to the call would be frozen at its first value.
  const isFromCall = (node: Node): boolean => {
    const binding = node.type === 'Identifier' && isVariable(node) ? bindingOf(node) : undefined;
    if (!binding || !served.owns(binding) || code.some((each) => contains(each, binding.identifier))) return false;
    return (
      (binding !== (key && variableOf(key)) && binding !== variableOf(filling.value)) ||
      (binding.kind === 'parameter' && binding !== (key && variableOf(key)))
    );
  };
  const value = variableOf(filling.value);
  const isSetInside =
    !value ||
    value === (key && variableOf(key)) ||
    !served.owns(value) ||
    own.some((node) => node !== filling.value && variableOf(node) === value);
  const isSeenElsewhere = served.nodes.some((node) => bodyOf(node) !== body && readsPlace(node));
  const isMemo =
    isSetInside && run.nodes.every(isFixed) && !code.flatMap(descendants).some(isFromCall) && !isSeenElsewhere;
  return isMemo ? run.nodes : undefined;
}
