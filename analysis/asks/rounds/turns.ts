// How often a loop, or a function that calls itself, may get to an ask.
import type { Facts } from '../../flow/facts.js';
import type { Node, NodeOf } from '../../syntax/nodes.js';
import { type Binding, bindingOf, identifiersIn, isVariable } from '../../syntax/scope.js';
import {
  ancestors,
  contains,
  descendants,
  isFunction,
  isWritten,
  keyOf,
  numberOf,
  ownNodes,
} from '../../syntax/tree.js';
import { lastStatementOf } from '../call-paths/order.js';
import { boundOf } from './bounds.js';

/**
 * A loop that asks until it likes the answer counts as one turn: only the user can make it go on.
 * @param sites the calls in it that ask
 */
export function turnsOf(facts: Facts, loop: Node, sites: Node[]): number {
  if (loop.type === 'ForOfStatement' || loop.type === 'ForInStatement') return boundOf(facts, loop.right);
  const nodes = ownNodes(loop);
  const answers = variablesFromAnswer(nodes, sites, { byBranch: false });
  const conditions = exitConditionsOf(loop, nodes);
  const others = conditions.filter((test) => !mentions(test, answers, sites));
  const counts = others.flatMap((test) => countOf(facts, loop, test) ?? []);
  if (counts.length) return Math.min(...counts);

  const flags = variablesFromAnswer(nodes, sites, { byBranch: true });
  const rest = others.filter((test) => !mentions(test, flags, sites));
  const endsByAnswer = rest.length < conditions.length || sites.some((site) => isRetried(site, loop));
  return endsByAnswer && !rest.some((test) => changesWithTurn(test, loop)) ? 1 : Infinity;
}

/** Whether the turn that gets to the site is the last, as in a search that returns what it finds. */
export function leavesLoop(site: Node, loop: Node): boolean {
  if (
    isRetried(site, loop) ||
    ownNodes(loop).some((node) => node.type === 'ContinueStatement' && node.start > site.start)
  )
    return false;
  const around = ancestors(site).filter((node) => contains(loop, node) && node !== loop);
  return around.some((node) => /^(Return|Throw)Statement$/.test(lastStatementOf(node)?.type ?? ''));
}

function isRetried(site: Node, loop: Node): boolean {
  return ancestors(site).some((node) => node.type === 'TryStatement' && !!node.handler && contains(loop, node));
}

/** The loop's own test and those that decide over a jump, taken apart at `&&` and `||`. */
function exitConditionsOf(loop: Node, nodes: Node[]): Node[] {
  const decides = (node: Node): boolean =>
    isFunction(loop) || ownNodes(node).some(({ type }) => /^(Break|Return|Throw)Statement$/.test(type));
  const tests = nodes.flatMap((node) => {
    const isFork = node.type === 'IfStatement' || node.type === 'ConditionalExpression';
    return 'test' in node && node.test && (node === loop || (isFork && decides(node))) ? node.test : [];
  });
  const parts = (test: Node): Node[] =>
    test.type === 'LogicalExpression' ? [test.left, test.right].flatMap(parts) : [test];
  return tests.flatMap(parts);
}

/** @param byBranch whether to take in a variable that is set only for some answers, as `done = true` is */
function variablesFromAnswer(nodes: Node[], sites: Node[], { byBranch }: { byBranch: boolean }): Set<Binding> {
  const found = new Set<Binding>();
  for (const node of nodes) {
    const isDeclarator = node.type === 'VariableDeclarator';
    if (!isDeclarator && !(node.type === 'AssignmentExpression' && node.operator === '=')) continue;
    const [target, value] = isDeclarator ? [node.id, node.init] : [node.left, node.right];
    const tests = ancestors(node).flatMap((each) => (byBranch && each.type === 'IfStatement' ? each.test : []));
    if (![value, ...tests].some((each) => each && mentions(each, found, sites))) continue;
    for (const binding of identifiersIn(target).flatMap((name) => bindingOf(name) ?? [])) found.add(binding);
  }
  return found;
}

function variablesIn(node: Node): Binding[] {
  return descendants(node).flatMap((each) => (each.type === 'Identifier' && isVariable(each) && bindingOf(each)) || []);
}

function mentions(node: Node, variables: Set<Binding>, sites: Node[]): boolean {
  return sites.some((site) => contains(node, site)) || variablesIn(node).some((each) => variables.has(each));
}

/** Undefined where the test compares no count. */
function countOf(facts: Facts, loop: Node, test: Node): number | undefined {
  const isComparison = test.type === 'BinaryExpression' && /^([<>]=?|[=!]==?)$/.test(test.operator);
  if (!isComparison || ![test.left, test.right].some((side) => changesWithTurn(side, loop))) return undefined;
  const [counter, limit] = changesWithTurn(test.left, loop) ? [test.left, test.right] : [test.right, test.left];
  if (limit.type === 'Literal' && numberOf(limit) === undefined) return undefined;
  const start = startOf(counter);
  const countsDown = (numberOf(limit) ?? Infinity) <= 1 || ownNodes(loop).some((node) => isCountedDown(node, counter));
  const span = countsDown
    ? (start ? boundOf(facts, start) : Infinity) - Math.min(numberOf(limit) ?? 0, 1)
    : boundOf(facts, limit) - ((start && numberOf(start)) ?? 0);
  return span + Number(includesLimit(test, loop));
}

function startOf(counter: Node): Node | undefined {
  const binding = variablesIn(counter)[0];
  const declaration = binding?.declaration;
  if (declaration?.type === 'VariableDeclarator') return declaration.init ?? undefined;
  return binding?.identifier.parent.type === 'AssignmentPattern' ? binding.identifier.parent.right : undefined;
}

function isCountedDown(node: Node, counter: Node): boolean {
  const goesDown = 'operator' in node && /^(--|-=?)$/.test(node.operator) && node.type !== 'UnaryExpression';
  return goesDown && variablesIn(node)[0] === variablesIn(counter)[0];
}

/** The loop's own test says when to go on, and any other when to stop. */
function includesLimit(test: NodeOf<'BinaryExpression'>, loop: Node): boolean {
  const isOwn = 'test' in loop && !!loop.test && contains(loop.test, test);
  return (isOwn ? /^[<>]=$/ : /^[<>]$/).test(test.operator);
}

/** As a counter, a cursor or the length of a queue does. */
function changesWithTurn(test: Node, loop: Node): boolean {
  const isSize = (node: Node): boolean => node.type === 'MemberExpression' && /^(length|size)$/.test(keyOf(node) ?? '');
  const written = ownNodes(loop).flatMap((node) => (isWritten(node) ? variablesIn(node) : []));
  return (
    descendants(test).some(isSize) ||
    variablesIn(test).some((each) => written.includes(each) || contains(loop, each.identifier))
  );
}
