import { expect, test } from 'vitest';
import { findings, migrate } from '../support/project.js';

const ID = 'no-reserved-error-code';
const HEAD = "import { McpError } from '@modelcontextprotocol/sdk/types.js';\n";

test.for([
  ["throw new McpError(-32029, 'Too many requests');", 'reserves -32020 to -32099'],
  ['export enum Code { QuotaExceeded = -32021 }', 'means a missing client capability'],
  ["send({ code: -32020, message: 'The card was declined' });", 'may send the tool call again'],
])('%s', ([source, words]) => {
  expect(findings(ID, HEAD + source)).toMatchObject([{ message: expect.stringContaining(words) }]);
  expect(migrate(HEAD + source).notes).toContainEqual(
    expect.objectContaining({ message: expect.stringContaining(words) }),
  );
});

test('a table in a file that names nothing of MCP is found', () => {
  const files = { 'src/index.ts': HEAD, 'src/codes.ts': 'export const codes = { busy: -32050 };' };
  expect(findings(ID, files)).toMatchObject([{ file: 'src/codes.ts' }]);
});

test.for([
  'export const HEADER_MISMATCH = -32020;',
  "send({ code: -32022, message: 'Unsupported protocol version' });",
  'export const isServerError = (code) => code >= -32099 && code <= -32000;',
  'export const SERVER_ERROR_START = -32099;',
  "throw new McpError(-32042, 'Open the link');",
  "throw new McpError(-32019, 'Busy');",
])('not %s', (source) => {
  expect(findings(ID, HEAD + source)).toEqual([]);
});
