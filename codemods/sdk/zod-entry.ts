// Where a package's source is on `zod/v4` and zod is raised, its tests keep the zod 3 that they were written for.
import { loadsIn } from '../../analysis/sdk/loads.js';
import { packagesOnSdk1 } from '../../analysis/sdk/sides.js';
import { staysOnZod3, zodMajorOf } from '../../analysis/sdk/zod.js';
import { setSpecifier } from '../imports/write-lists.js';
import type { Migration } from '../migration.js';

export function keepTestsOnZod3({ facts, edit }: Migration): void {
  const { project } = facts;
  for (const pkg of packagesOnSdk1(facts)) {
    if (zodMajorOf(project, pkg) !== 3 || staysOnZod3(project, pkg)) continue;
    const tests = pkg.files.filter(({ isTest, text }) => isTest && text.includes('zod'));
    const loads = tests.flatMap((file) => loadsIn(file, (specifier) => specifier === 'zod'));
    for (const { source } of loads) setSpecifier(edit, source, 'zod/v3');
  }
}
