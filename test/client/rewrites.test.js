// Programs that look at errors, run before and after their migration.
import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { build } from '../support/build.js';
import { migrate, review } from '../support/project.js';

const TSCONFIG = JSON.stringify({
  compilerOptions: { module: 'NodeNext', target: 'ES2022', strict: true, skipLibCheck: true, types: ['node'] },
  include: ['src'],
});
const withSdk = (text) => text.replaceAll('@1/', '@modelcontextprotocol/sdk/');

async function printed(files) {
  const { stdout } = await promisify(execFile)(process.execPath, ['src/index.js'], { cwd: build(files) });
  return stdout.trim().split('\n');
}

async function expectSameOutput(sources) {
  const files = Object.fromEntries(Object.entries(sources).map(([name, text]) => [name, withSdk(text)]));
  const plan = migrate({ ...files, 'tsconfig.json': TSCONFIG });
  expect(plan.review.blockers.filter(({ pinsPackage }) => pinsPackage)).toHaveLength(0);
  const before = await printed({ ...files, 'tsconfig.json': TSCONFIG });
  expect(await printed(plan.files)).toEqual(before);
  expect(migrate(plan.files).changes).toEqual([]);
  return before;
}

test('ErrorCode in each of its roles, in a client and a server', { timeout: 180_000 }, async () => {
  const lines = await expectSameOutput({
    'src/codes.ts': `import * as types from '@1/types.js';
      export const RETRY: ReadonlySet<types.ErrorCode> = new Set([types.ErrorCode.RequestTimeout]);`,
    'src/index.ts': `import { Client } from '@1/client/index.js';
      import { InMemoryTransport } from '@1/inMemory.js';
      import { Server } from '@1/server/index.js';
      import { ErrorCode, McpError, PingRequestSchema, EmptyResultSchema } from '@1/types.js';
      import { z } from 'zod';
      import { RETRY } from './codes.js';

      type Local = ErrorCode.RequestTimeout | ErrorCode.ConnectionClosed;
      const ADVICE: Record<Local, string> = { [ErrorCode.RequestTimeout]: 'wait', [ErrorCode.ConnectionClosed]: 'dial' };
      function report(error: unknown): void {
        if (!(error instanceof McpError)) throw error;
        const code: ErrorCode = error.code;
        console.log(ErrorCode[code], RETRY.has(code), ADVICE[code as Local], error.message);
      }

      const [client, server] = [new Client({ name: 'c', version: '1' }), new Server({ name: 's', version: '1' })];
      client.setRequestHandler(PingRequestSchema, () => new Promise<never>(() => {}));
      server.fallbackRequestHandler = () => new Promise<never>(() => {});
      const [near, far] = InMemoryTransport.createLinkedPair();
      await Promise.all([server.connect(far), client.connect(near)]);
      await client.callTool({ name: 'a' }, z.any() as any, { timeout: 1 }).catch(report);
      await server.request({ method: 'ping' }, EmptyResultSchema, { timeout: 1 }).catch(report);
      await Promise.all([client.listTools().catch(report), new Promise(setImmediate).then(() => client.close())]);`,
  });
  expect(lines).toEqual([
    'RequestTimeout true wait MCP error -32001: Request timed out',
    'RequestTimeout true wait MCP error -32001: Request timed out',
    'ConnectionClosed false dial MCP error -32000: Connection closed',
  ]);
});

test("a client's OAuth error classes, and a transport with no client", { timeout: 180_000 }, async () => {
  const lines = await expectSameOutput({
    'src/http.ts': "export * from '@1/client/streamableHttp.js';",
    'src/index.ts': `import { parseErrorResponse } from '@1/client/auth.js';
      import { InvalidGrantError, OAuthError, ServerError } from '@1/server/auth/errors.js';
      import { StreamableHTTPClientTransport, StreamableHTTPError } from './http.js';

      const received: unknown = await parseErrorResponse('{"error":"invalid_grant"}');
      for (const error of [received, new ServerError('Down'), new Error('Other')]) {
        console.log(error instanceof InvalidGrantError || 'no', error instanceof OAuthError && error.errorCode);
      }

      const fetch = async () => new Response('Busy', { status: 503 });
      const transport = new StreamableHTTPClientTransport(new URL('http://127.0.0.1/mcp'), { fetch });
      await transport.start();
      await transport.send({ jsonrpc: '2.0', id: 1, method: 'ping' }).catch((error: unknown) => {
        console.log(error instanceof StreamableHTTPError && error.code);
      });`,
  });
  expect(lines).toEqual(['true invalid_grant', 'no server_error', 'no false', '503']);
});

test("a server's question times out with SDK 1's class and number in both eras", { timeout: 180_000 }, async () => {
  const { files } = migrate({
    'src/index.js': withSdk(`import { McpServer } from '@1/server/mcp.js';
      import { StdioServerTransport } from '@1/server/stdio.js';
      import { ErrorCode, McpError } from '@1/types.js';
      const server = new McpServer({ name: 's', version: '1' });
      const question = { message: 'Go?', requestedSchema: { type: 'object', properties: {} } };
      server.tool('ask', async () => {
        try {
          await server.server.elicitInput(question, { timeout: 50 });
          return { content: [] };
        } catch (error) {
          throw error instanceof McpError && error.code === ErrorCode.RequestTimeout ? new Error('Too slow') : error;
        }
      });
      await server.connect(new StdioServerTransport());`),
  });
  const launch = { command: process.execPath, args: ['src/index.js'], cwd: build(files) };
  for (const mode of ['legacy', { pin: '2026-07-28' }]) {
    const options = { capabilities: { elicitation: {} }, versionNegotiation: { mode } };
    const client = new Client({ name: 'c', version: '1' }, options);
    onTestFinished(() => client.close());
    client.setRequestHandler('elicitation/create', () => sleep(1500, { action: 'accept', content: {} }));
    await client.connect(new StdioClientTransport(launch));
    expect((await client.callTool({ name: 'ask' })).content).toEqual([{ type: 'text', text: 'Too slow' }]);
  }
});

test.for([
  "import { InvalidGrantError } from '@1/server/auth/errors.js';\nexport const FATAL = [InvalidGrantError];",
  "export const isRevoked = (error) => error?.errorCode === 'invalid_grant';",
  "export const isFatal = (error) => ['invalid_client', 'invalid_scope'].includes(error.errorCode);",
  "export const isRevoked = (error) => error.name === 'InvalidGrantError';",
])('an OAuth client stays on SDK 1 for %s', (text) => {
  const { blockers } = review(withSdk(`export { auth } from '@1/client/auth.js';\n${text}`));
  expect(blockers).toMatchObject([{ pinsPackage: true, message: expect.stringContaining('one OAuthError class') }]);
});

test("an OAuth client moves once it reads both SDKs' codes", () => {
  const text = "export const isRevoked = (error) => (error?.errorCode ?? error?.code) === 'invalid_grant';";
  expect(review(withSdk(`export { auth } from '@1/client/auth.js';\n${text}`)).blockers).toHaveLength(0);
});

test.for([
  ['export const list = (client: Client) => client.listTools();', 'made by your callers'],
  ['await new Client(info).ping().catch((error) => error instanceof ZodError);', 'no longer rejects with a ZodError'],
  ["await new Client(info).ping().catch((error) => error.constructor.name === 'McpError');", 'have other names'],
])('a run speaks of %s', ([text, words]) => {
  const { notes } = migrate(withSdk(`import { Client } from '@1/client/index.js';\n${text}`));
  expect(notes.map(({ message }) => message)).toContainEqual(expect.stringContaining(words));
});

test.for([
  ['~1.25.0', true],
  ['~1.32.0', false],
])('a run on SDK %s speaks of redirects: %s', ([range, isSaid]) => {
  const { notes } = migrate({
    'package.json': JSON.stringify({ type: 'module', dependencies: { '@modelcontextprotocol/sdk': range } }),
    'src/index.js': withSdk("import { SSEClientTransport } from '@1/client/sse.js';\nnew SSEClientTransport(url);"),
  });
  expect(notes.some(({ message }) => message.includes('redirectPolicy'))).toBe(isSaid);
});
