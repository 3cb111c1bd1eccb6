import { describe, expect, test } from 'vitest';
import { build } from '../support/build.js';
import { migrate } from '../support/project.js';
import { manifest, moved, movedText, SERVER, spelledOut } from './support.js';

describe('a context', () => {
  const inHandler = (body, name) =>
    movedText(`${SERVER}server.registerTool('a', {}, (extra) => {\n  ${body}\n});\n`, name);

  test.each([
    ['return extra.authInfo?.token;', 'return extra.http?.authInfo?.token;'],
    ['return !extra.authInfo.scopes.length;', 'return !extra.http.authInfo.scopes.length;'],
    [`return extra['requestId'];`, 'return extra.mcpReq.id;'],
    [`return extra.requestInfo?.headers.cookie;`, `return extra.http?.req?.headers.get('cookie') ?? undefined;`],
    [`return extra.requestInfo?.headers['x-a'] || 1;`, `return extra.http?.req?.headers.get('x-a') || 1;`],
    [
      'const { sessionId, requestId: id = 0, authInfo } = extra;',
      'const { sessionId, mcpReq: { id: id = 0 }, http: { authInfo } = {} } = extra;',
    ],
    ['return ({ signal: 1 }).signal;', 'return ({ signal: 1 }).signal;'],
  ])('is read in place: %s', (before, after) => {
    const text = inHandler(before, 'a.js');
    expect(text).toContain(after);
    expect(text).not.toContain('withFlatContext');
  });

  test.each([
    'return { ...extra }.authInfo;',
    'const { signal, ...rest } = extra;',
    `return 'authInfo' in extra;`,
    'return extra[process.env.FIELD];',
    'extra.authInfo = undefined;',
    `return (process.env.A ? extra : { authInfo: 1 }).authInfo;`,
    `return (extra as { authInfo?: object }).authInfo;`,
    `return require('checker').check(extra);`,
    `return extra.requestInfo?.headers;`,
  ])('keeps its old fields: %s', (body) => {
    const text = inHandler(body);
    expect(text).toContain(body);
    expect(text).toContain('withFlatContext((extra)');
  });

  test('keeps its old fields where it gets to a read unseen', () => {
    const relay = 'const relay = (run) => function () { return Reflect.apply(run, this, arguments); };';
    const text = `${SERVER}${relay}\nserver.tool('a', relay((extra) => extra.authInfo));\n`;
    expect(movedText(text, 'a.js')).toContain('withFlatContext(relay((extra) => extra.authInfo))');
  });

  test('keeps its old fields for a handler that is loaded by name', () => {
    const text = `${SERVER}const { run } = await import(process.argv[2]);\nserver.tool('a', run);\n`;
    expect(movedText(text, 'a.js')).toContain(`registerTool('a', {}, withFlatContext(run))`);
  });
});

test('callTool loses its result schema and keeps its options', () => {
  const text = `import { Client } from '@1/client/index.js';
import { CallToolResultSchema } from '@1/types.js';
export const call = (client: Client) => client.callTool({ name: 'a' }, CallToolResultSchema, { timeout: 5 });\n`;
  const after = movedText(text);
  expect(after).toContain(`client.callTool({ name: 'a' }, { timeout: 5 })`);
  expect(after).not.toContain('Schema');
});

test('an OAuth provider goes on promising no iss parameter', () => {
  const text = `import { mcpAuthRouter } from '@1/server/auth/router.js';
class Upstream {
  authorize() {}
}
export default mcpAuthRouter({ provider: new Upstream() });\n`;
  expect(moved(text)['src/index.ts']).toContain('  authorizationResponseIssParameterSupported = false;\n  authorize');
});

test('a method named tool on something else is left alone', () => {
  const text = `${SERVER}const box = { tool(name: string, use: () => void) {} };\nbox.tool('saw', () => {});\n`;
  expect(movedText(text)).toContain(`box.tool('saw', () => {})`);
});

test('options that had no effect and no longer compile go', () => {
  const text = `import { Client } from '@1/client/index.js';
import { McpServer } from '@1/server/mcp.js';
new McpServer({
  name: 'a',
  version: '1',
  capabilities: { tools: {} },
});
new Client({ name: 'b', version: '1' }, { capabilities: { tools: {}, roots: {}, prompts: {}, resources: {} } });
`;
  const after = movedText(text);
  expect(after).toContain(`  version: '1',\n})`);
  expect(after).toContain('{ capabilities: { roots: {} } }');
});

test('a workspace package that imports no SDK has its reads of a context moved', () => {
  const after = moved({
    'package.json': JSON.stringify({ private: true, workspaces: ['*'] }),
    'app/package.json': manifest({ name: 'app' }, { guard: '*' }),
    'app/index.js': `import { guard } from 'guard';\n${SERVER}server.tool('a', (extra) => guard(extra));\n`,
    'guard/package.json': JSON.stringify({ name: 'guard', type: 'module', main: 'index.js' }),
    'guard/index.js': 'export const guard = (extra) => extra.authInfo;\n',
  });
  expect(after['guard/index.js']).toContain('extra.http?.authInfo');
});

test('SDK 1 in a string does not make a second run adapt schemas again', () => {
  const sample = `export const sample = "import { a } from '@1/types.js'";\n`;
  const text = `import { z } from 'zod/v3';\n${SERVER}server.tool('a', { a: z.string() }, () => ({}));\n${sample}`;
  expect(movedText(text).match(/withZod3\(/g)).toHaveLength(1);
});

test.each([
  ['fields', '({ a }) => a', 'inputSchema'],
  ['blurb', '() => 1', 'description'],
])('an argument that is out of sight is told by the handler: %s', (name, handler, key) => {
  const text = `import { ${name} } from 'elsewhere';\n${SERVER}server.tool('a', ${name}, ${handler});\n`;
  expect(movedText(text, 'a.js')).toContain(`{ ${key}: ${name} }`);
});

test('a stand-in that the program registers its tools with goes on getting them', () => {
  const text = `${SERVER}const add = (to) => to.tool('a', () => ({}));\nadd(server);\nadd({ tool: (name) => console.log(name) });\n`;
  expect(movedText(text, 'a.js')).toContain(`console.log(name), registerTool: forwardTo('tool') }`);
});

test('a type that was inferred from a server becomes the general one', () => {
  const after = moved(`import type { Server } from '@1/server/index.js';
export type Sent<S> = S extends Server<any, infer N, any> ? N[] : never;
`)['src/index.ts'];
  expect(after).toContain('S extends Server ? Notification[] : never');
  expect(after).toMatch(/import type \{.*Notification.*\} from '@server'/);
});

test.each([
  ['1.24.3', 'JSONRPCResultResponse'],
  ['^0.7.0', 'JSONRPCResultResponse'],
  ['1.25.0', 'JSONRPCResponse'],
  ['^1.0.0', 'JSONRPCResponse'],
])('a JSONRPCResponse of SDK %s is a %s', (range, name) => {
  const after = moved({
    'package.json': manifest({}, { '@modelcontextprotocol/sdk': range }),
    'src/index.ts': `import { type JSONRPCResponse, JSONRPCResponseSchema } from '@1/types.js';
export const read = (data: unknown): JSONRPCResponse => JSONRPCResponseSchema.parse(data);
`,
  })['src/index.ts'];
  expect(after).toContain(`: ${name} => ${name}Schema.parse(data)`);
  expect(new Set(after.match(/JSONRPC\w+/g))).toEqual(new Set([name, `${name}Schema`]));
});

describe('content that is read without a look at its type', () => {
  const reader = `import type { CallToolResult, GetPromptResult, ReadResourceResult, Tool } from '@1/types.js';
export const tools: Tool[] = [];
export const made: CallToolResult = { content: [{ type: 'text', text: '{}', mimeType: 'text/json' }], isError: false };
export const first = (result: CallToolResult): unknown => result.content[0].text;
export const file = ({ contents }: ReadResourceResult): unknown => contents[0].text;
export const said = (prompt: GetPromptResult): unknown => prompt.messages[0].content.text;
${SERVER}server.tool('made', async () => made);
`;
  const project = (version) => ({
    'package.json': manifest({}, { '@modelcontextprotocol/sdk': version }),
    'tsconfig.json':
      '{ "compilerOptions": { "module": "NodeNext", "strict": true, "skipLibCheck": true, "noEmit": true } }',
    'src/index.ts': reader,
  });

  test('still compiles, where SDK 1 allowed it', () => {
    expect(() => build(migrate(spelledOut(project('1.12.0'))).files)).not.toThrow();
  });

  test("keeps the SDK's types on a later release", () => {
    expect(moved(project('1.30.0'))['src/index.ts']).not.toContain('mcp-runtime');
  });
});

test("a tool's argument is not taken for a field of the context that shares its wrapper", () => {
  const after = movedText(
    `import { z } from 'zod';
${SERVER}const safely = (run) => (...args) => run(...args);
server.tool('a', safely(() => ({ content: [] })));
server.tool('b', { signal: z.string() }, safely(({ signal }) => signal));
server.tool('c', { requestId: z.string() }, safely((args) => args.requestId));
`,
    'src/index.js',
  );
  expect(after).toContain('({ signal }) => signal');
  expect(after).toContain('args.requestId');
});
