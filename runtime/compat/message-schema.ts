// SDK 1 registered a handler by the schema of a whole message. SDK 2 takes a method, and a schema for its params.
import type { StandardSchemaV1 } from '@modelcontextprotocol/server';

/** The method that a message's zod schema names. */
export function methodOfSchema(schema: object): string {
  return (schema as { shape: { method: { value: string } } }).shape.method.value;
}

/** Checks params by the schema of their message, and hands the handler that whole message. */
export function wholeMessage<Message>(schema: StandardSchemaV1<unknown, Message>): StandardSchemaV1<unknown, Message> {
  const validate = (params: unknown) => schema['~standard'].validate({ method: methodOfSchema(schema), params });
  return Object.assign({ '~standard': { version: 1, vendor: 'mcp-runtime', validate } } as const, {
    messageSchema: schema,
  });
}
