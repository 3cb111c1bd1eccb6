import { expect, test } from 'vitest';
import { spelledOut } from '../sdk/support.js';
import { review } from '../support/project.js';

const IMPORTS = `import { Client } from '@1/client/index.js';
import { InMemoryTaskStore } from '@1/experimental/tasks/stores/in-memory.js';
import { Server } from '@1/server/index.js';
import { McpServer } from '@1/server/mcp.js';
import { StreamableHTTPServerTransport } from '@1/server/streamableHttp.js';
import { GetTaskRequestSchema } from '@1/types.js';
`;
const SERVER = 'const server = new McpServer(info, { taskStore: new InMemoryTaskStore() });\n';

function kindsIn(text, options) {
  const { findings } = review(spelledOut(IMPORTS + text), options);
  const own = findings.filter(({ rule, remedy }) => rule.id === 'no-experimental-tasks' && remedy);
  return own.map(({ messageId }) => messageId);
}

test.each([
  `${SERVER}server.experimental.tasks.registerToolTask('a', {}, { createTask: ({ taskStore }) => taskStore });`,
  `${SERVER}server.tool('a', (extra) => extra.taskStore);`,
  `class Own extends McpServer { constructor() { super(info, { taskStore: new InMemoryTaskStore() }); } }`,
  `new Client(info).experimental.tasks.callToolStream({ name: 'a' }, undefined, { task: {} });`,
  `${SERVER}server.tool('a', { taskId: {} }, ({ taskId }) => taskId);`,
  `const settings = { experimental: { tasks: [] } }; settings.experimental.tasks;`,
])('leaves nothing to a person in %s', (text) => {
  expect(kindsIn(text)).toEqual([]);
});

test.each([
  ['low-level-tasks', 'new Server(info, { taskStore: new InMemoryTaskStore() });'],
  ['unread-task-options', 'const options = { taskStore: new InMemoryTaskStore() }; new McpServer(info, options);'],
  ['no-task-store', "new McpServer(info).experimental.tasks.registerToolTask('a', {}, {});"],
  ['tasks-of-client', 'new Client(info, { taskStore: new InMemoryTaskStore() });'],
  ['tasks-of-client', `${SERVER}server.server.elicitInput({}, { task: {} });`],
  ['raw-task-request', `${SERVER}server.server.setRequestHandler(GetTaskRequestSchema, () => ({}));`],
  ['raw-task-request', "new Client(info).request({ method: 'tasks/get', params: {} });"],
  ['raw-task-request', "new Client(info).callTool({ name: 'a' }, undefined, { task: {} });"],
  ['other-task-method', 'new Client(info).experimental.tasks.listTasks();'],
  ['other-task-method', `${SERVER}const { tasks } = server.experimental;`],
  ['task-field-elsewhere', `${SERVER}server.tool('a', ({ taskStore }) => taskStore);`],
  ['task-field-elsewhere', `${SERVER}server.prompt('a', (extra) => extra.taskStore);`],
])('keeps the package on SDK 1 for %s: %s', (kind, text) => {
  expect(kindsIn(text)).toEqual([kind]);
});

function route(store, { top = '', sessions = 'sessionIdGenerator: () => crypto.randomUUID()' } = {}) {
  return `import express from 'express';
  import { createClient } from 'redis';
  const redis = createClient();
  ${top}
  express().post('/mcp', async (req, res) => {
    const transport = new StreamableHTTPServerTransport({ ${sessions} });
    await new McpServer(info, { taskStore: ${store} }).connect(transport);
    await transport.handleRequest(req, res, req.body);
  });`;
}

const ownStore = (id) => `let count = 0;
  const store = { createTask: () => ({ taskId: ${id} }), getTask: (taskId) => redis.get(taskId) };`;
const SHARED = { top: 'const store = new InMemoryTaskStore();' };

test.each([
  [['store-per-session'], route('new InMemoryTaskStore()'), { singleProcess: true }],
  [['store-in-memory'], route('store', SHARED), {}],
  [[], route('store', SHARED), { singleProcess: true }],
  [[], route('store', { ...SHARED, sessions: 'sessionIdGenerator: undefined' }), {}],
  [['guessable-task-ids'], route('store', { top: ownStore('String(count++)') }), {}],
  [[], route('store', { top: ownStore('crypto.randomUUID()') }), {}],
])('over HTTP finds %j', (kinds, text, options) => {
  expect(kindsIn(text, options)).toEqual(kinds);
});

test.each([
  [0, 'setTimeout(ask, 60_000)'],
  [0, 'void Promise.resolve().then(ask)'],
  [1, "jobs.once('ready', ask)"],
])('a task carries an ask unless it leaves the async context: %i for %s', (count, start) => {
  const text = `import { EventEmitter } from 'node:events';
    const jobs = new EventEmitter();
    ${SERVER}
    const ask = () => server.server.elicitInput({});
    server.experimental.tasks.registerToolTask('a', {}, { createTask: () => { ${start}; } });`;
  const { findings } = review(spelledOut(IMPORTS + text));
  expect(findings.filter(({ rule }) => rule.id === 'no-input-outside-request')).toHaveLength(count);
});

test('a test may make a server with a store of its own', () => {
  const { blockers } = review(
    spelledOut({ 'src/index.ts': IMPORTS + SERVER, 'test/server.test.ts': IMPORTS + SERVER }),
  );
  expect(blockers.filter(({ rule }) => rule.id === 'no-experimental-tasks')).toEqual([]);
});
