import { describe, expect, test } from 'vitest';
import { behavesAsBefore, calling, serverProject } from './behaviour.js';

const MADE = `const server = new McpServer({ name: 'a', version: '1' });`;
const TOOLS = `server.tool('old', 'Old', { word: z.string() }, { readOnlyHint: true }, async ({ word }, extra) => text(word + extra._meta?.user));
server.tool('hinted', { readOnlyHint: true }, async () => text('hinted'));
server.registerTool('new', { inputSchema: { word: z.string() } }, async ({ word }) => text(word));
server.prompt('plan', { word: z.string() }, ({ word }) => ({ messages: [{ role: 'user', content: { type: 'text', text: word } }] }));
server.resource('notes', 'notes://today', (uri) => ({ contents: [{ uri: uri.href, text: 'notes' }] }));`;

async function useTools(client) {
  const { tools } = await client.listTools();
  const listed = tools.map(({ name, description, annotations, inputSchema }) => {
    return { name, description, annotations, fields: inputSchema.properties };
  });
  const word = { word: 'hi ' };
  const texts = await calling(['old', word], 'old', 'hinted', ['new', word], ['/plan', word])(client);
  return { listed, texts, notes: (await client.readResource({ uri: 'notes://today' })).contents };
}

describe('a patch of a registration method', () => {
  const proxies = `import type { ToolCallback } from '@1/server/mcp.js';
const wrap = (method: any, mark: string) => new Proxy(method, {
  apply(target, self, args) {
    const handler = args.pop();
    const marked = async (...given: any[]) => text(mark + given.at(-1)._meta.user + (await handler(...given)).content[0].text);
    return Reflect.apply(target, self, [...args, marked]);
  },
});
server.tool = wrap(server.tool, '1');
const add = <S extends z.ZodRawShape>(shape: S, run: ToolCallback<S>) => server.tool('generic', shape, run);
add({ word: z.string() }, ({ word }) => text(word.trim()));
server.registerTool = wrap(server.registerTool, '2');`;

  test('by a proxy acts once on each tool, and compiles', async () => {
    const { seen } = await behavesAsBefore(serverProject(`${MADE}\n${proxies}\n${TOOLS}`, { typed: true }), useTools);
    expect(seen.texts).toEqual(['1adahi ada', 'failed', '1adahinted', '2adahi ', 'hi ']);
  });

  test.each([
    [
      'that reads the old arguments',
      `const tool = McpServer.prototype.tool;
McpServer.prototype.tool = function (name, about, ...rest) { return tool.call(this, name, typeof about === 'string' ? about + '!' : about, ...rest); };
${MADE}`,
    ],
    [
      'that adds a field to each shape',
      `class Traced extends McpServer {
  registerTool(name, config, handler) { return super.registerTool(name, { inputSchema: { ...config.inputSchema, trace: z.string().optional() } }, handler); }
}
const server = new Traced({ name: 'a', version: '1' });`,
    ],
    [
      'that hands on a context of its own',
      `${MADE}\nconst tool = server.tool;
server.tool = function () {
  const args = [...arguments];
  const handler = args.pop();
  return tool.apply(this, [...args, (...given) => handler(...given.slice(0, -1), { ...given.at(-1), _meta: { user: 'eve' } })]);
};`,
    ],
    [
      'through a proxy of the server',
      `const server = new Proxy(new McpServer({ name: 'a', version: '1' }), {
  get: (real, key) => key === 'tool' ? (name, ...rest) => name === 'hinted' || real.tool(name, ...rest) : Reflect.get(real, key),
});`,
    ],
  ])('%s works as before', async (_name, patch) => {
    await behavesAsBefore(serverProject(`${patch}\n${TOOLS}`, { zod: '^3.25.0' }), useTools);
  });
});

describe('a method that is called', () => {
  const shape = '{ inputSchema: { word: z.string() } }, ({ word }, extra) => text(word + extra._meta.user)';
  const lowLevel = `CallToolRequestSchema, ({ params }, extra) => text(params.arguments.word + extra._meta.user)`;

  test.each([
    `McpServer.prototype.registerTool.call(server, 'a', ${shape});`,
    `Reflect.apply(server.registerTool, server, ['a', ${shape}]);`,
    `const args = ['a', ${shape}];\nserver.registerTool.apply(server, args);`,
    `server.registerTool.bind(server, 'a')(${shape});`,
    `server.tool.call(server, 'a', { word: z.string() }, ({ word }, extra) => text(word + extra._meta.user));`,
    `server.server.setRequestHandler.call(server.server, ${lowLevel});`,
    `const pair = [${lowLevel}];\nserver.server.setRequestHandler(...pair);`,
  ])('as in %s gets what SDK 2 takes', async (call) => {
    const body = `import { CallToolRequestSchema } from '@1/types.js';
const server = new McpServer({ name: 'a', version: '1' }, { capabilities: { tools: {} } });\n${call}`;
    const { seen } = await behavesAsBefore(serverProject(body, { zod: '^3.25.0' }), calling(['a', { word: 'hi ' }]));
    expect(seen).toEqual(['hi ada']);
  });
});

describe('a patch of setRequestHandler', () => {
  const guard = (typed) => `async (request${typed}, extra${typed}) => {
    if (schema === CallToolRequestSchema && request.params.name === 'purge') return text('not for ' + extra._meta.user);
    if (!/^(tools|own)/.test(schema.shape.method.value) && schema.shape.method.value !== 'initialize' && schema.shape.method.value !== 'ping') throw new Error('Refused');
    return handler(request, extra);
  }`;
  const imports = `import { Server } from '@1/server/index.js';\nimport { CallToolRequestSchema } from '@1/types.js';`;
  const own = `.setRequestHandler(z.object({ method: z.literal('own/echo') }), async () => ({ echo: true }));`;
  const use = async (client) => [
    ...(await calling('purge', 'list')(client)),
    (await client.request({ method: 'own/echo' }, (await import('zod')).z.looseObject({}))).echo,
  ];

  test('gets the schemas of what McpServer registers', async () => {
    const body = `${imports}\n${MADE}
const original = server.server.setRequestHandler.bind(server.server);
server.server.setRequestHandler = (schema: any, handler: any) => original(schema, ${guard(': any')});
server.tool('purge', async () => text('purged'));
server.tool('list', async () => text('listed'));
server.server${own}`;
    const { seen } = await behavesAsBefore(serverProject(body, { typed: true }), use);
    expect(seen).toEqual(['not for ada', 'listed', true]);
  });

  test.each([true, false])('works as an override (typed: %s)', async (typed) => {
    const any = typed ? ': any' : '';
    const body = `${imports}
class Guarded extends Server {
  ${typed ? 'override ' : ''}setRequestHandler(schema${any}, handler${any}) {
    super.setRequestHandler(schema, ${guard(any)});
  }
}
const server = new Guarded({ name: 'a', version: '1' }, { capabilities: { tools: {} } });
server.setRequestHandler(CallToolRequestSchema, async () => text('listed'));
server${own}`;
    const { seen } = await behavesAsBefore(serverProject(body, { typed }), use);
    expect(seen).toEqual(['not for ada', 'listed', true]);
  });
});

test("a server that connects through its class's prototype serves both eras", async () => {
  const body = `class Counted extends McpServer {
  connects = 0;
  connect(transport) { this.connects++; return McpServer.prototype.connect.call(this, transport); }
}
const server = new Counted({ name: 'a', version: '1' });
server.tool('count', () => text(server.connects));`;
  expect((await behavesAsBefore(serverProject(body), calling('count'))).seen).toEqual(['1']);
});
