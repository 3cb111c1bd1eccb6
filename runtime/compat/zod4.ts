import { z } from 'zod';

/**
 * Takes what SDK 1 did: an object of schemas, or any schema. One that is no object, such as a union, still checks
 * the arguments and lists no fields.
 */
export function withObjectSchema<Schema extends z.ZodType | undefined>(source: Schema): Schema;
export function withObjectSchema<Shape extends z.ZodRawShape>(source: Shape): ObjectSchema<Shape> & object;
export function withObjectSchema<Shape extends z.ZodRawShape>(
  source: Shape | z.ZodType | undefined,
): z.ZodObject<Shape> | undefined;
export function withObjectSchema(source: z.ZodRawShape | z.ZodType | undefined): unknown {
  if (!source) return source;
  const schema = ('~standard' in source ? source : z.object(source)) as z.ZodType;
  const noFields = (): unknown => ({ type: 'object', properties: {} });
  const standard = {
    ...schema['~standard'],
    ...('shape' in schema ? {} : { jsonSchema: { input: noFields, output: noFields } }),
    // zod's own `validate` runs an async refinement twice.
    async validate(value: unknown) {
      const result = await schema.safeParseAsync(value);
      return result.success ? { value: result.data } : { issues: result.error.issues };
    },
  };
  return Object.create(schema, { '~standard': { value: standard } });
}

const SCHEMA_KEYS = ['inputSchema', 'outputSchema', 'argsSchema', 'paramsSchema'] as const;

/** The type argument of `ToolCallback` or `PromptCallback`, for a schema or an object of them. */
export type ObjectSchema<From> = From extends z.ZodType ? From : From extends z.ZodRawShape ? z.ZodObject<From> : From;
type Adapted<Config> = {
  [Key in keyof Config]: Key extends (typeof SCHEMA_KEYS)[number]
    ? ObjectSchema<NonNullable<Config[Key]>> & object
    : Config[Key];
};

/** `withObjectSchema` for each schema in a tool's or a prompt's config. */
export function withObjectSchemas<Config extends object>(config: Config): Adapted<Config> {
  const adapted = { ...config } as Record<string, unknown>;
  for (const key of SCHEMA_KEYS) if (adapted[key]) adapted[key] = withObjectSchema(adapted[key] as z.ZodRawShape);
  return adapted as Adapted<Config>;
}
