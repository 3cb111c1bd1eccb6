import { clientNotesOf } from '../../rules/client/notes.js';
import { noReservedErrorCode } from '../../rules/no-reserved-error-code.js';
import type { Codemod } from '../migration.js';

export const noteClientChanges: Codemod = ({ facts, review, notes }) => {
  const reserved = review.findingsOf(noReservedErrorCode).map(({ node, message, remedy }) => {
    return { node, message: `${message} ${remedy}` };
  });
  notes.push(...reserved, ...clientNotesOf(facts, review.options).filter(({ node }) => !review.isPinned(node.file)));
};
