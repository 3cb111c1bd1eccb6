// A tool returns at once, and a timer goes on. In a session, messages through the server never threw, and its signal never aborted.
import { expect, test } from 'vitest';
import { build } from '../support/build.js';
import { migrate } from '../support/project.js';
import { connectModern, serve } from './support.js';

const LATE = {
  log: "await server.sendLoggingMessage({ level: 'error', data: 'late' });",
  contextLog:
    "await extra.sendNotification({ method: 'notifications/message', params: { level: 'error', data: 'late' } });",
  progress:
    "await extra.sendNotification({ method: 'notifications/progress', params: { progressToken: extra._meta?.progressToken ?? 1, progress: 1 } });",
  serverProgress:
    "await server.server.notification({ method: 'notifications/progress', params: { progressToken: 1, progress: 1 } });",
  custom: "await extra.sendNotification({ method: 'notifications/done' });",
  serverCustom: "await server.server.notification({ method: 'notifications/done' });",
  change: 'await server.server.sendToolListChanged();',
  signal: 'extra.signal.throwIfAborted();',
};
const ASKS = `server.tool('ask', async () => say((await server.server.elicitInput({ message: '?', requestedSchema: { type: 'object', properties: {} } })).action));`;

const source = (names, more, ids = '() => randomUUID()') => `import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
const say = (text) => ({ content: [{ type: 'text', text }] });
const jobs = [];
function buildServer() {
  const server = new McpServer({ name: 'sample', version: '1.0.0' }, { capabilities: { logging: {} } });
  ${names.map((name) => `server.tool('${name}', (extra) => { jobs.push(sleep(50).then(async () => { ${LATE[name]} return '${name}'; }).catch(String)); return say('started'); });`).join('\n')}
  server.tool('jobs', async () => say((await Promise.all(jobs)).join()));
  ${more}
  return server;
}
const sessions = new Map();
createServer(async (req, res) => {
  let transport = sessions.get(req.headers['mcp-session-id']);
  if (!transport) {
    transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: ${ids},
      onsessioninitialized: (id) => void sessions.set(id, transport),
    });
    await buildServer().connect(transport);
  }
  await transport.handleRequest(req, res);
}).listen(Number(process.env.PORT), '127.0.0.1');
`;

test.each([
  ['asks', Object.keys(LATE), ASKS],
  ['does not ask', Object.keys(LATE), ''],
  ['only reads its signal', ['signal'], ''],
  ['only sends a notification of its own', ['serverCustom'], ''],
  ['has no sessions', ['log', 'signal'], '', 'undefined'],
])('work outlives its 2026-07-28 request on a server that %s', async (_title, names, more, ids) => {
  const { files, review } = migrate({ 'src/index.js': source(names, more, ids) });
  expect(review.blockers.map(({ message }) => message)).toEqual([]);
  const client = await connectModern(await serve(build(files), { start: 'src/index.js' }));
  const _meta = { 'io.modelcontextprotocol/logLevel': 'debug' };
  for (const name of names) await client.callTool({ name, _meta }, { onprogress: () => {} });
  expect((await client.callTool({ name: 'jobs' })).content[0].text.split(',')).toEqual(names);
});
