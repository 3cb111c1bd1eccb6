// Confirmations that count as given when the user could not be asked.
import type { Ask } from './asks.js';
import type { Facts } from '../flow/facts.js';
import { handshakeUsesOf } from '../server/handshake.js';
import { nodesIn, nodesReachedFrom } from '../flow/reach.js';
import { lastStatementOf } from './call-paths/order.js';
import type { Node, NodeOf } from '../syntax/nodes.js';
import { definitionOf } from '../syntax/scope.js';
import {
  ancestors,
  bodyOf,
  contains,
  descendants,
  isFunction,
  keyOf,
  methodCall,
  nameOf,
  ownNodes,
  stringOf,
  unwrap,
} from '../syntax/tree.js';

export interface OpenPath {
  node: Node;
  when: 'unsupported' | 'failed';
}

const CONSENT = /confirm|approv|consent|permi[st]|allow|proceed|\bsure\b/i;

export function openPathsOf(facts: Facts, { site, kind }: Ask): OpenPath[] {
  if (kind !== 'elicitation') return [];
  const body = bodyOf(site);
  const around = ancestors(site).filter((node) => contains(body, node));
  const paths: OpenPath[] = [];
  for (const node of nodesIn(body)) {
    if (node.type !== 'IfStatement' || node.start > site.start || !readsCapabilities(facts, node.test)) continue;
    if (node.alternate && contains(node.alternate, site) && approves(node.consequent)) {
      paths.push({ node: node.test, when: 'unsupported' });
    }
    const afterGuard = contains(node, site) ? undefined : node.consequent;
    const otherwise = contains(node.consequent, site) ? node.alternate : afterGuard;
    const isSkipped = otherwise === null && stopsOnRefusal(node.consequent, site) && isFollowedByAction(node);
    if (isSkipped || (otherwise && approves(otherwise))) paths.push({ node: node.test, when: 'unsupported' });
  }
  for (const node of around) {
    const handler = node.type === 'TryStatement' && contains(node.block, site) ? node.handler : undefined;
    const goesOn = handler && !exitsIn(handler.body).length && stopsOnRefusal(node, site) && isFollowedByAction(node);
    if (handler && (goesOn || approves(handler.body))) paths.push({ node: handler, when: 'failed' });
    const [callback] = methodCall(node)?.name === 'catch' ? methodCall(node)!.call.arguments : [];
    if (callback && isFunction(callback) && approves(callback.body)) paths.push({ node: callback, when: 'failed' });
  }
  return paths;
}

function readsCapabilities(facts: Facts, test: Node): boolean {
  const own = new Set(descendants(test));
  for (const node of own)
    for (const each of node.type === 'Identifier' ? ownNodes(definitionOf(node)) : []) own.add(each);
  const callees = [...own].flatMap((node) => facts.flow.edgesFrom(node).map(({ target }) => target));
  const nodes = new Set([...own, ...nodesReachedFrom(facts, callees)]);
  return handshakeUsesOf(facts).some(({ node, kind }) => kind !== 'version' && nodes.has(node));
}

function approves(branch: Node): boolean {
  const last = lastStatementOf(branch);
  const result = last?.type === 'ReturnStatement' ? last.argument : last;
  const value = result && unwrap(result);
  const isTrue = (node: Node): boolean => node.type === 'Literal' && node.value === true;
  if (value?.type !== 'ObjectExpression') return !!value && isTrue(value);
  return value.properties.some((each) => {
    if (each.type !== 'Property') return false;
    const key = keyOf(each) ?? '';
    return (
      (key === 'action' && stringOf(each.value) === 'accept') ||
      (isTrue(each.value) && (key === 'ok' || CONSENT.test(key)))
    );
  });
}

function exitsIn(node: Node): NodeOf<'ReturnStatement' | 'ThrowStatement'>[] {
  return ownNodes(node).filter((each) => each.type === 'ReturnStatement' || each.type === 'ThrowStatement');
}

/** The only use of the answer is to stop, which is what tells a confirmation from a question for a value. */
function stopsOnRefusal(block: Node, ask: Node): boolean {
  const checks = ownNodes(block).filter((node): node is NodeOf<'IfStatement'> => {
    return node.type === 'IfStatement' && node.end > ask.end && exitsIn(node.consequent).length > 0;
  });
  const stops = checks.some(({ test }) => descendants(test).some(testsForRefusal));
  const keepsValue = ownNodes(block).some(({ type, start }) => type === 'AssignmentExpression' && start > ask.end);
  return stops && (!keepsValue || CONSENT.test(nameOf(bodyOf(ask)) ?? ''));
}

function testsForRefusal(node: Node): boolean {
  if (node.type !== 'BinaryExpression') return false;
  const action = stringOf(node.right) ?? stringOf(node.left) ?? '';
  return /^!==?$/.test(node.operator) ? action === 'accept' : /^(decline|cancel)$/.test(action);
}

function isFollowedByAction(statement: Node): boolean {
  const following = nodesIn(bodyOf(statement)).filter(({ start }) => start >= statement.end);
  return following.some(
    (node) => node.type === 'CallExpression' || (node.type === 'ReturnStatement' && approves(node)),
  );
}
