import { expect } from 'vitest';
import { migrate } from '../support/project.js';

const expand = (text) => text.replaceAll('@1/', '@modelcontextprotocol/sdk/');
const shorten = (text) => text.replaceAll('@modelcontextprotocol/', '@');

export const SERVER = `import { McpServer } from '@1/server/mcp.js';
const server = new McpServer({ name: 'a', version: '1' });
`;

export function manifest(fields, dependencies = {}) {
  const all = { '@modelcontextprotocol/sdk': '^1.32.0', ...dependencies };
  return `${JSON.stringify({ name: 'sample', type: 'module', dependencies: all, ...fields }, null, 2)}\n`;
}

/** In the input `@1/` stands for SDK 1, and in the output `@server` for @modelcontextprotocol/server. */
export function spelledOut(files) {
  const named = typeof files === 'string' ? { 'src/index.ts': files } : files;
  return Object.fromEntries(Object.entries(named).map(([name, text]) => [name, expand(text)]));
}

/** Every file after a migration, which a second one must leave alone. */
export function moved(files) {
  const after = migrate(spelledOut(files)).files;
  expect(migrate(after).changes).toEqual([]);
  return Object.fromEntries(Object.entries(after).map(([name, text]) => [name, shorten(text)]));
}

export const movedText = (text, name = 'src/index.ts') => moved({ [name]: text })[name];
