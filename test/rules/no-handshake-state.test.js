import { expect, test } from 'vitest';
import { project, tool } from '../asks/support.js';
import { findings, migrate } from '../support/project.js';

const check = (files, options) => findings('no-handshake-state', files, options);

const onInitialize = (body) => `import { InitializeRequestSchema } from '@modelcontextprotocol/sdk/types.js';
  server.server.setRequestHandler(InitializeRequestSchema, () => { ${body} });`;

test.each([
  tool('server.server.getClientCapabilities();'),
  tool('server.server.getClientVersion();'),
  'export const track = (host) => host.server.getClientVersion(); export default track;',
  'server.server.oninitialized = write;',
])('flags %s, and leaves it to the migration', (code) => {
  expect(check(project(code))).toMatchObject([{ remedy: undefined, blocks: 0 }]);
  expect(check(migrate(project(code)).files)).toEqual([]);
});

test('blocks an initialize handler only where something would be lost', () => {
  expect(check(project(onInitialize('return {};')))).toEqual([]);
  expect(check(project(onInitialize('write();')))).toMatchObject([
    { message: expect.stringContaining('`fs.appendFileSync()` would not happen'), blocks: 1 },
  ]);
});

test("ignores the project's own getter", () => {
  expect(check(project(`const peer = { getClientVersion: () => 1 }; ${tool('peer.getClientVersion();')}`))).toEqual([]);
});
