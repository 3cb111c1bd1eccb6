// What each kind of assumption means, in the words of every question and message about it.
import { ASSUMPTION_MARK, type AssumptionKind } from '../analysis/project/assumptions.js';

export const ASSUMPTION_WORDING: Record<AssumptionKind, { question: string; claim: string }> = {
  'no-effect': {
    question: 'Is it safe to run this again and again, because it changes nothing that matters?',
    claim: 'this is safe to run again',
  },
  resettable: {
    question: 'May this state start afresh at each request?',
    claim: 'this state may start afresh at each request',
  },
  'sessions-only': {
    question: 'Is this only about legacy sessions, so that other requests need not run it?',
    claim: 'this concerns legacy sessions alone',
  },
  'few-rounds': {
    question: 'Does this always ask fewer than ten times in one call?',
    claim: 'this asks fewer than ten times',
  },
  'works-with-sdk-2': {
    question: "Does this library work with SDK 2's objects?",
    claim: "this library accepts SDK 2's objects",
  },
};

export function commentToPaste(kind: AssumptionKind): string {
  return `// ${ASSUMPTION_MARK} ${kind}: <your reason>`;
}

/** The sentence that follows a remedy where an assumption would do as well. */
export function offerOf(kind: AssumptionKind): string {
  return `Or, if you know that ${ASSUMPTION_WORDING[kind].claim}, say so above it: \`${commentToPaste(kind)}\``;
}
