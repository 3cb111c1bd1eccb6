import { describe, expect, test } from 'vitest';
import { findings, migrate } from '../support/project.js';

const ID = 'no-renumbered-error-code';
const CLIENT = `import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { McpError } from '@modelcontextprotocol/sdk/types.js';
const client = new Client({ name: 'c', version: '1' });
`;
const SERVER = `import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { McpError, ReadResourceRequestSchema } from '@modelcontextprotocol/sdk/types.js';
export const server = new Server({ name: 's', version: '1' });
`;
const ON_SDK_2 = `import { Client, SdkErrorCode } from '@modelcontextprotocol/client';
const client = new Client({ name: 'c', version: '1' });
`;
const catchingOnSdk2 = (body, call) => catching(body, call).replace(CLIENT, ON_SDK_2);
const catching = (body, call = 'callTool(params)') => `${CLIENT}try { await client.${call}; } catch (e) { ${body} }`;

/** Also holds that the result is final. */
function migrated(files, name = 'src/index.ts') {
  const result = migrate(files);
  expect(findings(ID, result.files)).toEqual([]);
  return result.files[name];
}

describe('the draft numbers', () => {
  test.for([
    ['export const HEADER_MISMATCH = -32_001;', '= -32020'],
    ['export enum Code { MissingRequiredClientCapability = -32003 }', '= -32021'],
    ['export const codes = { unsupportedProtocolVersion: -32004 } as const;', ': -32022'],
    ['E[(E["HeaderMismatch"] = -32001)] = "HeaderMismatch";', '= -32020'],
    ["send({ code: -32001, message: 'Mcp-Name header does not match the body' });", 'code: -32020'],
    ["fail(-32004, 'Bad request', { supported, requested });", 'fail(-32022'],
    ['export class HeaderMismatchError extends Error { code = -32001; }', 'code = -32020'],
    ['export interface UnsupportedProtocolVersionError { code: -32004 }', 'code: -32022'],
    ["export const texts = { [-32003]: 'Missing required client capability' };", '[-32021]'],
    ["switch (code) { case -32004: log('Unsupported protocol version'); }", 'case -32022'],
    ['export const isHeaderMismatch = (e) => e.code === -32001;', '=== -32020'],
  ])('%s', ([source, expected]) => {
    expect(findings(ID, source)).toHaveLength(1);
    expect(migrated(source)).toContain(expected);
  });

  test('a test follows the only meaning that the project gives its number', () => {
    const files = {
      'src/index.ts': 'export const UNSUPPORTED_PROTOCOL_VERSION = -32004;',
      'test/a.test.ts':
        'expect(body.error.code).toBe(-32004);\nexpect(body).toMatchObject({ error: { code: -32004 } });',
    };
    expect(migrated(files, 'test/a.test.ts').match(/-32022/g)).toHaveLength(2);
  });
});

describe("the application's own numbers", () => {
  test.for([
    'export enum MailError { Unauthorized = -32001, Locked = -32002, NotFound = -32003, RateLimited = -32004 }',
    "send({ code: -32001, message: 'Session not found' });",
    "send({ code: -32001, message: 'Authorization header mismatch' });",
    "send({ code: -32000, message: 'Bad Request: No valid session ID provided' });",
    "send({ code: -32001, message: 'Upstream timed out' });",
    "if (reply.error.code === -32001) console.log('timed out');",
    catching("if (e.code === -32001) console.log('Unauthorized');"),
    catching("if (e.code === -32002) console.log('Locked');"),
  ])('%s', (source) => {
    expect(findings(ID, source)).toEqual([]);
    expect(migrate(source).notes.filter(({ message }) => message.startsWith('-32'))).toEqual([]);
  });
});

describe('a doubtful number is noted and left', () => {
  test.for([
    'export const VERSION_ERROR = -32004;',
    'export const E3 = -32003; // missing client capability',
    catching('if (e.code === -32004) retry();'),
    catchingOnSdk2("log({ [-32001]: 'Request timed out' }[e.code]);"),
  ])('%s', (source) => {
    const { files, notes } = migrate(source);
    expect(findings(ID, source)).toEqual([]);
    expect(files['src/index.ts']).toMatch(/-3200[134]/);
    expect(notes.map(({ message }) => message)).toContainEqual(expect.stringContaining('is left as it is'));
  });
});

describe('a timeout or a closed connection', () => {
  test.for([
    "if (e instanceof McpError && e.code === -32001) log('timed out');",
    "log({ [-32001]: 'Request timed out' }[e.code]);",
    'if ([-32000, -32001].includes(e.code)) retry();',
  ])('keeps its number in a client on SDK 1: %s', (body) => {
    expect(findings(ID, catching(body))).toEqual([]);
    expect(migrated(catching(body))).toContain(body.replace('McpError', 'ProtocolError'));
  });

  test.for([
    ['a client on SDK 2', catchingOnSdk2('if (e.code === -32001) retry();')],
    [
      'a library that is handed its client',
      `import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
      import { ErrorCode } from '@modelcontextprotocol/sdk/types.js';
      export const isSlow = (client: Client) => client.ping().catch((e) => e.code === ErrorCode.RequestTimeout);`,
    ],
    [
      "a library that only sorts its callers' errors",
      `import { ErrorCode } from '@modelcontextprotocol/sdk/types.js';
      export const ADVICE = { [ErrorCode.RequestTimeout]: 'wait' };`,
    ],
  ])('is left to a person in %s', ([, source]) => {
    const expected = [{ remedy: expect.stringContaining('SdkErrorCode.RequestTimeout') }];
    expect(findings(ID, source)).toMatchObject(expected);
    expect(findings(ID, migrate(source).files)).toMatchObject(expected);
  });

  test('is not reported where both codes are accepted', () => {
    const source = catchingOnSdk2('if (e.code === -32001 || e.code === SdkErrorCode.RequestTimeout) retry();');
    expect(findings(ID, source)).toEqual([]);
  });

  test("a test's client is wrapped only where the test looks at such an error", () => {
    const files = {
      'test/a.test.ts': `${CLIENT}await expect(client.callTool(slow)).rejects.toMatchObject({ code: -32001 });`,
      'test/b.test.ts': `${CLIENT}await client.callTool(quick);\nexpect(body.error.code).toBe(-32000);`,
    };
    expect(migrated(files, 'test/a.test.ts')).toContain('withSdk1Behaviour(new Client(');
    expect(migrated(files, 'test/b.test.ts')).not.toContain('withSdk1Behaviour');
  });
});

describe('a resource that was not found', () => {
  test('is sent as -32602, and tests of it follow', () => {
    const files = {
      'src/index.ts': `${SERVER}server.setRequestHandler(ReadResourceRequestSchema, ({ params }) => {
        throw new McpError(-32002, \`No such note: \${params.uri}\`);
      });`,
      'test/a.test.ts': 'expect(error.code).toBe(-32002);',
    };
    expect(migrated(files)).toContain('new ProtocolError(-32602');
    expect(migrated(files, 'test/a.test.ts')).toContain('toBe(-32602)');
  });

  test("shares its number with the application's own error, which gets a note", () => {
    const { files, notes } = migrate(`${SERVER}throw new McpError(-32002, 'The mailbox is locked');`);
    expect(files['src/index.ts']).toContain('(-32002');
    const said = notes.map(({ message }) => message).filter((message) => message.includes('-32002'));
    expect(said).toEqual([expect.stringContaining('sends -32002 as -32602')]);
  });

  test.for([
    ['readResource(params)', true],
    ['callTool(params)', false],
  ])('under a vague name goes by the call that failed: %s', ([call, isExtended]) => {
    const text = `const NOT_FOUND = -32002;\n${catchingOnSdk2('if (e.code === NOT_FOUND) f();', call)}`;
    expect(migrated(text).includes('|| e.code === -32602')).toBe(isExtended);
  });

  test('keeps the number that a client on SDK 1 knows it by', () => {
    const reading = (test) => migrated(catching(`if (${test}) f();`, 'readResource(params)'));
    expect(reading('e.code === -32002')).not.toContain('-32602');
    expect(reading('e.code === -32602')).toContain('{ resourceNotFound: -32602 }');
  });

  test('is accepted under both numbers on SDK 2', () => {
    expect(migrated(catchingOnSdk2('if (ok && e.code === -32002) f();', 'readResource(params)'))).toContain(
      'ok && (e.code === -32002 || e.code === -32602)',
    );
  });
});
