import { keepsSessions } from '../../codemods/http/plan/sessions.js';
import { auditOf } from '../../report/audit.js';
import { fixtures } from '../support/fixtures.js';
import { layOut, reviewFolder } from '../support/project.js';

/** A stdio server whose helper, in src/confirm.ts, asks. The migration fixes all of its errors. */
export const HELP_DESK = fixtures.find(({ name }) => name === 'close-ticket').before;

export function audit(files, options) {
  const dir = layOut(files);
  return auditOf(reviewFolder(dir, options), dir, keepsSessions);
}

/** A stdio server that asks from a timer, which nothing can carry. */
export const blockedServer = (comment = '') => `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';

const server = new McpServer({ name: 'watcher', version: '1.0.0' });
${comment}
setInterval(() => server.server.createMessage({ messages: [], maxTokens: 10 }), 1000);
await server.connect(new StdioServerTransport());
`;

/** An HTTP server with sessions, whose factory runs `setUp` and whose one tool runs `body`. */
export const httpServer = (body, setUp = '') => `import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import express from 'express';

function createServer() {
  const server = new McpServer({ name: 'files', version: '1.0.0' });
  ${setUp}
  server.tool('clean', async () => {
    ${body}
    return { content: [] };
  });
  return server;
}

const transports = new Map<string, StreamableHTTPServerTransport>();
const app = express();
app.use(express.json());
app.post('/mcp', async (req, res) => {
  let transport = transports.get(req.headers['mcp-session-id'] as string);
  if (!transport) {
    transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: () => randomUUID(),
      onsessioninitialized: (id) => void transports.set(id, transport!),
    });
    await createServer().connect(transport);
  }
  await transport.handleRequest(req, res, req.body);
});
app.listen(3000);
`;

export const ASK = `await server.server.elicitInput({ message: 'Sure?', requestedSchema: { type: 'object', properties: {} } });`;

/** Text that means something to HTML, Markdown, a terminal, SARIF or GitHub's runner. */
export const MARKUP =
  '</code></pre></script><img src=x onerror="document.title=1"> [a](https://example.test) **b** | {0} 100% \x1b[2J\u202e\n::error::c\n# d';

/** A real audit, with `MARKUP` in every place that source text can reach. */
export function auditWithMarkup() {
  const result = audit(HELP_DESK);
  const place = { file: `a b,c:\`${MARKUP}.ts`, line: 1, column: 1 };
  const text = `${MARKUP} \`${MARKUP}\` \`\` ${MARKUP}`;
  const trail = [{ ...place, label: text }];
  result.findings = [
    { ...result.findings[0], ...place, endLine: 1, endColumn: 9, message: text, fix: 'manual', remedy: text, trail },
  ];
  const remarks = [{ text, place }];
  Object.assign(result.entries[0], place, { id: MARKUP, work: remarks, replicas: { verdict: 'no', reasons: remarks } });
  result.unreadable = [{ ...place, message: text }];
  return result;
}
