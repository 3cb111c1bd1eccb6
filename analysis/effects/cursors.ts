// An iterator, a stream and a global regular expression each remember how far they have been read.
import { derive, type Facts } from '../flow/facts.js';
import type { Node } from '../syntax/nodes.js';
import { methodCall, stringOf, textOf, withWrappers } from '../syntax/tree.js';
import type { Run } from './state.js';
import { sourcesOf } from './trace-back.js';

export function movesSharedCursor(facts: Facts, run: Run, node: Node): boolean {
  if (cursorsMovedAt(facts, node).some((each) => !run.executes(each))) return true;
  const isAwaited = node.parent?.type === 'ForOfStatement' && node.parent.await;
  return (isIterated(node) ? facts.valuesOf(node) : []).some((value) => {
    const isGenerator = value.kind === 'list' && value.node.type === 'YieldExpression';
    return (isGenerator || (isAwaited && value.kind !== 'list')) && !run.owns(value);
  });
}

/** Where the regular expressions and the iterators of collections are made that the node moves on. */
export function cursorsMovedAt(facts: Facts, node: Node): Node[] {
  const method = methodCall(node);
  if (method && /^(test|exec)$/.test(method.name)) return sourcesOf(facts, method.object).nodes.filter(keepsPosition);
  if (!isIterated(node) || !keptIterators(facts).size) return [];
  return sourcesOf(facts, node).nodes.filter((each) => keptIterators(facts).has(each));
}

function isIterated(node: Node): boolean {
  const { parent } = node;
  if (parent?.type === 'ForOfStatement') return parent.right === node;
  if (parent?.type === 'VariableDeclarator') return parent.init === node && parent.id.type === 'ArrayPattern';
  return parent?.type === 'SpreadElement';
}

function keepsPosition(node: Node): boolean {
  if (node.type === 'Literal') return node.value instanceof RegExp && (node.value.global || node.value.sticky);
  const flags = node.type === 'NewExpression' && textOf(node.callee) === 'RegExp' ? node.arguments[1] : undefined;
  return /[gy]/.test(stringOf(flags) ?? '');
}

/** Most are used up on the spot. */
const keptIterators = derive((facts): Set<Node> => {
  const calls = facts.flow.nodesOf('CallExpression').filter((call) => {
    const name = methodCall(call)?.name ?? '';
    const givesIterator = name === 'matchAll' || (/^(values|keys|entries)$/.test(name) && !call.arguments.length);
    const isKept = /^(VariableDeclarator|AssignmentExpression|Property(Definition)?)$/;
    return givesIterator && isKept.test(withWrappers(call).parent.type) && !isIterated(call);
  });
  return new Set(calls);
});
