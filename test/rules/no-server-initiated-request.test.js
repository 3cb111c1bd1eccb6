import { expect, test } from 'vitest';
import { ASK, project, tool } from '../asks/support.js';
import { findings, migrate, review } from '../support/project.js';

const check = (files, options) => findings('no-server-initiated-request', files, options);

test.each([
  'await server.server.elicitInput(args);',
  'await server.server.createMessage(args);',
  'await server.server.listRoots();',
  "await server.server.request({ method: 'roots/list' }, z.any());",
  "await extra.sendRequest({ method: 'sampling/createMessage' }, z.any());",
])('flags %s, and leaves it to the migration', (call) => {
  const files = project(tool(call));
  expect(check(files)).toMatchObject([{ message: expect.stringMatching(/^MCP9005/), remedy: undefined, blocks: 0 }]);
  expect(check(migrate(files).files)).toEqual([]);
});

test('gives the way from the handler to the ask', () => {
  const found = review(project(`${ASK} const confirm = () => ask(); ${tool('await confirm();')}`)).findings;
  const { trail } = found.find(({ rule }) => rule.id === 'no-server-initiated-request');
  expect(trail.map(({ label }) => label)).toEqual(['run', 'confirm()', 'ask()', 'server.server.elicitInput()']);
});

test("ignores the project's own methods of the same names, and other requests", () => {
  const own = 'const chat = { createMessage() {}, listRoots() {}, elicitInput() {} };';
  const calls =
    "chat.createMessage(); chat.listRoots(); chat.elicitInput(); server.server.request({ method: 'ping' });";
  expect(check(project(own + tool(calls)))).toEqual([]);
});

test('does not block stdio for a held handler', () => {
  expect(check(project(ASK + tool('write(); await ask();')))).toMatchObject([{ remedy: undefined, blocks: 0 }]);
});
