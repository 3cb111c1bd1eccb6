import { expect, test } from 'vitest';
import { migrate } from '../support/project.js';

const SERVER = `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
await new McpServer({ name: 'a', version: '1' }).connect(new StdioServerTransport());
`;

test('TypeScript and the JavaScript that is compiled with it share one copy', () => {
  const { files } = migrate({
    'tsconfig.json': JSON.stringify({ compilerOptions: { allowJs: true, module: 'NodeNext' }, include: ['src'] }),
    'src/a/index.ts': SERVER,
    'src/b/index.js': SERVER,
  });
  expect(Object.keys(files).filter((name) => name.includes('mcp-runtime/index'))).toEqual(['src/mcp-runtime/index.ts']);
  expect(files['src/b/index.js']).toContain("from '../mcp-runtime/index.js'");
});
