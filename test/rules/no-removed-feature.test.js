import { expect, test } from 'vitest';
import { serverWith } from '../client/servers.js';
import { findings, migrate } from '../support/project.js';

const ID = 'no-removed-feature';
const SUBSCRIBE =
  "server.setRequestHandler('resources/subscribe', ({ params }) => { watched.add(params.uri); return {}; });";
const ROOTS = "let stale;\nserver.setNotificationHandler('notifications/roots/list_changed', () => { stale = true; });";
const inTool = (code) => `server.setRequestHandler('tools/call', async (request, ctx) => { ${code} });`;

test.for([
  ['setInterval(() => server.ping().catch(() => server.close()), 3000);', 'stdio'],
  [inTool("await ctx.mcpReq.send({ method: 'ping' });"), 'stdio'],
  [inTool("await server.request({ method: 'editor/selection' }, Selection);"), 'stdio'],
  [inTool("await server.notification({ method: 'notifications/elicitation/complete', params });"), 'stdio'],
  [ROOTS, 'http'],
  [SUBSCRIBE, 'served'],
])('blocks %s on %s', ([body, entry]) => {
  expect(findings(ID, serverWith(body, entry))).toMatchObject([{ blocks: 1, remedy: expect.any(String) }]);
});

test.for([
  ['setInterval(() => server.ping().catch((error) => console.error(error)), 3000);', 'stdio'],
  ["if ((server.getNegotiatedProtocolVersion() ?? '') < '2026-07-28') await server.ping();", 'stdio'],
  ['await server.ping();', 'sse'],
  ["server.setRequestHandler('resources/subscribe', () => ({}));", 'served'],
  ["server.setNotificationHandler('notifications/roots/list_changed', () => console.error('changed'));", 'http'],
  ['redis.ping(); socket.setLoggingLevel(1);', 'stdio'],
])('accepts %s on %s', ([body, entry]) => {
  expect(findings(ID, serverWith(body, entry))).toEqual([]);
});

test.for([
  [SUBSCRIBE, 'bridges: [subscriptions]'],
  [ROOTS, 'bridges: [rootsChanges]'],
  ["server.setRequestHandler('logging/setLevel', setLevel);", 'withLevelRequests(server).setRequestHandler('],
  [inTool("await server.elicitInput({ mode: 'url', url, message, elicitationId });"), 'elicit(server'],
  [inTool('await server.createElicitationCompletionNotifier(id)();'), 'completionNotifier(server, id)()'],
])('accepts %s once it is bridged', ([body, expected]) => {
  expect(findings(ID, serverWith(body))).toMatchObject([{ blocks: 0, remedy: undefined }]);
  const { files } = migrate(serverWith(body));
  expect(files['src/index.ts']).toContain(expected);
  expect(findings(ID, files)).toEqual([]);
});

test('flags an event store on an entry that is legacy alone', () => {
  expect(findings(ID, serverWith('', 'resumable'))).toMatchObject([{ line: 7, blocks: 0, remedy: undefined }]);
});

test("flags a client's removed calls until it is wrapped", () => {
  const source = `import { Client } from '@modelcontextprotocol/sdk/client/index.js';
const client = new Client(info);
await client.ping();
await client.setLoggingLevel('info');
await client.subscribeResource({ uri });
await client.notification({ method: 'notifications/roots/list_changed' });
await client.listTools();
`;
  expect(findings(ID, source).map(({ line }) => line)).toEqual([3, 4, 5, 6]);
  expect(findings(ID, migrate(source).files)).toEqual([]);
});
