import { z } from 'zod';

/** SDK 2 wants a schema where SDK 1 also took an object of them. */
export function withObjectSchema<Schema extends z.ZodType | undefined>(source: Schema): Schema;
export function withObjectSchema<Shape extends z.ZodRawShape>(source: Shape): z.ZodObject<Shape>;
export function withObjectSchema<Shape extends z.ZodRawShape>(
  source: Shape | z.ZodType | undefined,
): z.ZodObject<Shape> | undefined;
export function withObjectSchema(source: z.ZodRawShape | z.ZodType | undefined): unknown {
  return !source || '~standard' in source ? source : z.object(source);
}
