// Declares the change notifications that a server sends, without which SDK 2 keeps them from modern clients.
import { CHANGE_NOTIFICATIONS } from '../../analysis/catalog/change-notifications.js';
import { isOnSdk1 } from '../../analysis/sdk/sides.js';
import { featureLiteralsOf } from '../../analysis/sdk/undeclared-notifications.js';
import { type Server, serversOf } from '../../analysis/server/servers.js';
import type { Node, NodeOf } from '../../analysis/syntax/nodes.js';
import { append } from '../../analysis/syntax/source-file.js';
import { propertyOf, textOf } from '../../analysis/syntax/tree.js';
import { requireNotificationCapability } from '../../rules/require-notification-capability.js';
import { quoted } from '../edit/style.js';
import type { Migration } from '../migration.js';
import { meetsModernClients } from '../server/reached.js';
import { wrapServer } from '../wrap-server.js';

export function declareChangeNotifications(migration: Migration): void {
  const { facts, review, edit } = migration;
  const overruled = overruledFlags(migration);
  for (const flag of overruled) edit.replace(flag, 'true');

  const added = new Map<NodeOf<'ObjectExpression'>, string[]>();
  const leftToRuntime = new Map<Server, string[]>();
  for (const { subject } of review.findingsOf(requireNotificationCapability)) {
    const { server, notification, isServed } = subject!;
    const { feature, flag } = notification;
    if (!meetsModernClients(migration, [server])) continue;
    const [literal, ...others] = featureLiteralsOf(facts, server, feature);
    const written = literal && propertyOf(literal, flag)?.value;
    if (written && overruled.has(written) && !others.length) continue;
    if (!literal || others.length || written || !isServed) {
      append(leftToRuntime, server, `${feature}.${flag}`);
      continue;
    }
    append(added, literal, `${flag}: true`);
  }
  // Several servers may share one literal.
  for (const [literal, fields] of added) edit.addItem(literal, [...new Set(fields)].join(', '));
  for (const [server, flags] of leftToRuntime) {
    wrapServer(migration, server, ['withDeclared'], (file) => flags.map((flag) => quoted(file, flag)));
  }
}

/** SDK 1's McpServer declared `listChanged` whatever it was given, and SDK 2's takes `false` at its word. */
function overruledFlags({ facts }: Migration): Set<Node> {
  const features = new Set(CHANGE_NOTIFICATIONS.map(({ feature }) => feature));
  const servers = serversOf(facts).filter(({ site, lowLevel }) => !lowLevel && isOnSdk1(facts, site.file));
  const literals = servers.flatMap((server) => [...features].flatMap((each) => featureLiteralsOf(facts, server, each)));
  const flags = literals.flatMap((literal) => propertyOf(literal, 'listChanged')?.value ?? []);
  return new Set(flags.filter((flag) => textOf(flag) === 'false'));
}
