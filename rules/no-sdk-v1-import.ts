import { oldAppsLoadsIn } from '../analysis/sdk/libraries.js';
import { sdk1LoadsIn } from '../analysis/sdk/loads.js';
import { obstaclesOf } from '../analysis/sdk/obstacles.js';
import { isTasksImport } from '../analysis/sdk/tasks.js';
import type { Rule } from './rule.js';

export const noSdkV1Import: Rule = {
  id: 'no-sdk-v1-import',
  summary: 'Import SDK 2, not @modelcontextprotocol/sdk or a package that is tied to it',
  level: 'error',
  check(facts) {
    const { files, packages } = facts.project;
    const obstacles = obstaclesOf(facts);
    const loads = files.flatMap(sdk1LoadsIn).filter(({ path }) => !isTasksImport(path, ''));
    const apps = packages.flatMap((pkg) => oldAppsLoadsIn(facts, pkg));
    const movable = [
      ...loads.map(({ source, specifier }) => ({
        node: source,
        message: `\`${specifier}\` is part of SDK 1, which cannot speak 2026-07-28.`,
      })),
      ...apps.map(({ source }) => ({ node: source, message: 'Release 1 of ext-apps is tied to SDK 1.' })),
    ];
    return [
      ...movable.filter(({ node }) => !obstacles.some((each) => each.node === node)),
      ...obstacles.map((obstacle) => ({ ...obstacle, pinsPackage: true })),
    ];
  },
};
