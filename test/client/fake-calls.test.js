import { expect, test } from 'vitest';
import { migrate } from '../support/project.js';

const SOURCE = `import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
export const run = (client: Client) => client.callTool({ name: 'a' }, undefined, { timeout: 5 });
`;

test.for([
  ['const callTool = vi.fn((_params, _schema, options) => options);', 'vi.fn((_params, options) =>'],
  ['run({ async callTool(params, resultSchema, options) {} });', 'callTool(params, options)'],
  ["vi.spyOn(client, 'callTool').mockImplementation((p, _schema, o) => o);", '((p, o) =>'],
  ['expect(client.callTool).toHaveBeenCalledWith(params, undefined, options);', 'With(params, options)'],
  ['expect(mockCallTool).toHaveBeenNthCalledWith(2, params, undefined, options);', 'With(2, params, options)'],
  ['const callTool = vi.fn((_server, _tool, options) => options);', '(_server, _tool, options)'],
  ["expect(runtime.callTool).toHaveBeenCalledWith('search', undefined, options);", "('search', undefined, options)"],
])('%s', ([fake, expected]) => {
  expect(migrate({ 'src/index.ts': SOURCE, 'test/a.test.ts': fake }).files['test/a.test.ts']).toContain(expected);
});
