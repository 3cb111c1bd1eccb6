import { asksOf } from '../../analysis/asks/asks.js';
import { isWrappedIn } from '../../analysis/asks/bridges.js';
import { isAboutRequest } from '../../analysis/effects/arguments.js';
import { derive } from '../../analysis/flow/facts.js';
import { RUNTIME } from '../../analysis/flow/values.js';
import { constructionsOf } from '../../analysis/server/constructions.js';
import { type Server, serversAt, serversCalledAt, serversOf } from '../../analysis/server/servers.js';
import { propertyOf, statementOf } from '../../analysis/syntax/tree.js';
import { entriesServing } from '../../rules/entries.js';
import { styleOf } from '../edit/style.js';
import type { Codemod, Migration } from '../migration.js';
import { meetsModernClients } from './reached.js';

const NO_HOLD = '{ hold: false }';

/** On 2026-07-28, log messages and progress have to name the request that they belong to. */
export const serversThatNotify = derive((facts): Server[] => {
  return facts
    .sdkCalls(/^(Mcp)?Server\(\)\.(sendLoggingMessage|notification)$/)
    .filter(
      ({ site, callee }) =>
        !facts.isTest(site.file) && (callee.path.endsWith('Message') || isAboutRequest(facts, site.arguments[0])),
    )
    .flatMap(({ site }) => serversCalledAt(facts, site));
});

export const wrapServers: Codemod = (migration) => {
  const { facts, review } = migration;
  for (const server of serversOf(facts)) {
    if (!meetsModernClients(migration, [server])) continue;
    const entries = entriesServing(facts, [server]);
    const http = entries.filter((entry) => entry.kind === 'http' && review.erasAfter(entry) !== 'legacy');
    const mayHold = review.options.singleProcess || !http.length;
    if (isWrappedIn(facts, server, 'withInputRounds')) {
      if (review.options.singleProcess || http.some(({ serves }) => serves === 'legacy'))
        setHold(migration, server, mayHold);
    } else if (asksOf(facts).some(({ servers }) => servers.includes(server))) {
      wrap(migration, server, 'withInputRounds', mayHold ? '' : `, ${NO_HOLD}`);
    } else if (serversThatNotify(facts).includes(server) && !isWrappedIn(facts, server, 'withRequestContext')) {
      wrap(migration, server, 'withRequestContext', '');
    }
  }
};

function wrap({ facts, edit, imports }: Migration, server: Server, helper: string, options: string): void {
  for (const node of constructionsOf(facts, server)) {
    const name = imports.runtime(node, helper);
    if (node.type === 'NewExpression') edit.wrap(node, `${name}(`, `${options})`);
    else edit.insertAfter(statementOf(node), `${name}(this${options})${styleOf(node.file).semicolon}`);
  }
}

/** Brings an earlier run's choice into line with this run's. */
function setHold({ facts, edit }: Migration, server: Server, mayHold: boolean): void {
  for (const { site } of facts.libraryCalls(RUNTIME, /^withInputRounds$/)) {
    const [wrapped, options] = site.arguments;
    if (!wrapped || !serversAt(facts, wrapped).includes(server)) continue;
    if (!mayHold && !options) edit.wrap(wrapped, '', `, ${NO_HOLD}`);
    if (
      mayHold &&
      options?.type === 'ObjectExpression' &&
      options.properties.length === 1 &&
      propertyOf(options, 'hold')
    ) {
      edit.replace({ file: site.file, start: wrapped.end, end: options.end });
    }
  }
}
