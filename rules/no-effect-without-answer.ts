import { type OpenCatch, openCatchesOf } from '../analysis/asks/unanswered/open-catches.js';
import { isUnderFinally } from '../analysis/asks/unanswered/under-finally.js';
import type { Facts } from '../analysis/flow/facts.js';
import type { Node } from '../analysis/syntax/nodes.js';
import { append } from '../analysis/syntax/source-file.js';
import { entriesServing, mayGoModern } from './entries.js';
import type { Report, Rule } from './rule.js';
import { code } from './trail.js';

const CANCELLED = 'A 2026-07-28 client may cancel a question by never answering.';

export const noEffectWithoutAnswer: Rule<OpenCatch> = {
  id: 'no-effect-without-answer',
  summary: 'Do not go on after a question that the client abandoned',
  level: 'error',
  messageIds: ['catch-goes-on', 'error-absorbed', 'finally-skipped'],
  check(facts) {
    const isServed = ({ asks }: OpenCatch): boolean => asks.some(({ servers }) => mayGoModern(facts, servers));
    const byNode = new Map<Node, OpenCatch[]>();
    for (const each of openCatchesOf(facts).filter(isServed)) append(byNode, each.node, each);
    return [...byNode.values()].map((paths) => reportOn(facts, merged(paths)));
  },
};

/** Many handlers may go through one `catch`, which can throw only if that is safe for all. */
function merged(paths: OpenCatch[]): OpenCatch {
  const strictest = paths.find(({ handler }) => !handler) ?? paths[0]!;
  return { ...strictest, asks: [...new Set(paths.flatMap(({ asks }) => asks))] };
}

function reportOn(facts: Facts, subject: OpenCatch): Report<OpenCatch> {
  const { node, effect, handler } = subject;
  const span = node.type === 'CatchClause' ? { start: node.start, end: node.body.start } : node;
  const danger = `${CANCELLED} The error would end here, and ${code(effect)} could then run with no answer.`;
  if (!handler && subject.asks.some(({ site }) => isUnderFinally(facts, site))) {
    return {
      node,
      span,
      messageId: 'finally-skipped',
      message: `${danger} Stopping the handler for good would skip a \`finally\` around the question.`,
      remedy: 'Await the question directly in that `try`, so that its error gets there.',
      blocks: entriesServing(
        facts,
        subject.asks.flatMap(({ servers }) => servers),
      ),
    };
  }
  const [messageId, fix] = handler
    ? ['catch-goes-on', 'This has to call `rethrowUnanswered` first.']
    : ['error-absorbed', 'The question belongs in `stopIfUnanswered`.'];
  return { node, span, subject, messageId, message: `${danger} ${fix}` };
}
