import { unescape } from 'node:querystring';
import { canonicalJson, isRecord, omit, sameJson, sortedByJson, type JsonObject } from '../json.js';

const HOLDS_SCHEMA = [
  'items',
  'additionalItems',
  'additionalProperties',
  'propertyNames',
  'contains',
  'not',
  'if',
  'then',
  'else',
  'unevaluatedProperties',
  'unevaluatedItems',
];
const HOLDS_LIST = ['anyOf', 'oneOf', 'allOf', 'prefixItems'];
const HOLDS_MAP = ['properties', 'patternProperties', 'dependentSchemas'];
const BOOKKEEPING = ['$schema', '$id', '$comment', '$defs', 'definitions'];

/** Keywords that say nothing when they have one of these values. */
const SAYS_NOTHING: Record<string, unknown[]> = {
  properties: [{}],
  required: [[]],
  additionalProperties: [{}],
  items: [{}],
  propertyNames: [{}, { type: 'string' }],
  minItems: [0],
  minLength: [0],
  uniqueItems: [false],
  // zod 4 spells out the range of every integer.
  minimum: [Number.MIN_SAFE_INTEGER],
  maximum: [Number.MAX_SAFE_INTEGER],
};

/** zod 4 describes each of these formats a second time, as a pattern. */
const SELF_DESCRIBING_FORMATS = ['email', 'uuid', 'date-time', 'date', 'time', 'duration', 'ipv4', 'ipv6'];
const NEVER = { not: {} };
/** Inlining a densely recursive schema grows without bound. Past this, references are compared by name. */
const MAX_INLINED = 2000;

export interface SchemaOptions {
  /** Also ignore what zod 3 and zod 4 advertise differently for the same source. */
  acrossZodVersions?: boolean;
}

/** Rewrites a JSON Schema into one spelling, so that schemas that mean the same are equal as JSON. */
export function normaliseSchema(root: unknown, options: SchemaOptions = {}): unknown {
  let inlined = 0;

  function visit(node: unknown, ancestors: unknown[]): unknown {
    if (typeof node === 'boolean') return node ? {} : NEVER;
    if (!isRecord(node)) return node;
    const target = typeof node.$ref === 'string' ? resolvePointer(root, node.$ref) : undefined;
    if (target !== undefined) {
      const siblings = visit(omit(node, '$ref'), ancestors) as JsonObject;
      if (ancestors.includes(target)) return { $recursion: ancestors.toReversed().indexOf(target), ...siblings };
      if (++inlined > MAX_INLINED) return { $ref: String(node.$ref).split('/').at(-1), ...siblings };
      return { ...(visit(target, ancestors) as JsonObject), ...siblings };
    }
    // zod wraps a reference in allOf to describe it, which is no level of its own.
    const isWrapper = Array.isArray(node.allOf) && node.allOf.length === 1 && !('type' in node);
    const child = (each: unknown): unknown => visit(each, isWrapper ? ancestors : [...ancestors, node]);
    return respell(mapChildren(withModernTuple(omit(node, ...BOOKKEEPING)), child), options);
  }

  return visit(root, []);
}

function resolvePointer(root: unknown, reference: string): unknown {
  if (!/^#(\/|$)/.test(reference)) return undefined;
  const steps = reference.split('/').slice(1);
  const names = steps.map((step) => unescape(step).replaceAll('~1', '/').replaceAll('~0', '~'));
  const found = names.reduce((node, name) => (node as JsonObject | undefined)?.[name], root);
  return isRecord(found) || typeof found === 'boolean' ? found : undefined;
}

function withModernTuple(schema: JsonObject): JsonObject {
  if (!Array.isArray(schema.items)) return schema;
  return { ...omit(schema, 'additionalItems'), prefixItems: schema.items, items: schema.additionalItems ?? true };
}

function mapChildren(schema: JsonObject, visit: (child: unknown) => unknown): JsonObject {
  const entries = Object.entries(schema).map(([keyword, value]) => {
    if (HOLDS_SCHEMA.includes(keyword)) return [keyword, visit(value)];
    if (HOLDS_LIST.includes(keyword) && Array.isArray(value)) return [keyword, value.map(visit)];
    if (!HOLDS_MAP.includes(keyword) || !isRecord(value)) return [keyword, value];
    return [keyword, Object.fromEntries(Object.entries(value).map(([name, each]) => [name, visit(each)]))];
  });
  return Object.fromEntries(entries);
}

/** Works on one level, whose children are already in their final spelling. */
function respell(original: JsonObject, options: SchemaOptions): JsonObject {
  const saysNothing = (keyword: string): boolean =>
    Object.hasOwn(SAYS_NOTHING, keyword) && SAYS_NOTHING[keyword]!.some((value) => sameJson(value, original[keyword]));
  let schema = omit(original, ...Object.keys(original).filter(saysNothing));

  if ('const' in schema && !('enum' in schema)) schema = { ...omit(schema, 'const'), enum: [schema.const] };
  for (const keyword of ['enum', 'required']) {
    const values = schema[keyword];
    if (Array.isArray(values)) schema[keyword] = unique(values);
  }
  if (Array.isArray(schema.enum) && schema.enum.every((value) => allowsValue(schema.type, value))) delete schema.type;
  if (Array.isArray(schema.prefixItems) && sameJson(schema.items, NEVER)) {
    schema = {
      ...omit(schema, 'items'),
      maxItems: Math.min(schema.prefixItems.length, Number(schema.maxItems ?? Infinity)),
    };
  }
  if (options.acrossZodVersions) {
    if (sameJson(schema.additionalProperties, NEVER)) delete schema.additionalProperties;
    if (SELF_DESCRIBING_FORMATS.includes(String(schema.format))) delete schema.pattern;
  }
  if (Array.isArray(schema.allOf) && schema.allOf.length === 1)
    schema = mergeIfDisjoint(omit(schema, 'allOf'), schema.allOf[0]) ?? schema;
  return respellUnion(schema);
}

function respellUnion(original: JsonObject): JsonObject {
  let schema = original;
  if (Array.isArray(schema.oneOf)) {
    const choices = schema.oneOf;
    const isUnion = !schema.anyOf && areExclusive(choices);
    schema = isUnion ? { ...omit(schema, 'oneOf'), anyOf: choices } : { ...schema, oneOf: sortedByJson(choices) };
  }
  if (Array.isArray(schema.type) && !schema.anyOf) {
    schema = { ...omit(schema, 'type'), anyOf: schema.type.map((type) => ({ type })) };
  }
  if (!Array.isArray(schema.anyOf)) return schema;

  const only = (keyword: string, choice: unknown): unknown[] | undefined =>
    isRecord(choice) && Object.keys(choice).length === 1 && Array.isArray(choice[keyword])
      ? choice[keyword]
      : undefined;
  const flat = schema.anyOf
    .flatMap((choice) => only('anyOf', choice) ?? [choice])
    .filter((choice) => !sameJson(choice, NEVER));
  const valuesOf = (choice: unknown): unknown[] | undefined =>
    sameJson(choice, { type: 'null' }) ? [null] : only('enum', choice);
  const values = unique(flat.flatMap((choice) => valuesOf(choice) ?? []));
  const choices = unique([
    ...flat.filter((choice) => !valuesOf(choice)),
    ...(values.length > 0 ? [{ enum: values }] : []),
  ]);
  const rest = omit(schema, 'anyOf');
  return (choices.length === 1 && mergeIfDisjoint(rest, choices[0])) || { ...rest, anyOf: choices };
}

/** `oneOf` and `anyOf` mean the same when no value can fit two choices: they differ in a constant, or in a tag. */
function areExclusive(choices: unknown[]): boolean {
  if (!choices.every(isRecord)) return false;
  const haveDistinctValues = (schemas: unknown[]): boolean => {
    const lists = schemas.map((each) => isRecord(each) && each.enum);
    return lists.every(Array.isArray) && unique(lists.flat()).length === lists.flat().length;
  };
  const requiredOf = (choice?: JsonObject): string[] => (Array.isArray(choice?.required) ? choice.required : []);
  const tagOf = (choice: JsonObject, name: string): unknown =>
    requiredOf(choice).includes(name) && isRecord(choice.properties) && choice.properties[name];
  const isTag = (name: string): boolean => haveDistinctValues(choices.map((choice) => tagOf(choice, name)));
  return haveDistinctValues(choices) || requiredOf(choices[0]).some(isTag);
}

function mergeIfDisjoint(outer: JsonObject, inner: unknown): JsonObject | undefined {
  if (!isRecord(inner)) return undefined;
  const clashes = Object.keys(outer).some(
    (key) => key in inner && key !== 'description' && !sameJson(outer[key], inner[key]),
  );
  return clashes ? undefined : { ...inner, ...outer };
}

function allowsValue(type: unknown, value: unknown): boolean {
  const types = [type].flat();
  return (
    types.includes(value === null ? 'null' : typeof value) || (Number.isInteger(value) && types.includes('integer'))
  );
}

function unique(values: unknown[]): unknown[] {
  return sortedByJson([...new Map(values.map((value) => [canonicalJson(value), value])).values()]);
}

/** zod 3's converter writes draft 7 and says of every object whether it is closed. SDK 2 with zod 4 writes 2020-12. */
export function movedFromZod3(before: unknown, after: unknown): boolean {
  const dialectOf = (schema: unknown): string => String(isRecord(schema) && schema.$schema);
  const statesOpenness = (node: unknown): boolean => {
    if (!isRecord(node)) return true;
    const children: unknown[] = [];
    // The parts of an intersection are left open.
    mapChildren(withModernTuple(omit(node, 'allOf')), (child) => children.push(child));
    return (!node.properties || 'additionalProperties' in node) && children.every(statesOpenness);
  };
  return dialectOf(before).includes('draft-07') && dialectOf(after).includes('2020-12') && statesOpenness(before);
}
