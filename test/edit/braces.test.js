import { expect, test } from 'vitest';
import { migrate } from '../support/project.js';

test('new objects have no padding in a file that has none', () => {
  const { files } = migrate({
    'eslint.config.js': "import base from 'base';\nexport default [...base];\n",
    'src/index.ts': `import {StdioServerTransport} from '@modelcontextprotocol/sdk/server/stdio.js';
import {McpServer} from '@modelcontextprotocol/sdk/server/mcp.js';
export const server = new McpServer({name: 'a', version: '1'});
server.tool('a', 'says { hello }', async () => ({content: []}));
await server.connect(new StdioServerTransport());
`,
  });
  expect(files['eslint.config.js']).toContain("[...base, {ignores: ['**/mcp-runtime/']}]");
  expect(files['src/index.ts']).toContain("server.registerTool('a', {description: 'says { hello }'}, async");
});
