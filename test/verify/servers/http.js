// Request handlers for `node:http`, one for each way of serving MCP.
import { randomUUID } from 'node:crypto';

export async function legacyWithSessions(build) {
  const { StreamableHTTPServerTransport } = await import('@modelcontextprotocol/sdk/server/streamableHttp.js');
  const sessions = new Map();
  const handle = async (request, response, body) => {
    let transport = sessions.get(request.headers['mcp-session-id']);
    if (!transport) {
      transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (id) => sessions.set(id, transport),
        onsessionclosed: (id) => sessions.delete(id),
      });
      await build({ era: 'legacy' }).connect(transport);
    }
    await transport.handleRequest(request, response, body);
  };
  return Object.assign(handle, { sessions });
}

export async function sseOnly(build) {
  const { SSEServerTransport } = await import('@modelcontextprotocol/sdk/server/sse.js');
  const sessions = new Map();
  return async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://localhost');
    if (pathname === '/messages')
      return sessions.get(searchParams.get('sessionId')).handlePostMessage(request, response);
    if (request.method !== 'GET') return response.writeHead(404).end('Cannot POST');
    const transport = new SSEServerTransport('/messages', response);
    sessions.set(transport.sessionId, transport);
    await build({ era: 'legacy' }).connect(transport);
  };
}

export async function modern(build, options) {
  const { createMcpHandler } = await import('@modelcontextprotocol/server');
  const { toNodeHandler } = await import('@modelcontextprotocol/node');
  return toNodeHandler(createMcpHandler(build, options));
}

/** Modern requests are stateless, and legacy clients keep their sessions. */
export async function bothLanes(build) {
  const [modernLane, legacyLane] = [await modern(build), await legacyWithSessions(build)];
  return (request, response) => (request.headers['mcp-method'] ? modernLane : legacyLane)(request, response);
}
