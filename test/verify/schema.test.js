import { toJsonSchemaCompat } from '@modelcontextprotocol/sdk/server/zod-json-schema-compat.js';
import { describe, expect, test } from 'vitest';
import { z as z4 } from 'zod';
import { z as z3 } from 'zod3';
import { compareLists } from '../../verify/compare/differences.js';

const fromSdk1 = (schema) => toJsonSchemaCompat(schema, { strictUnions: true, pipeStrategy: 'input' });
const fromSdk2 = (schema) => schema['~standard'].jsonSchema.input({ target: 'draft-2020-12' });

function diff(before, after) {
  const surface = (inputSchema) => ({ tools: [{ name: 'tool', inputSchema }] });
  return compareLists('tools', surface(before), surface(after), 'modern').flatMap((difference) => difference.diff);
}

const FIELDS = {
  described: (z) => z.string().min(1).max(5).describe('A name').optional(),
  integer: (z) => z.number().int().positive(),
  default: (z) => z.boolean().default(true),
  nullable: (z) => z.string().nullable(),
  'nullable with a limit': (z) => z.string().min(2).nullish().describe('Maybe'),
  'nullable enum': (z) => z.enum(['a', 'b']).nullable(),
  literal: (z) => z.literal('a'),
  'union of literals': (z) => z.union([z.literal('a'), z.literal(1)]),
  'union of types': (z) => z.union([z.string(), z.number()]).nullable(),
  'tagged union': (z) =>
    z.discriminatedUnion('kind', [z.object({ kind: z.literal('a') }), z.object({ kind: z.literal('b') })]),
  record: (z) => z.record(z.string(), z.number()),
  'record of anything': (z) => z.record(z.string(), z.any()),
  'list of anything': (z) => z.array(z.any()),
  'tuple with a rest': (z) => z.tuple([z.string()]).rest(z.number()),
  tuple: (z) => z.tuple([z.string(), z.number()]),
  formats: (z) =>
    z.object({ a: z.string().email(), b: z.string().uuid(), c: z.string().url(), d: z.string().datetime() }),
  passthrough: (z) => z.object({ a: z.string() }).passthrough(),
  'optional in a union': (z) => z.union([z.string().min(1).optional(), z.number()]).optional(),
  reused: (z) => {
    const point = z.object({ x: z.number() });
    return z.object({ from: point, to: point.describe('The end'), via: z.array(point) });
  },
  recursive: (z) => {
    const node = z.object({ name: z.string(), children: z.lazy(() => z.array(node)) });
    return node;
  },
};

describe.each([
  ['zod 3', z3],
  ['zod 4', z4],
])('SDK 1 with %s and SDK 2 with zod 4 agree on', (_, z) => {
  test.each(Object.entries(FIELDS))('%s', (_, field) => {
    expect(diff(fromSdk1(z.object({ field: field(z) })), fromSdk2(z4.object({ field: field(z4) })))).toEqual([]);
  });
});

test.each([
  ['a type', z4.string(), z4.number()],
  ['a limit', z4.number().max(5), z4.number().max(6)],
  ['being required', z4.string(), z4.string().optional()],
  ['being nullable', z4.string(), z4.string().nullable()],
  ['a description', z4.string().describe('a'), z4.string()],
  ['a default', z4.boolean().default(false), z4.boolean().default(true)],
  ['a choice', z4.enum(['a', 'b']), z4.enum(['a'])],
  ['a pattern', z4.string().regex(/a/), z4.string().regex(/b/)],
  ['strictness', z4.strictObject({ a: z4.string() }), z4.object({ a: z4.string() })],
  ['the order of a tuple', z4.tuple([z4.string(), z4.number()]), z4.tuple([z4.number(), z4.string()])],
  ['a property that is named like a keyword', z4.object({ $schema: z4.any().optional() }), z4.object({})],
  [
    'a default that looks like a schema',
    z4.any().default({ required: ['a', 'b'] }),
    z4.any().default({ required: ['b', 'a'] }),
  ],
])('a change of %s is a difference', (_, before, after) => {
  expect(diff(fromSdk1(z4.object({ field: before })), fromSdk2(z4.object({ field: after })))).not.toEqual([]);
});

test('choices that overlap make oneOf differ from anyOf', () => {
  const choices = [{ type: 'number' }, { type: 'integer' }];
  expect(diff({ oneOf: choices }, { anyOf: choices })).not.toEqual([]);
});

test('densely recursive schemas are compared without being unrolled in full', () => {
  const names = [...'abcdefghijklmnop'];
  const dense = (type) => {
    const properties = {
      leaf: { type },
      ...Object.fromEntries(names.map((name) => [name, { $ref: `#/$defs/${name}` }])),
    };
    return { properties, $defs: Object.fromEntries(names.map((name) => [name, { properties }])) };
  };
  expect(diff(dense('string'), dense('string'))).toEqual([]);
  expect(diff(dense('string'), dense('number'))).not.toEqual([]);
});
