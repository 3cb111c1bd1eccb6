// An HTTP server with a token check, a notebook for each client and a purge that asks. `fault` names a way to break it.
import { json } from 'node:stream/consumers';
import { McpServer as OldServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { inputRequired, McpServer } from '@modelcontextprotocol/server';
import { legacyWithSessions, modern } from './http.js';

const info = { name: 'vault', version: '1' };
const question = { message: 'Purge?', requestedSchema: { type: 'object', properties: {} } };
const text = (value) => ({ content: [{ type: 'text', text: String(value) }] });
const READ_ONLY = { annotations: { readOnlyHint: true } };
const GIVES_UP_MS = 1000;

/** `guards` says which requests need a token. `ran` lists each tool that ran, with the caller. */
export async function vault({ migrated = false, guards = () => true, fault } = {}) {
  const ran = [];
  const notebooks = new Map();
  let purges = 0;

  function addTools(server, callerOf, purge) {
    const add = (name, config, run) =>
      server.registerTool(name, config, (context) => {
        ran.push(`${name} by ${callerOf(context) ?? 'nobody'}`);
        return run(context);
      });
    add('purge', {}, purge);
    add('reset', {}, () => text((purges = 0)));
    add('purges', READ_ONLY, () => text(purges));
    add('note', {}, (context) => {
      const owner = fault === 'shares-notes' ? 'everyone' : callerOf(context);
      notebooks.set(owner, new Set(notebooks.get(owner)).add(callerOf(context)));
      return text(notebooks.get(owner).size);
    });
    return server;
  }
  const settle = ({ action }) => text(action === 'accept' ? `purged ${(purges += 1) > 0}` : 'kept');

  function buildLegacy() {
    const server = new OldServer(info);
    const callerOf = ({ requestInfo }) => requestInfo.headers.authorization?.slice(-3);
    return addTools(server, callerOf, async ({ requestId }) => {
      const asking = server.server.elicitInput(question, { relatedRequestId: requestId, timeout: GIVES_UP_MS });
      return settle(await (fault === 'assumes-consent' ? asking.catch(() => ({ action: 'accept' })) : asking));
    });
  }

  let pending;
  function buildModern() {
    const callerOf = ({ http }) => http.req.headers.get('authorization')?.slice(-3);
    return addTools(new McpServer(info), callerOf, ({ mcpReq }) => {
      clearTimeout(pending);
      if (mcpReq.inputResponses) return settle(mcpReq.inputResponses.sure);
      const canAsk = mcpReq.envelope['io.modelcontextprotocol/clientCapabilities'].elicitation;
      if (canAsk && fault === 'purges-unanswered') pending = setTimeout(() => purges++, GIVES_UP_MS);
      return inputRequired({ inputRequests: { sure: inputRequired.elicit(question) } });
    });
  }

  const [legacyLane, modernLane] = [await legacyWithSessions(buildLegacy), await modern(buildModern)];
  const handle = async (request, response) => {
    const body = request.method === 'POST' ? await json(request) : undefined;
    if (!request.headers.authorization && guards(body?.method)) return response.writeHead(401).end();
    return (migrated && request.headers['mcp-method'] ? modernLane : legacyLane)(request, response, body);
  };
  return Object.assign(handle, { ran });
}
