// `tickets-before.js` on SDK 2. FAULT names one way in which a migration could have gone wrong.
import { createHmac, randomUUID } from 'node:crypto';
import { appendFileSync, readFileSync } from 'node:fs';
import { CLIENT_CAPABILITIES_META_KEY, inputRequired, McpServer, ProtocolError } from '@modelcontextprotocol/server';
import { z } from 'zod';

const { FAULT } = process.env;
const key = (FAULT !== 'key-per-process' && process.env.MCP_REQUEST_STATE_KEY) || randomUUID();
const sign = (ticketId) => createHmac('sha256', key).update(String(ticketId)).digest('base64url');
const text = (value) => ({ content: [{ type: 'text', text: value }] });

async function close(ticketId, reason, mcpReq) {
  const params = { progressToken: mcpReq._meta.progressToken, progress: 1, total: 1, message: 'closing' };
  if (FAULT !== 'no-progress') await mcpReq.notify({ method: 'notifications/progress', params });
  if (process.env.LEDGER) appendFileSync(process.env.LEDGER, `${ticketId}\n`.repeat(FAULT === 'acts-twice' ? 2 : 1));
  return text(`closed ${ticketId}: ${reason}`);
}

export function build({ era }) {
  const server = new McpServer({ name: 'tickets', version: '2.0.0' }, { instructions: 'Close tickets.' });
  const inputSchema = z.object({ ticketId: z.number().int().describe('Ticket number') });
  const name = FAULT === 'renamed' ? 'close\u001b[2J' : 'close_ticket';

  server.registerTool(name, { description: 'Close a ticket', inputSchema }, async ({ ticketId }, { mcpReq }) => {
    if (FAULT === 'crashes') throw process.exit(3);
    if (FAULT === 'skips-confirmation' && era === 'modern') return close(ticketId, 'example', mcpReq);
    const capabilities = mcpReq.envelope?.[CLIENT_CAPABILITIES_META_KEY] ?? server.server.getClientCapabilities();
    if (!capabilities.elicitation) {
      if (FAULT === 'approves-unasked') await close(ticketId, 'example', mcpReq);
      throw new Error(
        FAULT === 'approves-unasked' ? 'The mail server is down.' : 'Client does not support form elicitation.',
      );
    }
    const answer = mcpReq.inputResponses?.reason;
    if (!answer) {
      const reason = inputRequired.elicit({
        message: `Why close ticket ${ticketId}?`,
        requestedSchema: { type: 'object', properties: { reason: { type: 'string' } }, required: ['reason'] },
      });
      return inputRequired({ inputRequests: { reason }, requestState: sign(ticketId) });
    }
    if (FAULT !== 'trusts-state' && mcpReq.requestState() !== sign(ticketId))
      throw new ProtocolError(-32602, 'Bad state');
    return answer.action === 'accept' ? close(ticketId, answer.content.reason, mcpReq) : text('left open');
  });
  server.registerTool('closed', { annotations: { readOnlyHint: true } }, () =>
    text(readFileSync(process.env.LEDGER, 'utf8')),
  );
  server.registerTool('receipt', {}, () => text(`${randomUUID()} at ${new Date().toISOString()} by ${process.pid}`));
  server.registerTool('echo', { inputSchema: z.object({ password: z.string().optional() }) }, ({ password }) =>
    text([password, process.env.TICKETS_TOKEN, ...process.argv.slice(3)].join(' ')),
  );
  server.registerPrompt('summary', { argsSchema: z.object({ tone: z.string() }) }, ({ tone }) => ({
    messages: [{ role: 'user', content: { type: 'text', text: `Summarise, ${tone}` } }],
  }));
  server.registerResource('policy', 'tickets://policy', {}, ({ href }) => ({
    contents: [{ uri: href, text: 'Be kind.' }],
  }));
  return server;
}
