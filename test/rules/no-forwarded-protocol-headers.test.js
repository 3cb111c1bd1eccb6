import { expect, test } from 'vitest';
import { withoutProtocolHeaders } from '../../runtime/compat/forwarded-headers.js';
import { movedText, spelledOut } from '../sdk/support.js';
import { findings } from '../support/project.js';

const gateway = (call) => `import { StreamableHTTPClientTransport as Upstream } from '@1/client/streamableHttp.js';
import { McpServer } from '@1/server/mcp.js';
import { StreamableHTTPServerTransport } from '@1/server/streamableHttp.js';
import express from 'express';
const url = new URL(process.env.UPSTREAM);
express().post('/mcp', async (req, res) => {
  const server = new McpServer({ name: 'gateway', version: '1' });
  server.tool('stock', async (extra) => {
    ${call}
    return { content: [] };
  });
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await server.connect(transport);
  await transport.handleRequest(req, res, req.body);
});\n`;
const through = (headers) => `new Upstream(url, { requestInit: { headers: ${headers} } });`;
const found = (call) => findings('no-forwarded-protocol-headers', spelledOut({ 'a.js': gateway(call) }));

test.each([
  through('req.headers'),
  through('{ ...extra.requestInfo.headers, host: url.host }'),
  through(`{ 'MCP-Protocol-Version': req.get('mcp-protocol-version') }`),
  `const { host, ...rest } = req.headers;\n${through('rest')}`,
  `const { headers } = req;\nconst requestInit = { headers };\nnew Upstream(url, { requestInit });`,
  `const all = new Headers();\nfor (const [name, value] of Object.entries(req.headers)) all.set(name, String(value));\n${through('all')}`,
  `const all = {};\nfor (const name in req.headers) all[name] = String(req.headers[name]);\n${through('all')}`,
  `const all = Object.assign({}, req.headers);\n${through('all')}`,
  `await fetch(url, { headers: { ...req.headers }, body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' }) });`,
])('filters the headers of %s', (call) => {
  expect(found(call)).toMatchObject([{ remedy: undefined }]);
});

test.each([
  [
    'builds the request',
    `import { ping } from './b.js';`,
    'await fetch(url, { headers: req.headers, body: ping() });',
    `export const ping = () => JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' });`,
  ],
  [
    'sends it',
    `import { post } from './b.js';`,
    `await post(url, req.headers, { jsonrpc: '2.0', id: 1, method: 'ping' });`,
    'export const post = (url, headers, message) => fetch(url, { headers, body: JSON.stringify(message) });',
  ],
])('filters them where another file %s', (_, load, call, helper) => {
  const files = spelledOut({ 'a.js': `${load}\n${gateway(call)}`, 'b.js': helper });
  expect(findings('no-forwarded-protocol-headers', files)).toMatchObject([{ remedy: undefined }]);
});

test('wraps them where they are given', () => {
  const after = movedText(
    gateway(`const { headers } = extra.requestInfo;\nnew Upstream(url, { requestInit: { headers } });`),
    'a.js',
  );
  expect(after).toContain('{ headers: withoutProtocolHeaders(headers) }');
});

test.each([
  `const requestInit = {};\nrequestInit.headers = req.headers;\nnew Upstream(url, { requestInit });`,
  `if (req.body.jsonrpc) await fetch(url, { headers: req.headers, body: JSON.stringify(req.body) });`,
])('blocks %s', (call) => {
  expect(found(call)).toMatchObject([{ blocks: 1 }]);
});

test.each([
  through(`{ authorization: req.headers.authorization, 'x-team': req.get('x-team') }`),
  `console.log(req.headers);\n${through('JSON.parse(process.env.HEADERS)')}`,
  `await fetch('https://api.example/stock', { headers: req.headers });`,
])('accepts %s', (call) => {
  expect(found(call)).toEqual([]);
});

test("the helper drops a modern caller's headers in each form, and keeps a legacy caller's", () => {
  const modern = {
    'MCP-Protocol-Version': '2026-07-28',
    'mcp-method': 'a',
    'mcp-name': 'b',
    'mcp-param-c': 'c',
    team: 'blue',
  };
  for (const headers of [modern, Object.freeze({ ...modern }), Object.entries(modern), new Headers(modern)]) {
    expect([...new Headers(withoutProtocolHeaders(headers))]).toEqual([['team', 'blue']]);
  }
  const legacy = { 'mcp-protocol-version': '2025-11-25' };
  const filtered = withoutProtocolHeaders(legacy);
  legacy.authorization = 'Bearer renewed';
  expect({ ...filtered }).toEqual(legacy);
});
