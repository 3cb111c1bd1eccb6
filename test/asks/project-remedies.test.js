// Blockers that concern a whole server or file, each with its remedy applied as a user would.
import { expect, test } from 'vitest';
import { build } from '../support/build.js';
import { migrate, review } from '../support/project.js';
import { visit } from '../support/visit.js';

const HEAD = `import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { appendFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { InMemoryTaskStore } from '@modelcontextprotocol/sdk/experimental/tasks/stores/in-memory.js';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { GetTaskRequestSchema } from '@modelcontextprotocol/sdk/types.js';
const info = { name: 'sample', version: '1' };
const say = (text) => ({ content: [{ type: 'text', text: String(text) }] });
const record = (line) => appendFileSync(process.env.LEDGER, line + '\\n');
const form = { message: 'Go?', requestedSchema: { type: 'object', properties: {} } };
const ask = async (server) => (await server.server.elicitInput(form)).action;
`;
const STDIO = 'await build().connect(new StdioServerTransport());';
const HTTP = `const sessions = new Map();
createServer(async (req, res) => {
  let transport = sessions.get(req.headers['mcp-session-id']);
  if (!transport) {
    transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID, onsessioninitialized: (id) => void sessions.set(id, transport) });
    await build().connect(transport);
  }
  await transport.handleRequest(req, res);
}).listen(Number(process.env.PORT), '127.0.0.1');`;

const PLAIN = "server.tool('run', async () => say(await ask(server)));";
const TASK_OPTIONS = '{ capabilities: { tasks: { requests: { tools: { call: {} } } } }, taskStore: store }';
const task = (
  work = "record('worked');",
) => `server.experimental.tasks.registerToolTask('run', { execution: { taskSupport: 'optional' } }, {
  async createTask({ taskStore }) {
    const task = await taskStore.createTask({ pollInterval: 10 });
    ${work}
    await taskStore.storeTaskResult(task.taskId, 'completed', say('done'));
    return { task };
  },
  getTask: ({ taskId, taskStore }) => taskStore.getTask(taskId),
  getTaskResult: ({ taskId, taskStore }) => taskStore.getTaskResult(taskId),
});`;

function projectOf({
  top = '',
  make = 'new McpServer(info)',
  tools = PLAIN,
  entry = STDIO,
  file = 'src/index.js',
  others,
}) {
  const factory = `function build() {\nconst server = ${make};\n${tools}\nreturn server;\n}`;
  return { [file]: `${HEAD}${top}\n${factory}\n${entry}\n`, ...others };
}

const ASKS = {};
const TASKS = {
  top: 'const store = new InMemoryTaskStore();',
  make: `new McpServer(info, ${TASK_OPTIONS})`,
  tools: task(),
};
const TASKS_OVER_HTTP = { ...TASKS, entry: HTTP, options: { singleProcess: true } };
const withTasks = (more) => ({ ...TASKS, tools: task() + more });
const ownStore = (id) => `let count = 0;
const tasks = new Map();
const store = {
  async createTask() { const task = { taskId: ${id}, status: 'working', ttl: null, pollInterval: 10, createdAt: '2026-01-01T00:00:00Z', lastUpdatedAt: '2026-01-01T00:00:00Z' }; tasks.set(task.taskId, { task }); return task; },
  getTask: async (id) => tasks.get(id).task,
  getTaskResult: async (id) => tasks.get(id).result,
  async storeTaskResult(id, status, result) { tasks.set(id, { task: { ...tasks.get(id).task, status }, result }); },
};`;
const subclass = (constructor) => ({
  top: `export class App extends McpServer { ${constructor}
    async start() { this.tool('run', async () => say(await ask(this))); await this.connect(new StdioServerTransport()); } }`,
  tools: '',
  entry: 'await Reflect.construct(App, [info]).start();',
});

// The kind, the parts of a project that has it, and those with the remedy applied.
// prettier-ignore
const REMEDIES = [
  ['unseen-server', { entry: 'const server = build();\nawait server.connect.bind(server)(new StdioServerTransport());' }, ASKS],
  ['unreadable-file', { top: "import './extra.js';", others: { 'src/extra.js': 'export const = 1;' } }, { top: "import './extra.js';", others: { 'src/extra.js': 'export const one = 1;' } }],
  ['unbuilt-server', subclass(''), subclass('constructor(given) { super(given); }')],
  ['low-level-tasks', { ...TASKS, make: `new Server(info, ${TASK_OPTIONS})`, tools: '' }, TASKS],
  ['unread-task-options', { ...TASKS, top: `${TASKS.top}\nconst options = ${TASK_OPTIONS};`, make: 'new McpServer(info, options)' }, TASKS],
  ['no-task-store', { tools: task() }, TASKS],
  ['raw-task-request', withTasks('server.server.setRequestHandler(GetTaskRequestSchema, () => ({}));'), TASKS],
  ['other-task-method', withTasks('const { tasks } = server.experimental;'), TASKS],
  ['tasks-of-client', { tools: PLAIN.replace('ask(server)', 'server.server.elicitInput(form, { task: {} })') }, ASKS],
  ['task-field-elsewhere', { ...withTasks("server.tool('has', ({ taskStore }) => say(!!taskStore));"), file: 'src/index.ts' }, withTasks("server.tool('has', (extra) => say(!!extra.taskStore));")],
  ['outside-task', { ...TASKS, tools: task("const jobs = new EventEmitter(); jobs.once('ready', () => ask(server).then(record)); jobs.emit('ready');") },
    { ...TASKS, tools: task("const jobs = new EventEmitter(); jobs.once('ready', record); jobs.emit('ready', await ask(server));") }],
  ['store-per-session', { ...TASKS_OVER_HTTP, make: TASKS.make.replace(': store', ': new InMemoryTaskStore()') }, TASKS_OVER_HTTP],
  ['store-in-memory', { ...TASKS, entry: HTTP }, TASKS_OVER_HTTP],
  ['guessable-task-ids', { ...TASKS_OVER_HTTP, top: ownStore('String(count++)') }, { ...TASKS_OVER_HTTP, top: ownStore('randomUUID()') }],
];

test.each(REMEDIES)('%s blocks', (kind, blocked) => {
  const { blockers } = review(projectOf(blocked), blocked.options);
  expect(blockers.map(({ messageId }) => messageId)).toContain(kind);
});

// Several remedies lead to the same code, which is run once.
test.each([...new Map(REMEDIES.map((row) => [row[2], row])).values()])(
  'with the remedy for %s, the project migrates and behaves as before',
  async (_kind, _blocked, remedied) => {
    const before = projectOf(remedied);
    const after = migrate(before, remedied.options);
    expect(after.review.blockers.map(({ message }) => message)).toEqual([]);
    const transport = remedied.entry === HTTP ? 'http' : 'stdio';
    const spec = { transport, start: 'src/index.js', calls: [{ tool: 'run' }] };
    const [expected, seen] = await Promise.all([
      visit(build(before), spec, 'legacy', 'accepts'),
      visit(build(after.files), spec, 'modern', 'accepts'),
    ]);
    expect(expected.results).not.toContain('failed');
    expect(seen).toEqual(expected);
  },
);
