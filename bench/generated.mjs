// Servers of a chosen size, to see how cost grows with files, handlers and call depth.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE } from './inputs.mjs';

const range = (count) => Array.from({ length: count }, (_, index) => index);

/** Each of `files` files registers `handlers` tools, and each tool asks through a chain of `depth` helpers. */
export function generateServer({ files, handlers, depth }) {
  const dir = join(CACHE, `generated-${files}-${handlers}-${depth}`);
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
  write('src/index.ts', [
    importServer,
    "import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';",
    ...range(files).map((file) => `import { register${file} } from './tools${file}.js';`),
    "const server = new McpServer({ name: 'generated', version: '1.0.0' });",
    ...range(files).map((file) => `register${file}(server);`),
    'await server.connect(new StdioServerTransport());',
  ]);
  return dir;
}
