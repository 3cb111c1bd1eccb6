// Makes the schemas of tools and prompts into what SDK 2 takes, where they are registered.
import type { Facts } from '../../analysis/flow/facts.js';
import type { Value } from '../../analysis/flow/values.js';
import { mayLintForDeprecation } from '../../analysis/sdk/deprecation-lint.js';
import { isOnSdk1 } from '../../analysis/sdk/sides.js';
import { checksAsynchronously, mayNotBeObject, zodEntriesOf, zodMajorAt } from '../../analysis/sdk/zod.js';
import { argumentsOf, isIndirectCall } from '../../analysis/syntax/arguments.js';
import type { Node, NodeOf } from '../../analysis/syntax/nodes.js';
import { bindingOf, definitionOf, lookUp } from '../../analysis/syntax/scope.js';
import { closest, isFunction, keyOf, methodCall, propertyOf, textOf, unwrap } from '../../analysis/syntax/tree.js';
import type { Migration } from '../migration.js';
import { keepsOldMethods } from './old-methods.js';

const SCHEMA_KEY = /^(input|output|args|params)Schema$/;
const TAKES_CONFIG = /^(McpServer\(\)\.register(Tool|Prompt)|registerAppTool|.*\.registerToolTask)$/;
const UPDATE = /^Registered(Tool|Prompt)\(\)\.update$/;

export const isShape = (value: Value): boolean =>
  value.kind === 'object' || (value.kind === 'external' && value.path.endsWith('.shape'));

export function adaptSchemas(migration: Migration): void {
  const { facts } = migration;
  for (const { site, callee } of facts.sdkCalls(TAKES_CONFIG)) {
    const args = argumentsOf(site) ?? site.arguments;
    const isAdaptedAtRunTime = callee.path !== 'registerAppTool' && keepsOldMethods(facts, site.file);
    const [config, handler] = args.slice(-2);
    const isForwarded = config?.type === 'SpreadElement' || (isIndirectCall(site) && !argumentsOf(site));
    if (args.length >= 3 && isOnSdk1(facts, site.file) && !isAdaptedAtRunTime && !isForwarded)
      adaptConfig(migration, config!, needsSchemaFor(facts, handler!));
  }
  for (const { site, callee } of facts.sdkCalls(UPDATE)) {
    const [updates] = argumentsOf(site) ?? [];
    if (!updates || !isOnSdk1(facts, site.file)) continue;
    adaptConfig(migration, updates, true);
    if (callee.path.startsWith('RegisteredTool')) typeCallback(migration, updates);
  }
  for (const { site } of facts.sdkCalls(/^completable$/))
    if (isOnSdk1(facts, site.file)) moveOptionalOut(migration, site);
}

/**
 * SDK 2 takes an object of schemas in its second overload. By then TypeScript has widened the `type: 'text'` that a
 * handler returns, unless the handler waited for the types of its parameters or declares its own. That overload is
 * also deprecated.
 */
export function needsSchemaFor(facts: Facts, handler: Node): boolean {
  if (mayLintForDeprecation(facts, handler.file)) return true;
  if (!handler.file.isTypeScript || !isFunction(handler)) return false;
  const isUntyped = (each: Node): boolean => !('typeAnnotation' in each && each.typeAnnotation);
  return !handler.returnType && !handler.params.some(isUntyped);
}

/** SDK 2 gives the callback of an update its arguments as `unknown`. */
function typeCallback({ edit, imports }: Migration, updates: Node): void {
  const callback = updates.type === 'ObjectExpression' && propertyOf(updates, 'callback')?.value;
  if (!callback || !updates.file.isTypeScript || (isFunction(callback) && !callback.params.length)) return;
  edit.wrap(updates, `${imports.runtime(updates, 'withTypedCallback')}(`, ')');
}

function adaptConfig(migration: Migration, config: Node, needsSchemas: boolean): void {
  const { facts, edit, imports } = migration;
  const literal = unwrap(config);
  const properties = literal.type === 'ObjectExpression' ? literal.properties : [];
  const unseen =
    literal.type === 'ObjectExpression'
      ? properties.flatMap((each) => (each.type === 'SpreadElement' ? each.argument : []))
      : [config];
  if (unseen.some((node) => mayHoldSchema(facts, node) && zodMajorAt(facts, node) === 3)) {
    return edit.wrap(config, `${imports.runtime(config, 'withZod3Schemas')}(`, ')');
  }
  const isLoose = (node: Node): boolean => config.file.isTypeScript && holdsLooseShape(facts, node, needsSchemas);
  if (unseen.some((node) => isLoose(node) || actsOtherwise(facts, node, schemasIn(facts, node)))) {
    return edit.wrap(config, `${imports.runtime(config, 'withObjectSchemas')}(`, ')');
  }
  const schemas = properties.filter(
    (each): each is NodeOf<'Property'> => each.type === 'Property' && SCHEMA_KEY.test(keyOf(each) ?? ''),
  );
  // SDK 2's types take objects of schemas only where the input is one.
  const input = schemas.find((each) => keyOf(each) !== 'outputSchema')?.value;
  const keepsShapes =
    !needsSchemas &&
    !!input &&
    isPlainShape(facts, input) &&
    !schemas.some(({ value }) => adapterFor(migration, value, false));
  for (const property of schemas) {
    const adapter = adapterFor(migration, property.value, !keepsShapes && (needsSchemas || config.file.isTypeScript));
    if (adapter) edit.wrap(property.value, `${property.shorthand ? `${keyOf(property)}: ` : ''}${adapter}(`, ')');
  }
}

function schemasIn(facts: Facts, config: Node): Value[] {
  const flow = facts.flowOf(config.file);
  return ['inputSchema', 'outputSchema', 'argsSchema'].flatMap((key) => flow.read(facts.valuesOf(config), key));
}

/** Whether SDK 2 may list or check one of these zod 4 schemas in another way than SDK 1 did. */
function actsOtherwise(facts: Facts, { file }: Node, schemas: readonly Value[]): boolean {
  return (
    schemas.some((each) => mayNotBeObject(facts, each)) || (schemas.length > 0 && checksAsynchronously(facts, file))
  );
}

function mayHoldSchema(facts: Facts, config: Node): boolean {
  const values = facts.valuesOf(config);
  if (!values.length || values.some(({ kind }) => kind === 'unknown' || kind === 'external')) return true;
  const objects = values.filter(({ kind }) => kind === 'object');
  return ['inputSchema', 'outputSchema', 'argsSchema'].some(
    (key) => facts.flowOf(config.file).read(objects, key).length,
  );
}

/** Whether a config that is made elsewhere has an object of schemas that SDK 2's types may refuse. */
function holdsLooseShape(facts: Facts, config: Node, needsSchemas: boolean): boolean {
  const objects = facts.valuesOf(config).filter(({ kind }) => kind === 'object');
  const [input, output] = [['inputSchema', 'argsSchema'], ['outputSchema']].map((keys) =>
    keys.some((key) => facts.flowOf(config.file).read(objects, key).some(isShape)),
  );
  if ((input || output) && (needsSchemas || !input || !isPlainShape(facts, config))) return true;
  const literal = definitionOf(config);
  const properties = literal.type === 'ObjectExpression' ? literal.properties : [];
  return properties.some((each) => {
    if (each.type !== 'Property' || !SCHEMA_KEY.test(keyOf(each) ?? '')) return false;
    return !isSchema(facts, each.value) && !isPlainShape(facts, each.value);
  });
}

function isSchema(facts: Facts, node: Node): boolean {
  const values = facts.valuesOf(node);
  return values.length > 0 && values.every((value) => value.kind === 'external' && !isShape(value));
}

/** An object of schemas whose exact type is known, which SDK 2 takes as it is. */
function isPlainShape(facts: Facts, node: Node): boolean {
  const [only, ...others] = facts.valuesOf(node);
  if (!only || others.length || !isShape(only)) return false;
  const definition = definitionOf(node);
  if (definition.type === 'MemberExpression') return only.kind === 'external' && keyOf(definition) === 'shape';
  if (definition.type === 'Identifier' && bindingOf(definition)?.kind !== 'import') return false;
  if (only.kind !== 'object') return true;
  const { parent } = only.node;
  return parent.type !== 'ReturnStatement' && !(parent.type === 'VariableDeclarator' && parent.id.typeAnnotation);
}

/** The function to call on a schema, if it needs one. */
export function adapterFor({ facts, imports }: Migration, node: Node, needsSchema: boolean): string | undefined {
  const bare = unwrap(node);
  if (textOf(bare) === 'undefined') return undefined;
  const isEmpty = bare.type === 'ObjectExpression' && !bare.properties.length;
  if (zodMajorAt(facts, node) === 3 && (!isEmpty || needsSchema)) return imports.runtime(node, 'withZod3');
  const values = facts.valuesOf(node);
  // The old methods took nothing but an object of schemas.
  const candidates = node.parent.type === 'CallExpression' ? values.filter(isShape) : values;
  if (!isEmpty && actsOtherwise(facts, node, candidates)) return imports.runtime(node, 'withObjectSchema');
  if (isSchema(facts, node) || (!needsSchema && (isEmpty || !node.file.isTypeScript || isPlainShape(facts, node))))
    return undefined;
  const declared = bare.type === 'Identifier' ? bindingOf(bare)?.identifier : undefined;
  // A generic shape has to get the type that its callback was given.
  const type = declared?.typeAnnotation?.typeAnnotation;
  const isCertain =
    bare.type === 'ObjectExpression' ||
    isPlainShape(facts, node) ||
    (type && !constraintOf(type) && !declared.optional && values.length && values.every(isShape));
  return isCertain ? `${zodAt({ facts, imports }, node)}.object` : imports.runtime(node, 'withObjectSchema');
}

/** The name of zod 4's `z` at a place. */
export function zodAt(
  { facts, imports }: Pick<Migration, 'facts' | 'imports'>,
  place: Node,
  type: boolean = false,
): string {
  const known = lookUp('z', place);
  const isTypeOnly = known?.kind === 'import' && /^import\s+type\b|\btype z\b/.test(textOf(known.declaration.parent));
  const isZod =
    known &&
    facts.valuesOf(known.identifier).some((value) => value.kind === 'external' && /^zod(\/v4)?$/.test(value.module));
  if (isZod && (type || !isTypeOnly)) return 'z';
  const entries = zodEntriesOf(facts.project.packageOf(place.file));
  return imports.add(place, entries.has('zod/v4') && !entries.has('zod') ? 'zod/v4' : 'zod', 'z', { type });
}

/** SDK 2 looks for a completer inside an optional, so `completable(a.optional(), f)` would offer nothing. */
function moveOptionalOut({ facts, edit }: Migration, site: NodeOf<'CallExpression' | 'NewExpression'>): void {
  const [schema] = site.arguments;
  if (!schema || zodMajorAt(facts, schema) === 3) return;
  let link = methodCall(schema);
  while (link && /^(describe|meta)$/.test(link.name)) link = methodCall(link.object);
  if (link?.name !== 'optional' || link.call.arguments.length) return;
  edit.replace(link.call, link.object);
  edit.wrap(site, '', '.optional()');
}

/** Undefined unless the type is a type parameter that has one. */
export function constraintOf(type: Node): Node | undefined {
  const name = textOf(type);
  const parameterOf = (node: Node): Node | undefined => {
    const declared = 'typeParameters' in node ? node.typeParameters : undefined;
    return declared?.params.find((each) => each.name.name === name)?.constraint ?? undefined;
  };
  const owner = closest(type, (node) => parameterOf(node) !== undefined);
  return owner && parameterOf(owner);
}
