import { describe, expect, test } from 'vitest';
import { findings, migrate } from '../support/project.js';

const WAS_MCP_ERROR = '[SdkErrorCode.RequestTimeout, SdkErrorCode.ConnectionClosed].includes(e.code)';
const ID = 'no-renumbered-error-code';
const CLIENT = `import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { McpError } from '@modelcontextprotocol/sdk/types.js';
const client = new Client({ name: 'c', version: '1' });
`;
const SERVER = `import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { McpError, ReadResourceRequestSchema } from '@modelcontextprotocol/sdk/types.js';
export const server = new Server({ name: 's', version: '1' });
`;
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
    catching("log({ [-32001]: 'Request timed out' }[e.code]);"),
  ])('%s', (source) => {
    const { files, notes } = migrate(source);
    expect(findings(ID, source)).toEqual([]);
    expect(files['src/index.ts']).toMatch(/-3200[134]/);
    expect(notes.map(({ message }) => message)).toContainEqual(expect.stringContaining('is left as it is'));
  });
});

describe("SDK 1's own errors", () => {
  test.for([
    [
      "if (e instanceof McpError && e.code === -32001) log('timed out');",
      "if (e instanceof SdkError && e.code === SdkErrorCode.RequestTimeout) log('timed out');",
    ],
    ['if (e.code === -32000) retry();', 'if (e.code === -32000 || e.code === SdkErrorCode.ConnectionClosed) retry();'],
    [
      'if (a || e.code !== -32001) f();',
      'if (a || (e.code !== -32001 && e.code !== SdkErrorCode.RequestTimeout)) f();',
    ],
    [
      'if (e instanceof McpError) log(e.message);',
      `if (e instanceof ProtocolError || (e instanceof SdkError && ${WAS_MCP_ERROR})) log(`,
    ],
    ['if (e instanceof McpError && e.code === -32601) f();', 'if (e instanceof ProtocolError && e.code === -32601)'],
    [
      'if (e instanceof McpError) f(); else if (e instanceof StreamableHTTPError) g();',
      `${WAS_MCP_ERROR})) f(); else if (e instanceof SdkHttpError)`,
    ],
    ['if (codeOf(e) === -32001) f();', '(codeOf(e) as number | string) === SdkErrorCode.RequestTimeout'],
    ['if (isRpc(e) && e.code === -32001) timedOut();', '(e.code as number | string) === SdkErrorCode.RequestTimeout'],
    ['const failure = e as StreamableHTTPError; f(failure.code);', 'f(failure.status)'],
    ['if ((e as McpError).code === -32001) timedOut();', '(e as SdkError).code === SdkErrorCode.RequestTimeout'],
    ['if ((e as Failure).code === -32001) timedOut();', '((e as Failure).code as number | string) === SdkErrorCode'],
  ])('%s', ([body, expected]) => {
    expect(migrated(catching(body))).toContain(expected);
  });

  test('a branch that needs a number gets a note', () => {
    const { files, notes } = migrate(catching('if (e instanceof McpError) exit(e.code);'));
    expect(files['src/index.ts']).toContain('if (e instanceof ProtocolError) exit');
    expect(notes.map(({ message }) => message)).toContainEqual(expect.stringContaining('no longer pass this test'));
  });

  test("a check keeps the number that a test's stub throws", () => {
    const files = {
      'src/index.ts': catching('if (e instanceof McpError && e.code === -32001) timedOut();'),
      'test/a.test.ts': `${CLIENT}callTool.mockRejectedValue(new McpError(-32001, 'Request timed out'));`,
    };
    expect(migrated(files)).toContain('(e instanceof ProtocolError || e instanceof SdkError) && (e.code === -32001 ||');
  });

  test('assertions', () => {
    const source = `${CLIENT}it('times out', async () => {
      await expect(client.callTool(slow)).rejects.toMatchObject({ code: -32001 });
      const error = await client.callTool(slow).catch((e) => e);
      expect(error).toBeInstanceOf(McpError);
      expect(error.code).toBe(-32001);
    });`;
    const after = migrated({ 'test/a.test.ts': source }, 'test/a.test.ts');
    expect(after).toContain('toMatchObject({ code: SdkErrorCode.RequestTimeout })');
    expect(after).toContain('toBeInstanceOf(SdkError)');
    expect(after).toContain('toBe(SdkErrorCode.RequestTimeout)');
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
    expect(notes.map(({ message }) => message)).toContainEqual(expect.stringContaining('sends -32002 as -32602'));
  });

  test.for([
    ['readResource(params)', true],
    ['callTool(params)', false],
  ])('under a vague name goes by the call that failed: %s', ([call, isExtended]) => {
    const text = `const NOT_FOUND = -32002;\n${catching('if (e.code === NOT_FOUND) f();', call)}`;
    expect(migrated(text).includes('|| e.code === -32602')).toBe(isExtended);
  });

  test('is accepted under both numbers', () => {
    expect(migrated(catching('if (ok && e.code === -32002) f();', 'readResource(params)'))).toContain(
      'ok && (e.code === -32002 || e.code === -32602)',
    );
  });
});
