// `callTool` no longer takes a result schema, and no longer says that structured content is an object.
import { hasSdk1Clients } from '../../analysis/error-codes/restored.js';
import { isOnSdk1 } from '../../analysis/sdk/sides.js';
import { zodEntryAt } from '../../analysis/sdk/zod.js';
import type { Node } from '../../analysis/syntax/nodes.js';
import { bindingOf, definitionOf } from '../../analysis/syntax/scope.js';
import { keyOf, methodCall, textOf, unwrap, withWrappers } from '../../analysis/syntax/tree.js';
import { withParentheses } from '../client/parentheses.js';
import type { Migration } from '../migration.js';

export function moveClientCalls(migration: Migration): void {
  const { facts, edit, imports } = migration;
  for (const { site } of facts.sdkCalls(/^Client\(\)\.callTool$/)) {
    const [params, schema] = site.arguments;
    if (!params || !schema || schema.type === 'SpreadElement' || !isOnSdk1(facts, site.file)) continue;
    const isStandard =
      textOf(unwrap(schema)) === 'undefined' || facts.sdkValuesOf(schema, /CallToolResultSchema$/).length;
    // A package may be partly on SDK 2, where the options come second.
    const isSchema =
      isStandard || site.arguments.length === 3 || zodEntryAt(facts, schema) || /schema$/i.test(textOf(schema));
    if (!isSchema) continue;
    if (!isStandard && hasSdk1Clients(facts) && !facts.isTest(site.file)) {
      const helper = imports.runtime(site, 'resultSchemaOption');
      edit.wrap({ file: site.file, start: schema.start, end: site.arguments.at(-1)!.end }, `${helper}(`, ')');
      continue;
    }
    edit.replace({ file: site.file, start: params.end, end: schema.end });
    if (isStandard) continue;
    edit.replace(site, site, '.then((result) => ', ...withParentheses(schema), '?.parse(result) ?? result)');
  }
  typeStructuredContent(migration);
}

function typeStructuredContent({ facts, edit }: Migration): void {
  const files = facts.files.filter(
    (file) => file.isTypeScript && file.text.includes('.structuredContent') && isOnSdk1(facts, file),
  );
  for (const read of files.flatMap((file) => file.nodesOf('MemberExpression'))) {
    const outer = read.parent.type === 'TSNonNullExpression' ? read.parent : read;
    const { parent } = outer;
    if (keyOf(read) !== 'structuredContent' || parent.type !== 'MemberExpression' || parent.object !== outer) continue;
    // A value of the project's own making has the type that the project gave it.
    if (withWrappers(read.object) !== unwrap(read.object) || !isFromSdk(facts, read.object)) continue;
    edit.replace(outer, '(', read, ` as Record<string, unknown>${parent.optional ? ' | undefined' : ''})`);
  }
}

function isFromSdk(facts: Migration['facts'], result: Node): boolean {
  const bare = unwrap(result);
  const binding = bare.type === 'Identifier' ? bindingOf(bare) : undefined;
  const init = binding?.declaration.type === 'VariableDeclarator' ? binding.declaration.init : undefined;
  const type =
    binding?.identifier.typeAnnotation?.typeAnnotation ??
    (init?.type === 'TSAsExpression' ? init.typeAnnotation : undefined);
  if (type) return type.type === 'TSTypeReference' && facts.sdkValuesOf(type.typeName, /^CallToolResult$/).length > 0;
  const source = definitionOf(result);
  return (
    source.type === 'AwaitExpression' && /^(callTool|request)$/.test(methodCall(unwrap(source.argument))?.name ?? '')
  );
}
