// A memo gives the same answers when it starts empty, so it is no state.
import { changesWhileServing } from '../../asks/serving.js';
import { effectKindAt } from '../../effects/calls.js';
import { changesBy, mutationsOf } from '../../effects/changes.js';
import { effectAt } from '../../effects/effects.js';
import { type Filling, fillingsIn } from '../../effects/first-time.js';
import type { Mutation } from '../../effects/mutation.js';
import { Run } from '../../effects/state.js';
import { isReadWhole } from '../../flow/contents.js';
import type { Facts } from '../../flow/facts.js';
import { nodesIn, withCallees } from '../../flow/reach.js';
import type { Node } from '../../syntax/nodes.js';
import { type Binding, bindingOf, definitionOf, isReassigned, isVariable } from '../../syntax/scope.js';
import { bodyOf, callOf, closest, contains, descendants, isWritten, keyOf, ownNodes } from '../../syntax/tree.js';
import { variableOf } from '../syntax.js';

const variablesIn = (nodes: Node[]): Binding[] =>
  nodes.flatMap((node) => (node.type === 'Identifier' && isVariable(node) && bindingOf(node)) || []);

/** The nodes that work the value out, where a gap is filled only from its key and from what never changes. */
export function memoAt(facts: Facts, served: Run, mutation: Mutation, filling: Filling): Node[] | undefined {
  const body = bodyOf(mutation.node);
  const run = new Run(facts, withCallees(facts, filling.code.flatMap(ownNodes)));
  const place = changesBy(facts, mutation);
  const isFixed = (node: Node): boolean => {
    if (!/^(pure|log|setup)$/.test(effectKindAt(facts, node))) return false;
    const isLocal = variablesIn([node]).some(({ identifier }) => bodyOf(identifier) === body);
    if (isLocal || node === mutation.node || place.areReadAt(node, run)) return true;
    return !effectAt(facts, run, node) && !changesWhileServing(facts).areReadAt(node, run);
  };
  const isSeenElsewhere = (): boolean =>
    served.nodes.some((node) => bodyOf(node) !== body && place.areReadAt(node, run));
  const showsFilling = nodesIn(body).some((node) => place.areReadAt(node, run) && tellsWhatIsFilled(facts, node));
  return !showsFilling && !usesMoreThanKey(served, filling) && run.nodes.every(isFixed) && !isSeenElsewhere()
    ? run.nodes
    : undefined;
}

/** A count or a list of the entries, or a test for one that is more than the memo's own guard. */
function tellsWhatIsFilled(facts: Facts, read: Node): boolean {
  if (read.type !== 'MemberExpression') return isReadWhole(facts, read) && read.parent.type === 'CallExpression';
  const name = keyOf(read) ?? '';
  const isGuard =
    closest(read, ({ type }) => type.endsWith('Statement') || type === 'VariableDeclaration')?.type === 'IfStatement';
  return name === 'has' ? !isGuard : /^(size|length|keys|values|entries|forEach)$/.test(name) && !isGuard;
}

/** Anything else that belongs to the call would be frozen at its first value. */
function usesMoreThanKey(served: Run, { code, key }: Filling): boolean {
  const nodes = code.flatMap(descendants);
  const made = key && definitionOf(key);
  const parts = [key, ...(made?.type === 'TemplateLiteral' ? made.expressions : [])];
  const ofKey = parts.flatMap((part) => (part && variableOf(part)) ?? []).filter((each) => !isReassigned(each));
  const setHere = variablesIn(nodes.filter((node) => node.type === 'Identifier' && isWritten(node)));
  return variablesIn(nodes).some((binding) => {
    const isFromHere = setHere.includes(binding) || code.some((each) => contains(each, binding.identifier));
    return served.owns(binding) && !isFromHere && !ofKey.includes(binding);
  });
}

/** A lazy singleton, or an entry that is made on first use and never replaced, is the same whenever it is looked up. */
export function readsWhatIsOnlyFilled(facts: Facts, read: Node): boolean {
  const isFilling = ({ node }: Mutation): boolean =>
    fillingsIn(facts, bodyOf(node)).some(({ write }) => write === node);
  const binding = variableOf(read);
  const isLookup = read.type === 'MemberExpression' && (!callOf(read) || /^(get|has)$/.test(keyOf(read) ?? ''));
  const name = isLookup && !callOf(read) ? keyOf(read) : undefined;
  const owners = isLookup ? facts.valuesOf(read.object) : binding ? [binding] : [];
  const mutations = owners.flatMap((owner) => mutationsOf(facts, { owner, name }));
  return mutations.length > 0 && mutations.every(isFilling);
}
