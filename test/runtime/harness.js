// Real clients of both eras, connected to a server in this process over a stdio pipe or over HTTP.
import fs from 'node:fs';
import path from 'node:path';
import { PassThrough } from 'node:stream';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as LegacyClient } from '@modelcontextprotocol/sdk/client/index.js';
import * as legacyTypes from '@modelcontextprotocol/sdk/types.js';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { onTestFinished, vi } from 'vitest';
import { withInputRounds } from '../../runtime/http/input-rounds.js';
import { connectStdio } from '../../runtime/stdio/connect.js';

export const MODERN = '2026-07-28';
export const INFO = { name: 'test', version: '1.0.0' };
export const CAPABILITIES = { elicitation: { form: {}, url: {} }, sampling: {}, roots: {} };
export const YES = { action: 'accept', content: { value: 'yes' } };

const LEGACY_SCHEMAS = {
  'elicitation/create': legacyTypes.ElicitRequestSchema,
  'sampling/createMessage': legacyTypes.CreateMessageRequestSchema,
  'roots/list': legacyTypes.ListRootsRequestSchema,
};

export const text = (value) => ({ content: [{ type: 'text', text: String(value) }] });
export const textOf = (result) => result.content[0].text;
export const form = (message) => ({
  message,
  requestedSchema: { type: 'object', properties: { value: { type: 'string' } }, required: ['value'] },
});
export const prompt = (words) => ({
  messages: [{ role: 'user', content: { type: 'text', text: words } }],
  maxTokens: 9,
});

export function defaultAnswer({ method, params }) {
  if (method === 'roots/list') return { roots: [{ uri: 'file:///alpha' }] };
  if (method !== 'elicitation/create') return { role: 'assistant', model: 'm', content: { type: 'text', text: 'hi' } };
  return params.mode === 'url'
    ? { action: 'accept' }
    : { action: 'accept', content: { value: `re ${params.message}` } };
}

/** A server whose one tool, `run`, gets the server and the handler context. */
export function serverWith(tool, { wrap = (handler) => handler, ...options } = {}) {
  const server = withInputRounds(new McpServer(INFO, { capabilities: { logging: {} } }), options);
  server.registerTool(
    'run',
    {},
    wrap(async (ctx) => text(await tool(server, ctx))),
  );
  return server;
}

/** Both ends of a pipe. The stdio framing is symmetric, so the server's transport also serves the client. */
export function pipe() {
  const [up, down] = [new PassThrough(), new PassThrough()];
  return { near: new StdioServerTransport(down, up), far: new StdioServerTransport(up, down), hangUp: () => up.end() };
}

export async function serveOverPipe(server, options) {
  const { near, far } = pipe();
  await connectStdio(server, far, options);
  onTestFinished(() => server.close());
  return near;
}

function serveOverHttp(factory) {
  const handler = createMcpHandler(factory);
  onTestFinished(() => handler.close());
  return handler;
}

/** `lane` is 'legacy' or 'modern' on stdio, or 'http' for a modern client of `createMcpHandler`. */
export async function connect(lane, factory, { capabilities = CAPABILITIES, answer = defaultAnswer, ...options } = {}) {
  const isLegacy = lane === 'legacy';
  const client = isLegacy
    ? new LegacyClient(INFO, { capabilities })
    : new Client(INFO, { capabilities, versionNegotiation: { mode: { pin: MODERN } } });
  client.asked = [];
  for (const [method, schema] of Object.entries(LEGACY_SCHEMAS)) {
    if (!capabilities[method.split('/')[0]]) continue;
    client.setRequestHandler(isLegacy ? schema : method, (request) => {
      client.asked.push(request.params?.message ?? method);
      return answer(request);
    });
  }
  client.run = (params, callOptions) => {
    const call = { name: 'run', ...params };
    return isLegacy ? client.callTool(call, undefined, callOptions) : client.callTool(call, callOptions);
  };

  const handler = lane === 'http' && serveOverHttp(factory);
  const fetch = (url, init) => handler.fetch(new Request(url, init));
  await client.connect(
    handler
      ? new StreamableHTTPClientTransport(new URL('http://127.0.0.1/mcp'), { fetch })
      : await serveOverPipe(factory(), options),
  );
  onTestFinished(() => client.close());
  return client;
}

export function modernRequest(method, params, capabilities = CAPABILITIES) {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': MODERN,
    'io.modelcontextprotocol/clientCapabilities': capabilities,
    ...params?._meta,
  };
  return { method, params: { ...params, _meta } };
}

/** Bare frames over a pipe, for what the SDK's clients do not send. */
export async function openWire(server, options) {
  const near = await serveOverPipe(server, options);
  const waiting = new Map();
  const notifications = [];
  let lastId = 0;
  near.onmessage = (frame) => {
    if (frame.method) notifications.push(frame);
    else waiting.get(frame.id)?.(frame);
    waiting.delete(frame.id);
  };
  await near.start();
  const send = (message) =>
    new Promise((resolve) => {
      waiting.set(++lastId, resolve);
      void near.send({ jsonrpc: '2.0', id: lastId, ...message });
    });
  const run = (params) => send(modernRequest('tools/call', { name: 'run', ...params }));
  const cancelLast = () =>
    near.send({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: lastId } });
  return { send, run, cancelLast, notifications };
}

/** A bare HTTP call of the tool `run`. */
export function httpCall(url, params, headers) {
  return new Request(url, {
    method: 'POST',
    headers: {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      'mcp-protocol-version': MODERN,
      'mcp-method': 'tools/call',
      'mcp-name': 'run',
      ...headers,
    },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, ...modernRequest('tools/call', { name: 'run', ...params }) }),
  });
}

export function openHttp(factory) {
  const handler = serveOverHttp(factory);
  return async (params, { headers, authInfo, route = '/mcp' } = {}) =>
    (await handler.fetch(httpCall(`http://127.0.0.1${route}`, params, headers), { authInfo })).json();
}

/** A folder of files that can import the repository's packages. */
export function scratchFolder(texts) {
  fs.mkdirSync('.tmp', { recursive: true });
  const folder = fs.mkdtempSync(path.resolve('.tmp/runtime-'));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(texts)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), content);
  }
  return folder;
}

/** The fields of the retry that answers an `input_required` response. */
export function answering({ result }, answer = defaultAnswer) {
  const answers = Object.entries(result.inputRequests).map(([key, request]) => [key, answer(request)]);
  return { requestState: result.requestState, inputResponses: Object.fromEntries(answers) };
}

export function captureStderr() {
  const spy = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => spy.mockRestore());
  return spy;
}

/** Moves the clock without running timers. */
export function skipAhead(milliseconds) {
  const now = Date.now() + milliseconds;
  const spy = vi.spyOn(Date, 'now').mockReturnValue(now);
  onTestFinished(() => spy.mockRestore());
}
