import { noRemovedFeature } from '../../rules/no-removed-feature.js';
import type { Codemod } from '../migration.js';

/** Lets the level that each 2026-07-28 request names reach a server's own `logging/setLevel` handler. */
export const bridgeLevelHandlers: Codemod = ({ review, edit, imports }) => {
  for (const { subject: server } of review.findingsOf(noRemovedFeature)) {
    if (server) edit.wrap(server, `${imports.runtime(server, 'withLevelRequests')}(`, ')');
  }
};
