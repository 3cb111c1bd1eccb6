// Servers of a chosen size, to see how cost grows with each dimension.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const range = (count) => Array.from({ length: count }, (_, index) => index);

/**
 * Each of `files` files registers `handlers` tools, and each tool asks through a chain of `depth` helpers. One more tool
 * reads an array of `literals` objects, and asks in each of the `cases` of a `switch`.
 */
export function generateServer(dir, { files, handlers, depth, literals, cases }) {
  rmSync(dir, { recursive: true, force: true });
  mkdirSync(join(dir, 'src'), { recursive: true });
  const write = (name, lines) => writeFileSync(join(dir, name), `${lines.join('\n')}\n`);
  const importServer = "import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';";

  write('package.json', [
    JSON.stringify({ type: 'module', dependencies: { '@modelcontextprotocol/sdk': '^1.32.0', zod: '^4.2.0' } }),
  ]);
  write('src/ask.ts', [
    importServer,
    ...range(depth).map(
      (level) => `export async function step${level}(server: McpServer, text: string) {
  const label = text.trim();
  return await step${level + 1}(server, label);
}`,
    ),
    `async function step${depth}(server: McpServer, message: string) {
  const answer = await server.server.elicitInput({ message, requestedSchema: { type: 'object', properties: {} } });
  return answer.action === 'accept';
}`,
  ]);
  for (const file of range(files)) {
    write(`src/tools${file}.ts`, [
      importServer,
      "import { rm } from 'node:fs/promises';",
      "import { z } from 'zod';",
      "import { step0 } from './ask.js';",
      `export function register${file}(server: McpServer) {`,
      ...range(handlers).map(
        (tool) => `  server.tool('remove_${file}_${tool}', { path: z.string() }, async ({ path }) => {
    if (await step0(server, \`Remove \${path}?\`)) await rm(path);
    return { content: [] };
  });`,
      ),
      '}',
    ]);
  }
  write('src/dispatch.ts', [
    importServer,
    "import { rm } from 'node:fs/promises';",
    "import { z } from 'zod';",
    "import { step0 } from './ask.js';",
    `const rows = [${range(literals).map((row) => `{ id: ${row} }`)}];`,
    'export function registerDispatch(server: McpServer) {',
    "  server.tool('dispatch', { name: z.string() }, async ({ name }) => {",
    '    switch (name) {',
    ...range(cases).map(
      (index) => `      case 'remove${index}':
        if (await step0(server, 'Remove ${index}?')) await rm('file${index}');
        break;`,
    ),
    '    }',
    "    return { content: [{ type: 'text', text: rows.map(({ id }) => id).join() }] };",
    '  });',
    '}',
  ]);
  write('src/index.ts', [
    "import { registerDispatch } from './dispatch.js';",
    importServer,
    "import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';",
    ...range(files).map((file) => `import { register${file} } from './tools${file}.js';`),
    "const server = new McpServer({ name: 'generated', version: '1.0.0' });",
    ...range(files).map((file) => `register${file}(server);`),
    'registerDispatch(server);',
    'await server.connect(new StdioServerTransport());',
  ]);
  return dir;
}
