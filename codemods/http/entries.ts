import { DISCOVER } from '../../analysis/catalog/protocol.js';
import { NODE, SERVER } from '../../analysis/catalog/sdk-exports.js';
import { httpEntriesOf } from '../../analysis/http/entries.js';
import { hasToHideClient } from '../../analysis/http/never-asks.js';
import type { Route } from '../../analysis/http/route.js';
import { mentions, rootOf } from '../../analysis/http/syntax.js';
import { reliesOnOldSdk, type Verdict, verdictOn } from '../../analysis/http/verdict.js';
import { connectionsOf, outermostConnects, serverConnectedAt } from '../../analysis/server/connections.js';
import type { Invocation, Node } from '../../analysis/syntax/nodes.js';
import { optionIn } from '../../analysis/syntax/options.js';
import { definitionOf } from '../../analysis/syntax/scope.js';
import { append } from '../../analysis/syntax/source-file.js';
import { ancestors, bare, isInvocation, methodCall } from '../../analysis/syntax/tree.js';
import type { Part } from '../edit/editor.js';
import { indentOf, quoted, styleOf } from '../edit/style.js';
import type { Codemod, Migration } from '../migration.js';
import { applyRemoval } from './apply-removal.js';
import { announcesChanges, prepareForCallers } from './asking.js';
import { type Build, buildPerRequest } from './factory.js';
import { commentsAbove } from './lines.js';
import { freeName } from './names.js';
import { idleStores } from './plan/leftovers.js';
import { Removal } from './plan/removal.js';
import { sessionRemovalOf } from './plan/sessions.js';
import { blockAfterFolding, type Replacement, withoutTransport } from './plan/transport-code.js';
import { announceBroadcasts, letThrough } from './session-lane.js';
import { openPerRequest } from './shared-transport.js';

interface Rewrite {
  verdict: Verdict;
  rejects: boolean;
  removal: Removal;
  keepsSessions: boolean;
  replacement: Replacement | undefined;
  build?: Build;
}

/** Makes each HTTP entry that nothing blocks serve 2026-07-28. */
export const serveBothEras: Codemod = (migration) => {
  const { facts, review } = migration;
  const rewrites: Rewrite[] = [];
  for (const entry of httpEntriesOf(facts).filter((each) => review.moves(each))) {
    const verdict = verdictOn(facts, entry);
    if (verdict) rewrites.push(rewriteOf(verdict, review.erasAfter(entry) === 'modern'));
    else rejectLegacy(migration, entry.modern!, 1);
  }
  for (const entry of httpEntriesOf(facts).filter((each) => !review.moves(each) && !review.isPinned(each.site.file))) {
    const message =
      'SDK 2 does not let connections share a server or a stateless transport, so deal with what blocks this entry point before you deploy.';
    if (reliesOnOldSdk(facts, entry)) migration.notes.push({ node: entry.site, message });
  }
  const sharing = new Map<unknown, Rewrite[]>();
  for (const rewrite of rewrites) {
    const { rebuild } = rewrite.verdict;
    if (rebuild) append(sharing, rebuild.kind === 'instance' ? rebuild : rebuild.value, rewrite);
  }
  for (const users of sharing.values()) {
    const build = buildPerRequest(migration, users);
    for (const user of users) user.build = build;
  }
  for (const rewrite of rewrites) apply(migration, rewrite);
  for (const list of new Set(rewrites.flatMap(({ verdict }) => verdict.extendedLists))) {
    migration.edit.addItem(list, quoted(list.file, DISCOVER));
  }
  prepareForCallers(
    migration,
    rewrites.map(({ verdict }) => verdict.route).filter(({ entry }) => entry.serves === 'legacy'),
  );
};

function rewriteOf(verdict: Verdict, rejects: boolean): Rewrite {
  const { route } = verdict;
  const sessionCode = route.isTransportShared ? undefined : sessionRemovalOf(verdict, rejects);
  const removal = sessionCode ?? new Removal(route);
  const keepsSessions = route.hasSessions && !sessionCode && !route.isTransportShared;
  const replacement = keepsSessions ? undefined : withoutTransport(verdict, removal);
  return { verdict, rejects, removal, keepsSessions, replacement };
}

function apply(migration: Migration, rewrite: Rewrite): void {
  const { verdict, removal, replacement, keepsSessions, rejects } = rewrite;
  const { route } = verdict;
  if (replacement) serveWithHandler(migration, rewrite, replacement);
  else if (route.isTransportShared) openPerRequest(migration, verdict, removal, bridge(migration, verdict, rejects));
  else if (route.entry.modern) rejectLegacy(migration, route.entry.modern, 2);
  else connectEitherEra(migration, verdict, rejects);
  if (!route.entry.modern) letThrough(migration, verdict, removal);
  announceBroadcasts(migration, verdict, removal);
  removal.sweep();
  applyRemoval(migration.edit, route, removal);

  const idle = idleStores(route, removal);
  if (rejects && (keepsSessions || idle.length)) {
    const message =
      'No session opens here any more. The code that kept them has logic of its own, so it is left for you to remove.';
    migration.notes.push({ node: idle[0] ?? route.entry.site, message });
  }
}

const rejection = ({ file }: Node): string => `legacy: ${quoted(file, 'reject')}`;

function rejectLegacy({ edit }: Migration, call: Invocation, position: number): void {
  const options = call.arguments[position];
  const object = options && definitionOf(options);
  const option = optionIn(options, 'legacy');
  if (!options) edit.wrap(call.arguments.at(-1)!, '', `, { ${rejection(call)} }`);
  else if (option) edit.replace(option, rejection(call));
  else if (object === options && object.type === 'ObjectExpression') edit.addItem(object, rejection(call));
  else edit.wrap(options, '{ ...', `, ${rejection(call)} }`);
}

/** The route's server, which goes on knowing nothing of its client where it never did. */
function asServed({ facts, imports }: Migration, { entry }: Route, server: Part): Part[] {
  if (!hasToHideClient(facts, entry)) return [server];
  return [`${imports.runtime(entry.connects[0]!, 'withUnknownClient')}(`, server, ')'];
}

function bridge(migration: Migration, { route }: Verdict, rejects: boolean): Part[] {
  const { imports } = migration;
  const connect = route.entry.connects[0]!;
  const server = asServed(migration, route, serverConnectedAt(connect));
  const given = [...(rejects ? [rejection(connect)] : []), ...(announcesChanges(route) ? [] : ['listen: false'])];
  const options = given.length ? `, { ${given.join(', ')} }` : '';
  return [`${imports.runtime(connect, 'connectHttp')}(`, ...server, ', ', connect.arguments[0]!, `${options})`];
}

function connectEitherEra(migration: Migration, verdict: Verdict, rejects: boolean): void {
  const { entry } = verdict.route;
  const { facts, review } = migration;
  const connect = entry.connects[0]!;
  const parts = bridge(migration, verdict, rejects);
  // The rewrite of a stdio entry puts its own test around this call.
  const isTakenOut = (site: Node): boolean => review.entries.some((each) => each.site === site && review.moves(each));
  const isForOthersToo = connectionsOf(facts).some((other) => {
    return (
      outermostConnects(facts, other.connects).includes(connect) &&
      !entry.transports.includes(other.site) &&
      !isTakenOut(other.site)
    );
  });
  const test = [`(${quoted(connect.file, 'handleRequest')} in `, connect.arguments[0]!, ' ? '];
  migration.edit.replace(connect, ...(isForOthersToo ? [...test, ...parts, ' : ', connect, ')'] : parts));
}

function serveWithHandler(migration: Migration, rewrite: Rewrite, { declaration, handles, closes }: Replacement): void {
  const { edit, imports } = migration;
  const { route } = rewrite.verdict;
  const name = freeName(declaration, blockAfterFolding(declaration, rewrite.removal), 'handler', 'mcpHandler');
  const options = rewrite.rejects ? `, { ${rejection(declaration)} }` : '';
  const create = imports.add(declaration, SERVER, 'createMcpHandler');
  const { semicolon } = styleOf(declaration.file);
  const server = serverConnectedAt(route.entry.connects[0]!);
  // The route's own `catch` goes on seeing what the build throws, and its arguments are read where they were.
  const isInTry = ancestors(declaration).some(({ type }) => type === 'TryStatement');
  const isBuiltFirst =
    !route.isTransportShared &&
    !rewrite.build &&
    mentions(server, (node) => isInvocation(node) && (isInTry || node.arguments.length > 0));
  const local = freeName(declaration, blockAfterFolding(declaration, rewrite.removal), 'server', 'mcpServer');
  const building = isBuiltFirst ? [`const ${local} = `, server, `${semicolon}\n${indentOf(declaration)}`] : [];
  const factory = isBuiltFirst
    ? ['() => ', ...asServed(migration, route, local)]
    : factoryOf(migration, server, rewrite);
  // Each request has a handler of its own here, so nothing could ever reach a listen stream.
  const quiet = imports.runtime(declaration, 'withNoListening');
  edit.replace(declaration, ...building, `const ${name} = ${create}(${quiet}(`, ...factory, `)${options})${semicolon}`);
  // Those comments were about the transport.
  const comments = commentsAbove(declaration);
  if (/transport|connect/i.test(declaration.file.text.slice(comments.start, comments.end))) edit.replace(comments);
  for (const node of closes) edit.replace(node, name);
  for (const call of handles) {
    const callee = route.takesNodeRequest(call)
      ? `${imports.add(call, NODE, 'toNodeHandler')}(${name})`
      : `${name}.fetch`;
    edit.replace(methodCall(call)!.member, callee);
  }
}

function factoryOf(migration: Migration, server: Node, { build, verdict }: Rewrite): Part[] {
  if (build?.name && rootOf(server) === server) return [build.name];
  const waits = (node: Node): boolean => mentions(node, ({ type }) => type === 'AwaitExpression');
  const isWrapped = hasToHideClient(migration.facts, verdict.route.entry);
  const isAsync = build?.isAsync || waits(isWrapped ? server : bare(server));
  return [isAsync ? 'async () => ' : '() => ', ...asServed(migration, verdict.route, isAsync ? server : bare(server))];
}
