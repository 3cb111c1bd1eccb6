// SDK 1 listed a prompt's arguments by the outermost schema of each. SDK 2 goes by their JSON Schema, in which one
// with a default is optional, an inner description shows, and a date is an error.
import type { McpServer, StandardSchemaWithJSON } from '@modelcontextprotocol/server';
import { forEachPrompt } from './registered.js';

interface Field {
  description?: string;
  _zod?: { def: { type: string } };
  isOptional(): boolean;
}

type Schema = StandardSchemaWithJSON & { shape?: Record<string, Field> };

/** Has the server list the arguments of its prompts as SDK 1 did. They are checked as before with or without it. */
export function withListedArguments<Server extends McpServer>(server: Server): Server {
  forEachPrompt(server, (prompt: { argsSchema?: Schema }) => {
    let schema = prompt.argsSchema;
    Object.defineProperty(prompt, 'argsSchema', {
      configurable: true,
      enumerable: true,
      get: () => schema && listedAsBefore(schema),
      set: (next: Schema) => (schema = next),
    });
  });
  return server;
}

function listedAsBefore(schema: Schema): unknown {
  const fields = Object.entries(schema.shape ?? {});
  const isRequired = (field: Field): boolean => (field._zod ? field._zod.def.type !== 'optional' : !field.isOptional());
  const input = (): unknown => ({
    properties: Object.fromEntries(fields.map(([name, { description }]) => [name, { description }])),
    required: fields.filter(([, field]) => isRequired(field)).map(([name]) => name),
  });
  return Object.create(schema, { '~standard': { value: { ...schema['~standard'], jsonSchema: { input } } } });
}
