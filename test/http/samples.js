// An Express session map and its server, with places to put what a test is about.
import { MANIFEST } from '../support/project.js';

const SDK = '@modelcontextprotocol/sdk';

export const KEY_CHECK = `if (req.get('x-key') !== 'secret') return void res.status(401).end();`;

function route({
  top = '',
  first = '',
  known = '',
  fresh = '',
  options = '',
  opened = '',
  args = '',
  connected = '',
  last = '',
}) {
  return `import { randomUUID } from 'node:crypto';
import { StreamableHTTPServerTransport } from '${SDK}/server/streamableHttp.js';
import { isInitializeRequest } from '${SDK}/types.js';
import express from 'express';
import { build } from './server.js';

const app = express();
app.use(express.json());
const transports = new Map<string, StreamableHTTPServerTransport>();
${top}
app.post('/mcp', async (req, res) => {
  const sessionId = req.get('mcp-session-id');
  ${first}
  let transport = sessionId ? transports.get(sessionId) : undefined;
  if (transport) {
    ${known}
  } else if (isInitializeRequest(req.body)) {
    ${fresh}
    const created: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
      sessionIdGenerator: () => randomUUID(),${options}
      onsessioninitialized: (id) => {
        transports.set(id, created);
        ${opened}
      },
    });
    await build(${args}).connect(created);
    ${connected}
    transport = created;
  } else {
    return void res.status(400).end();
  }
  ${last}
  await transport.handleRequest(req, res, req.body);
});

app.listen(Number(process.env.PORT), '127.0.0.1');
`;
}

function server({ top = '', params = '', setup = '', tool = '', answer = `'done'`, capabilities = '{}' }) {
  return `import { McpServer } from '${SDK}/server/mcp.js';
import { z } from 'zod';
${top}
export function build(${params}) {
  const server = new McpServer({ name: 'shop', version: '1.0.0' }, { capabilities: ${capabilities} });
  ${setup}
  server.registerTool('act', { inputSchema: { cart: z.string().optional() } }, async ({ cart }, extra) => {
    ${tool}
    return { content: [{ type: 'text', text: String(${answer}) }] };
  });
  return server;
}
`;
}

const withoutBlanks = (text) => text.replace(/^ +\n/gm, '');

export function sessionProject(routeParts = {}, serverParts = {}) {
  return {
    'package.json': MANIFEST,
    'src/index.ts': withoutBlanks(route(routeParts)),
    'src/server.ts': withoutBlanks(server(serverParts)),
  };
}

export function edited(files, from, to) {
  const names = Object.keys(files).filter((name) => files[name].includes(from));
  if (names.length !== 1) throw new Error(`${names.length} files hold ${from}`);
  return { ...files, [names[0]]: files[names[0]].replace(from, to) };
}

export const blockersIn = (review) => review.findings.filter(({ blocks }) => blocks?.length);
