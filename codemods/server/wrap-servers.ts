import { askingHandlersOf } from '../../analysis/asks/asking-handlers.js';
import { asksOf } from '../../analysis/asks/asks.js';
import {
  isWrappedIn,
  readsSignal,
  serversThatSendNotifications,
  serversThatLogToRequests,
  serversThatNotify,
} from '../../analysis/asks/bridges.js';
import type { Facts } from '../../analysis/flow/facts.js';
import { RUNTIME } from '../../analysis/flow/values.js';
import { smallestBodyLimitNear } from '../../analysis/http/body-limit.js';
import { hasToHideClient } from '../../analysis/http/never-asks.js';
import type { Entry } from '../../analysis/server/connections.js';
import { type Server, serversAt, serversOf } from '../../analysis/server/servers.js';
import type { Invocation, Node, NodeOf } from '../../analysis/syntax/nodes.js';
import { propertyOf } from '../../analysis/syntax/tree.js';
import { entriesServing } from '../../rules/entries.js';
import type { Codemod, Migration } from '../migration.js';
import { wrapServer } from '../wrap-server.js';
import { meetsModernClients } from './reached.js';

/** What the runtime assumes, as body parsers do. */
const DEFAULT_BODY_BYTES = 100_000;

export const wrapServers: Codemod = (migration) => {
  const { facts, review } = migration;
  const askingOverHttp: Server[] = [];
  for (const server of serversOf(facts).filter((each) => meetsModernClients(migration, [each]))) {
    const http = entriesServing(facts, [server]).filter(
      (entry) => entry.kind === 'http' && review.erasAfter(entry) !== 'legacy',
    );
    const asks = asksOf(facts).some(({ servers }) => servers.includes(server));
    if (isWrappedIn(facts, server, 'withInputRounds')) updateWrapping(migration, server, http);
    else wrapAnew(migration, server, http, asks);
    if (asks && http.length) askingOverHttp.push(server);
    if (asks) noteRoutesThatNeverAsk(migration, http);
  }
  for (const { site } of askingOverHttp) migration.imports.provide(site, 'shareUsedStates');
  if (askingOverHttp.length && !facts.libraryCalls(RUNTIME, /^shareUsedStates$/).length) {
    const message =
      'With MCP_REQUEST_STATE_KEY set, this server refuses to start until it calls `shareUsedStates`, since one confirmation could otherwise run twice. MCP_REQUEST_STATE_ALLOW_REUSE=1 accepts that risk.';
    migration.notes.push({ node: askingOverHttp[0]!.site, message });
  }
};

function noteRoutesThatNeverAsk({ facts, notes }: Migration, http: Entry[]): void {
  const message =
    'With no sessions this route could never ask, and it still does not. To ask 2026-07-28 clients, take out `withUnknownClient` and run the migration again.';
  for (const { site } of http.filter((entry) => hasToHideClient(facts, entry))) notes.push({ node: site, message });
}

function wrapAnew(migration: Migration, server: Server, http: Entry[], asks: boolean): void {
  const { facts } = migration;
  // A framework's server has one route. Elsewhere the route itself hides the client.
  const hidesClient = http.some((entry) => entry.isStateless && hasToHideClient(facts, entry));
  const helpers = [
    ...(hidesClient ? ['withUnknownClient'] : []),
    ...missingHelpers(facts, server, http, asks),
    ...(asks ? ['withInputRounds'] : []),
  ];
  const options = asks ? optionsFor(migration, server, http) : [];
  if (helpers.length)
    wrapServer(migration, server, helpers, () => (options.length ? [`{ ${options.join(', ')} }`] : []));
}

/** Over HTTP `withInputRounds` includes these. On stdio they are copied only for the servers that need them. */
function missingHelpers(facts: Facts, server: Server, http: Entry[], hasRounds: boolean): string[] {
  if (hasRounds && http.length) return [];
  const opensRoute = http.some(({ serves }) => serves === 'legacy');
  const notifies =
    serversThatNotify(facts).includes(server) ||
    (opensRoute && serversThatSendNotifications(facts).includes(server)) ||
    (!hasRounds && serversThatLogToRequests(facts).includes(server));
  const throwsLinks = asksOf(facts).some(({ form, servers }) => form === 'thrown' && servers.includes(server));
  const needed = [...(throwsLinks ? ['withLinkQuestions'] : []), ...(notifies ? ['withRequestContext'] : [])];
  const missing = needed.filter((helper) => !isWrappedIn(facts, server, helper));
  return opensRoute && readsSignal(facts, server) ? [...missing, 'withLastingSignals'] : missing;
}

function optionsFor({ facts, review }: Migration, server: Server, http: Entry[]): string[] {
  const mayHold = review.options.singleProcess || !http.length;
  const limit = Math.min(...http.map(({ site }) => smallestBodyLimitNear(facts, site)));
  return [
    ...(mayHold ? [] : ['hold: false']),
    ...(mayMissContext(facts, server) ? ['trackEveryCall: true'] : []),
    ...(limit < DEFAULT_BODY_BYTES ? [`maxBodyBytes: ${limit}`] : []),
  ];
}

/** Whether a replayable handler goes to the SDK through the project's own code, which need not pass the context on. */
function mayMissContext(facts: Facts, server: Server): boolean {
  const goesToSdk = ({ parent }: Node): boolean =>
    parent.type === 'CallExpression' && facts.sdkValuesOf(parent.callee, /./).length > 0;
  const marks = new Set<Node>(facts.libraryCalls(RUNTIME, /^replayable$/).map(({ site }) => site));
  return askingHandlersOf(facts).some(({ handler, expression, isMarked, heldBy }) => {
    if (!handler.servers.includes(server) || (heldBy && !isMarked)) return false;
    return !goesToSdk(marks.has(expression.parent) ? expression.parent : expression);
  });
}

/** Brings an earlier run's wrapping into line with this run's. */
function updateWrapping(migration: Migration, server: Server, http: Entry[]): void {
  const { facts, edit, imports } = migration;
  for (const { site } of facts.libraryCalls(RUNTIME, /^withInputRounds$/)) {
    const [wrapped, given] = site.arguments;
    if (!wrapped || !serversAt(facts, wrapped).includes(server)) continue;
    for (const helper of missingHelpers(facts, server, http, true)) {
      edit.wrap(site, `${imports.runtime(site, helper)}(`, ')');
    }
    if (!given || given.type === 'ObjectExpression')
      updateOptions(migration, site, given, optionsFor(migration, server, http), http);
    // Only the larger forms of `withInputRounds` take options.
    const isForStdio =
      given?.type === 'ObjectExpression' && given.properties.length === 1 && propertyOf(given, 'trackEveryCall');
    if (given) imports.provide(site, isForStdio ? 'replayable' : 'shareUsedStates');
  }
}

function updateOptions(
  { review, edit }: Migration,
  site: Invocation,
  given: NodeOf<'ObjectExpression'> | undefined,
  wanted: string[],
  http: Entry[],
): void {
  const has = (name: string): boolean => given !== undefined && propertyOf(given, name) !== undefined;
  const decidesHolding = http.some(({ serves }) => serves === 'legacy') && !has('hold');
  const added = wanted.filter((option) => {
    const name = option.split(':')[0]!;
    return name === 'hold' ? decidesHolding : !has(name);
  });
  const dropped = given && review.options.singleProcess ? propertyOf(given, 'hold') : undefined;
  if (!added.length && !dropped) return;
  const kept = given?.properties.filter((each) => each !== dropped) ?? [];
  const options = [...kept.map(({ start, end }) => site.file.text.slice(start, end)), ...added];
  const { end: start } = site.arguments[0]!;
  edit.replace(
    { file: site.file, start, end: given?.end ?? start },
    options.length ? `, { ${options.join(', ')} }` : '',
  );
}
