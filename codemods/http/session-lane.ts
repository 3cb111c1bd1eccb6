// Edits to a route whose sessions stay for older clients.
import { isAnnounced } from '../../analysis/http/changes.js';
import { bodyTestedAt } from '../../analysis/http/handshake-tests.js';
import type { EarlyStore, RoutePlan } from '../../analysis/http/plan.js';
import type { Removal } from '../../analysis/http/removal.js';
import { MODERN_REVISION } from '../../analysis/catalog/protocol.js';
import type { Node } from '../../analysis/syntax/nodes.js';
import { unwrap } from '../../analysis/syntax/tree.js';
import type { Part } from '../edit/editor.js';
import { quoted, styleOf } from '../edit/style.js';
import type { Migration } from '../migration.js';

/** Opens the way to a new transport for requests that will never have a session. */
export function letThrough(migration: Migration, { passage, earlyStores }: RoutePlan): void {
  const { facts, edit, imports } = migration;
  for (const test of passage.widened) {
    if (test.type === 'MemberExpression') {
      const either = [test, ` || ${imports.runtime(test, 'isModernRequest')}(`, bodyTestedAt(test)!, ')'];
      edit.replace(
        test,
        ...(/^(Unary|Logical|Binary)Expression$/.test(test.parent.type) ? ['(', ...either, ')'] : either),
      );
      continue;
    }
    const name = imports.runtime(test, 'needsNoSession');
    if (test.type === 'CallExpression') {
      const isPassed = facts.sdkValuesOf(test.arguments[0]!, /^isInitializeRequest$/).length > 0;
      edit.replace(isPassed ? test.arguments[0]! : test.callee, name);
    } else if (test.type === 'BinaryExpression') {
      edit.replace(test, test.operator.startsWith('!') ? '!' : '', `${name}(`, unwrap(bodyTestedAt(test)!), ')');
    }
  }
  for (const store of earlyStores)
    edit.replace(store.statement, 'if (', ...legacyTest(migration, store), ') ', store.statement);
}

function legacyTest({ imports }: Migration, { statement, tellsBy }: EarlyStore): Part[] {
  if ('id' in tellsBy) return [tellsBy.id];
  if ('body' in tellsBy) return [`!${imports.runtime(statement, 'isModernRequest')}(`, tellsBy.body, ')'];
  const name = quoted(statement.file, 'mcp-protocol-version');
  const read = tellsBy.isNode ? `.headers[${name}]` : `.headers.get(${name})`;
  return [tellsBy.request, `${read} !== ${quoted(statement.file, MODERN_REVISION)}`];
}

/** 2026-07-28 clients are in no session map, so a loop over one misses them. */
export function announceBroadcasts(
  { edit, imports }: Migration,
  { route, changes }: RoutePlan,
  removal: Removal,
): void {
  const announced = new Map<Node, Set<string>>();
  for (const change of changes) {
    const { broadcast, notifier, uri } = change;
    if (!broadcast || removal.has(broadcast) || isAnnounced(route, change) || announced.get(broadcast)?.has(notifier))
      continue;
    announced.set(broadcast, new Set([...(announced.get(broadcast) ?? []), notifier]));
    const call = `${imports.runtime(broadcast, 'notify')}.${notifier}(`;
    edit.insertBefore(
      broadcast,
      call,
      ...(notifier === 'resourceUpdated' ? [uri!] : []),
      `)${styleOf(broadcast.file).semicolon}`,
    );
  }
}
