import { expect, onTestFinished, test } from 'vitest';
import { build } from '../support/build.js';
import { migrate } from '../support/project.js';
import { listen, visit } from '../support/visit.js';

const dependencies = { '@hono/mcp': '^0.3.2', '@modelcontextprotocol/sdk': '^1.32.0', hono: '^4.11.0' };

function app(route, { top = '', names = 'StreamableHTTPTransport' } = {}) {
  const source = `import { ${names} } from '@hono/mcp';
import { serve } from '@hono/node-server';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { Hono } from 'hono';

function createServer() {
  const server = new McpServer({ name: 'edge', version: '1.0.0' });
  server.registerTool('ping', {}, async () => ({ content: [{ type: 'text', text: 'pong' }] }));
  return server;
}
${top}
const app = new Hono();
app.all('/mcp', async (c) => {
  c.header('x-region', 'north');
  ${route}
  return transport.handleRequest(c);
});
serve({ fetch: app.fetch, port: Number(process.env.PORT), hostname: '127.0.0.1' });
`;
  return migrate({ 'package.json': JSON.stringify({ type: 'module', dependencies }), 'index.js': source });
}

const opening = (options = '', server = 'createServer()') =>
  `const transport = new StreamableHTTPTransport(${options});\n  await ${server}.connect(transport);`;

test.each([
  ['a server for each request', opening()],
  ['one server', opening('', 'server'), { top: 'const server = createServer();' }],
  [
    'one server and one transport',
    'if (!server.isConnected()) {\n    await server.connect(transport);\n  }',
    { top: 'const server = createServer();\nconst transport = new StreamableHTTPTransport();' },
  ],
])('serves both eras, and a client that names no Accept, with %s', async (_name, route, parts) => {
  const { files, review } = app(route, parts);
  expect(review.blockers.map(({ message }) => message)).toEqual([]);
  expect(files['package.json']).not.toContain('@hono/mcp');
  const dir = build(files);
  const spec = { start: 'index.js', transport: 'http', calls: [{ tool: 'ping' }] };
  const visits = await Promise.all(['legacy', 'modern'].map((era) => visit(dir, spec, era, 'accepts')));
  expect(visits.map(({ results }) => results[0][0].text)).toEqual(['pong', 'pong']);

  const { url, stop } = await listen(dir, spec);
  onTestFinished(stop);
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' });
  const response = await fetch(url, { method: 'POST', headers: { 'content-type': 'application/json' }, body });
  expect(await response.text()).toContain('ping');
  expect(response.headers.get('x-region')).toBe('north');
});

test.each([
  ['may set an option', opening("{ allowedOrigins: ['https://a.example'], enableDnsRebindingProtection: true }")],
  ['is tied to SDK 1', opening(), { top: 'class Own extends StreamableHTTPTransport {}' }],
  ['is tied to SDK 1', `bearerAuth();\n${opening()}`, { names: 'bearerAuth, StreamableHTTPTransport' }],
  ['through `handleRequest`', `${opening()}\nif (c.req.method === 'GET') return transport.handleGetRequest(c);`],
  [
    'cannot serve the legacy era alone',
    opening('{ sessionIdGenerator }', 'server'),
    { top: 'const server = createServer();\nsetInterval(() => server.sendToolListChanged());' },
  ],
])('stays on SDK 1: %s', (cause, route, parts) => {
  const { review, changes } = app(route, parts);
  expect(review.blockers.map(({ message }) => message)).toContainEqual(expect.stringContaining(cause));
  expect(changes).toEqual([]);
});
