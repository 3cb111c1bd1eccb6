// One tool that never asks, on plain SDK 2 or as mcp-migrate leaves it. Bundled and started by runtime.mjs.
import { createServer } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';
import { withInputRounds } from '../runtime/http/input-rounds.js';
import { connectStdio } from '../runtime/stdio/connect.js';

const [variant, transport] = process.argv.slice(2);
const text = (value) => ({ content: [{ type: 'text', text: String(value) }] });
const inputSchema = z.object({ a: z.number(), b: z.number() });

function build() {
  const server = new McpServer({ name: 'bench', version: '1.0.0' });
  if (variant === 'migrated') withInputRounds(server);
  server.registerTool('add', { inputSchema }, async ({ a, b }) => text(a + b));
  server.registerTool('cpu', {}, async () => text(process.cpuUsage().user + process.cpuUsage().system));
  return server;
}

if (transport === 'http') {
  const web = createServer(toNodeHandler(createMcpHandler(build)));
  web.listen(0, '127.0.0.1', () => console.log(web.address().port));
} else if (variant === 'migrated') await connectStdio(build(), new StdioServerTransport());
else serveStdio(build);
