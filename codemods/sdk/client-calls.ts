// `callTool` no longer takes a result schema.
import { hasSdk1Clients } from '../../analysis/error-codes/restored.js';
import { isOnSdk1 } from '../../analysis/sdk/sides.js';
import { zodEntryAt } from '../../analysis/sdk/zod.js';
import { argumentsOf } from '../../analysis/syntax/arguments.js';
import { textOf, unwrap } from '../../analysis/syntax/tree.js';
import { withParentheses } from '../client/parentheses.js';
import type { Migration } from '../migration.js';

export function moveClientCalls(migration: Migration): void {
  const { facts, edit, imports } = migration;
  for (const { site } of facts.sdkCalls(/^Client\(\)\.callTool$/)) {
    // Where the arguments are hidden, the runtime's client takes them as SDK 1 did.
    const passed = argumentsOf(site) ?? [];
    const [params, schema] = passed;
    if (!params || !schema || !isOnSdk1(facts, site.file)) continue;
    const isStandard =
      textOf(unwrap(schema)) === 'undefined' || facts.sdkValuesOf(schema, /CallToolResultSchema$/).length;
    // A package may be partly on SDK 2, where the options come second.
    const isSchema = isStandard || passed.length === 3 || zodEntryAt(facts, schema) || /schema$/i.test(textOf(schema));
    if (!isSchema) continue;
    if (!isStandard && hasSdk1Clients(facts) && !facts.isTest(site.file)) {
      const helper = imports.runtime(site, 'resultSchemaOption');
      edit.wrap({ file: site.file, start: schema.start, end: passed.at(-1)!.end }, `${helper}(`, ')');
      continue;
    }
    edit.replace({ file: site.file, start: params.end, end: schema.end });
    if (isStandard) continue;
    edit.replace(site, site, '.then((result) => ', ...withParentheses(schema), '?.parse(result) ?? result)');
  }
}
