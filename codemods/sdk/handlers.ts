// Low-level handlers are registered by the name of their method, where SDK 1 took its schema.
import type { Facts } from '../../analysis/flow/facts.js';
import { methodOfSchema } from '../../analysis/catalog/protocol.js';
import { isOnSdk1 } from '../../analysis/sdk/sides.js';
import { argumentsOf } from '../../analysis/syntax/arguments.js';
import type { Node } from '../../analysis/syntax/nodes.js';
import { bindingOf, definitionOf } from '../../analysis/syntax/scope.js';
import { methodCall, propertyOf, stringOf, unwrap } from '../../analysis/syntax/tree.js';
import { indentOf, quoted, startsLine } from '../edit/style.js';
import type { Migration } from '../migration.js';
import { isPlainCall, passesSchemas, SETS_HANDLER } from './handler-patches.js';

export function nameHandlerMethods(migration: Migration): void {
  const { facts, edit, imports } = migration;
  for (const { site } of facts.sdkCalls(SETS_HANDLER)) {
    const [schema, ...others] = argumentsOf(site) ?? [];
    if (!schema || others.length !== 1 || !isOnSdk1(facts, site.file)) continue;
    if (passesSchemas(facts, site.file) && !isPlainCall(facts, site)) continue;
    if (stringOf(schema) !== undefined || facts.constantsOf(schema).length) continue;
    const method = specMethodOf(facts, schema);
    if (method) {
      edit.replace(schema, quoted(site.file, method));
      continue;
    }
    const own = ownMethodOf(schema);
    const name =
      own === undefined ? [`${imports.runtime(site, 'methodOfSchema')}(`, schema, ')'] : [quoted(site.file, own)];
    const comma = startsLine(schema) ? `,\n${indentOf(schema)}` : ', ';
    edit.replace(schema, ...name, comma, `{ params: ${imports.runtime(site, 'wholeMessage')}(`, schema, ') }');
  }
}

/** The method of one of the SDK's schemas, unless the node is a parameter, which would be left unused. */
export function specMethodOf(facts: Facts, schema: Node): string | undefined {
  const [only, ...others] = facts.valuesOf(schema);
  if (only?.kind !== 'external' || others.length || !facts.sdkValuesOf(schema).length) return undefined;
  const definition = definitionOf(schema);
  const isParameter = definition.type === 'Identifier' && bindingOf(definition)?.kind === 'parameter';
  return isParameter ? undefined : methodOfSchema(only.path);
}

/** From `z.object({ method: z.literal('acme/search'), ... })`. */
function ownMethodOf(schema: Node): string | undefined {
  const shape = methodCall(definitionOf(schema))?.call.arguments[0];
  const method = shape?.type === 'ObjectExpression' ? propertyOf(shape, 'method') : undefined;
  const literal = method && methodCall(unwrap(method.value));
  return literal?.name === 'literal' ? stringOf(literal.call.arguments[0]) : undefined;
}
