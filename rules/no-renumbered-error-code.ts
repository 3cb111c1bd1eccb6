import { type MovedCode, movedCodesOf } from '../analysis/error-codes/codes.js';
import { CODE_LABELS } from './client/code-labels.js';
import type { Report, Rule } from './rule.js';

export const noRenumberedErrorCode: Rule<MovedCode> = {
  id: 'no-renumbered-error-code',
  summary: 'Disallow error numbers whose meaning moved',
  level: 'error',
  messageIds: ['renumbered', 'local-error'],
  check: (facts) =>
    movedCodesOf(facts)
      .filter(({ action }) => action !== 'doubt')
      .map(reportOn),
};

function reportOn(subject: MovedCode): Report<MovedCode> {
  const { node, meaning, action } = subject;
  const start = `${meaning.number} stands for ${CODE_LABELS[meaning.name]} here`;
  if (action === 'unmet') {
    return {
      node,
      subject,
      messageId: 'local-error',
      message: `${start}. SDK 2 raises it as an SdkError with a string for its code, which this check misses.`,
      remedy: `Accept an SdkError whose code is SdkErrorCode.${meaning.becomes} too.`,
      blocks: [],
    };
  }
  const advice = action === 'extend' ? ' Accept both numbers.' : '';
  return {
    node,
    subject,
    messageId: 'renumbered',
    message: `${start}, which is ${meaning.becomes} in 2026-07-28.${advice}`,
  };
}
