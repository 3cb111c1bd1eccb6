// The two eras send a response in different pieces, so a filter on `write` or `end` may see only one era's.
import { changeAround } from '../../effects/mutation.js';
import type { Facts } from '../../flow/facts.js';
import { nodesIn } from '../../flow/reach.js';
import type { Value } from '../../flow/values.js';
import type { FunctionNode, Node } from '../../syntax/nodes.js';
import { referencesTo } from '../../syntax/scope.js';
import { isWritten, keyOf, methodCall, textOf, unwrap } from '../../syntax/tree.js';
import type { Fault } from '../fault.js';
import { functionsAt, variableOf } from '../syntax.js';
import { roleOf } from '../walk/terms.js';
import type { Walk } from '../walk/walk.js';
import { eventsOf } from './outcomes.js';

export function rewritingFaultsOf(walk: Walk): Fault[] {
  const { facts } = walk;
  return eventsOf(walk, 'write').flatMap(({ node, subject, via }): Fault[] => {
    const change = changeAround(node);
    const name = node.type === 'MemberExpression' ? keyOf(node) : undefined;
    const isPatch = subject && roleOf(subject) === 'exchange' && (name === 'write' || name === 'end');
    if (!isPatch || change.type !== 'AssignmentExpression') return [];
    const rewrites = functionsAt(facts, change.right).some((patch) => !passesOnUnchanged(facts, patch));
    return rewrites ? [{ kind: 'response-rewritten', node: change, subject: node, via }] : [];
  });
}

function passesOnUnchanged(facts: Facts, patch: FunctionNode): boolean {
  const first = patch.params.find((each) => each.type !== 'Identifier' || each.name !== 'this');
  const own = first && variableOf(first.type === 'RestElement' ? first.argument : first);
  const isChanged = (use: Node): boolean => isWritten(use) || isWritten(use.parent);
  if (own && referencesTo(own).some(isChanged)) return false;
  const isOwnChunk = (sent: Node | undefined): boolean => {
    const chunk = sent?.type === 'ArrayExpression' ? sent.elements[0] : sent;
    const name = chunk && unwrap(chunk.type === 'SpreadElement' ? chunk.argument : chunk);
    return !!name && (textOf(name) === 'arguments' || (!!own && variableOf(name) === own));
  };
  return nodesIn(patch).every((call) => {
    if (call.type !== 'CallExpression') return true;
    const method = methodCall(call);
    const isBorrowed = method && /^(call|apply)$/.test(method.name);
    const sends = facts.valuesOf(isBorrowed ? method.object : call.callee).some(isSending);
    const sent = call.arguments[isBorrowed ? 1 : 0];
    return !sends || isOwnChunk(sent && unwrap(sent));
  });
}

function isSending(value: Value): boolean {
  if (value.kind === 'bound') return value.target.values.some(isSending);
  return value.kind === 'external' && /<\d>.*\.(write|end)(\.bind\(\))?$/.test(value.path);
}
