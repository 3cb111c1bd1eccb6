// The same tools on SDK 1, to be migrated, and written by hand for SDK 2. `add` never asks, and `cpu` reports the cost.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './settings.mjs';

const factory = (tools) => `import { z } from 'zod';
const text = (value) => ({ content: [{ type: 'text', text: String(value) }] });
export function build() {
  const server = new McpServer({ name: 'bench', version: '1.0.0' });
  const inputSchema = z.object({ a: z.number(), b: z.number() });
  server.registerTool('add', { inputSchema }, async ({ a, b }) => text(a + b));
  server.registerTool('cpu', {}, async () => text(process.cpuUsage().user + process.cpuUsage().system));
  ${tools}
  return server;
}`;

const listening = (handler) => `import { createServer } from 'node:http';
import { build } from './server.js';
const web = createServer(${handler});
web.listen(0, '127.0.0.1', () => console.log(web.address().port));`;

/** A server that never asks gets no runtime, so this one has a tool that does. */
const CONFIRM = `server.registerTool('confirm', {}, async () => {
    const requestedSchema = { type: 'object', properties: {} };
    return text((await server.server.elicitInput({ message: 'Sure?', requestedSchema })).action);
  });`;

const SOURCES = {
  original: {
    'server.js': `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';\n${factory(CONFIRM)}`,
    'stdio.js': `import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { build } from './server.js';
await build().connect(new StdioServerTransport());`,
    'http.js': `import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
${listening(`async (req, res) => {
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await build().connect(transport);
  await transport.handleRequest(req, res);
}`)}`,
  },
  plain: {
    'server.js': `import { McpServer } from '@modelcontextprotocol/server';
${factory("server.registerTool('confirm', {}, async () => text('accept'));")}`,
    'stdio.js': `import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { build } from './server.js';
serveStdio(build);`,
    'http.js': `import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler } from '@modelcontextprotocol/server';
${listening('toNodeHandler(createMcpHandler(build))')}`,
  },
};

/** It lies in the repository, so that it finds the SDKs. */
export function writeServer(variant) {
  const dir = join(ROOT, '.tmp/bench', variant);
  rmSync(dir, { recursive: true, force: true });
  mkdirSync(dir, { recursive: true });
  const manifest = { type: 'module', dependencies: { '@modelcontextprotocol/sdk': '^1.32.0', zod: '^4.2.0' } };
  const files = { ...SOURCES[variant], 'package.json': JSON.stringify(manifest) };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(dir, name), `${text}\n`);
  return dir;
}
