// Routes as `tsc` writes them for CommonJS.
import { expect, test } from 'vitest';
import { manifest, moved } from '../sdk/support.js';

function migrated(route) {
  const source = `const mcp_1 = require("@1/server/mcp.js");
const http_1 = require("@1/server/streamableHttp.js");
const types_1 = require("@1/types.js");
const express = require("express");
const build = () => new mcp_1.McpServer({ name: "a", version: "1" });
const app = express();
${route}`;
  return moved({ 'package.json': manifest({ type: 'commonjs' }), 'index.js': source })['index.js'];
}

test('a require that is no longer used leaves no blank line', () => {
  const code = migrated(`app.post("/mcp", async (req, res) => {
    const transport = new http_1.StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await build().connect(transport);
    await transport.handleRequest(req, res, req.body);
});\n`);
  expect(code).not.toContain('http_1');
  expect(code.slice(0, code.indexOf('const build'))).not.toContain('\n\n');
});

test('the test for a handshake loses the parentheses of its indirect call', () => {
  const code = migrated(`const sessions = new Map();
app.get("/health", (req, res) => res.json({ sessions: sessions.size }));
app.post("/mcp", async (req, res) => {
    let transport = sessions.get(req.headers["mcp-session-id"]);
    if (!transport) {
        if (!(0, types_1.isInitializeRequest)(req.body)) return res.status(400).end();
        transport = new http_1.StreamableHTTPServerTransport({
            sessionIdGenerator: () => crypto.randomUUID(),
            enableJsonResponse: true,
            onsessioninitialized: (id) => sessions.set(id, transport),
        });
        await build().connect(transport);
    }
    await transport.handleRequest(req, res, req.body);
});\n`);
  expect(code).toContain('if (!needsNoSession(req.body, req))');
});

test('modules that became one are required once', () => {
  const code = migrated(`app.post("/mcp", async (req, res) => {
    const transport = new http_1.StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await build().connect(transport);
    await transport.handleRequest(req, res, req.body);
});
exports.version = types_1.LATEST_PROTOCOL_VERSION;\n`);
  expect(code.match(/require\("@server"\)/g)).toHaveLength(1);
  expect(code).toContain('const { createMcpHandler } = mcp_1;');
  expect(code).toContain('exports.version = mcp_1.LATEST_PROTOCOL_VERSION;');
});

test("a variable stays where the first one's name is hidden", () => {
  const code = migrated(`exports.version = (mcp_1) => mcp_1 ?? types_1.LATEST_PROTOCOL_VERSION;\n`);
  expect(code).toContain('const types_1 = mcp_1;');
});
