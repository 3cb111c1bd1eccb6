import { noRemovedFeature } from '../../rules/no-removed-feature.js';
import type { Codemod } from '../migration.js';
import { callHelperInstead } from '../server/helper-call.js';

/** Hands a server's log level handler and its notices of a finished URL elicitation to the runtime. */
export const bridgeServerFeatures: Codemod = (migration) => {
  const { review, edit, imports } = migration;
  for (const { subject } of review.findingsOf(noRemovedFeature)) {
    if (subject?.kind === 'completion') callHelperInstead(migration, subject.call, 'completionNotifier');
    else if (subject) edit.wrap(subject.server, `${imports.runtime(subject.server, 'withLevelRequests')}(`, ')');
  }
};
