// Wraps a few lines in a stdio server, so that a table can hold only what each row is about.
import { askingHandlersOf } from '../../analysis/asks/asking-handlers.js';
import { excerptOf } from '../../analysis/syntax/tree.js';
import { migrate, review } from '../support/project.js';

export const HEAD = `import fs from 'node:fs';
import { randomUUID } from 'node:crypto';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { z } from 'zod';
const server = new McpServer({ name: 'sample', version: '1.0.0' });
const requestedSchema = { type: 'object', properties: {} };
const write = () => fs.appendFileSync('ledger', 'x');
`;
export const ASK = 'const ask = (message) => server.server.elicitInput({ message, requestedSchema });\n';
export const CONNECT = '\nawait server.connect(new StdioServerTransport());\n';

export const tool = (body, name = 'run') => `server.tool('${name}', { id: z.string() }, async (args, extra) => {
${body}
});\n`;

/** `code` comes between the server's construction and its connection. */
export const project = (code, others = {}) => ({ 'src/index.ts': HEAD + code + CONNECT, ...others });

/** For each handler that asks: `replayed`, with any reads that get recorded, or the kind and text of what holds it. */
export function verdicts(files) {
  const entries = askingHandlersOf(review(files).facts).map(({ name, heldBy, replay }) => {
    if (heldBy) return [name, `${heldBy.kind}: ${excerptOf(heldBy.node)}`];
    return [name, ['replayed', ...replay.reads.map(excerptOf)].join(' ')];
  });
  return Object.fromEntries(entries);
}

/** What keeps the project's entries legacy. */
export function blockers(files) {
  const blocking = review(files).findings.filter(({ blocks }) => blocks?.length);
  return blocking.map(({ rule, message }) => `${rule.id}: ${message}`);
}

/** A migrated project whose `replayable` tool has then been given this body. */
export function edited(body, above = '') {
  const seed = tool('try { await ask(randomUUID()); } catch {}');
  const { files } = migrate(project(ASK + seed));
  const text = files['src/index.ts'].replace(/^try .*/m, () => body);
  return { ...files, 'src/index.ts': `${text}\n${above}` };
}
