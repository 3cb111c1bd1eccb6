// The http-* fixtures add to fixture.json: refusedHeaders, sessions (whether older clients get one) and answersInJson.
import { describe, expect, test } from 'vitest';
import { fixtures } from '../support/fixtures.js';
import { migrate } from '../support/project.js';
import { KEY_CHECK, sessionProject } from './samples.js';
import { INITIALIZE, modern, post, send, serve, transpile } from './support.js';

const served = (files, options) => serve(transpile(migrate(files, options).files));
const SECRET = { 'x-key': 'secret' };
const ACT = { name: 'act', arguments: {} };

describe.each(fixtures.filter(({ spec }) => spec.refusedHeaders))('$name', ({ spec, before }) => {
  test('turns away in both eras what it turned away before', async () => {
    const url = await served(before, spec.options);
    for (const headers of spec.refusedHeaders) {
      for (const message of [INITIALIZE, modern('tools/list')]) {
        expect([401, 403]).toContain((await post(url, message, headers)).status);
      }
    }
    expect((await post(url, modern('tools/list'), spec.headers)).body).toContain('greet');

    const { status, headers } = await post(url, INITIALIZE, spec.headers);
    expect(status).toBe(spec.options?.legacy === 'reject' ? 400 : 200);
    expect('mcp-session-id' in headers).toBe(spec.sessions);
    if (spec.answersInJson) expect(headers['content-type']).toContain('application/json');
    const hadStream = Object.values(before).some((text) => text.includes('sessionIdGenerator: ()'));
    if (hadStream && !spec.sessions && !spec.answersInJson) {
      expect((await send(url, 'GET', { ...spec.headers, accept: 'text/event-stream' })).status).toBe(405);
    }
  });
});

const middleware = (exempts) => `app.use((req, res, next) => {
  if (${exempts}) return next();
  ${KEY_CHECK}
  next();
});`;

test.each([
  ['every request but initialize', `req.body.method === 'initialize'`],
  ['initialize alone', `req.body.method !== 'initialize'`],
  ['every request but initialize, by the SDK’s test', `isInitializeRequest(req.body)`],
])('a check of %s holds for 2026-07-28', async (_name, exempts) => {
  const url = await served(sessionProject({ top: middleware(exempts) }, { tool: 'extra.signal.throwIfAborted();' }));
  expect((await post(url, modern('tools/call', ACT))).status).toBe(401);
  expect((await post(url, modern('tools/call', ACT), SECRET)).body).toContain('done');
});

test('a lane keeps req.auth, the data for the factory, the Host check and the size limit', async () => {
  const options = ` enableDnsRebindingProtection: true, allowedHosts: [\`127.0.0.1:\${process.env.PORT}\`], maxRequestBodySize: 2000,`;
  const first = `Object.assign(req, { auth: { token: 't', clientId: 'billing', scopes: [] } });`;
  const answer = '[tenant, extra.authInfo?.clientId, extra.signal.aborted]';
  const files = sessionProject({ options, first, args: `req.get('x-tenant')` }, { params: 'tenant?: string', answer });
  const parsed = await served(files);
  expect((await post(parsed, modern('tools/call', ACT), { 'x-tenant': 'acme' })).body).toContain('acme,billing,false');
  expect((await post(parsed, modern('tools/list'), { host: 'other.example.com' })).status).toBe(403);

  const unparsed = files['src/index.ts']
    .replace('app.use(express.json());', '')
    .replace('isInitializeRequest(req.body)', '!sessionId');
  const url = await served({ ...files, 'src/index.ts': unparsed });
  expect((await post(url, modern('tools/call', ACT))).status).toBe(200);
  expect((await post(url, modern('tools/call', { ...ACT, arguments: { cart: 'x'.repeat(3000) } }))).status).toBe(413);
});

test('a 2026-07-28 request leaves nothing behind, and runs the clean-up of its transport', async () => {
  const top = `let closed = 0;\napp.get('/count', (_req, res) => void res.json([transports.size, closed]));`;
  const connected = `transports.set(created.sessionId!, created);\n    // mcp-migrate-assume no-effect: it is only a statistic\n    created.onclose = () => void closed++;`;
  const url = await served(sessionProject({ top, connected }));
  await post(url, modern('tools/call', ACT));
  await post(url, modern('server/discover'));
  await expect.poll(async () => (await send(new URL('/count', url), 'GET')).body).toBe('[0,2]');
});

test('a check of the handshake holds for 2026-07-28 on a route that has no sessions', async () => {
  const files = sessionProject({ top: middleware(`req.body.method !== 'initialize'`) });
  const route = files['src/index.ts']
    .replace(/^const transports.*/m, '')
    .replace(/ {2}const sessionId[^]*?(?= {2}await transport\.)/, () => {
      return 'const transport = new StreamableHTTPServerTransport({});\nawait build().connect(transport);\n';
    });
  const url = await served({ ...files, 'src/index.ts': route });
  expect((await post(url, modern('tools/call', ACT))).status).toBe(401);
  expect((await post(url, modern('tools/call', ACT), SECRET)).body).toContain('done');
});
