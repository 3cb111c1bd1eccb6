// The tools of fixtures/tasks-stdio, run as tasks by real clients of both eras.
import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import * as sdk2 from '@modelcontextprotocol/client';
import { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { toArrayAsync } from '@modelcontextprotocol/sdk/shared/responseMessage.js';
import { ElicitRequestSchema, TaskStatusNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import { expect, onTestFinished, test, vi } from 'vitest';
import { build } from '../support/build.js';
import { fixtures } from '../support/fixtures.js';
import { migrate } from '../support/project.js';
import { listen } from '../support/visit.js';

const { before } = fixtures.find(({ name }) => name === 'tasks-stdio');
const INFO = { name: 'visitor', version: '1.0.0' };
const capabilities = { elicitation: { form: {} } };

const HTTP = `import { randomUUID } from 'node:crypto';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { isInitializeRequest } from '@modelcontextprotocol/sdk/types.js';
import express from 'express';
import { createServer } from './server.js';

const sessions = new Map<string, StreamableHTTPServerTransport>();
const app = express();
app.use(express.json());
app.all('/mcp', async (req, res) => {
  let transport = sessions.get(req.headers['mcp-session-id'] as string);
  if (!transport) {
    if (!isInitializeRequest(req.body)) return void res.status(400).end();
    const opened: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void sessions.set(id, opened),
    });
    await createServer().connect(opened);
    transport = opened;
  }
  await transport.handleRequest(req, res, req.body);
});
app.listen(Number(process.env.PORT), '127.0.0.1');
`;

function builtFrom(files) {
  const dir = build(files);
  const env = { LEDGER: join(dir, 'ledger.txt') };
  writeFileSync(env.LEDGER, '');
  const effects = () => readFileSync(env.LEDGER, 'utf8').split('\n').filter(Boolean);
  return { dir, env, effects };
}

async function connected(client, transport) {
  await client.connect(transport);
  onTestFinished(() => client.close());
  return client;
}

async function modernClient(transport, extensions = [new TasksClientExtension()]) {
  const versionNegotiation = { mode: { pin: '2026-07-28' } };
  const client = await connected(new sdk2.Client(INFO, { capabilities, versionNegotiation, extensions }), transport);
  return { client, tasks: extensions[0] };
}

async function runsLegacyTasks(transport, effects) {
  const client = await connected(new Client(INFO, { capabilities }), transport);
  const { tasks } = client.experimental;
  const announced = [];
  client.setNotificationHandler(TaskStatusNotificationSchema, ({ params }) => announced.push(params.status));
  client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
    expect(params._meta).toHaveProperty(['io.modelcontextprotocol/related-task']);
    return { action: 'accept', content: {} };
  });
  await client.listTools();
  const run = (name, args) => toArrayAsync(tasks.callToolStream({ name, arguments: args }));

  const rendered = await run('render', { scene: 'harbour' });
  expect(rendered[0].type).toBe('taskCreated');
  expect(rendered.at(-1).result.structuredContent).toEqual({ file: 'harbour.png' });
  expect((await run('render', { scene: 'void' })).at(-2).task.status).toBe('failed');
  expect((await run('render', { scene: 1 })).at(-1).error.code).toBe(-32602);
  expect((await run('publish')).at(-1).result.content[0].text).toBe('accept');

  const { task } = (
    await tasks.callToolStream({ name: 'render', arguments: { scene: 'sea', milliseconds: 1500 } }).next()
  ).value;
  expect((await tasks.cancelTask(task.taskId)).status).toBe('cancelled');
  expect((await tasks.listTasks()).tasks).toHaveLength(4);
  expect(announced).toEqual(expect.arrayContaining(['working', 'completed', 'failed', 'input_required']));
  const expected = ['rendered harbour', 'prepared', 'published', 'stopped sea'];
  await vi.waitFor(() => expect(effects().slice(-4)).toEqual(expected), 10_000);
}

async function runsModernTasks(transport, effects) {
  const { client, tasks } = await modernClient(transport);
  const start = async (name, args) => (await tasks.callTool({ name, arguments: args })).task.taskId;
  const questionOf = (taskId) =>
    vi.waitUntil(async () => Object.entries((await tasks.get(taskId)).inputRequests ?? {})[0], 10_000);

  const rendered = await start('render', { scene: 'harbour' });
  expect((await tasks.waitFor(rendered)).result.structuredContent).toEqual({ file: 'harbour.png' });
  expect((await client.callTool({ name: 'status', arguments: { taskId: rendered } })).content[0].text).toBe(
    'completed',
  );
  const failed = await tasks.waitFor(await start('render', { scene: 'void' }));
  expect(failed).toMatchObject({ status: 'completed', result: { isError: true } });

  const published = await start('publish');
  const [name, question] = await questionOf(published);
  expect(question.params.message).toBe('Publish?');
  await tasks.update(published, { [name]: { action: 'accept', content: {} } });
  expect((await tasks.waitFor(published)).result.content[0].text).toBe('accept');

  const dropped = await start('publish');
  const [late] = await questionOf(dropped);
  await tasks.cancel(dropped);
  await tasks.update(dropped, { [late]: { action: 'accept', content: {} } });
  expect((await tasks.get(dropped)).status).toBe('cancelled');
  const expected = ['rendered harbour', 'prepared', 'published', 'prepared'];
  await vi.waitFor(() => expect(effects().slice(-4)).toEqual(expected), 10_000);
  return rendered;
}

test('on stdio', async () => {
  const { dir, env, effects } = builtFrom(migrate(before).files);
  const transport = () =>
    new StdioClientTransport({ command: process.execPath, args: ['dist/index.js'], cwd: dir, env });
  await runsLegacyTasks(transport(), effects);
  await runsModernTasks(transport(), effects);

  const { client } = await modernClient(transport(), []);
  await expect(client.callTool({ name: 'publish' })).rejects.toMatchObject({ code: -32021 });
});

test('over HTTP, where each caller sees only its own tasks', async () => {
  const { files, review } = migrate({ ...before, 'src/index.ts': HTTP }, { singleProcess: true });
  expect(review.blockers.map(({ message }) => message)).toEqual([]);
  const { dir, env, effects } = builtFrom(files);
  const { url, stop } = await listen(dir, { env });
  onTestFinished(stop);
  const as = (user) =>
    new sdk2.StreamableHTTPClientTransport(url, { requestInit: { headers: { authorization: `Bearer ${user}` } } });

  const taskId = await runsModernTasks(as('ann'), effects);
  const { tasks } = await modernClient(as('bob'));
  await expect(tasks.get(taskId)).rejects.toThrow('not found');
  await runsLegacyTasks(new StreamableHTTPClientTransport(url), effects);
});

test('a migrated client sees what the original saw, on a server of either era', async () => {
  const [original, migrated] = [before, migrate(before).files].map(builtFrom);
  const run = async (client, server) => {
    const args = [join(client.dir, 'dist/client.js'), join(server.dir, 'dist/index.js')];
    return (await promisify(execFile)(process.execPath, args, { env: server.env })).stdout;
  };
  const expected = await run(original, original);
  expect(expected).toMatch(/taskCreated[^]*harbour.png[^]*error[^]*accept/);
  expect(await Promise.all([run(migrated, original), run(migrated, migrated)])).toEqual([expected, expected]);
});
