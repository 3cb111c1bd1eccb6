// An SDK 1 server that asks before it acts. `tickets-after.js` is the same server, moved to SDK 2 by hand.
import { randomUUID } from 'node:crypto';
import { appendFileSync, readFileSync } from 'node:fs';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { z } from 'zod';

const text = (value) => ({ content: [{ type: 'text', text: value }] });

export function build() {
  const server = new McpServer({ name: 'tickets', version: '1.0.0' }, { instructions: 'Close tickets.' });
  const inputSchema = { ticketId: z.number().int().describe('Ticket number') };

  server.registerTool('close_ticket', { description: 'Close a ticket', inputSchema }, async ({ ticketId }, extra) => {
    const answer = await server.server.elicitInput(
      {
        message: `Why close ticket ${ticketId}?`,
        requestedSchema: { type: 'object', properties: { reason: { type: 'string' } }, required: ['reason'] },
      },
      { relatedRequestId: extra.requestId },
    );
    if (answer.action !== 'accept') return text('left open');
    const params = { progressToken: extra._meta.progressToken, progress: 1, total: 1, message: 'closing' };
    await extra.sendNotification({ method: 'notifications/progress', params });
    if (process.env.LEDGER) appendFileSync(process.env.LEDGER, `${ticketId}\n`);
    return text(`closed ${ticketId}: ${answer.content.reason}`);
  });
  server.registerTool('closed', { annotations: { readOnlyHint: true } }, () =>
    text(readFileSync(process.env.LEDGER, 'utf8')),
  );
  server.registerTool('receipt', {}, () => text(`${randomUUID()} at ${new Date().toISOString()} by ${process.pid}`));
  server.registerTool('echo', { inputSchema: { password: z.string().optional() } }, ({ password }) =>
    text([password, process.env.TICKETS_TOKEN, ...process.argv.slice(3)].join(' ')),
  );
  server.registerPrompt('summary', { argsSchema: { tone: z.string() } }, ({ tone }) => ({
    messages: [{ role: 'user', content: { type: 'text', text: `Summarise, ${tone}` } }],
  }));
  server.registerResource('policy', 'tickets://policy', {}, ({ href }) => ({
    contents: [{ uri: href, text: 'Be kind.' }],
  }));
  return server;
}
