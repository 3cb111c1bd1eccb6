// What has to compile after a run that had no compiler to ask. Each file stands for one way of writing the code.
import { expect, test } from 'vitest';
import { build } from '../support/build.js';
import { MANIFEST, migrate } from '../support/project.js';
import { TSCONFIG } from './support.js';

const HEAD = `import { McpServer, type PromptCallback, type ToolCallback } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { z, type ZodRawShape } from 'zod';

const server = new McpServer({ name: 'a', version: '1' });
const reply = (text: string): CallToolResult => ({ content: [{ type: 'text', text }] });
`;

function project(variants, zod) {
  const files = Object.entries(variants).map(([name, body]) => [
    `src/${name}.ts`,
    `${HEAD}${body}\nawait server.connect(new StdioServerTransport());\n`,
  ]);
  return {
    'package.json': MANIFEST.replace('^4.2.0', zod),
    'tsconfig.json': TSCONFIG.replace(',"noUnusedLocals":true', ''),
    ...Object.fromEntries(files),
  };
}

const REGISTRATIONS = {
  anyField: `const config: { inputSchema?: any } = { inputSchema: { word: z.string() } };
server.registerTool('a', config, (args: any, extra: any) => reply(args.word + extra.requestId));`,
  anyConfig: `const config: any = { inputSchema: { word: z.string() } };
server.registerTool('a', config, async (args: any, extra: any) => reply(args.word + extra.requestId));
server.registerPrompt('b', config, async (args: any) => ({ messages: [], description: args.word }));`,
  anySchema: `const tools: { name: string; schema: any; run: (args: any) => Promise<any> }[] = [
  { name: 'a', schema: { word: z.string() }, run: async ({ word }) => reply(word) },
];
for (const tool of tools) server.registerTool(tool.name, { inputSchema: tool.schema }, tool.run);
for (const tool of tools) server.tool(tool.name + '2', 'about', tool.schema, async (args: any) => tool.run(args));`,
  castConfig: `server.registerTool('a', { inputSchema: { word: z.string() } } as any, async (args: any) => reply(args.word));
server.registerTool('b', { inputSchema: { word: z.string() } as any }, async ({ word }: any) => reply(word));`,
  genericFunction: `function add<Shape extends ZodRawShape>(name: string, shape: Shape, run: ToolCallback<Shape>) {
  server.tool(name, shape, run);
  return server.registerTool(name + '2', { inputSchema: shape }, run);
}
add('a', { word: z.string() }, async ({ word }) => reply(word.trim()));`,
  genericInterface: `interface Definition<Shape extends ZodRawShape = ZodRawShape> { name: string; shape: Shape; run: ToolCallback<Shape> }
const define = <Shape extends ZodRawShape>(definition: Definition<Shape>) => definition;
const echo = define({ name: 'a', shape: { word: z.string() }, run: async ({ word }) => reply(word.trim()) });
const all: Definition<any>[] = [echo];
server.tool(echo.name, echo.shape, echo.run);
for (const { name, shape, run } of all) server.registerTool(name + '2', { inputSchema: shape }, run);`,
  genericWrapper: `function logged<Shape extends ZodRawShape>(run: ToolCallback<Shape>): ToolCallback<Shape> {
  return (async (args: any, extra: any) => (run as any)(args, extra)) as ToolCallback<Shape>;
}
const shape = { word: z.string() };
server.registerTool('a', { inputSchema: shape }, logged<typeof shape>(async ({ word }) => reply(word.trim())));`,
  genericConfig: `function add<Shape extends ZodRawShape>(name: string, config: { description: string; inputSchema: Shape }, run: ToolCallback<Shape>) {
  server.registerTool(name, config, run);
}
add('a', { description: 'b', inputSchema: { word: z.string() } }, async ({ word }) => reply(word.trim()));`,
  genericOptional: `function add<Shape extends ZodRawShape | undefined = undefined>(name: string, config: { inputSchema?: Shape }, run: ToolCallback<Shape>) {
  server.registerTool(name, config, run);
}
add('a', { inputSchema: { word: z.string() } }, async ({ word }) => reply(word.trim()));
add('b', {}, async () => reply('c'));`,
  genericClass: `abstract class Base<Shape extends ZodRawShape> {
  abstract shape: Shape;
  abstract run: ToolCallback<Shape>;
  addTo(target: McpServer) { target.tool('a', 'about', this.shape, this.run); }
}
const shape = { word: z.string() };
class Echo extends Base<typeof shape> {
  shape = shape;
  run: ToolCallback<typeof shape> = async ({ word }) => reply(word.trim());
}
new Echo().addTo(server);`,
  genericPrompt: `function add<Shape extends Record<string, z.ZodString>>(argsSchema: Shape, run: PromptCallback<Shape>) {
  server.registerPrompt('a', { argsSchema }, run);
}
add({ word: z.string() }, ({ word }) => ({ messages: [], description: word.trim() }));`,
  anyShape: `const run: ToolCallback<ZodRawShape> = async (args) => reply(String(args.word));
const shape: ZodRawShape = { word: z.string() };
server.registerTool('a', { inputSchema: shape }, run);`,
};

const QUESTION = `{ message: 'Go?', requestedSchema: { type: 'object', properties: {} } }`;
const ASKS = {
  behindAny: `const question = ${QUESTION};
server.registerTool('a', {}, async () => reply((await (server.server as any).elicitInput(question)).content.name.trim()));`,
  behindOwnType: `type Asker = { elicitInput(question: object): Promise<{ action: string; content?: { name: string } }> };
server.registerTool('a', {}, async () => reply((await (server.server as unknown as Asker).elicitInput(${QUESTION})).content!.name));`,
  behindOptional: `const asker = server.server as unknown as { elicitInput?: (question: unknown) => Promise<{ action: string }> };
server.registerTool('a', {}, async () => reply(asker.elicitInput ? (await asker.elicitInput(${QUESTION})).action : 'no'));`,
  methodBehindAny: `const question = ${QUESTION};
server.registerTool('a', {}, async () => reply((await (server.server.elicitInput as any)(question)).content.name));`,
  rawBehindAny: `server.registerTool('a', {}, async (extra) => {
  const answer = await (extra as any).sendRequest({ method: 'elicitation/create', params: ${QUESTION} }, z.any());
  return reply(answer.content.name);
});`,
  boundCallback: `const confirm = async (ask: (question: any) => Promise<{ action: string }>) => (await ask(${QUESTION})).action;
server.registerTool('a', {}, async () => reply(await confirm(server.server.elicitInput.bind(server.server))));`,
  sendCallback: `const confirm = async (send: (request: any, schema: any) => Promise<{ action: string }>) =>
  (await send({ method: 'elicitation/create', params: ${QUESTION} }, z.any())).action;
server.registerTool('a', {}, async (extra) => reply(await confirm(extra.sendRequest)));`,
  typedSendCallback: `type Send = (request: { method: 'elicitation/create'; params: any }, schema: any) => Promise<{ action: string }>;
const confirm = async (send: Send) => (await send({ method: 'elicitation/create', params: ${QUESTION} }, z.any())).action;
server.registerTool('a', {}, async (extra) => reply(await confirm(extra.sendRequest)));`,
  sampleBehindAny: `server.registerTool('a', {}, async () => {
  const messages = [{ role: 'user', content: { type: 'text', text: 'b' } }];
  return reply((await (server as any).server.createMessage({ messages, maxTokens: 9 })).content.text);
});`,
};

/** One handler that hands its context on whole makes every handler of the package take the flat one. */
const WITH_FLAT_CONTEXT = {
  ...REGISTRATIONS,
  spread: `server.registerTool('a', {}, async (extra) => reply(Object.keys({ ...extra }).join()));`,
};

test.each([
  ['registrations with a flat context', WITH_FLAT_CONTEXT, '^4.2.0'],
  ['registrations with zod 4', REGISTRATIONS, '^4.2.0'],
  ['registrations with zod 3', REGISTRATIONS, '^3.25.76'],
  ['asks', ASKS, '^4.2.0'],
])('%s compile', { timeout: 600_000 }, (_name, variants, zod) => {
  const before = project(variants, zod);
  const { files, review } = migrate(before);
  expect(review.blockers.map(({ node, message }) => `${node.file.name} ${message}`)).toEqual([]);
  build(files);
});
