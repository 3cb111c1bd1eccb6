// Uses a built server as a real client would, and notes all that the client and the world see.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import * as sdk2 from '@modelcontextprotocol/client';
import * as sdk2Stdio from '@modelcontextprotocol/client/stdio';
import * as sdk1 from '@modelcontextprotocol/sdk/client/index.js';
import * as sdk1Stdio from '@modelcontextprotocol/sdk/client/stdio.js';
import * as sdk1Http from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import * as types from '@modelcontextprotocol/sdk/types.js';
import { vi } from 'vitest';

const ASKS = {
  'elicitation/create': types.ElicitRequestSchema,
  'sampling/createMessage': types.CreateMessageRequestSchema,
  'roots/list': types.ListRootsRequestSchema,
};
const NEGOTIATION = { modern: { pin: '2026-07-28' }, auto: 'auto' };

function reply({ method, params }, user, questions) {
  if (method === 'roots/list') return { roots: [{ uri: 'file:///projects/atlas', name: 'atlas' }] };
  questions.push(params.message ?? params.messages.at(-1).content.text);
  if (method !== 'elicitation/create')
    return { role: 'assistant', model: 'm', content: { type: 'text', text: 'Done' } };
  if (user === 'declines') return { action: 'decline' };
  if (params.mode === 'url') return { action: 'accept' };
  const fields = Object.entries(params.requestedSchema.properties);
  const fill = (field) => field.enum?.[0] ?? { boolean: true, string: `reply ${questions.length}` }[field.type] ?? 1;
  return { action: 'accept', content: Object.fromEntries(fields.map(([name, field]) => [name, fill(field)])) };
}

/** Starts an HTTP server on a free loopback port, which it reads from `PORT`. */
export async function listen(dir, { start = 'dist/index.js', env = {} } = {}) {
  const spare = createServer().listen(0, '127.0.0.1');
  await once(spare, 'listening');
  const { port } = spare.address();
  await once(spare.close(), 'close');
  const stdio = ['ignore', 'ignore', process.env.KEEP ? 'inherit' : 'ignore'];
  const child = spawn(process.execPath, [start], { cwd: dir, env: { ...env, PORT: port }, stdio });
  const stop = () => child.kill('SIGKILL');
  const knock = async () => {
    const socket = connect(port, '127.0.0.1');
    await once(socket, 'connect').finally(() => socket.destroy());
  };
  await vi.waitFor(knock, { timeout: 30_000, interval: 50 }).catch((error) => {
    stop();
    throw error;
  });
  return { url: new URL(`http://127.0.0.1:${port}/mcp`), stop };
}

/**
 * @param spec a fixture.json: `start`, `transport`, `env`, `headers`, `calls`
 * @param era `legacy` (the SDK 1 client), `modern` or `auto`
 * @param user `accepts`, `declines` or `cannot-be-asked`
 */
export async function visit(dir, spec, era, user) {
  const sdk = era === 'legacy' ? { ...sdk1, ...sdk1Stdio, ...sdk1Http } : { ...sdk2, ...sdk2Stdio };
  const ledger = join(dir, `ledger-${era}-${user}.txt`);
  writeFileSync(ledger, '');
  const { start = 'dist/index.js', headers, calls = [] } = spec;
  const env = { ...spec.env, LEDGER: ledger };
  const asks = user === 'cannot-be-asked' ? {} : ASKS;
  const capabilities = asks === ASKS ? { elicitation: { form: {}, url: {} }, sampling: {}, roots: {} } : {};
  const versionNegotiation = { mode: NEGOTIATION[era] };
  const client = new sdk.Client({ name: 'visitor', version: '1.0.0' }, { capabilities, versionNegotiation });
  const questions = [];
  for (const [method, schema] of Object.entries(asks)) {
    client.setRequestHandler(era === 'legacy' ? schema : method, (request) => reply(request, user, questions));
  }

  const http = spec.transport === 'http' ? await listen(dir, { start, env }) : undefined;
  const stderr = process.env.KEEP ? 'inherit' : 'ignore';
  try {
    await client.connect(
      http
        ? new sdk.StreamableHTTPClientTransport(http.url, { requestInit: { headers } })
        : new sdk.StdioClientTransport({ command: process.execPath, args: [start], cwd: dir, env, stderr }),
    );
    // The first listing gives a start-up hook its time.
    await client.listTools();
    const { tools } = await client.listTools({}, { cacheMode: 'bypass' });
    const results = [];
    for (const { tool, prompt, resource, args = {} } of calls) {
      const request = resource
        ? client.readResource({ uri: resource })
        : client[prompt ? 'getPrompt' : 'callTool']({ name: prompt ?? tool, arguments: args });
      const result = await request.catch(() => ({ isError: true }));
      results.push(result.isError ? 'failed' : (result.content ?? result.messages ?? result.contents));
    }
    const effects = readFileSync(ledger, 'utf8').split('\n').filter(Boolean);
    return { tools: tools.map(({ name, description }) => ({ name, description })), questions, results, effects };
  } finally {
    await client.close();
    http?.stop();
  }
}
