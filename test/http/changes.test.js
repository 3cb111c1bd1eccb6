import { expect, test, vi } from 'vitest';
import { InMemoryEventStore } from '../../runtime/compat/event-store.js';
import { migrate, review } from '../support/project.js';
import { blockersIn, edited, sessionProject } from './samples.js';
import { connectModern, send, serve, transpile } from './support.js';

async function listening(files) {
  const url = await serve(transpile(files));
  const client = await connectModern(url);
  const heard = [];
  for (const method of ['notifications/tools/list_changed', 'notifications/resources/updated']) {
    client.setNotificationHandler(method, ({ params }) => void heard.push(params?.uri ?? method));
  }
  await client.listen({ toolsListChanged: true, resourceSubscriptions: ['shop://stock'] });
  return { url, client, heard };
}

const capabilities = '{ resources: { subscribe: true } }';

test('a change that a handler announces reaches the clients that listen for it', async () => {
  const tool = `for (const uri of ['shop://prices', 'shop://stock']) await server.server.sendResourceUpdated({ uri });
    server.sendToolListChanged();`;
  const { client, heard } = await listening(migrate(sessionProject({}, { capabilities, tool })).files);
  await client.callTool({ name: 'act', arguments: {} });
  await vi.waitFor(() => expect(heard).toEqual(['shop://stock', 'notifications/tools/list_changed']));
});

const BROADCAST = `app.get('/restock', async (_req, res) => {
  const uri = 'shop://stock';
  for (const each of transports.values()) {
    await each.send({ jsonrpc: '2.0', method: 'notifications/resources/updated', params: { uri } });
  }
  res.end();
});`;

test('a change that is sent to every session reaches the listeners too, once', async () => {
  const { files } = migrate(sessionProject({ top: BROADCAST }, { capabilities }));
  expect(migrate(files).changes).toEqual([]);
  const { url, heard } = await listening(files);
  await send(new URL('/restock', url), 'GET');
  await vi.waitFor(() => expect(heard).toEqual(['shop://stock']));
});

test('a change that is sent to some sessions is not told to everyone', () => {
  const files = edited(
    sessionProject({ top: BROADCAST }, { capabilities }),
    'await each.send',
    'if (Math.random() > 0.5) await each.send',
  );
  expect(blockersIn(review(files)).map(({ message }) => message)).toEqual([expect.stringContaining('never hear')]);
});

test('the event store of SDK 1’s examples replays what an older client missed', async () => {
  const top = `import { InMemoryEventStore } from '@modelcontextprotocol/sdk/examples/shared/inMemoryEventStore.js';`;
  const { files } = migrate(sessionProject({ top, options: 'eventStore: new InMemoryEventStore(),' }));
  expect(files['src/index.ts']).toMatch(/InMemoryEventStore[^;]*mcp-runtime/);

  const store = new InMemoryEventStore();
  await store.storeEvent('_GET_stream', 'early');
  const last = await store.storeEvent('_GET_stream', 'seen');
  await store.storeEvent('other', 'not ours');
  await store.storeEvent('_GET_stream', 'missed');
  const sent = [];
  expect(await store.replayEventsAfter(last, { send: (_id, message) => sent.push(message) })).toBe('_GET_stream');
  expect(sent).toEqual(['missed']);
});
