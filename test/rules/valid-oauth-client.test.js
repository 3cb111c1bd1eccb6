import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { serveSignIn } from '../client/sign-in.js';
import { findings, layOut, migrate, review } from '../support/project.js';

const ID = 'valid-oauth-client';
const HEAD = `import { EventEmitter } from 'node:events';
import { parse } from 'node:url';
import { auth } from '@modelcontextprotocol/sdk/client/auth.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
const serverUrl = new URL(process.argv[2]);
let location;
const authProvider = {
  redirectUrl: 'http://127.0.0.1/back',
  clientMetadata: { redirect_uris: [] },
  clientInformation: () => ({ client_id: 'desk' }),
  tokens() {},
  saveTokens: (tokens) => console.log(tokens.access_token),
  saveCodeVerifier() {},
  codeVerifier: () => 'verifier',
  redirectToAuthorization: async (url) => (location = (await fetch(url, { redirect: 'manual' })).headers.get('location')),
  MORE
};
const transport = new StreamableHTTPClientTransport(serverUrl, { authProvider });
await auth(authProvider, { serverUrl });
`;
const client = (body, more = '') => ({ 'src/index.js': HEAD.replace('MORE', more) + body });

async function signIn(files, issuer) {
  const { origin, stop } = await serveSignIn(issuer);
  onTestFinished(stop);
  const { stdout } = await promisify(execFile)(process.execPath, ['src/index.js', origin], { cwd: layOut(files) });
  return stdout.trim();
}

const THROUGH_A_PROMISE = `const wait = () => new Promise((resolve) => resolve(new URL(location).searchParams.get('code')));
await transport.finishAuth(await wait());`;

describe("the callback's issuer is passed on", () => {
  test.for([
    ['through a promise', THROUGH_A_PROMISE],
    [
      'through a field, to auth',
      `class Inbox { code = null; take(url) { const { searchParams } = new URL(url); this.code = searchParams.get('code'); } }
      const inbox = new Inbox();
      inbox.take(location);
      await auth(authProvider, { serverUrl, authorizationCode: inbox.code });`,
    ],
    [
      'through an event',
      `const events = new EventEmitter();
      events.once('code', (code) => transport.finishAuth(code));
      const { code } = parse(location, true).query;
      events.emit('code', code);`,
    ],
  ])('%s', { timeout: 60_000 }, async ([, body]) => {
    const { files } = migrate(client(body));
    expect(findings(ID, files)).toEqual([]);
    expect(await signIn(files)).toBe('granted');
  });

  test('and another issuer is refused', { timeout: 60_000 }, async () => {
    const { files } = migrate(client(THROUGH_A_PROMISE));
    await expect(signIn(files, 'https://elsewhere.example')).rejects.toThrow('Issuer mismatch');
  });

  test.for([
    ['(req) => transport.finishAuth.call(transport, req.query.code)', 'call(transport, ...codeAndIssuer('],
    ['(req) => transport.finishAuth(String(req.query.code))', 'withIssuerNoted(req.query).code'],
    ["(c) => transport.finishAuth(c.req.query('code'))", 'withIssuerNoted(c.req.query()).code'],
    ["(request) => finish(request.nextUrl.searchParams.get('code') ?? '')", 'withIssuerNoted(request.nextUrl.search'],
    ['() => finish(Object.fromEntries(new URLSearchParams(search)).code)', 'withIssuerNoted(Object.fromEntries('],
  ])('from %s', ([route, expected]) => {
    const helper = route.includes('finish(') ? 'const finish = (code) => transport.finishAuth(code);' : '';
    const { files } = migrate(client(`${helper}\nexport const route = ${route};`));
    expect(files['src/index.js']).toContain(expected);
    expect(findings(ID, files)).toEqual([]);
  });
});

describe('the package stays on SDK 1', () => {
  test.for([
    ['a code that callers pass', 'export const finish = (code) => transport.finishAuth(code);'],
    ['a list of arguments', 'export const finish = (...args) => transport.finishAuth(...args);'],
    ['a code from a body', 'export const route = (req) => transport.finishAuth(req.body.code);'],
    ['a stored code', "await auth(authProvider, { serverUrl, authorizationCode: localStorage.getItem('code') });"],
    [
      'a code that may be pasted',
      "await transport.finishAuth(new URL(location).searchParams.get('code') ?? (await prompt('Code?')));",
    ],
    ['discovery state that is never read', '', 'saveDiscoveryState(state) {},'],
    [
      'discovery state that does not outlive the page',
      '',
      `saveCodeVerifier: (verifier) => sessionStorage.setItem('verifier', verifier),
      saveDiscoveryState(state) { this.state = state; },
      discoveryState() { return this.state; },`,
    ],
    ['credentials that go only all at once', '', "invalidateCredentials(scope) { if (scope === 'all') clear(); },"],
  ])('for %s', ([, body, more]) => {
    const { findings: all } = review(client(body, more));
    expect(all.filter(({ rule }) => rule.id === ID)).toMatchObject([{ pinsPackage: true }]);
  });

  test('until the issuer is passed', () => {
    expect(findings(ID, client('export const finish = (code, iss) => transport.finishAuth(code, iss);'))).toEqual([]);
  });
});

test('what no edit restores is said in the run', () => {
  const files = client(`import { ClientCredentialsProvider } from '@modelcontextprotocol/sdk/client/auth-extensions.js';
  const machine = new ClientCredentialsProvider({ clientId, clientSecret });
  new StreamableHTTPClientTransport(serverUrl, { authProvider: machine, requestInit: { headers } });`);
  const said = migrate(files).notes.map(({ message }) => message);
  for (const words of ['neither https nor loopback', 'no `saveDiscoveryState`', '`expectedIssuer`', 'Authorization']) {
    expect(said).toContainEqual(expect.stringContaining(words));
  }
});
