import { usedAssumptionsOf } from '../analysis/effects/assumed.js';
import { type Assumption, ASSUMPTION_KINDS, assumptionsIn } from '../analysis/project/assumptions.js';
import { contains } from '../analysis/syntax/tree.js';
import type { Report, Rule } from './rule.js';

const PROBLEMS = {
  'unknown-kind': ['is of no known kind', `Use one of ${ASSUMPTION_KINDS.map((kind) => `\`${kind}\``).join(', ')}.`],
  'no-reason': ['gives no reason', 'Say after the colon why it holds.'],
  misplaced: ['stands above no statement', 'Put it on a line of its own, right above the code that it is about.'],
  'wrong-kind': ['is not the kind that this code needs', 'Use the kind that the finding below it names.'],
  unliftable: [
    'stands on something that no assumption can lift',
    'Remove it, and follow the remedy of the finding below it.',
  ],
  stale: ['is about code that nothing objects to', 'Remove it, or move it to the code that is reported.'],
} as const;

type Problem = keyof typeof PROBLEMS;

export const validAssumption: Rule<Assumption> = {
  id: 'valid-assumption',
  summary: 'Require every assumption to be well formed and needed',
  level: 'warn',
  messageIds: Object.keys(PROBLEMS),
  check(facts, _options, earlier) {
    const unused = facts.project.files.flatMap(assumptionsIn).filter((each) => !usedAssumptionsOf(facts).has(each));
    return unused.map((subject) => {
      const messageId = problemOf(subject, earlier);
      const [what, remedy] = PROBLEMS[messageId];
      const message = `This assumption ${what}, so it lifts nothing.`;
      return { node: subject.target ?? subject.file.ast, span: subject.comment, subject, messageId, message, remedy };
    });
  },
};

function problemOf({ kind, reason, target }: Assumption, findings: Report[]): Problem {
  if (!ASSUMPTION_KINDS.some((known) => known === kind)) return 'unknown-kind';
  if (!target) return 'misplaced';
  if (!reason) return 'no-reason';
  const below = findings.filter(({ node, remedy, blocks, pinsPackage, assumption }) => {
    return remedy && (blocks || pinsPackage || assumption) && contains(target, assumption?.above ?? node);
  });
  if (below.some(({ assumption }) => assumption && assumption.kind !== kind)) return 'wrong-kind';
  return below.length ? 'unliftable' : 'stale';
}
