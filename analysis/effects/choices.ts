import { STORING_METHODS } from '../catalog/language.js';
import { deriveFor } from '../flow/facts.js';
import type { Node } from '../syntax/nodes.js';
import { covers, methodCall, ownNodes } from '../syntax/tree.js';
import { effectKindAt } from './calls.js';
import { isLogCall } from './logging.js';
import { mutationAt } from './mutation.js';

/** The assignments, additions to lists and returns that depend on a test, and whether anything else does, logs aside. */
export const choiceBy = deriveFor((facts, test: Node) => {
  const logs: Node[] = [];
  const nodes = ownNodes(test.parent).filter((node) => {
    if (node.start < test.end) return false;
    if (isLogCall(facts, node)) logs.push(node);
    return !logs.some((log) => covers(log, node));
  });
  const acts = (node: Node): boolean =>
    effectKindAt(facts, node) !== 'pure' ||
    facts.flow.edgesFrom(node).length > 0 ||
    (node.type !== 'Identifier' && mutationAt(facts, node) !== undefined) ||
    /^((Return|Throw|Break|Continue)Statement|UpdateExpression)$/.test(node.type);
  const fills = (node: Node): boolean =>
    STORING_METHODS.has(methodCall(node)?.name ?? '') &&
    !!mutationAt(facts, node)?.values.some(({ kind }) => kind === 'list');
  const chosen = nodes.filter((node) => /^(AssignmentExpression|ReturnStatement)$/.test(node.type) || fills(node));
  return { chosen, acts: nodes.some(acts) };
});
