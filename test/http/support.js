// Bare requests, for what the SDK's clients refuse to send.
import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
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
