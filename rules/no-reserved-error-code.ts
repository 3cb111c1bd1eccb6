import { type ReservedCode, reservedCodesOf } from '../analysis/error-codes/own-codes.js';
import { CODE_LABELS } from './client/code-labels.js';
import type { Rule } from './rule.js';

export const noReservedErrorCode: Rule = {
  id: 'no-reserved-error-code',
  summary: "Warn of an application's own error codes in the range that 2026-07-28 reserves",
  level: 'warn',
  check: (facts) =>
    reservedCodesOf(facts).map((code) => ({
      node: code.node,
      message: messageFor(code),
      remedy: 'Give the error a number outside -32768 to -32000.',
    })),
};

function messageFor({ number, assigned }: ReservedCode): string {
  if (!assigned)
    return `2026-07-28 reserves -32020 to -32099 for itself, so ${number} may come to mean something else.`;
  const retry = assigned.name === 'HeaderMismatch' ? ', and may send the tool call again' : '';
  return `In 2026-07-28, ${number} means ${CODE_LABELS[assigned.name]}. Clients will take this error for that${retry}.`;
}
