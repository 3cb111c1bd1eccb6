import { expect, test } from 'vitest';
import { behavesAsBefore, serverProject } from './behaviour.js';
import { moved, movedText, SERVER, spelledOut } from './support.js';

const THROWS = `import { ErrorCode, McpError } from '@1/types.js';
import * as types from '@1/types.js';
class Refusal extends McpError {}
const made: McpError[] = [new McpError(ErrorCode.InvalidParams, 'a'), new Refusal(-1, 'b'), new types.McpError(-2, 'c')];
const server = new McpServer({ name: 'a', version: '1' });
const facts = made.map((error) => [error.name, error.message, error instanceof McpError, error instanceof Refusal]);
server.tool('show', async () => text([facts, made[0].message.startsWith('MCP error -32602')]));
server.tool('throw', async () => {
  throw made[0];
});`;

test('code that knows the prefix still gets it', async () => {
  const { seen } = await behavesAsBefore(serverProject(THROWS, { typed: true }), async (client) => {
    const results = await Promise.all(['show', 'throw'].map((name) => client.callTool({ name, arguments: {} })));
    return results.map(({ content }) => content[0].text);
  });
  expect(seen[1]).toBe('MCP error -32602: a');
});

test("a client takes it without the server's package, and only if it knows the prefix", () => {
  const client = (more) =>
    spelledOut(`import { Client } from '@1/client/index.js';
import { McpError } from '@1/types.js';
export const all = [Client, new McpError(-1, 'a')${more}];\n`)['src/index.ts'];
  expect(movedText(client(`, 'MCP error -1: a'`))).toContain('import { ClientMcpError as McpError }');
  expect(movedText(client(''))).toContain('new ProtocolError(');
});

test("a client with an example server takes its errors from the client's package", () => {
  const files = moved({
    'src/index.ts': `export { Client } from '@1/client/index.js';\n`,
    'src/errors.ts': `import { McpError } from '@1/types.js';\nexport const isOurs = (e: unknown) => e instanceof McpError;\n`,
    'examples/server.ts': SERVER,
  });
  expect(files['src/errors.ts']).toContain(`from '@client'`);
});
