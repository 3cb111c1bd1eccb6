// Finds where some code reads what a mutation changes.
import type { Mutation } from '../effects/mutation.js';
import { originOf } from '../flow/contents.js';
import type { Facts } from '../flow/facts.js';
import type { Value } from '../flow/values.js';
import type { Node } from '../syntax/nodes.js';
import { type Binding, bindingOf } from '../syntax/scope.js';
import { append } from '../syntax/source-file.js';
import { isWritten } from '../syntax/tree.js';
import { isLogged, namesIn } from './syntax.js';

type Index = Map<Binding | Value | undefined, Node[]>;

const indexes = new WeakMap<Iterable<Node>, Index>();

/** The nodes are indexed the first time, so pass the same collection again. */
export function readsAmong(facts: Facts, nodes: Iterable<Node>, { binding, values, name }: Mutation): Node[] {
  const index = indexes.get(nodes) ?? indexOf(facts, nodes);
  indexes.set(nodes, index);
  const subjects = binding ? [binding] : values.filter(originOf);
  const reads = subjects.flatMap((subject) => index.get(subject) ?? []);
  return reads.filter((node) => (!name || namesIn(node).at(-1) === name) && !isLogged(node));
}

function indexOf(facts: Facts, nodes: Iterable<Node>): Index {
  const index: Index = new Map();
  for (const node of nodes) {
    if (node.type === 'Identifier' && !isWritten(node)) append(index, bindingOf(node), node);
    if (node.type === 'MemberExpression') for (const value of facts.valuesOf(node.object)) append(index, value, node);
  }
  return index;
}
