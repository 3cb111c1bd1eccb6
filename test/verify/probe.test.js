import { readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { probeConfig } from '../../verify/probe/config.js';
import { printConfigProbe, printProbe } from '../../verify/probe/print.js';
import { probe } from '../../verify/probe/probe.js';
import { LEGACY_REVISIONS, REVISIONS } from '../../verify/revisions.js';
import { bothLanes, legacyWithSessions, modern, sseOnly } from './servers/http.js';
import { build as after } from './servers/tickets-after.js';
import { build as before } from './servers/tickets-before.js';
import { freePort, listen, scratch, target, tickets, wire } from './support.js';

const offeredOf = (report) => report.revisions.map(({ offered }) => offered);
const isDiscovery = (request) => request.headers['mcp-method'] === 'server/discover';

describe('on stdio', () => {
  test.each(REVISIONS)('a server of %s alone', async (revision) => {
    const report = await probe(target(wire({ revisions: [revision] })), 'auto');
    expect(report).toMatchObject({
      status: 'ok',
      era: revision === '2026-07-28' ? 'modern' : 'legacy',
      revision,
      proven: true,
      offered: [revision],
      transport: 'stdio',
      sessions: false,
      capabilities: { tools: {} },
      extensions: { 'com.example/ui': {} },
    });
    expect(offeredOf(report)).toEqual(REVISIONS.map((each) => each === revision));
  });

  test('a server of both eras', async () => {
    expect(await probe(target(tickets('after')), 'auto')).toMatchObject({ era: 'modern', offered: REVISIONS });
  });

  test('legacy pins the family, and takes its newest revision', async () => {
    const server = wire({ revisions: ['2026-07-28', '2025-03-26', '2024-11-05'] });
    expect(await probe(target(server), 'legacy')).toMatchObject({ era: 'legacy', revision: '2025-03-26' });
  });

  test.each([
    ['modern', ['2025-06-18'], /modern era .* not on offer; the server offers 2025-06-18$/],
    ['legacy', ['2026-07-28'], /legacy era is not on offer; the server offers 2026-07-28$/],
    ['auto', ['2031-01-01'], /no revision in common; the server offers 2031-01-01$/],
    ['auto', ['2024-10-07'], /no revision in common; the server offers 2024-10-07$/],
  ])('--era %s against %j is a mismatch', async (era, revisions, problem) => {
    const report = await probe(target(wire({ revisions })), era);
    expect(report).toMatchObject({ status: 'mismatch', era: null, proven: true, offered: revisions });
    expect(report.problem).toMatch(problem);
  });

  test.each([
    ['ignore', 'no reply'],
    ['exit', 'exited with code 1'],
    ['garble', 'malformed'],
    ['empty', 'malformed'],
  ])('a server that meets server/discover with "%s" is legacy, unproven', async (onDiscover, evidence) => {
    const report = await probe(target(wire({ onDiscover }), { timeout: 20 }), 'auto');
    expect(report).toMatchObject({ status: 'ok', era: 'legacy', proven: false });
    expect(report.revisions[0]).toMatchObject({ offered: null, evidence: expect.stringContaining(evidence) });
    expect(printProbe(report)).toContain('unproven');
  });

  test('a modern server that starts slowly is not taken for a silent one', async () => {
    const server = wire({ revisions: ['2026-07-28'], delay: 2200 });
    expect(await probe(target(server, { timeout: 20 }), 'auto')).toMatchObject({ era: 'modern', proven: true });
  });

  test('a first start that outlasts the timeout is not remembered', async () => {
    const server = wire({ revisions: ['2026-07-28', '2025-11-25'], slowUnlessExists: `${scratch()}/installed` });
    expect(await probe(target(server, { timeout: 4 }), 'auto')).toMatchObject({ era: 'modern', proven: true });
  });

  test('logs on stdout are named, without their escape sequences', async () => {
    const report = await probe(target(wire({ log: '\u001b[32mready\u001b[0m', name: 'a\u009b\u202eb' })), 'auto');
    expect(report).toMatchObject({ status: 'ok', warnings: [expect.stringContaining('logs to stdout ("ready")')] });
    expect(printProbe(report)).not.toMatch(/[\u009b\u202e]/);
  });

  test('a log of a reply is not taken for the reply', async () => {
    const report = await probe(target(wire({ revisions: ['2026-07-28'], logsReplies: true })), 'auto');
    expect(report).toMatchObject({ era: 'modern', warnings: [expect.stringContaining('logs to stdout ("sending')] });
  });

  test('only handshakes are sent', async () => {
    const methodsFile = `${scratch()}/methods`;
    await probe(target(wire({ methodsFile })), 'auto');
    const methods = new Set(readFileSync(methodsFile, 'utf8').trim().split('\n'));
    methods.delete('ping');
    expect([...methods]).toEqual(['server/discover', 'initialize']);
  });

  test.each([
    [['no-such-command'], /did not start: no-such-command was not found/],
    [['node server.js'], /give the command and each argument separately/],
    [[process.execPath, 'missing.js'], /exited with code 1; stderr: Error: Cannot find module/],
  ])('%j cannot run', async (words, problem) => {
    expect(await probe(target(words), 'auto')).toMatchObject({
      status: 'failed',
      problem: expect.stringMatching(problem),
    });
  });

  test('a server that never answers cannot be probed', async () => {
    const report = await probe(target(wire({ mute: true }), { timeout: 0.3 }), 'modern');
    expect(report).toMatchObject({ status: 'failed', problem: expect.stringContaining('raise --timeout') });
  });
});

describe('over HTTP', () => {
  test('a legacy server with sessions, none of which is left open', async () => {
    const handler = await legacyWithSessions(before);
    const report = await probe(target(await listen(handler)), 'auto');
    expect(report).toMatchObject({ era: 'legacy', proven: true, offered: LEGACY_REVISIONS, sessions: true });
    expect(report.transport).toBe('streamable-http');
    expect(handler.sessions.size).toBe(0);
  });

  test('a stateless server of both eras', async () => {
    const report = await probe(target(await listen(await modern(after))), 'auto');
    expect(report).toMatchObject({ era: 'modern', offered: REVISIONS, sessions: false, warnings: [] });
  });

  test('a modern-only server is not tried over HTTP+SSE', async () => {
    const handler = await modern(after, { legacy: 'reject' });
    const methods = [];
    const url = await listen((request, response) => methods.push(request.method) && handler(request, response));
    expect(await probe(target(url), 'legacy')).toMatchObject({ status: 'mismatch', offered: ['2026-07-28'] });
    expect(methods).not.toContain('GET');
  });

  test('HTTP+SSE alone', async () => {
    const report = await probe(target(await listen(await sseOnly(before))), 'auto');
    expect(report).toMatchObject({ era: 'legacy', proven: true, transport: 'http+sse', offered: LEGACY_REVISIONS });
  });

  test('an upgraded server is seen at once', async () => {
    let handler = await legacyWithSessions(before);
    const server = target(await listen((request, response) => handler(request, response)));
    expect((await probe(server, 'auto')).era).toBe('legacy');
    handler = await bothLanes(after);
    expect((await probe(server, 'auto')).era).toBe('modern');
  });

  test.each([401, 403, 404, 429, 500, 503])('HTTP %i on everything shows no era', async (status) => {
    const url = await listen((_, response) => response.writeHead(status).end());
    for (const era of ['auto', 'legacy', 'modern']) {
      const report = await probe(target(url), era);
      expect(report).toMatchObject({ status: 'failed', era: null, problem: expect.stringContaining(`HTTP ${status}`) });
    }
  });

  test('a version list in the body of a 401 is no evidence, and --header gets past it', async () => {
    const handler = await bothLanes(after);
    const refusal = {
      jsonrpc: '2.0',
      id: 1,
      error: { code: -32022, message: 'no', data: { supported: ['2025-11-25'] } },
    };
    const url = await listen((request, response) =>
      request.headers.authorization === 'Bearer open'
        ? handler(request, response)
        : response.writeHead(401).end(JSON.stringify(refusal)),
    );
    expect(await probe(target(url), 'auto')).toMatchObject({ status: 'failed', offered: [] });
    expect((await probe(target(url, { header: ['Authorization: Bearer open'] }), 'auto')).era).toBe('modern');
  });

  test.each([
    ['HTTP 500', (response) => response.writeHead(500).end(), 'failed'],
    ['a dropped connection', (response) => response.destroy(), 'mismatch'],
    ['a web page', (response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<p>'), 'mismatch'],
    [
      'an empty stream',
      (response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).end(),
      'mismatch',
    ],
  ])('%s for server/discover allows the fallback, unproven', async (_, mishandle, pinnedStatus) => {
    const handler = await legacyWithSessions(before);
    const url = await listen((request, response) =>
      isDiscovery(request) ? mishandle(response) : handler(request, response),
    );
    expect(await probe(target(url), 'auto')).toMatchObject({ status: 'ok', era: 'legacy', proven: false });
    expect(await probe(target(url), 'modern')).toMatchObject({ status: pinnedStatus, proven: false });
  });

  test.each([
    ['Content-Type, mcp-session-id, mcp-protocol-version', [expect.stringContaining('lacks Mcp-Method, Mcp-Name,')]],
    ['*', []],
  ])('the CORS list %s', async (list, warnings) => {
    const handler = await bothLanes(after);
    const url = await listen((request, response) =>
      request.method === 'OPTIONS'
        ? response.writeHead(204, { 'access-control-allow-headers': list }).end()
        : handler(request, response),
    );
    expect((await probe(target(url), 'auto')).warnings).toEqual(warnings);
  });

  test('nothing listens', async () => {
    const report = await probe(target(`http://127.0.0.1:${await freePort()}/mcp`), 'auto');
    expect(report).toMatchObject({ status: 'failed', problem: expect.stringContaining('ECONNREFUSED') });
  });
});

describe('--config', () => {
  const entry = (habits) => ({ command: process.execPath, args: wire(habits).slice(1) });
  const options = { timeout: 60 };

  test('probes each server of a file saved on Windows, and goes on past bad entries', async () => {
    const servers = {
      old: entry({}),
      web: { type: 'http', url: await listen(await modern(after)) },
      off: { command: 'never-started', disabled: true },
      prompted: { url: 'http://127.0.0.1/', headers: { Authorization: '${input:token}' } },
      empty: {},
    };
    const text = `\ufeff// my servers\n{ "servers": ${JSON.stringify(servers, null, '\t')}, }\n`.replaceAll(
      '\n',
      '\r\n',
    );
    const report = await probeConfig(`${scratch({ 'mcp.json': text })}/mcp.json`, 'auto', options);
    expect(report.servers.map(({ name, era, status }) => [name, era ?? status])).toEqual([
      ['old', 'legacy'],
      ['web', 'modern'],
      ['prompted', 'failed'],
      ['empty', 'failed'],
    ]);
    expect(report.disabled).toEqual(['off']);
    expect(printConfigProbe(report)).toContain('prompted: Only the client can fill in ${input:token}');
  });

  test('gives a server its env, env file and workspace, and keeps their values out of the report', async () => {
    const script = 'console.error("Error:", process.env.ODD_NAME, process.env.FROM_FILE, process.argv[1])';
    const leaky = {
      command: process.execPath,
      args: ['-e', script, '${workspaceFolderBasename}'],
      env: { ODD_NAME: 'correct horse' },
      envFile: '${workspaceFolder}/.env',
    };
    const folder = scratch({ '.vscode/mcp.json': { mcpServers: { leaky } }, '.env': 'FROM_FILE=battery-staple\r\n' });
    const { servers } = await probeConfig(`${folder}/.vscode/mcp.json`, 'auto', options);
    expect(servers[0].problem).toMatch(/Error: <redacted> <redacted> verify-/);
  });

  test('a file that cannot be used is refused without quoting it', async () => {
    const file = `${scratch()}/mcp.json`;
    await expect(probeConfig(file, 'auto', options)).rejects.toThrow('does not exist');
    writeFileSync(file, '{\n"mcpServers": { "a": hunter2 } }');
    await expect(probeConfig(file, 'auto', options)).rejects.toThrow(/JSON: InvalidSymbol on line 2\.$/);
    writeFileSync(file, '{}');
    await expect(probeConfig(file, 'auto', options)).rejects.toThrow('lists no server');
    writeFileSync(file, '\ufeff{}', 'utf16le');
    await expect(probeConfig(file, 'auto', options)).rejects.toThrow('save it as UTF-8');
  });
});
