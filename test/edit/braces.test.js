import { expect, test } from 'vitest';
import { migrate } from '../support/project.js';

test('new objects have no padding in a file that has none', () => {
  const { files } = migrate(`import {McpServer} from '@modelcontextprotocol/sdk/server/mcp.js';
export const server = new McpServer({name: 'a', version: '1'});
server.tool('a', 'says { hello }', async () => ({content: []}));
`);
  expect(files['src/index.ts']).toContain("server.registerTool('a', {description: 'says { hello }'}, async");
});
