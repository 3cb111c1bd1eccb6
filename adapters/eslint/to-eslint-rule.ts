import type { TSESLint } from '@typescript-eslint/utils';
import { withoutBom } from '../../analysis/project/paths.js';
import { waitsForPerson } from '../../report/audit.js';
import { migrateCommand } from '../../report/command.js';
import { fullMessageOf } from '../../report/wording.js';
import { ASSUMPTION_WORDING } from '../../rules/assumption-kinds.js';
import type { Review } from '../../rules/review.js';
import type { Finding, Rule } from '../../rules/rule.js';
import { assumptionEditOf, hasLocalFix, localFixOf, type TextEdit } from '../local-fixes.js';
import { forgetLint, lintOf } from './lint.js';

type Context = Readonly<TSESLint.RuleContext<string, []>>;

export function toEslintRule(rule: Rule, url: string): TSESLint.RuleModule<string> {
  return {
    meta: {
      type: rule.level === 'error' ? 'problem' : 'suggestion',
      docs: { description: rule.summary, url },
      fixable: hasLocalFix(rule) ? 'code' : undefined,
      hasSuggestions: true,
      schema: [],
      messages: {
        ...Object.fromEntries([rule.id, ...(rule.messageIds ?? [])].map((id) => [id, '{{text}}'])),
        assume: 'Say in a comment that {{claim}}, and why',
        unchecked: 'mcp-migrate could not check this file: {{text}}',
      },
    },
    create(context) {
      const lint = lintOf(context);
      // Every rule sees the same failure, and only the first one reports it.
      const { failure, review, findings } = lint;
      lint.failure = undefined;
      return {
        Program() {
          forgetLint(context);
          if (failure) context.report({ loc: { line: 1, column: 0 }, messageId: 'unchecked', data: { text: failure } });
          for (const finding of findings) if (finding.rule === rule) report(context, review!, finding);
        },
      };
    },
  };
}

function report(context: Context, review: Review, finding: Finding): void {
  const { node, span = node, message, remedy } = finding;
  const assumption = finding.assumption?.kind;
  // ESLint counts from after the BOM.
  const shift = node.file.text.length - withoutBom(node.file.text).length;
  const locate = (offset: number): ReturnType<TSESLint.SourceCode['getLocFromIndex']> =>
    context.sourceCode.getLocFromIndex(Math.max(offset - shift, 0));
  const fix = localFixOf(review, finding);
  const comment = assumptionEditOf(finding);
  const toFix = ({ start, end, text }: TextEdit): TSESLint.RuleFix => ({ range: [start - shift, end - shift], text });
  const command = migrateCommand([review.facts.project.packageOf(node.file).dir], review.options, context.cwd);
  const waits = waitsForPerson(review, finding);
  context.report({
    loc: { start: locate(span.start), end: locate(span.end) },
    messageId: finding.messageId ?? finding.rule.id,
    data: { text: fix ? message : fullMessageOf({ message, remedy, assumption, waits }, command) },
    fix: fix && (() => toFix(fix)),
    suggest:
      assumption && comment
        ? [{ messageId: 'assume', data: { claim: ASSUMPTION_WORDING[assumption].claim }, fix: () => toFix(comment) }]
        : undefined,
  });
}
