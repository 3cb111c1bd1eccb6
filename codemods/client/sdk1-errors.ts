// Code that looks at errors stays as it is, and the runtime gives them SDK 1's classes and numbers.
import { CLIENT } from '../../analysis/catalog/sdk-exports.js';
import { wordedErrorClassesOf } from '../../analysis/error-codes/messages.js';
import { bareHttpTransportsOf, localCodeUsesOf, serversReadForErrors } from '../../analysis/error-codes/restored.js';
import type { Facts } from '../../analysis/flow/facts.js';
import { localOf, sdk1LoadsIn } from '../../analysis/sdk/loads.js';
import { sdkPackageFor } from '../../analysis/sdk/sides.js';
import { constructionsOf } from '../../analysis/server/constructions.js';
import type { Node } from '../../analysis/syntax/nodes.js';
import { bindingOf } from '../../analysis/syntax/scope.js';
import { statementOf, unwrap } from '../../analysis/syntax/tree.js';
import { styleOf } from '../edit/style.js';
import type { Codemod, Migration } from '../migration.js';

export const keepSdk1Errors: Codemod = (migration) => {
  const { facts, edit, imports } = migration;
  if (needsWholeEnum(facts)) takeEnumFromRuntime(migration);
  keepMessages(migration);
  for (const site of bareHttpTransportsOf(facts))
    edit.wrap(site, `${imports.runtime(site, 'withSdk1HttpErrors')}(`, ')');
  for (const site of serversReadForErrors(facts).flatMap((server) => constructionsOf(facts, server))) {
    const helper = imports.runtime(site, 'withSdk1Errors');
    if (site.type === 'NewExpression') edit.wrap(site, `${helper}(`, ')');
    else edit.insertAfter(statementOf(site), `${helper}(this)${styleOf(site.file).semicolon}`);
  }
};

function keepMessages({ facts, edit, imports }: Migration): void {
  for (const node of wordedErrorClassesOf(facts)) {
    const helper = sdkPackageFor(facts, node.file) === CLIENT ? 'ClientMcpError' : 'McpError';
    const declared = node.type === 'Identifier' ? bindingOf(node)?.identifier : undefined;
    const isListed = sdk1LoadsIn(node.file).some(({ form, uses }) => {
      return form === 'list' && uses.some((use) => declared && localOf(use)?.start === declared.start);
    });
    if (isListed) imports.takeFromRuntime(node.file, 'McpError', helper);
    else edit.replace(node, imports.runtime(node, helper));
  }
}

const isEnum = (facts: Facts, node: Node): boolean => facts.sdkValuesOf(node, /^ErrorCode$/).length > 0;

/** Whether the project names a member that SDK 2's enum lacks, or may reach one by its number. */
function needsWholeEnum(facts: Facts): boolean {
  if (localCodeUsesOf(facts).some(({ object }) => isEnum(facts, object))) return true;
  return facts.files
    .filter(({ text }) => text.includes('ErrorCode'))
    .flatMap((file) => file.identifiersNamed('ErrorCode'))
    .some((node) => isUsedWhole(node) && isEnum(facts, node));
}

function isUsedWhole(node: Node): boolean {
  const { parent } = node;
  if (parent.type === 'MemberExpression') return parent.object === node && parent.computed;
  if (parent.type === 'VariableDeclarator') return parent.init === node;
  return parent.type === 'CallExpression' || parent.type === 'BinaryExpression' || parent.type === 'SpreadElement';
}

/** In every file, since the two enums are different types. */
function takeEnumFromRuntime({ facts, edit, imports }: Migration): void {
  const loads = facts.project.files.flatMap(sdk1LoadsIn).filter(({ path }) => path === 'types');
  for (const { node, form, uses } of loads) {
    for (const use of uses.filter(({ name }) => name === 'ErrorCode')) {
      if (form === 'list') imports.takeFromRuntime(node.file, 'ErrorCode');
      else if (use.node.type !== 'Property') edit.replace(use.node, imports.runtime(use.node, 'ErrorCode'));
    }
  }
  // What comes through `export *` or a pattern stays SDK 2's enum.
  const isReExported = loads.some(({ node, uses }) => {
    return node.type === 'ExportNamedDeclaration' && uses.some(({ name }) => name === 'ErrorCode');
  });
  for (const { object } of isReExported ? [] : localCodeUsesOf(facts)) {
    const bare = unwrap(object);
    const declared = bare.type === 'Identifier' ? bindingOf(bare)?.identifier.parent : bare;
    const isMoved = loads.some(({ form, uses }) => {
      return uses.some(({ node }) => node === declared && (form === 'list' || node.type !== 'Property'));
    });
    if (!isMoved && isEnum(facts, object)) edit.replace(object, imports.runtime(object, 'ErrorCode'));
  }
  // The runtime's is an object, whose members are not types.
  for (const { typeName } of facts.files.flatMap((file) => file.nodesOf('TSTypeReference'))) {
    if (typeName.type === 'TSQualifiedName' && isEnum(facts, typeName.left)) edit.wrap(typeName, 'typeof ');
  }
}
