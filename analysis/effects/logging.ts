// Output that does no harm when repeated or left out. A logger is known by what its body does, never by its name.
import { derive, type Facts } from '../flow/facts.js';
import { nodesReachedFrom } from '../flow/reach.js';
import type { Node } from '../syntax/nodes.js';
import { type Body, operandOf } from '../syntax/tree.js';
import { effectKindAt } from './calls.js';
import { effectAt } from './effects.js';
import { Run } from './state.js';

const loggers = derive(() => new Map<Body, boolean>());

/** A call that does nothing but log, through the console, a library or the project's own logger. */
export function isLogCall(facts: Facts, node: Node): boolean {
  if (node.type !== 'CallExpression') return false;
  const kind = effectKindAt(facts, node);
  const edges = facts.flow.edgesFrom(node);
  if (!edges.length) return kind === 'log';
  const isLogger = ({ how, target }: (typeof edges)[number]): boolean => how === 'call' && onlyLogs(facts, target);
  return /^(pure|log)$/.test(kind) && isDiscarded(node) && edges.every(isLogger);
}

/** Whether nothing is done with the expression's value but to wait for it. */
export function isDiscarded(node: Node): boolean {
  const { parent } = node;
  if (parent.type === 'UnaryExpression') return parent.operator === 'void';
  const passesOn =
    parent.type === 'AwaitExpression' ||
    operandOf(parent) === node ||
    (parent.type === 'LogicalExpression' && parent.right === node);
  return passesOn ? isDiscarded(parent) : parent.type === 'ExpressionStatement';
}

/** It may read the clock and a level that changes, since nothing comes of that but a line more or less. */
function onlyLogs(facts: Facts, body: Body): boolean {
  const known = loggers(facts);
  if (!known.has(body)) {
    const run = new Run(facts, nodesReachedFrom(facts, [body]));
    const isHarmless = (node: Node): boolean => node.type !== 'ThrowStatement' && !effectAt(facts, run, node);
    const logs = (node: Node): boolean => effectKindAt(facts, node) === 'log';
    known.set(body, run.nodes.some(logs) && run.nodes.every(isHarmless));
  }
  return known.get(body)!;
}
