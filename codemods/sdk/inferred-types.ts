// The schemas of SDK 2 are zod 4's, so zod 3's `z.infer` does not take them.
import { isOnSdk1 } from '../../analysis/sdk/sides.js';
import { destinationOf, EITHER } from '../../analysis/catalog/sdk-exports.js';
import { majorOfEntry } from '../../analysis/sdk/zod.js';
import type { Migration } from '../migration.js';

const TYPE = { type: true };
/** Those that have a type of the same name. */
const NAMED = /^(\w+(Request|Result|Notification|Content)|Tool|Prompt|Resource|Root|JSONRPCMessage)Schema$/;

export function moveInferredTypes({ facts, edit, imports }: Migration): void {
  const { project } = facts;
  for (const file of facts.files.filter((each) => each.isTypeScript && isOnSdk1(facts, each))) {
    for (const query of file.nodesOf('TSTypeQuery')) {
      const inferred = query.parent.parent;
      const [schema] = inferred.type === 'TSTypeReference' ? facts.sdkValuesOf(query.exprName, /^\w+Schema\b/) : [];
      if (!schema || inferred.type !== 'TSTypeReference') continue;
      const [helper] = facts.valuesOf(inferred.typeName);
      if (helper?.kind !== 'external' || !/^zod(\/|$)/.test(helper.module)) continue;
      const side = /\b(infer|TypeOf|output|input)$/.exec(helper.path)?.[1];
      if (!side || majorOfEntry(project, project.packageOf(file), helper.module) !== 3) continue;
      const name = NAMED.test(schema.path) && destinationOf('types', schema.path.replace(/Schema$/, ''))?.name;
      if (name) edit.replace(inferred, imports.add(inferred, EITHER, name, TYPE));
      else {
        const standard = imports.add(inferred, EITHER, 'StandardSchemaV1', TYPE);
        edit.replace(inferred, `${standard}.Infer${side === 'input' ? 'Input' : 'Output'}<`, query, '>');
      }
    }
  }
}
