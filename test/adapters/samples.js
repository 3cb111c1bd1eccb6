const errorCodes = (missing, mismatch) => `import { McpError } from '@modelcontextprotocol/sdk/types.js';

export function refuse(uri: string) {
  if (uri) throw new McpError(${missing}, \`Resource not found: \${uri}\`);
  throw new McpError(${mismatch}, 'Header mismatch: Mcp-Name');
}

export const quota = () => new McpError(-32001, 'Quota used up');
`;

export const ERROR_CODES = {
  name: 'error-codes',
  before: errorCodes(-32002, -32001),
  after: errorCodes(-32602, -32020),
};

const corsList = (
  added,
) => `import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import cors from 'cors';
import express from 'express';

const app = express();
app.use(cors({ allowedHeaders: ['Content-Type', 'Mcp-Session-Id'${added}] }));
app.post('/mcp', async (req, res) => {
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await new McpServer({ name: 'a', version: '1' }).connect(transport);
  await transport.handleRequest(req, res);
});
`;

export const CORS_LIST = {
  name: 'cors-headers',
  before: corsList(''),
  after: corsList(", 'MCP-Protocol-Version', 'Mcp-Method', 'Mcp-Name'"),
};

/** Its fix imports a name that only SDK 2 has. */
export const TIMEOUT_CHECK = `import type { Client } from '@modelcontextprotocol/client';

export const isSlow = (client: Client) => client.ping().catch((error) => error.code === -32001);
`;
