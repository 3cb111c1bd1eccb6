import { derive, type Facts } from '../flow/facts.js';
import { cached } from '../project/paths.js';
import type { Package } from '../project/project.js';
import { exactSdkOf } from './frameworks/exact-sdk.js';
import { predates } from './releases.js';

const NAMES_SDK_FAILURE =
  /(unknown|non-?_?existent|invalid|disabled|missing)[ _-]?tool|tool\b.*(not found|disabled)|MCP error -32602/i;

const expectations = derive(({ project }) =>
  cached((pkg: Package): boolean => {
    // The runtime needs middleware for this, which a framework's fixed release of SDK 2 may lack.
    if (predates(project, pkg, 'unknownToolAsResult') || exactSdkOf(project, pkg)) return false;
    return pkg.files.some(({ isTest, text }) => isTest && text.includes('isError') && NAMES_SDK_FAILURE.test(text));
  }),
);

/** Whether the package's tests expect the `isError` result with which SDK 1 refused a tool call. */
export function expectsToolErrorResults(facts: Facts, pkg: Package): boolean {
  return expectations(facts)(pkg);
}
