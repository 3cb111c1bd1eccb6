// Runs a small stdio server before and after its migration, under real clients.
import * as sdk2 from '@modelcontextprotocol/client';
import * as sdk2Stdio from '@modelcontextprotocol/client/stdio';
import * as sdk1 from '@modelcontextprotocol/sdk/client/index.js';
import * as sdk1Stdio from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect } from 'vitest';
import { build } from '../support/build.js';
import { migrate } from '../support/project.js';
import { manifest, spelledOut } from './support.js';

const TSCONFIG = { module: 'NodeNext', target: 'ES2022', types: ['node'], strict: true, skipLibCheck: true };
const tsconfig = (more) => JSON.stringify({ compilerOptions: { ...TSCONFIG, ...more } });

/** `body` goes between the imports, with `text()`, and the connect of `server`. */
export function serverProject(body, { typed = false, zod = '^4.2.0', sdk = '^1.32.0' } = {}) {
  const source = `import { McpServer } from '@1/server/mcp.js';
import { StdioServerTransport } from '@1/server/stdio.js';
import { z } from 'zod';
const text = (value${typed ? ': unknown' : ''}) => ({ content: [{ type: 'text'${typed ? ' as const' : ''}, text: String(value) }] });
${body}
await server.connect(new StdioServerTransport());
`;
  return spelledOut({
    'package.json': manifest({}, { '@modelcontextprotocol/sdk': sdk, zod }),
    [typed ? 'index.ts' : 'index.js']: source,
    ...(typed && { 'tsconfig.json': tsconfig() }),
  });
}

export async function observe(dir, era, use) {
  const sdk = era === 'legacy' ? { ...sdk1, ...sdk1Stdio } : { ...sdk2, ...sdk2Stdio };
  const client = new sdk.Client(
    { name: 'observer', version: '1' },
    { versionNegotiation: { mode: { pin: '2026-07-28' } } },
  );
  await client.connect(new sdk.StdioClientTransport({ command: process.execPath, args: ['index.js'], cwd: dir }));
  try {
    return await use(client, era);
  } finally {
    await client.close();
  }
}

/** The files after a migration that blocks nothing, and that a second run leaves alone. */
export function migrated(files) {
  const first = migrate(files);
  expect(first.review.blockers.map(({ message }) => message)).toEqual([]);
  const second = migrate(first.files);
  expect(second.changes).toEqual([]);
  expect(second.review.findings.filter(({ rule }) => rule.level === 'error').map(({ message }) => message)).toEqual([]);
  return first.files;
}

/** Expects `use` to see in both eras what it saw of the original, and gives that with the migrated files. */
export async function behavesAsBefore(files, use) {
  const after = migrated(files);
  // Checking the original's types takes long, and shows nothing of the migration.
  const unchecked = files['tsconfig.json'] && { 'tsconfig.json': tsconfig({ noCheck: true }) };
  const [original, dir] = [build({ ...files, ...unchecked }), build(after)];
  const [seen, ...others] = await Promise.all([
    observe(original, 'legacy', use),
    observe(dir, 'legacy', use),
    observe(dir, 'modern', use),
  ]);
  expect(others).toEqual([seen, seen]);
  return { seen, after };
}

/** Each call is a tool's name, or its name and arguments. Gives the text of each result, or `failed`. */
export function calling(...calls) {
  return async (client) => {
    const texts = [];
    for (const [name, args = {}] of calls.map((call) => [call].flat())) {
      const request = name.startsWith('/')
        ? client.getPrompt({ name: name.slice(1), arguments: args })
        : client.callTool({ name, arguments: args, _meta: { user: 'ada' } });
      const result = await request.catch(() => ({ isError: true }));
      texts.push(result.isError ? 'failed' : (result.content?.[0] ?? result.messages[0].content).text);
    }
    return texts;
  };
}
