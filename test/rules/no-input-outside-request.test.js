import { expect, test } from 'vitest';
import { ASK, project, tool } from '../asks/support.js';
import { findings, migrate } from '../support/project.js';

const check = (files, options) => findings('no-input-outside-request', files, options);

test('accepts an ask that its handler waits for', () => {
  expect(check(project(ASK + tool('await ask(); return ask();')))).toEqual([]);
});

test('names what nothing waits for, once for each ask', () => {
  expect(check(project(ASK + tool('ask(); ask();')))).toMatchObject([
    { message: expect.stringContaining('does not always wait for `ask()`'), blocks: 1 },
  ]);
});

test('names the method that cannot carry the ask', () => {
  const list = `import { ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
    server.server.setRequestHandler(ListToolsRequestSchema, () => ask());`;
  expect(check(project(ASK + list))).toMatchObject([
    { message: expect.stringContaining('handles tools/list'), blocks: 1 },
  ]);
});

test('leaves a hook on stdio to the migration', () => {
  const files = project(`${ASK} server.server.oninitialized = () => ask();`);
  expect(check(files)).toMatchObject([{ remedy: undefined, blocks: 0 }]);
  expect(check(migrate(files).files)).toEqual([]);
});

test("accepts a library's export", () => {
  const library = `import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
    export default (server: Server) => server.listRoots();`;
  expect(check(library)).toEqual([]);
});
