// Types whose arguments mean something else in SDK 2.
import { isFlat } from './context-plan.js';
import { sdk1LoadsIn } from '../../analysis/sdk/loads.js';
import { isOnSdk1, sdkPackageFor } from '../../analysis/sdk/sides.js';
import { CLIENT, EITHER } from '../../analysis/catalog/sdk-exports.js';
import { zodMajorAt } from '../../analysis/sdk/zod.js';
import type { Node, NodeOf } from '../../analysis/syntax/nodes.js';
import { closest, descendants, textOf } from '../../analysis/syntax/tree.js';
import type { Migration } from '../migration.js';
import { keepsOldMethods } from './old-methods.js';
import { constraintOf, isShape, zodAt } from './schemas.js';

const CALLBACK = /^((Tool|Prompt|ReadResource|ReadResourceTemplate|ListResources)Callback)$/;
const MESSAGE_TYPES = ['Request', 'Notification', 'Result'];
const TYPE = { type: true };

export function moveTypes(migration: Migration): void {
  const { facts, edit, imports } = migration;
  for (const file of facts.files.filter((each) => each.isTypeScript && isOnSdk1(facts, each))) {
    const named = [
      ...file.nodesOf('TSTypeReference').map((node) => ({ node, name: node.typeName as Node })),
      ...file.nodesOf('TSInterfaceHeritage').map((node) => ({ node, name: node.expression as Node })),
    ];
    for (const { node, name } of named) {
      const path = facts.sdkValuesOf(name)[0]?.path ?? '';
      const [argument] = node.typeArguments?.params ?? [];
      if (path === 'RequestHandlerExtra') moveContextType(migration, node, node.typeArguments);
      else if (path === 'ShapeOutput' && argument) {
        const z = zodAt(migration, node, true);
        edit.replace(node, `${z}.output<${z}.ZodObject<`, argument, '>>');
      } else if (
        /^(Tool|Prompt)Callback$/.test(path) &&
        keepsOldMethods(facts, file) &&
        needsFlatType(migration, node)
      ) {
        edit.replace(name, imports.runtime(node, `Old${path}`, TYPE));
      } else if (CALLBACK.test(path)) {
        if (argument) moveSchemaArgument(migration, argument);
        if (needsFlatType(migration, node)) edit.wrap(node, `${imports.runtime(node, 'FlatHandler', TYPE)}<`, '>');
      } else if (/^(Server|Client)$/.test(path) && node.typeArguments) dropMessageTypes(migration, node.typeArguments);
    }
    for (const { node, name } of sdk1LoadsIn(file).flatMap(({ uses }) => uses)) {
      if (node.type === 'TSImportType' && name === 'RequestHandlerExtra')
        moveContextType(migration, node, node.typeArguments ?? undefined);
    }
  }
  for (const { site } of facts.sdkCalls(/^(Server|Client)$/)) if (site.typeArguments) edit.replace(site.typeArguments);
}

/** Servers and clients no longer carry their message types, so a type that was inferred from one is the general one. */
function dropMessageTypes({ edit, imports }: Migration, typeArguments: NodeOf<'TSTypeParameterInstantiation'>): void {
  edit.replace(typeArguments);
  const conditional = closest(typeArguments, (node) => node.type === 'TSConditionalType');
  typeArguments.params.forEach((argument, index) => {
    if (argument.type !== 'TSInferType' || conditional?.type !== 'TSConditionalType') return;
    const { trueType } = conditional;
    for (const use of new Set([trueType, ...descendants(trueType)])) {
      if (use.type !== 'TSTypeReference' || textOf(use) !== argument.typeParameter.name.name) continue;
      edit.replace(use, imports.add(use, EITHER, MESSAGE_TYPES[index]!, TYPE));
    }
  });
}

/** Declarations beside compiled JavaScript have no TypeScript runtime to import. */
function needsFlatType({ facts }: Migration, { file }: Node): boolean {
  return isFlat(facts, file) && !/\.d\.[cm]?ts$/.test(file.path);
}

function moveContextType(migration: Migration, node: Node, typeArguments: Node | undefined): void {
  const { facts, edit, imports } = migration;
  const side = typeArguments && /^<\s*(Client|Server)/.exec(textOf(typeArguments))?.[1];
  if (needsFlatType(migration, node)) edit.replace(node, imports.runtime(node, 'FlatContext', TYPE));
  else if (side ? side === 'Client' : sdkPackageFor(facts, node.file) === CLIENT) {
    edit.replace(node, imports.add(node, CLIENT, 'ClientContext', TYPE));
  } else if (typeArguments) edit.replace(typeArguments);
}

/** `ToolCallback<Shape>` now takes the schema that is made of the shape. */
function moveSchemaArgument(migration: Migration, argument: Node): void {
  const { facts, edit, imports } = migration;
  if (/^TS(Any|Undefined)Keyword$/.test(argument.type)) return;
  const subject = argument.type === 'TSTypeQuery' ? argument.exprName : argument;
  if (zodMajorAt(facts, subject) === 3)
    return edit.wrap(argument, `${imports.runtime(argument, 'Zod3Schema', TYPE)}<`, '>');
  // It may stand for no schema too, and a callback for some shape has to pass for one that takes any.
  if (constraintOf(argument)) return edit.wrap(argument, `${imports.runtime(argument, 'ObjectSchema', TYPE)}<`, '>');
  const values = argument.type === 'TSTypeQuery' ? facts.valuesOf(subject) : [];
  const isOfShape = values.length ? values.every(isShape) : /Shape|shape|Record<|^\{/.test(textOf(argument));
  if (isOfShape) edit.wrap(argument, `${zodAt(migration, argument, true)}.ZodObject<`, '>');
}
