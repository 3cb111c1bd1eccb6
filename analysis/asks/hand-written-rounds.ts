// Handlers that return the SDK's `inputRequired` themselves, and so run again from the top on each retry.
import { effectKindAt } from '../effects/calls.js';
import { Run } from '../effects/state.js';
import { derive, type Facts } from '../flow/facts.js';
import { withCallees } from '../flow/reach.js';
import type { Node } from '../syntax/nodes.js';
import { ancestors, bodyOf, contains, methodCall, unwrap } from '../syntax/tree.js';
import { nodesBefore } from './call-paths/order.js';

/** The code is the user's own design, so a library's method counts only where its name leaves little doubt. */
const WRITES =
  /^(insert|create|update|upsert|delete|drop|remove|destroy|save|charge|post|put|patch|publish|enqueue)([A-Z]|$)/;

export const repeatedEffectsOf = derive((facts): Node[] =>
  facts
    .sdkCalls(/^inputRequired$/)
    .filter(({ site }) => !facts.isTest(site.file))
    .flatMap(({ site }) => {
      const body = bodyOf(site);
      const around = ancestors(site).filter((node) => contains(body, node));
      // What is in the branch that asks, or follows an early return with the answer, runs in one round only.
      const fork = around.findLast(({ type }) => /^(IfStatement|SwitchStatement|ConditionalExpression)$/.test(type));
      const before = nodesBefore(body, fork ?? site);
      const firstExit = before.find(({ type }) => type === 'IfStatement' || type === 'SwitchStatement');
      const always = before.filter((node) => {
        const isInBranch = ancestors(node).some((each) => each.type === 'IfStatement' && contains(body, each));
        return !isInBranch && (fork ? node.end <= fork.start : firstExit !== undefined && node.end <= firstExit.start);
      });
      const run = new Run(facts, withCallees(facts, always), [body]);
      return run.nodes.filter((node) => isWrite(facts, node) || (run.changesShared(node) && isCumulative(node)));
    }),
);

function isWrite(facts: Facts, node: Node): boolean {
  const kind = effectKindAt(facts, node);
  return kind === 'write' || (kind === 'unknown' && WRITES.test(methodCall(node)?.name ?? ''));
}

/** Setting the same value twice does no harm. */
function isCumulative(node: Node): boolean {
  const { parent } = node;
  const isCounted =
    parent.type === 'UpdateExpression' || (parent.type === 'AssignmentExpression' && /^[-+]=/.test(parent.operator));
  return isCounted || /^(push|unshift|pop|shift|splice)$/.test(methodCall(unwrap(node))?.name ?? '');
}
