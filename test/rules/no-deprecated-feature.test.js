import { expect, test } from 'vitest';
import { serverWith } from '../client/servers.js';
import { findings } from '../support/project.js';

const flagged = (files) => findings('no-deprecated-feature', files).map(({ message }) => message.split(' is ')[0]);

test.for([
  ['await server.listRoots();', ['Roots']],
  ["await server.createMessage({ includeContext: 'none' });", ['Sampling']],
  ["await server.createMessage({ includeContext: 'thisServer' });", ['Sampling', 'This value of includeContext']],
  ['await server.sendLoggingMessage(entry);', ['Logging']],
  ["await server.notification({ method: 'notifications/message', params });", ['Logging']],
  ["await server.elicitInput(form); mailer.createMessage({ includeContext: 'allServers' });", []],
])('%s', ([body, features]) => {
  expect(flagged(serverWith(body))).toEqual(features);
});

test('flags HTTP+SSE, but not in tests', () => {
  expect(flagged(serverWith('', 'sse'))).toEqual(['The HTTP+SSE transport']);
  expect(flagged({ 'test/a.test.ts': serverWith('', 'sse') })).toEqual([]);
});

test("flags a client's handlers", () => {
  const source = `import { Client } from '@modelcontextprotocol/client';
const client = new Client(info);
client.setRequestHandler('roots/list', listRoots);
client.setRequestHandler('elicitation/create', askUser);
client.setNotificationHandler('notifications/message', log);`;
  expect(flagged(source)).toEqual(['Roots', 'Logging']);
});
