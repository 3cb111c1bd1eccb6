import { expect, test } from 'vitest';
import { build } from '../support/build.js';
import { migrate } from '../support/project.js';
import { manifest, moved, SERVER, spelledOut } from './support.js';

const CONFIG = '{ "compilerOptions": { "module": "NodeNext", "strict": true, "skipLibCheck": true, "noEmit": true } }';

/** Each of these compiles on SDK 1.12 with zod 3. */
const SOURCES = {
  'src/inferred.ts': `import { CallToolRequestSchema, ToolSchema } from '@1/types.js';
import { z } from 'zod/v3';
const Input = ToolSchema.shape.inputSchema;
export const input: z.infer<typeof Input> = { type: 'object' };
export const nameOf = (request: z.infer<typeof CallToolRequestSchema>): string => request.params.name;
`,
  'src/tables.ts': `import type { Prompt, Tool } from '@1/types.js';
const COLOUR = { type: 'string', enum: ['red', 'blue'] } as const;
export const paint: Tool[] = [{ name: 'paint', inputSchema: { type: 'object', properties: { colour: COLOUR } } }];
export function make(properties: Record<string, unknown>): Tool {
  return { name: 'made', inputSchema: { type: 'object', properties } };
}
export const prompt: Prompt = { name: 'a', template: 'b' };
`,
  'src/server.ts': `import { McpServer } from '@1/server/mcp.js';
import { z, type ZodRawShape } from 'zod/v3';
const server = new McpServer({ name: 'a', version: '1', vendor: 'b' }, { capabilities: { tools: { paint: true } } });
server.resource('r', 'a://b', { category: 'c' }, (uri) => ({ contents: [{ uri: uri.href, text: '' }] }));
server.registerResource('n', 'a://n', { name: 'Shown' }, () => ({ contents: [] }));
server.registerTool('u', { annotations: { title: 'u', cost: 1 } }, () => ({ content: [] }));
server.tool('t', 'd', { a: z.string() }, { readOnlyHint: true, cost: 1 }, () => ({ content: [] }));
export function add<Shape extends ZodRawShape>(shape: Shape, run: (args: unknown) => unknown): void {
  server.tool('added', 'd', shape, run as any);
}
`,
  'src/low-level.ts': `import { Server } from '@1/server/index.js';
import { GetPromptRequestSchema } from '@1/types.js';
new Server({ name: 'a', version: '1' }).setRequestHandler(GetPromptRequestSchema, async () => ({ prompt: 'a' }));
`,
  'src/client.ts': `import type { Client } from '@1/client/index.js';
export async function read(client: Client): Promise<unknown> {
  const resource = await client.readResource({ uri: 'a://b' });
  return resource.contents[0].text;
}
`,
};

const onSdk = (version, files) => ({
  'package.json': manifest({}, { '@modelcontextprotocol/sdk': version }),
  ...files,
});

test('what the types of an early SDK 1 allowed still compiles', () => {
  const files = spelledOut(onSdk('1.12.0', { 'tsconfig.json': CONFIG, ...SOURCES }));
  expect(() => build(migrate(files).files)).not.toThrow();
});

test('a type that zod 3 inferred from a schema of the SDK takes its name', () => {
  expect(moved(onSdk('1.12.0', SOURCES))['src/inferred.ts']).toContain('(request: CallToolRequest)');
});

test('values that fit are not cast', () => {
  const after = moved(
    onSdk('1.12.0', {
      'src/index.ts': `import type { Tool } from '@1/types.js';
${SERVER}const id = { type: 'string', enum: ['a'] };
export const tool = (description: string): Tool => ({
  name: 'a',
  inputSchema: { type: 'object', properties: { id, other: { ...id, description, enum: ['b'] as const } } },
});
`,
    }),
  );
  expect(after['src/index.ts']).not.toContain('Loose');
});
