// Runs the Redis example of docs/deploying.md in two replicas.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { copyRuntime } from '../../codemods/runtime-copy.js';
import { answering, httpCall, scratchFolder, textOf } from './harness.js';

const hasRedis = !spawnSync('redis-server', ['--version']).error;

const REPLICA = `
  import './used-states.js';
  import { appendFileSync } from 'node:fs';
  import { createServer } from 'node:http';
  import { toNodeHandler } from '@modelcontextprotocol/node';
  import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
  import { elicit, replayable, withInputRounds } from './mcp-runtime/index.js';

  const web = createServer(toNodeHandler(createMcpHandler(() => {
    const server = withInputRounds(new McpServer({ name: 'a', version: '1' }), { hold: false });
    server.registerTool('run', {}, replayable(async () => {
      for (const message of ['One?', 'Two?']) {
        await elicit(server, 'sure', { message, requestedSchema: { type: 'object', properties: {} } });
      }
      appendFileSync('effects', 'paid;');
      return { content: [{ type: 'text', text: 'done' }] };
    }));
    return server;
  })));
  web.listen(0, '127.0.0.1', () => console.log('port', web.address().port));
`;

/** Resolves once the program has printed `ready`. */
function start(command, args, options, ready) {
  const child = spawn(command, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  let output = '';
  return new Promise((resolve, reject) => {
    child.stderr.on('data', (chunk) => (output += chunk));
    child.stdout.on('data', (chunk) => {
      const match = ready.exec((output += chunk));
      if (match) resolve({ child, match });
    });
    child.on('exit', () => reject(new Error(output)));
  });
}

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

function writeProject() {
  const page = fs.readFileSync(new URL('../../docs/deploying.md', import.meta.url), 'utf8');
  const { files } = copyRuntime({
    names: ['elicit', 'replayable', 'shareUsedStates', 'withInputRounds'],
    format: 'esm',
    extension: '.js',
    importExtension: '.js',
    style: { quote: "'", semicolons: true, indent: '  ', eol: '\n' },
    existing: () => undefined,
  });
  return scratchFolder({
    ...Object.fromEntries(files.map(({ name, text }) => [`mcp-runtime/${name}`, text])),
    'used-states.js': /```js\s+(\/\/ used-states\.js[^]*?)```/.exec(page)[1],
    'replica.js': REPLICA,
  });
}

test.skipIf(!hasRedis)('replicas that share Redis accept a state once between them', async () => {
  const cwd = writeProject();
  const port = await freePort();
  const redisArgs = ['--bind', '127.0.0.1', '--port', String(port), '--save', ''];
  const redis = await start('redis-server', redisArgs, { cwd }, /Ready to accept/);
  const env = { MCP_REQUEST_STATE_KEY: '0123456789abcdef'.repeat(2), REDIS_URL: `redis://127.0.0.1:${port}` };
  const startReplica = async () => {
    const { match } = await start(process.execPath, ['replica.js'], { cwd, env }, /port (\d+)\n/);
    return async (params) => (await fetch(httpCall(`http://127.0.0.1:${match[1]}/mcp`, params))).json();
  };
  const [a, b] = await Promise.all([startReplica(), startReplica()]);

  const last = answering(await b(answering(await a())));
  const replies = await Promise.all([a(last), b(last)]);
  expect(replies.map(({ result, error }) => (result ? textOf(result) : error.message)).sort()).toEqual([
    expect.stringContaining('already been used'),
    'done',
  ]);

  const duringOutage = answering(await b(answering(await a())));
  redis.child.kill('SIGKILL');
  await once(redis.child, 'exit');
  expect(await a(duringOutage)).toHaveProperty('error');
  expect(fs.readFileSync(path.join(cwd, 'effects'), 'utf8')).toBe('paid;');
});
