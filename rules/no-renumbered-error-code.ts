import { type MovedCode, movedCodesOf } from '../analysis/error-codes/codes.js';
import type { Rule } from './rule.js';

export const noRenumberedErrorCode: Rule<MovedCode> = {
  id: 'no-renumbered-error-code',
  summary: 'Disallow error numbers whose meaning moved',
  level: 'error',
  check: (facts) =>
    movedCodesOf(facts)
      .filter(({ action }) => action !== 'doubt')
      .map((subject) => ({ node: subject.node, message: messageFor(subject), subject })),
};

function messageFor({ meaning: { kind, number, label, becomes }, action }: MovedCode): string {
  const start = `${number} stands for ${label} here`;
  if (kind === 'local') return `${start}. SDK 2 raises it as SdkErrorCode.${becomes}, which this check would miss.`;
  const check = action === 'extend' ? ' Accept both numbers.' : '';
  return `${start}, which is ${becomes} in 2026-07-28.${check}`;
}
