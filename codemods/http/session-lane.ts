// Edits to the parts of a route that stay for older clients.
import { MODERN_REVISION } from '../../analysis/catalog/protocol.js';
import { announcementsOf, isAnnounced } from '../../analysis/http/announcements.js';
import type { EarlyRecord } from '../../analysis/http/early-records.js';
import { bodyTestedAt } from '../../analysis/http/handshake-tests.js';
import type { Route } from '../../analysis/http/route.js';
import { mentions, rootOf } from '../../analysis/http/syntax.js';
import type { Verdict } from '../../analysis/http/verdict.js';
import type { Node, NodeOf } from '../../analysis/syntax/nodes.js';
import { definitionOf, lookUp } from '../../analysis/syntax/scope.js';
import { isInvocation, keyOf, unwrap } from '../../analysis/syntax/tree.js';
import type { Part, Range } from '../edit/editor.js';
import { quoted, styleOf } from '../edit/style.js';
import type { Migration } from '../migration.js';
import type { Removal } from './plan/removal.js';

/** Sends requests that will never have a session the way of a handshake, past its checks and to a new transport. */
export function letThrough(migration: Migration, { route, widened, earlyRecords }: Verdict, removal: Removal): void {
  const { facts, edit, imports } = migration;
  for (const test of widened.filter((each) => !removal.has(each))) {
    const request = requestAt(route, test);
    if (test.type === 'MemberExpression') {
      const either = [test, ` || ${imports.runtime(test, 'isModernRequest')}(`, bodyTestedAt(test)!, `${request})`];
      edit.replace(
        test,
        ...(/^(Unary|Logical|Binary)Expression$/.test(test.parent.type) ? ['(', ...either, ')'] : either),
      );
      continue;
    }
    const name = imports.runtime(test, 'needsNoSession');
    if (test.type === 'CallExpression') {
      const isPassed = facts.sdkValuesOf(test.arguments[0]!, /^isInitializeRequest$/).length > 0;
      edit.replace(isPassed ? test.arguments[0]! : calleeWithParentheses(test), name);
      if (!isPassed && request && test.arguments.length === 1) edit.wrap(test.arguments[0]!, '', request);
    } else if (test.type === 'BinaryExpression') {
      edit.replace(
        test,
        test.operator.startsWith('!') ? '!' : '',
        `${name}(`,
        unwrap(bodyTestedAt(test)!),
        `${request})`,
      );
    }
  }
  for (const record of earlyRecords.filter(({ statement }) => !removal.has(statement)))
    edit.replace(record.statement, 'if (', ...legacyTest(migration, record), ') ', record.statement);
}

/** Compiled code calls an import as `(0, types.name)(…)`. */
function calleeWithParentheses({ file, start, callee }: NodeOf<'CallExpression'>): Range {
  const isEnclosed = start === callee.start - 1 && file.text[callee.end] === ')';
  return isEnclosed ? { file, start, end: callee.end + 1 } : callee;
}

/** `, req`, where the request is in reach. Only its header tells that one with no `_meta` is meant for 2026-07-28. */
function requestAt({ handles }: Route, test: Node): string {
  const isInReach = (request: Node): boolean => {
    const root = rootOf(request);
    const isPlain = !mentions(request, isInvocation) && root.type === 'Identifier';
    return (
      isPlain && lookUp(root.name, test)?.kind === 'parameter' && lookUp(root.name, test) === lookUp(root.name, root)
    );
  };
  const body = bodyTestedAt(test) && definitionOf(bodyTestedAt(test)!);
  const owner = body?.type === 'MemberExpression' && keyOf(body) === 'body' ? [body.object] : [];
  const request = [...handles.flatMap((call) => call.arguments[0] ?? []), ...owner].find(isInReach);
  return request ? `, ${request.file.text.slice(request.start, request.end)}` : '';
}

function legacyTest({ imports }: Migration, { statement, tellsBy }: EarlyRecord): Part[] {
  if ('id' in tellsBy) return [tellsBy.id];
  if ('body' in tellsBy) return [`!${imports.runtime(statement, 'isModernRequest')}(`, tellsBy.body, ')'];
  const name = quoted(statement.file, 'mcp-protocol-version');
  const read = tellsBy.isNode ? `.headers[${name}]` : `.headers.get(${name})`;
  return [tellsBy.request, `${read} !== ${quoted(statement.file, MODERN_REVISION)}`];
}

/** 2026-07-28 clients are in no session map, so a loop over one misses them. */
export function announceBroadcasts({ edit, imports }: Migration, { route }: Verdict, removal: Removal): void {
  const announced = new Map<Node, Set<string>>();
  for (const change of announcementsOf(route)) {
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
