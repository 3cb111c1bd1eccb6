import { Client, InMemoryTransport } from '@modelcontextprotocol/client';
import { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { expect, test } from 'vitest';
import { withVersionNegotiation } from '../../runtime/client/negotiation.js';
import { withLevelRequests } from '../../runtime/log-levels.js';

test.for(['legacy', { pin: '2026-07-28' }])("a server's level handler hears of each change in %j", async (mode) => {
  const levels = [];
  const [near, far] = InMemoryTransport.createLinkedPair();
  const server = new Server({ name: 's', version: '1' }, { capabilities: { tools: {}, logging: {} } });
  withLevelRequests(server).setRequestHandler('logging/setLevel', ({ params }) => (levels.push(params.level), {}));
  server.setRequestHandler('tools/call', () => ({ content: [{ type: 'text', text: levels.join() }] }));
  serveStdio(() => server, { transport: far });
  const client = withVersionNegotiation(new Client({ name: 'c', version: '1' }, { versionNegotiation: { mode } }));
  await client.connect(near);
  const heard = async () => (await client.callTool({ name: 'levels' })).content[0].text;

  expect(await heard()).toBe('');
  await client.setLoggingLevel('debug');
  expect([await heard(), await heard()]).toEqual(['debug', 'debug']);
  await client.setLoggingLevel('error');
  expect(await heard()).toBe('debug,error');
  await client.close();
});
