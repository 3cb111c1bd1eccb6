// SDK 2 takes zod 4 alone. These let zod 3 go on validating, and advertise the JSON Schema that SDK 1 did.
import type { StandardSchemaWithJSON } from '@modelcontextprotocol/server';
import { zodToJsonSchema } from 'zod-to-json-schema';
import { z } from 'zod/v3';

// By shape alone: under `moduleResolution: node`, `zod` and `zod/v3` have separate declarations, and comparing
// the two exhausts the compiler's memory.
type Schema = { readonly _output: unknown };
type Source = { [key: string]: Schema } | Schema;
type Parsed<From> = From extends Schema
  ? From['_output']
  : { [Key in keyof From]: From[Key] extends Schema ? From[Key]['_output'] : never };

/** The type argument of `ToolCallback` or `PromptCallback`, for a schema or an object of them. */
export type Zod3Schema<From> = From extends Source ? StandardSchemaWithJSON<unknown, Parsed<From>> : undefined;

/** Never undefined, even for `any`. */
type Standard<From> = Zod3Schema<From> & object;

/** Takes a schema or an object of them. The result is still a zod schema. */
export function withZod3<From extends Source>(source: From): Standard<From>;
export function withZod3<From extends Source>(source: From | undefined): Standard<From> | undefined;
export function withZod3(source: Source | undefined): unknown {
  if (!source) return undefined;
  const schema = ('_def' in source ? source : z.object(source as z.ZodRawShape)) as z.ZodTypeAny;
  const convert = (pipeStrategy: 'input' | 'output'): unknown => {
    if (!('shape' in schema) || Object.keys(source).length === 0) return { type: 'object', properties: {} };
    return (zodToJsonSchema as (...args: unknown[]) => unknown)(schema, { strictUnions: true, pipeStrategy });
  };
  const standard = {
    version: 1,
    vendor: 'zod',
    // zod's own `validate` runs an async refinement twice.
    async validate(value: unknown) {
      const result = await schema.safeParseAsync(value);
      return result.success ? { value: result.data as unknown } : { issues: result.error.issues };
    },
    jsonSchema: { input: () => convert('input'), output: () => convert('output') },
  };
  return Object.create(schema, { '~standard': { value: standard } });
}

const SCHEMA_KEYS = ['inputSchema', 'outputSchema', 'argsSchema', 'paramsSchema'] as const;

type Adapted<Config> = {
  [Key in keyof Config]: Key extends (typeof SCHEMA_KEYS)[number] ? Standard<NonNullable<Config[Key]>> : Config[Key];
};

/** `withZod3` for each schema in a tool's or a prompt's config. */
export function withZod3Schemas<Config extends object>(config: Config): Adapted<Config> {
  const adapted = { ...config } as Record<string, unknown>;
  for (const key of SCHEMA_KEYS) if (adapted[key]) adapted[key] = withZod3(adapted[key] as Source);
  return adapted as Adapted<Config>;
}
