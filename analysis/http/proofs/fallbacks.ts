// Defaults that a run never falls back on, as in `given ?? new Counter()` where every call gives one.
import type { Run } from '../../effects/state.js';
import type { Facts } from '../../flow/facts.js';
import { nodesIn } from '../../flow/reach.js';
import { importedBy } from '../../flow/stores.js';
import type { Node } from '../../syntax/nodes.js';
import { bindingOf, definitionOf, isReassigned } from '../../syntax/scope.js';
import { type Body, isFunction, isInvocation, keyOf, propertyOf } from '../../syntax/tree.js';

const ALWAYS_SET = /^((New|Object|Array|(Arrow)?Function)Expression)$/;
const DEEPEST = 6;

export function neverTakenIn(facts: Facts, run: Run, body: Body): Node[] {
  return nodesIn(body).flatMap((each) => fallbackAt(facts, run, each) ?? []);
}

function fallbackAt(facts: Facts, run: Run, node: Node): Node | undefined {
  const isFallback = node.type === 'AssignmentPattern' || (node.type === 'LogicalExpression' && node.operator !== '&&');
  if (!isFallback || node.right.type === 'Literal') return undefined;
  const isSet = (given: Node, keys: string[], depth: number): boolean => {
    const value = definitionOf(given);
    if (depth > DEEPEST) return false;
    if (value.type === 'MemberExpression') return isSet(value.object, [keyOf(value) ?? '', ...keys], depth + 1);
    if (value.type === 'ObjectExpression' && keys.length) {
      const property = value.properties.every(({ type }) => type === 'Property') && propertyOf(value, keys[0]!);
      return !!property && isSet(property.value, keys.slice(1), depth + 1);
    }
    if (value.type !== 'Identifier') return !keys.length && ALWAYS_SET.test(value.type);
    const binding = bindingOf(value);
    if (!binding || isReassigned(binding)) return false;
    if (binding.kind !== 'import') return isGiven(binding.identifier, keys, depth + 1);
    const exported = importedBy(facts, binding.declaration);
    return exported.length > 0 && exported.every((each) => isSet(each, keys, depth + 1));
  };
  const isGiven = (pattern: Node, keys: string[], depth: number): boolean => {
    const { parent } = pattern;
    if (/^(AssignmentPattern|TSParameterProperty)$/.test(parent.type)) return isGiven(parent, keys, depth);
    if (parent.type === 'Property') return isGiven(parent.parent, [keyOf(parent) ?? '', ...keys], depth);
    if (parent.type === 'VariableDeclarator') return !!parent.init && isSet(parent.init, keys, depth);
    if (!isFunction(parent)) return false;
    const calls = facts.flow.edgesTo(parent).filter(({ site }) => run.executes(site));
    const position = (parent.params as Node[]).indexOf(pattern);
    const passes = ({ site, how }: (typeof calls)[number]): boolean => {
      const argument = how === 'call' && isInvocation(site) ? site.arguments[position] : undefined;
      return argument !== undefined && isSet(argument, keys, depth);
    };
    return calls.length > 0 && calls.every(passes);
  };
  return (node.type === 'AssignmentPattern' ? isGiven(node, [], 0) : isSet(node.left, [], 0)) ? node.right : undefined;
}
