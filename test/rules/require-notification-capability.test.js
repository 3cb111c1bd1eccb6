import {
  ResourceUpdatedNotificationSchema,
  ToolListChangedNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { expect, test, vi } from 'vitest';
import { behavesAsBefore, serverProject } from '../sdk/behaviour.js';
import { movedText, SERVER, spelledOut } from '../sdk/support.js';
import { findings } from '../support/project.js';

const lowLevel = (capabilities) => `import { Server } from '@1/server/index.js';
import * as types from '@1/types.js';
const server = new Server({ name: 'a', version: '1' }, { capabilities: ${capabilities} });\n`;
const SUBSCRIBE = `server.setRequestHandler(types.SubscribeRequestSchema, () => ({}));\n`;

test.each([
  [`${lowLevel('{ tools: {} }')}server.sendToolListChanged();`, '{ tools: { listChanged: true } }'],
  [
    `${lowLevel('{ prompts: {} }')}server.notification({ method: 'notifications/prompts/list_changed' });`,
    '{ prompts: { listChanged: true } }',
  ],
  [
    `${lowLevel('{ resources: {} }')}${SUBSCRIBE}server.sendResourceUpdated({ uri });\nserver.sendResourceListChanged();`,
    /\{ resources: \{ subscribe: true, listChanged: true \} \}/,
  ],
  [
    `${lowLevel('{ resources: {} }')}server.sendResourceUpdated({ uri });`,
    `{ resources: {} } }), 'resources.subscribe')`,
  ],
  [`${lowLevel('{ tools: { listChanged: false } }')}server.sendToolListChanged();`, `'tools.listChanged')`],
  [
    `${lowLevel('upstream.capabilities')}upstream.on('note', (note) => server.notification(note));`,
    `'tools.listChanged', 'prompts`,
  ],
  [SERVER.replace('})', '}, { capabilities: { tools: { listChanged: false } } })'), 'listChanged: true'],
])('declares what is sent: %#', (before, after) => {
  expect(movedText(before, 'a.js')).toMatch(after);
});

test.each([
  `${SERVER}server.sendToolListChanged();`,
  `${lowLevel('{ tools: { listChanged: true } }')}server.sendToolListChanged();`,
  `${lowLevel('{}')}server.registerCapabilities({ resources: { subscribe: true } });\nserver.sendResourceUpdated({ uri });`,
  `${lowLevel('{}')}server.notification({ method: 'notifications/progress' });`,
])('accepts what is declared, or needs no declaring: %#', (text) => {
  expect(findings('require-notification-capability', spelledOut(text))).toEqual([]);
});

test('a modern client gets what a legacy one did, and the legacy one sees the same capabilities', async () => {
  const project =
    serverProject(`const server = new McpServer({ name: 'a', version: '1' }, { capabilities: { tools: { listChanged: false } } });
server.resource('today', 'board://today', () => ({ contents: [] }));
server.tool('post', async (extra) => {
  await server.server.sendResourceUpdated({ uri: 'board://today' });
  server.tool('later', () => text('later'));
  return text('posted');
});`);
  await behavesAsBefore(project, async (client, era) => {
    const got = [];
    const schemas = {
      'resources/updated': ResourceUpdatedNotificationSchema,
      'tools/list_changed': ToolListChangedNotificationSchema,
    };
    for (const [name, schema] of Object.entries(schemas)) {
      client.setNotificationHandler(era === 'legacy' ? schema : `notifications/${name}`, () => void got.push(name));
    }
    if (era === 'modern') await client.listen({ toolsListChanged: true, resourceSubscriptions: ['board://today'] });
    else expect(client.getServerCapabilities().resources).toEqual({ listChanged: true });
    await client.callTool({ name: 'post' });
    await vi.waitFor(() => expect(got).toHaveLength(2), { timeout: 20_000 });
    return got;
  });
});
