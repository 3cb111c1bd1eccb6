// SDK 2 closes a stdio transport when its input ends, which loses the answers to piped requests.
import { isOnSdk1 } from '../../analysis/sdk/sides.js';
import { connectParts } from '../../analysis/server/connections.js';
import { connectCallsOf, stdioEntriesOf } from '../../analysis/server/stdio.js';
import type { Call } from '../../analysis/syntax/nodes.js';
import type { Codemod } from '../migration.js';
import { runtimeCallAround } from '../runtime-call.js';

/** `connectStdio` does this for a transport that it is given, but not for one that stays legacy or is kept in a wrapper. */
export const keepInputOpen: Codemod = ({ facts, review, edit, imports }) => {
  for (const entry of stdioEntriesOf(facts)) {
    const { site } = entry;
    if (site.type !== 'NewExpression' || review.isPinned(site.file)) continue;
    const isGiven = (call: Call): boolean =>
      facts.sdkValuesOf(connectParts(call)!.transport).some((each) => each.site === site);
    const moves = entry.serves === 'legacy' && !review.options.sdkOnly && review.blockersOf(entry).length === 0;
    const isKeptOpen = moves && connectCallsOf(facts, entry).some(isGiven);
    const earlier = runtimeCallAround(facts, site, 'withOpenInput');
    if (earlier && isKeptOpen) edit.replace(earlier, site);
    if (!earlier && !isKeptOpen && isOnSdk1(facts, site.file)) {
      edit.wrap(site, `${imports.runtime(site, 'withOpenInput')}(`, ')');
    }
  }
};
