// Bare requests, for what the SDK's clients refuse to send.
import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { transformSync } from 'esbuild';
import { onTestFinished } from 'vitest';
import { build } from '../support/build.js';
import { listen } from '../support/visit.js';

export const INITIALIZE = {
  method: 'initialize',
  params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'visitor', version: '1' } },
};

export function modern(method, params = {}) {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  return { method, params: { ...params, _meta } };
}

export async function send(url, method, headers, body) {
  const [response] = await once(request(url, { method, headers }).end(body), 'response');
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

export function post(url, message, headers) {
  const { name } = message.params;
  const standard = {
    'mcp-protocol-version': '2026-07-28',
    'mcp-method': message.method,
    ...(name && { 'mcp-name': name }),
  };
  const all = {
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
    ...(message.params._meta && standard),
    ...headers,
  };
  return send(url, 'POST', all, JSON.stringify({ jsonrpc: '2.0', id: 1, ...message }));
}

/** Starts a built project for the length of the test. */
export async function serve(dir, spec) {
  const { url, stop } = await listen(dir, spec);
  onTestFinished(stop);
  return url;
}

/** Lays a project out to be run. The fixture tests check types, which takes much longer. */
export function transpile(files) {
  const scripts = Object.entries(files).flatMap(([name, text]) => {
    if (!name.endsWith('.ts')) return [];
    return [[name.replace(/^src\/(.*)\.ts$/, 'dist/$1.js'), transformSync(text, { loader: 'ts' }).code]];
  });
  return build({ 'package.json': files['package.json'], ...Object.fromEntries(scripts) });
}

export async function connectModern(url, options = {}) {
  const versionNegotiation = { mode: { pin: '2026-07-28' } };
  const client = new Client({ name: 'visitor', version: '1.0.0' }, { versionNegotiation, ...options });
  await client.connect(new StreamableHTTPClientTransport(url));
  onTestFinished(() => client.close());
  return client;
}
