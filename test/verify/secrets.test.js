import { expect, test } from 'vitest';
import { Secrets } from '../../verify/secrets.js';

function redactorAfter(teach) {
  const secrets = new Secrets();
  teach(secrets);
  return secrets;
}

test.each([
  ['a bearer token', (s) => s.addHeader('Authorization', 'Bearer s3cr3t'), 's3cr3t'],
  ['the password of a basic login', (s) => s.addHeader('Authorization', `Basic ${btoa('me:s3cr3t')}`), 's3cr3t'],
  ['one cookie of several', (s) => s.addHeader('Cookie', 'a=b; session=s3cr3t'), 's3cr3t'],
  [
    'a key in a path',
    (s) => s.addUrl(new URL('https://example.com/s/Zm9vYmFyMTIzNDU2Nzg5MGFi/mcp')),
    'Zm9vYmFyMTIzNDU2Nzg5MGFi',
  ],
  ['a password in a connection string', (s) => s.addSetting('DB', 'Server=db;Password=s3cr3t;'), 's3cr3t'],
  ['a password in a database URL', (s) => s.addSetting('DATABASE_URL', 'postgres://me:p%40ss@db/app'), 'p@ss'],
  ['a password for several hosts', (s) => s.addSetting('MONGO', 'mongodb://me:s3cr3t@a:1,b:2/app'), 's3cr3t'],
  ['a header among the arguments', (s) => s.addArguments(['--header', 'Authorization: Bearer s3cr3t']), 's3cr3t'],
  ["docker's -e", (s) => s.addArguments(['-e', 'MYSQL_PWD=s3cr3t']), 's3cr3t'],
  ['a flag inside sh -c', (s) => s.addArguments(['sh', '-c', 'server --apiKey "s3cr3t"']), 's3cr3t'],
  ['a random positional argument', (s) => s.addArguments(['9f8e7d6c5b4a39281706f5e4']), '9f8e7d6c5b4a39281706f5e4'],
  ['a credential in base64', (s) => s.add('correct horse'), btoa('correct horse')],
  ['a credential in a query', (s) => s.add('a/b+c=d e'), 'a%2Fb%2Bc%3Dd%20e'],
  ['a credential inside JSON text', (s) => s.add('say "friend"'), 'say \\"friend\\"'],
  ['a token that only the server knew', () => {}, `ghp_${'a1'.repeat(18)}`],
])('%s is removed', (_, teach, echoed) => {
  expect(redactorAfter(teach).redactText(`got ${echoed} here`)).toBe('got <redacted> here');
});

test.each([
  ['{"GITHUB_TOKEN":"s3cr3t","botToken": "s3cr3t"}', '{"GITHUB_TOKEN":"<redacted>","botToken": "<redacted>"}'],
  ['{"body":"{\\"id_token\\":\\"s3cr3t\\"}"}', '{"body":"{\\"id_token\\":\\"<redacted>\\"}"}'],
  ['HOME=/root\r\nDB_PASSWORD=two words\r\nPORT=80', 'HOME=/root\r\nDB_PASSWORD=<redacted>\r\nPORT=80'],
  ['export STRIPE_KEY="s3 cr3t" # live', 'export STRIPE_KEY="<redacted>" # live'],
  ["{ user: 'me', password: 's3cr3t' }", "{ user: 'me', password: '<redacted>' }"],
  ['db:\n  password: s3cr3t\n  host: a', 'db:\n  password: <redacted>\n  host: a'],
  ['see url=https://a.test/?token=s3cr3t&page=2', 'see url=https://a.test/?token=<redacted>&page=2'],
  ['with Server=db;Password=s3cr3t;Port=1', 'with Server=db;Password=<redacted>;Port=1'],
  [`sent Basic ${btoa('me:pw')}.`, 'sent Basic <redacted>.'],
])('the credential in %j is known by its place', (text, expected) => {
  const secrets = new Secrets();
  expect(secrets.redactText(text)).toBe(expected);
  expect(secrets.redactText(expected)).toBe(expected);
});

test.each(['', 'a', 'ab'])('a known credential is found in base64 after %j', (lead) => {
  const secrets = redactorAfter((each) => each.add('correct horse'));
  expect(secrets.redactText(`auth ${btoa(`${lead}:correct horse!`)} here`)).toBe('auth <redacted> here');
});

test.each([
  'Basic authentication needs a token: see the manual',
  'pageToken=p2 key=name MAX_TOKENS=4096 TOKEN_FILE=/run/a',
  'password=${env:DB_PASSWORD}',
])('%j holds no credential', (text) => {
  expect(new Secrets().redactText(text)).toBe(text);
});

test('settings that are no credentials stay readable', () => {
  const secrets = redactorAfter((each) => {
    each.addSetting('PWD', '/home/me');
    each.addSetting('AUTH_MODE', 'basic');
    each.addSetting('USE_AUTH', 'true');
    each.addSetting('MAX_TOKENS', '4096');
    each.addSetting('REMOTE', 'ssh://git@example.com/repo');
    each.addSetting('DB_PASSWORD', 'test');
  });
  const text = '/home/me basic true 4096 git latest, a Bearer token';
  expect(secrets.redactText(text)).toBe(text);
});

test('fields that hold a credential are removed, and schemas that describe one are kept', () => {
  const value = {
    access_token: 'x',
    SLACK_BOT_TOKEN: 'x',
    password: 123456,
    nextPageToken: 'p2',
    text: '{"apiKey": "y"}',
    properties: { password: { type: 'string' } },
  };
  const secrets = redactorAfter((each) => each.add('redacted'));
  const redacted = secrets.redact(value);
  expect(redacted).toEqual({
    ...value,
    access_token: '<redacted>',
    SLACK_BOT_TOKEN: '<redacted>',
    password: '<redacted>',
    text: '{"apiKey": "<redacted>"}',
  });
  expect(secrets.redact(redacted)).toEqual(redacted);
});

test('an excerpt leaves no part of a credential that is coloured or cut', () => {
  const secrets = redactorAfter((each) => each.add('abcdefghijklmnop'));
  expect(secrets.excerpt('abcdefgh\u001b[1mijklmnop')).toBe('<redacted>');
  expect(secrets.excerpt(`${'x'.repeat(290)}abcdefghijklmnop`)).not.toContain('abc');
});
