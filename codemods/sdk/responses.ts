// Until SDK 1.25 a JSONRPCResponse was a result. Since then it may be an error too.
import { localOf, sdk1LoadsIn, usesOfVariable } from '../../analysis/sdk/loads.js';
import { CORE, EITHER } from '../../analysis/catalog/sdk-exports.js';
import { runsSdkBelow } from '../../analysis/sdk/zod.js';
import { rename } from '../imports/write-lists.js';
import type { Migration } from '../migration.js';

export function keepResponsesAsResults({ facts, edit, imports }: Migration): void {
  const { project } = facts;
  for (const file of project.files.filter(({ text }) => text.includes('JSONRPCResponse'))) {
    const uses = sdk1LoadsIn(file).flatMap((load) =>
      load.uses.filter(({ name }) => /^JSONRPCResponse(Schema)?$/.test(name)),
    );
    if (!uses.length || !runsSdkBelow(project, project.packageOf(file), 25)) continue;
    for (const use of uses) {
      const name = use.name.replace('Response', 'ResultResponse');
      const isType = !name.endsWith('Schema');
      const variable = localOf(use);
      for (const each of variable ? usesOfVariable(variable) : []) {
        rename(edit, each, imports.add(each, isType ? EITHER : CORE, name, { type: isType }));
      }
    }
  }
}
