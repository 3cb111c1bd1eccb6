// SDK 2 closes a stdio transport when its input ends, which loses the answers to piped requests.
import { isOnSdk1 } from '../../analysis/sdk/sides.js';
import { connectParts } from '../../analysis/server/connections.js';
import { connectCallsOf, stdioEntriesOf } from '../../analysis/server/stdio.js';
import type { Call } from '../../analysis/syntax/nodes.js';
import type { Codemod } from '../migration.js';

/** `connectStdio` does this for a transport that it is given, but not for one that stays legacy or is kept in a wrapper. */
export const keepInputOpen: Codemod = ({ facts, review, edit, imports }) => {
  for (const entry of stdioEntriesOf(facts)) {
    const { site } = entry;
    if (site.type !== 'NewExpression' || !isOnSdk1(facts, site.file) || review.isPinned(site.file)) continue;
    const isGiven = (call: Call): boolean =>
      facts.sdkValuesOf(connectParts(call)!.transport).some((each) => each.site === site);
    const staysLegacy = review.options.sdkOnly || review.blockersOf(entry).length > 0;
    if (staysLegacy || !connectCallsOf(facts, entry).some(isGiven))
      edit.wrap(site, `${imports.runtime(site, 'withOpenInput')}(`, ')');
  }
};
