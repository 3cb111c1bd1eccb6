// The largest that a number or the length of a list can be seen to be. `Infinity` where nothing limits it.
import { derive, type Facts } from '../../flow/facts.js';
import { importedBy } from '../../flow/stores.js';
import type { Value } from '../../flow/values.js';
import { handlersOf } from '../../server/handlers.js';
import type { Identifier, Node } from '../../syntax/nodes.js';
import { bindingOf, definitionOf, isReassigned } from '../../syntax/scope.js';
import {
  ancestors,
  contains,
  descendants,
  isFunction,
  isWritten,
  keyOf,
  methodCall,
  numberOf,
  textOf,
  unwrap,
} from '../../syntax/tree.js';
import { lastStatementOf } from '../call-paths/order.js';

const KEEPS_OR_SHRINKS = /^(filter|map|sort|toSorted|reverse|toReversed|entries|keys|values|slice)$/;
const DEEPEST = 8;

export function boundOf(facts: Facts, expression: Node, depth: number = 0): number {
  if (depth > DEEPEST) return Infinity;
  const inner = (node: Node | undefined): number => (node ? boundOf(facts, node, depth + 1) : Infinity);
  if (facts.valuesOf(expression).some((value) => grownLists(facts).has(value))) return Infinity;
  const node = definitionOf(expression);
  const limit = Math.min(limitByGuard(expression, inner), limitBySchema(facts, node, inner));
  return Math.min(limit, boundByDefinition(facts, node, inner));
}

type Bound = (node: Node | undefined) => number;

function boundByDefinition(facts: Facts, node: Node, bound: Bound): number {
  switch (node.type) {
    case 'ArrayExpression':
      return node.elements.reduce((sum, each) => sum + (each?.type === 'SpreadElement' ? bound(each.argument) : 1), 0);
    case 'ObjectExpression':
      return node.properties.some(({ type }) => type === 'SpreadElement') ? Infinity : node.properties.length;
    case 'ConditionalExpression':
      return Math.max(bound(node.consequent), bound(node.alternate));
    case 'LogicalExpression':
      return Math.max(bound(node.left), bound(node.right));
    case 'BinaryExpression':
      return node.operator === '+' ? bound(node.left) + bound(node.right) : Infinity;
    case 'MemberExpression':
      return /^(length|size)$/.test(keyOf(node) ?? '') ? bound(node.object) : Infinity;
    case 'CallExpression':
      return boundOfCall(node, bound);
    case 'Identifier': {
      const sources = sourcesOf(facts, node);
      return sources.length ? Math.max(...sources.map(bound)) : Infinity;
    }
    default:
      return numberOf(node) ?? Infinity;
  }
}

function boundOfCall(call: Node, bound: Bound): number {
  const method = methodCall(call);
  if (!method) return Infinity;
  const [first, second] = method.call.arguments;
  const callee = textOf(method.member);
  if (callee === 'Math.min') return Math.min(...method.call.arguments.map(bound));
  if (/^Object\.(keys|values|entries|freeze)$/.test(callee)) return bound(first);
  const end = method.name === 'slice' ? bound(second) : Infinity;
  return Math.min(end < 0 ? Infinity : end, KEEPS_OR_SHRINKS.test(method.name) ? bound(method.object) : Infinity);
}

/** What an import is, or what a parameter is given. Undefined stands for something that cannot be seen. */
function sourcesOf(facts: Facts, name: Identifier): (Node | undefined)[] {
  const binding = bindingOf(name);
  if (!binding || isReassigned(binding)) return [];
  const { kind, declaration, identifier } = binding;
  if (kind === 'import') return importedBy(facts, declaration);
  if (kind !== 'parameter' || !isFunction(declaration)) return [];
  const pattern = identifier.parent.type === 'AssignmentPattern' ? identifier.parent : undefined;
  const position = (declaration.params as Node[]).indexOf(pattern ?? identifier);
  return facts.flow.edgesTo(declaration).map(({ site, how }) => {
    if (how !== 'call' || site.type !== 'CallExpression' || position < 0) return undefined;
    const hasSpread = site.arguments.some(({ type }) => type === 'SpreadElement');
    return hasSpread ? undefined : (site.arguments[position] ?? pattern?.right);
  });
}

/** Lists and tables that get more entries than they were written with. */
const grownLists = derive((facts): Set<Value> => {
  const members = facts.flow.nodesOf('MemberExpression').filter((node) => {
    return /^(push|unshift|splice)$/.test(keyOf(node) ?? '') || (node.computed && isWritten(node));
  });
  const values = members.flatMap(({ object }) => facts.valuesOf(object));
  return new Set(values.filter(({ kind }) => kind === 'list' || kind === 'object'));
});

/** An earlier `if (files.length > 5) throw …`. */
function limitByGuard(expression: Node, bound: Bound): number {
  const text = textOf(unwrap(expression));
  const earlier = ancestors(expression).flatMap((node) => (node.type === 'BlockStatement' ? node.body : []));
  const limits = earlier.flatMap((node) => {
    if (node.type !== 'IfStatement' || node.end > expression.start || node.test.type !== 'BinaryExpression') return [];
    const { left, operator, right } = node.test;
    const leaves = /^(Return|Throw)Statement$/.test(lastStatementOf(node.consequent)?.type ?? '');
    const isTested = [text, `${text}.length`, `${text}.size`].includes(textOf(left));
    return leaves && isTested && /^>=?$/.test(operator) ? bound(right) : [];
  });
  return Math.min(...limits);
}

/** A handler's argument whose schema says `.max(5)`. */
function limitBySchema(facts: Facts, node: Node, bound: Bound): number {
  const name = node.type === 'MemberExpression' ? unwrap(node.object) : node;
  const binding = name.type === 'Identifier' ? bindingOf(name) : undefined;
  if (binding?.kind !== 'parameter' || isReassigned(binding)) return Infinity;
  const { parent } = binding.identifier;
  const field = node.type === 'MemberExpression' ? node : parent.type === 'Property' ? parent : undefined;
  const handler = handlersOf(facts).find(({ expression }) => contains(expression, binding.identifier));
  if (!field || !handler?.bodies.some((body) => body === binding.declaration)) return Infinity;
  const [schema, ...others] = handler.site.arguments
    .slice(0, -1)
    .flatMap((argument) => descendants(definitionOf(argument)))
    .flatMap((each) => (each.type === 'Property' && keyOf(each) === keyOf(field) ? each.value : []));
  let limit = Infinity;
  let method = schema && !others.length ? methodCall(definitionOf(schema)) : undefined;
  for (; method; method = methodCall(method.object)) {
    if (/^(max|length|lte?)$/.test(method.name)) limit = Math.min(limit, bound(method.call.arguments[0]));
  }
  return limit;
}
