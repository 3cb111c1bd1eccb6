import { isOnSdk1 } from '../../analysis/sdk/sides.js';
import { expectsToolErrorResults } from '../../analysis/sdk/tool-errors.js';
import { serversOf } from '../../analysis/server/servers.js';
import type { Migration } from '../migration.js';
import { wrapServer } from '../wrap-server.js';

export function keepToolErrorResults(migration: Migration): void {
  const { facts } = migration;
  for (const server of serversOf(facts)) {
    const { file } = server.site;
    const isExpected = isOnSdk1(facts, file) && expectsToolErrorResults(facts, facts.project.packageOf(file));
    if (isExpected && !server.lowLevel) wrapServer(migration, server, ['withToolErrorResults']);
  }
}
