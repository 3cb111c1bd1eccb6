// Each scenario runs under SDK 1's client, which is what is expected, and under SDK 2's with the helper.
import * as sdk2 from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import * as http1 from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { McpError } from '@modelcontextprotocol/sdk/types.js';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { StreamableHTTPError, withSdk1HttpErrors } from '../../runtime/client/http-errors.js';
import { withVersionNegotiation } from '../../runtime/client/negotiation.js';
import { withSdk1Behaviour, withSdk1Results } from '../../runtime/client/sdk1.js';
import { resultSchemaOption } from '../../runtime/client/tool-calls.js';

const INFO = { name: 'test', version: '1' };
const ADDRESS = new URL('http://127.0.0.1/mcp');
const HELLO = { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: INFO };
const SDK_1 = {
  newClient: () => new Client(INFO),
  newTransport: (fetch) => new http1.StreamableHTTPClientTransport(ADDRESS, { fetch }),
  classes: [McpError, http1.StreamableHTTPError],
};
const SDK_2 = {
  newClient: () => withSdk1Behaviour(withVersionNegotiation(new sdk2.Client(INFO))),
  newTransport: (fetch) => new sdk2.StreamableHTTPClientTransport(ADDRESS, { fetch }),
  classes: [sdk2.ProtocolError, StreamableHTTPError],
};

/** A legacy server. `answer` gives a response, or the `result` or `error` of one. */
const serverWith =
  (answer) =>
  async (_url, { method: verb, body }) => {
    if (verb !== 'POST') return new Response(null, { status: verb === 'GET' ? 405 : 500, statusText: 'No' });
    const { id, method, params } = JSON.parse(body);
    if (id === undefined || method === 'server/discover') return new Response(null, { status: id ? 400 : 202 });
    const reply = method === 'initialize' ? { result: HELLO } : await answer(method, params);
    if (reply instanceof Response) return reply;
    return Response.json({ jsonrpc: '2.0', id, ...reply }, { headers: { 'mcp-session-id': 'one' } });
  };

function describeError({ classes }, error) {
  const { name, code, message } = error;
  const isMcpError = error instanceof classes[0];
  return { name, code, message, data: isMcpError && error.data, is: classes.map((each) => error instanceof each) };
}

async function outcomes(answer, act) {
  const run = async (sdk) => {
    const [client, transport, heard] = [sdk.newClient(), sdk.newTransport(serverWith(answer)), []];
    client.onerror = (error) => heard.push(describeError(sdk, error));
    await client.connect(transport);
    const outcome = await act(client, transport).catch((error) => describeError(sdk, error));
    await client.close();
    return { outcome, heard, server: client.getServerVersion() };
  };
  const [expected, actual] = [await run(SDK_1), await run(SDK_2)];
  expect(actual).toEqual(expected);
  return actual.outcome;
}

const never = () => new Promise(() => {});
const ping = (client) => client.ping();
const read = (client) => client.readResource({ uri: 'a://b' });
const failing = (code, data) => () => ({ error: { code, message: 'No', data } });

describe('errors', () => {
  test.for([
    ['a timeout', -32001, never, (client) => client.ping({ timeout: 1 })],
    ['a timeout after a schema', -32001, never, (client) => client.callTool({ name: 'a' }, undefined, { timeout: 1 })],
    ['a closed connection', -32000, never, (client) => Promise.all([client.ping(), client.close()])],
    ['a signal that has fired', 20, never, (client) => client.ping({ signal: AbortSignal.abort() })],
    ['a call after closing', undefined, never, (client) => client.close().then(() => client.listTools())],
    ["a server's own code", -32050, failing(-32050, { retry: 1 }), ping],
    ['a missing resource', -32002, failing(-32002, { uri: 'a://b', hint: 'c' }), read],
    ['a missing resource on SDK 2', -32602, failing(-32602, { uri: 'a://b' }), read],
    ['a status', 404, () => new Response('Gone', { status: 404 }), ping],
    ['a page', -1, () => new Response('', { headers: { 'content-type': 'text/html' } }), ping],
    ['a session that does not end', 500, never, (_client, transport) => transport.terminateSession()],
  ])('%s', async ([, code, answer, act]) => {
    expect((await outcomes(answer, act)).code).toBe(code);
  });

  test('a lack of scope is a 403, also on a transport with no client', async () => {
    const headers = { 'www-authenticate': 'Bearer error="insufficient_scope"' };
    const transport = withSdk1HttpErrors(SDK_2.newTransport(async () => new Response('', { status: 403, headers })));
    const error = await transport.send({ jsonrpc: '2.0', id: 1, method: 'ping' }).catch((each) => each);
    expect(describeError(SDK_2, error)).toMatchObject({ code: 403, is: [false, true] });
  });

  test('the class knows the errors of a client that has no helper', async () => {
    const transport = SDK_2.newTransport(async () => new Response('', { status: 502 }));
    const error = await new sdk2.Client(INFO).connect(transport).catch((each) => each);
    expect(error instanceof StreamableHTTPError && error.code).toBe(502);
  });

  test("withSdk1Results leaves a timeout SDK 2's class and code", async () => {
    const client = withSdk1Results(new sdk2.Client(INFO));
    await client.connect(SDK_2.newTransport(serverWith(never)));
    const error = await client.ping({ timeout: 1 }).catch((each) => each);
    expect(error).toBeInstanceOf(sdk2.SdkError);
    expect(error).toMatchObject({ code: 'REQUEST_TIMEOUT', message: 'MCP error -32001: Request timed out' });
  });
});

describe('output schemas', () => {
  const pair = { type: 'array', items: [{ type: 'number' }, { type: 'number' }] };
  test.for([
    [undefined, [1, 2], undefined],
    [undefined, [1, 'b'], -32602],
    ['http://json-schema.org/draft-04/schema#', [1, 2], undefined],
    ['http://json-schema.org/draft-04/schema#', ['a'], -32602],
    ['https://json-schema.org/draft/2020-12/schema', [1, 2], undefined],
  ])('in %s, %j', async ([$schema, at, code]) => {
    const outputSchema = { $schema, type: 'object', properties: { at: pair } };
    const tools = [{ name: 'a', inputSchema: { type: 'object' }, outputSchema }];
    const answer = (method) => ({
      result: method === 'tools/list' ? { tools } : { content: [], structuredContent: { at } },
    });
    const outcome = await outcomes(answer, (client) => client.listTools().then(() => client.callTool({ name: 'a' })));
    expect(outcome.code).toBe(code);
  });
});

test("a tool's result is read with the caller's own schema", async () => {
  const schema = z.object({ content: z.string().transform((text) => text.length) });
  const call = (client) => {
    const rest =
      client instanceof Client ? [schema, { timeout: 20_000 }] : [resultSchemaOption(schema, { timeout: 20_000 })];
    return client.callTool({ name: 'a' }, ...rest);
  };
  expect(await outcomes(() => ({ result: { content: 'four' } }), call)).toEqual({ content: 4 });
});

test('a list comes a page at a time, also one that is not advertised', async () => {
  const answer = (_method, params) => ({ result: { prompts: [], nextCursor: `after ${JSON.stringify(params)}` } });
  expect(await outcomes(answer, (client) => client.listPrompts())).toEqual({
    prompts: [],
    nextCursor: 'after undefined',
  });
});
