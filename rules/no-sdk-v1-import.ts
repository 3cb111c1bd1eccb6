import { migratedLoadsIn, oldAppsLoadsIn } from '../analysis/sdk/frameworks/releases.js';
import { sdk1LoadsIn } from '../analysis/sdk/loads.js';
import { sdk1TiesOf } from '../analysis/sdk/ties.js';
import type { Rule } from './rule.js';
import { reportStaleTests } from './sdk/leftovers.js';
import { reportTie } from './sdk/ties.js';

export const noSdkV1Import: Rule = {
  id: 'no-sdk-v1-import',
  summary: 'Import SDK 2, not @modelcontextprotocol/sdk or a package that is tied to it',
  level: 'error',
  check(facts) {
    const { files, packages } = facts.project;
    const ties = sdk1TiesOf(facts);
    const loads = files.flatMap(sdk1LoadsIn);
    const apps = packages.flatMap((pkg) => oldAppsLoadsIn(facts.project, pkg));
    const frameworks = packages.flatMap((pkg) => migratedLoadsIn(facts.project, pkg));
    const movable = [
      ...loads.map(({ source, specifier }) => ({
        node: source,
        message: `\`${specifier}\` is part of SDK 1, which cannot speak 2026-07-28.`,
      })),
      ...frameworks.map(({ source, specifier }) => ({
        node: source,
        message: `\`${specifier}\` is tied to SDK 1 here.`,
      })),
      ...apps.map(({ source }) => ({ node: source, message: 'Release 1 of ext-apps is tied to SDK 1.' })),
    ];
    return [
      ...movable.filter(({ node }) => !ties.some((each) => each.node === node)),
      ...ties.map(reportTie),
      ...packages.flatMap(reportStaleTests),
    ];
  },
};
